import numpy as np


class DoubleQ:
    ALPHA = 0.4
    GAMMA = 0.95

    def __init__(self, states, actions, seed):
        self.qa = np.zeros((states, actions))
        self.qb = np.zeros((states, actions))
        self.rng = np.random.RandomState(seed)

    def act(self, s, eps):
        if self.rng.rand() < eps:
            return self.rng.randint(self.qa.shape[1])
        return int(np.argmax(self.qa[s] + self.qb[s]))

    def learn(self, s, a, r, s2, terminal):
        one, other = (self.qa, self.qb) if self.rng.rand() < 0.5 else (self.qb, self.qa)
        future = other[s2, one[s2].argmax()] * (not terminal)
        one[s, a] += self.ALPHA * (r + self.GAMMA * future - one[s, a])

    def save(self, path):
        np.savez(path, qa=self.qa, qb=self.qb)
