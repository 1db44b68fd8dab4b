"""Expected SARSA with three step sizes on the cliff."""
import csv

import gymnasium as gym
import matplotlib.pyplot as plt

from agents import ExpectedSarsaAgent


def run_episode(env, agent):
    state, _ = env.reset()
    total, done = 0, False
    while not done:
        action = agent.select(state)
        nxt, reward, terminated, truncated, _ = env.step(action)
        agent.update(state, action, reward, nxt, terminated)
        state, total, done = nxt, total + reward, terminated or truncated
    return total


env = gym.make("CliffWalking-v0")
agents = [ExpectedSarsaAgent(48, 4, step_size=a) for a in (0.25, 0.5, 0.9)]
with open("results.csv", "w", newline="") as fh:
    out = csv.writer(fh)
    for agent in agents:
        curve = [run_episode(env, agent) for _ in range(400)]
        out.writerow([agent.step_size] + curve)
        plt.plot(curve, label=f"alpha={agent.step_size}")
plt.ylim(-120, 0)
plt.legend()
plt.show()
