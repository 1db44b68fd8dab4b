"""Process control elective: bring a water bath to 60 C with on-policy Monte Carlo."""
import numpy as np
import matplotlib.pyplot as plt


class Bath:
    WATTS = (0.0, 4.0, 9.0)

    def reset(self):
        self.T = np.random.uniform(20, 75)
        return self.T

    def step(self, knob):
        self.T += self.WATTS[knob] - 0.09 * (self.T - 18) + np.random.normal(0, .4)
        if abs(self.T - 60) < 2:
            return self.T, 10.0, True
        if self.T > 85 or self.T < 19:
            return self.T, -10.0, True
        return self.T, -0.2 - 0.1 * knob, False


def band(T):
    return int(min(max(T - 18, 0), 67.9) // 4)


def control(batches=8000, gamma=0.9, alpha=0.05, eps=0.2):
    bath = Bath()
    Q = np.zeros((17, 3))
    for _ in range(batches):
        T, off, tape = bath.reset(), False, []
        while not off:
            b = band(T)
            knob = np.random.randint(3) if np.random.rand() < eps else Q[b].argmax()
            T, r, off = bath.step(knob)
            tape.append(((b, knob), r))
        G = 0.0
        while tape:
            sa, r = tape.pop()
            G += gamma * G + r
            if all(sa != earlier for earlier, _ in tape):
                Q[sa] += alpha * (G - Q[sa])
    return Q


knobs = control().argmax(axis=1)
print(knobs)
plt.step(18 + 4 * np.arange(17), knobs, where="post")
plt.xlabel("T / C")
plt.show()
