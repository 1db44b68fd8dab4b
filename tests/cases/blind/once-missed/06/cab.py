from dataclasses import dataclass
from pathlib import Path

import gymnasium as gym
import numpy as np


@dataclass
class Config:
    episodes: int = 6000
    max_steps: int = 50
    lr: float = 0.3
    gamma: float = 0.97
    eps_end: float = 0.05
    seed: int = 254


def train(cfg: Config) -> np.ndarray:
    env = gym.make("Taxi-v3", max_episode_steps=cfg.max_steps)
    rng = np.random.default_rng(cfg.seed)
    values = np.zeros((env.observation_space.n, env.action_space.n))
    recent = []

    for ep in range(cfg.episodes):
        eps = max(cfg.eps_end, 1 - 2 * ep / cfg.episodes)
        obs, _ = env.reset()
        done, ret = False, 0
        while not done:
            action = int(rng.integers(6) if rng.random() < eps else values[obs].argmax())
            next_obs, reward, terminated, truncated, _ = env.step(action)
            done = terminated or truncated
            target = reward + cfg.gamma * values[next_obs].max() * (1 - done)
            values[obs, action] += cfg.lr * (target - values[obs, action])
            obs = next_obs
            ret += reward
        recent.append(ret)
        if len(recent) == 500:
            print(f"[{ep + 1}] mean return {np.mean(recent):.1f}")
            recent.clear()
    return values


if __name__ == "__main__":
    result = train(Config())
    Path("models").mkdir(exist_ok=True)
    np.save("models/cab.npy", result)
