import json
import random

import gymnasium as gym
import numpy as np

# 1. environment
env = gym.make("Taxi-v3")
STATES = env.observation_space.n
ACTIONS = env.action_space.n

# 2. parameters
hyper = {"alpha": 0.1, "gamma": 0.95, "epsilon": 0.15, "episodes": 3000}
Q_values = np.full((STATES, ACTIONS), 0)


def pick(s):
    if random.random() < hyper["epsilon"]:
        return random.randint(0, ACTIONS - 1)
    return int(np.argmax(Q_values[s]))


def learn(s, a, r, s_next):
    sample = r + hyper["gamma"] * max(Q_values[s_next])
    Q_values[s][a] = Q_values[s][a] + hyper["alpha"] * (sample - Q_values[s][a])


# 3. training
results = []
for e in range(hyper["episodes"]):
    s, info = env.reset()
    G, finished = 0, False
    while not finished:
        a = pick(s)
        s_next, r, terminated, truncated, info = env.step(a)
        learn(s, a, r, s_next)
        G += r
        s = s_next
        finished = terminated or truncated
    results.append(G)
    if (e + 1) % 300 == 0:
        print("Episode", e + 1, "| avg return", round(sum(results[-300:]) / 300, 2))

# 4. report
with open("results.json", "w") as fp:
    json.dump({"hyper": hyper, "returns": results}, fp)
