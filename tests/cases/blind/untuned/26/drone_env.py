import random


class DroneEnv:
    """Vertical landing. Actions: motors low, hover, motors high."""
    n_actions = 3
    dt = 0.25

    def reset(self):
        self.h = random.uniform(3, 7)
        self.v = 0.0
        return [self.h, self.v]

    def step(self, action):
        self.v += (action - 1) * 2.0 * self.dt + random.gauss(0, 0.03)
        self.h += self.v * self.dt
        soft = self.h <= 0 and self.v > -1.2
        done = self.h <= 0 or self.h >= 10
        reward = 30 if soft else (-30 if done else -0.1)
        return [self.h, self.v], reward, done, {"soft": soft}
