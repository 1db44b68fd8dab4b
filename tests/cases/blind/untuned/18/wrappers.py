import gymnasium as gym
import numpy as np


class HeightBonus(gym.Wrapper):
    """Steps cost a little less when the tip is high."""

    def step(self, action):
        obs, reward, term, trunc, info = self.env.step(action)
        c1, s1, c2, s2 = obs[:4]
        height = float(-c1 - (c1 * c2 - s1 * s2))
        return obs, reward + 0.2 * height, term, trunc, info


class Binned(gym.ObservationWrapper):
    def __init__(self, env, k):
        super().__init__(env)
        self.k = k
        self.span = np.array([np.pi, np.pi, 4.0, 8.0])
        self.observation_space = gym.spaces.Discrete(k ** 4)

    def observation(self, obs):
        x = np.array([np.arctan2(obs[1], obs[0]), np.arctan2(obs[3], obs[2]), obs[4], obs[5]])
        idx = np.clip(((x / self.span + 1) / 2 * self.k).astype(int), 0, self.k - 1)
        return int(np.ravel_multi_index(idx, (self.k,) * 4))
