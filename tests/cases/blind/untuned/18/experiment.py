import gymnasium as gym
import numpy as np
import pandas as pd

from wrappers import Binned, HeightBonus


class Trainer:
    def __init__(self, env, eta=0.1, gamma=0.98):
        self.env = env
        self.eta = eta
        self.gamma = gamma
        self.Qsa = np.zeros([env.observation_space.n, env.action_space.n])

    def episode(self, eps):
        s, _ = self.env.reset()
        n = 0
        while True:
            a = self.env.action_space.sample() if np.random.rand() < eps else int(self.Qsa[s].argmax())
            s2, r, term, trunc, _ = self.env.step(a)
            y = r if term else r + self.gamma * self.Qsa[s2].max()
            self.Qsa[s, a] -= self.eta * (self.Qsa[s, a] - y)
            n += 1
            if term or trunc:
                return n
            s = s2


def main():
    trainer = Trainer(Binned(HeightBonus(gym.make("Acrobot-v1")), k=5))
    records = []
    for i, eps in enumerate(np.geomspace(0.5, 0.02, 1000)):
        records.append({"episode": i, "epsilon": eps, "steps": trainer.episode(eps)})
        if i % 50 == 0:
            print(i, records[-1]["steps"])
    pd.DataFrame(records).to_csv("acrobot_log.csv", index=False)


if __name__ == "__main__":
    main()
