import gymnasium as gym
import numpy as np
from helpers_old import quantile_edges, encode

WARMUP = 150
EPISODES = 3000
lr, gamma = 0.12, 0.99

env = gym.make("CartPole-v1")
EDGES = quantile_edges(env, (2, 3, 6, 6))
Qtab = np.zeros([len(e) + 1 for e in EDGES] + [2])


def policy(s, ep):
    if ep < WARMUP or np.random.rand() < max(0.03, 0.997 ** ep):
        return env.action_space.sample()
    row = Qtab[s]
    return np.random.choice(np.where(row == row.max()))


best = 0
for ep in range(EPISODES):
    s = encode(env.reset()[0], EDGES)
    alive = 0
    while True:
        a = policy(s, ep)
        o, r, fell, limit, _ = env.step(a)
        ns = encode(o, EDGES)
        y = r if fell else r + gamma * Qtab[ns].max()
        Qtab[s + (a,)] += lr * (y - Qtab[s + (a,)])
        s, alive = ns, alive + 1
        if fell or limit:
            break
    if alive > best:
        best = alive
        print("new record", best, "in episode", ep)
