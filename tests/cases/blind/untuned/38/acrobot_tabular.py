from pathlib import Path

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

CFG = {"episodes": 600, "alpha": 0.2, "gamma": 0.99, "eps_end": 0.02}
SHAPE = np.array([6, 6, 7, 7])
SPAN = np.array([np.pi, np.pi, 6.0, 12.0])

env = gym.make("Acrobot-v1")
rng = np.random.default_rng(1)
action_values = np.zeros((SHAPE.prod(), 3), dtype=np.float32)


def featurize(o):
    x = np.array([np.arctan2(o[1], o[0]), np.arctan2(o[3], o[2]), o[4], o[5]])
    idx = np.floor((x + SPAN) / (2 * SPAN) * SHAPE).astype(int)
    return np.ravel_multi_index(idx, SHAPE, mode="clip")


durations = []
for eps in np.geomspace(0.5, CFG["eps_end"], CFG["episodes"]):
    s = featurize(env.reset()[0])
    for t in range(1, 501):
        a = rng.integers(3) if rng.random() < eps else action_values[s].argmax()
        o, r, terminated, truncated, _ = env.step(a)
        s_ = featurize(o)
        y = r + CFG["gamma"] * (1 - terminated) * action_values[s_].max()
        action_values[s, a] += CFG["alpha"] * (y - action_values[s, a])
        s = s_
        if terminated or truncated:
            break
    durations.append(t)
    if len(durations) % 25 == 0:
        print(len(durations), np.mean(durations[-25:]))

Path("out").mkdir(exist_ok=True)
np.save("out/acrobot.npy", action_values)
plt.plot(durations, ".")
plt.show()
