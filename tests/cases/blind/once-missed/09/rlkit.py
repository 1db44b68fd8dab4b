import numpy as np


class QTable:
    """table[s, a] = target  moves the entry towards target"""
    __slots__ = "data", "space", "alpha", "gamma", "epsilon"

    def __init__(self, env, alpha, gamma, epsilon):
        self.space = env.action_space
        self.data = np.zeros((env.observation_space.n, self.space.n))
        self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon

    def __setitem__(self, key, target):
        self.data[key] += self.alpha * (target - self.data[key])

    def value(self, s):
        return self.data[s].max()

    def sample(self, s):
        return self.space.sample() if np.random.rand() < self.epsilon else self.data[s].argmax()
