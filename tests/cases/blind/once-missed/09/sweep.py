import configparser
import gymnasium as gym
import pandas as pd
from rlkit import QTable

ini = configparser.ConfigParser()
ini.read_string("""
[DEFAULT]
gamma = 0.95
epsilon = 0.1
[slow]
alpha = 0.2
[reckless]
alpha = 1
""")

rows = []
for label in ini.sections():
    env = gym.make("Taxi-v3")
    agent = QTable(env, **{k: float(v) for k, v in ini[label].items()})
    s, _ = env.reset(seed=7)
    ret = 0
    for tick in range(120_000):
        a = agent.sample(s)
        s2, r, term, trunc, _ = env.step(a)
        agent[s, a] = r + (0 if term else agent.gamma * agent.value(s2))
        s, ret = s2, ret + r
        if term or trunc:
            rows.append((label, tick, ret))
            (s, _), ret = env.reset(), 0

df = pd.DataFrame(rows, columns=["run", "tick", "ret"])
df.to_csv("sweep.tsv", sep="\t", index=False)
print(df.groupby("run").tail(300).groupby("run").ret.describe())
