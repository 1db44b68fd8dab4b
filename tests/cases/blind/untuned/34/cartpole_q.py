import gym
import math
import random
import numpy as np
import matplotlib.pyplot as plt

env = gym.make('CartPole-v0')

BUCKETS = (1, 1, 6, 8)
LIMITS = [(-2.4, 2.4), (-1, 1), (-0.21, 0.21), (-math.radians(60), math.radians(60))]
ALPHA = 0.2
GAMMA = 0.97

qtable = np.zeros(BUCKETS + (2,))

def to_bucket(obs):
    out = []
    for x, (lo, hi), n in zip(obs, LIMITS, BUCKETS):
        k = int((x - lo) / (hi - lo) * n)
        out.append(min(n - 1, max(0, k)))
    return tuple(out)

lengths = []
for e in range(800):
    explore = max(0.02, min(1, 1.0 - math.log10((e + 1) / 25)))
    cur = to_bucket(env.reset())
    for t in range(200):
        if random.random() < explore:
            action = env.action_space.sample()
        else:
            action = int(np.argmax(qtable[cur]))
        obs, reward, done, info = env.step(action)
        reward -= abs(obs[2])   # prefer an upright pole
        nxt = to_bucket(obs)
        qtable[cur][action] += ALPHA * (reward + GAMMA * np.amax(qtable[nxt]) - qtable[cur][action])
        cur = nxt
        if done:
            break
    lengths.append(t + 1)
    if e % 50 == 0:
        print("Episode {} finished after {} timesteps".format(e, t + 1))

plt.plot(lengths)
plt.xlabel('episode')
plt.ylabel('timesteps')
plt.show()
