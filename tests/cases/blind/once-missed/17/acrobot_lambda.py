# SARSA(lambda) with replacing traces on Acrobot
import csv
import math

import gym
import numpy as np

env = gym.make("Acrobot-v1")

n_ep = 600
alpha, gamma, lam = 0.1, 0.99, 0.9
epsilon = 0.05

angle_edges = np.linspace(-math.pi, math.pi, 7)[1:-1]
w1_edges = np.linspace(-5, 5, 7)[1:-1]
w2_edges = np.linspace(-9, 9, 7)[1:-1]

Q = np.zeros((6, 6, 6, 6, 3))


def encode(o):
    th1 = math.atan2(o[1], o[0])
    th2 = math.atan2(o[3], o[2])
    return (np.digitize(th1, angle_edges), np.digitize(th2, angle_edges),
            np.digitize(o[4], w1_edges), np.digitize(o[5], w2_edges))


def policy(s):
    if np.random.rand() < epsilon:
        return np.random.randint(3)
    return int(np.argmax(Q[s]))


history = []
for k in range(n_ep):
    E = np.zeros_like(Q)
    o, _ = env.reset()
    s = encode(o)
    a = policy(s)
    for t in range(1, 501):
        o, r, term, trunc, _ = env.step(a)
        sp = encode(o)
        ap = policy(sp)
        delta = r - Q[s][a]
        if not term:
            delta += gamma * Q[sp][ap]
        E[s][a] = 1
        Q += alpha * delta * E
        E *= gamma * lam
        s, a = sp, ap
        if term or trunc:
            break
    history.append((k, t))
    if k % 20 == 0:
        print("ep", k, "steps", t)

with open("steps.csv", "w", newline="") as fh:
    csv.writer(fh).writerows([("episode", "steps")] + history)
