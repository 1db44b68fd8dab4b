from dataclasses import dataclass

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np


@dataclass
class Params:
    episodes: int = 1000
    alpha: float = 0.25
    gamma: float = 0.99
    epsilon: float = 0.1
    seed: int = 42


class DoubleQ:
    def __init__(self, env, params):
        self.env = env
        self.p = params
        self.rng = np.random.default_rng(params.seed)
        shape = (env.observation_space.n, env.action_space.n)
        self.qa = np.zeros(shape)
        self.qb = np.zeros(shape)

    def behave(self, s):
        if self.rng.random() < self.p.epsilon:
            return int(self.rng.integers(self.env.action_space.n))
        return int(np.argmax(self.qa[s] + self.qb[s]))

    def backup(self, s, a, r, sp, terminal):
        mine, other = (self.qa, self.qb) if self.rng.random() < 0.5 else (self.qb, self.qa)
        ahead = 0.0 if terminal else other[sp, np.argmax(mine[sp])]
        mine[s, a] += self.p.alpha * (r + self.p.gamma * ahead - mine[s, a])

    def fit(self):
        for _ in range(self.p.episodes):
            s, _ = self.env.reset()
            total = 0
            for _ in range(500):
                a = self.behave(s)
                sp, r, terminal, cut, _ = self.env.step(a)
                self.backup(s, a, r, sp, terminal)
                total += r
                s = sp
                if terminal or cut:
                    break
            yield total


if __name__ == "__main__":
    model = DoubleQ(gym.make("CliffWalking-v0"), Params())
    returns = list(model.fit())
    print(f"median of last 100 returns: {np.median(returns[-100:])}")
    fig, (top, bottom) = plt.subplots(2)
    top.plot(returns)
    top.set_ylim(-300, 0)
    bottom.imshow(((model.qa + model.qb) / 2).max(axis=1).reshape(4, 12))
    plt.show()
