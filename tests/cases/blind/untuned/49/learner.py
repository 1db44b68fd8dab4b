import numpy as np


class CarLearner:
    def __init__(self, space, n_actions, n=20, lr=0.15, discount=0.98):
        self.pos_edges = np.linspace(space.low[0], space.high[0], n + 1)[1:-1]
        self.vel_edges = np.linspace(space.low[1], space.high[1], n + 1)[1:-1]
        self.q = np.zeros((n, n, n_actions))
        self.n_actions = n_actions
        self.lr, self.discount, self.eps = lr, discount, 0.6
        self.rng = np.random.default_rng()

    def cell(self, obs):
        return np.digitize(obs[0], self.pos_edges), np.digitize(obs[1], self.vel_edges)

    def act(self, obs):
        if self.rng.random() < self.eps:
            return int(self.rng.integers(self.n_actions))
        p, v = self.cell(obs)
        return int(self.q[p, v].argmax())

    def observe(self, obs, act, rew, obs2, term):
        p, v = self.cell(obs)
        p2, v2 = self.cell(obs2)
        best = self.q[p2, v2].argmax()
        target = rew if term else rew + self.discount * self.q[p2, v2, best]
        self.q[p, v, best] = (1 - self.lr) * self.q[p, v, act] + self.lr * target
