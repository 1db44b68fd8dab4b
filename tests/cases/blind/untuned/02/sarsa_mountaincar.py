import pickle

import gym
import numpy as np

import config as cfg
from discretize import Grid

env = gym.make(cfg.ENV_NAME)
grid = Grid(env.observation_space, cfg.CELLS)
Q = np.zeros((cfg.CELLS, cfg.CELLS, env.action_space.n))


def policy(p, v, eps):
    if np.random.uniform() < eps:
        return np.random.choice(env.action_space.n)
    return np.argmax(Q[p][v])


history = []
for ep in range(cfg.EPISODES):
    eps = max(cfg.EPS_MIN, cfg.EPS_START * cfg.EPS_DECAY ** ep)
    obs, _ = env.reset()
    p, v = grid(obs)
    act = policy(p, v, eps)
    ret = 0
    terminated = truncated = False
    while not (terminated or truncated):
        obs, rew, terminated, truncated, _ = env.step(act)
        p2, v2 = grid(obs)
        act2 = policy(p2, v2, eps)
        Q[p][v][act] += cfg.ALPHA * (rew + cfg.GAMMA * Q[p2][v2][act] * (not terminated) - Q[p][v][act])
        p, v, act = p2, v2, act2
        ret += rew
    history.append(ret)
    if ep % 200 == 0:
        print('ep', ep, 'return', np.mean(history[-200:]), 'eps', round(eps, 3))

with open('sarsa_q.pkl', 'wb') as out:
    pickle.dump({'Q': Q, 'history': history}, out)
