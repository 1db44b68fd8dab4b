import random
import numpy as np

LIMITS = [(-2.4, 2.4), (-2.0, 2.0), (-0.21, 0.21), (-2.0, 2.0)]
N = 6


class PoleLearner(object):
    def __init__(self, n_actions):
        self.n_actions = n_actions
        self.edges = [np.linspace(lo, hi, N + 1)[1:-1] for lo, hi in LIMITS]
        self.qtable = np.zeros((N ** 4, n_actions))
        self.alpha = 0.2
        self.gamma = 0.99
        self.explore = 0.6

    def encode(self, obs):
        return sum(int(np.digitize(x, e)) * N ** i for i, (x, e) in enumerate(zip(obs, self.edges)))

    def act(self, state):
        if random.random() < self.explore:
            return random.randrange(self.n_actions)
        return int(self.qtable[state].argmax())

    def remember(self, state, action, reward, nxt):
        target = reward + self.gamma * self.qtable[nxt].max()
        self.qtable[state, action] += self.alpha * (target - self.qtable[state, action])

    def cool_down(self):
        self.explore = max(0.02, self.explore * 0.996)
