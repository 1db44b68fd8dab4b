# Homework 4, problem 2: SARSA on the cliff
import gym
import numpy as np
import matplotlib.pyplot as plt

env = gym.make("CliffWalking-v0")
nS, nA = env.observation_space.n, env.action_space.n
Q = np.zeros((nS, nA))

alpha = 0.5
gamma = 1.0
eps = 0.15


def policy(s):
    probs = np.full(nA, eps / nA)
    probs[np.argmax(Q[s])] += 1 - eps
    return np.random.choice(nA, p=probs)


returns = []
for k in range(500):
    s, _ = env.reset()
    G = 0
    while True:
        a = policy(s)
        sp, r, term, trunc, _ = env.step(a)
        ap = policy(sp)
        delta = r + gamma * Q[sp, ap] - Q[s, a]
        Q[s, a] += alpha * delta
        G += r
        s, a = sp, ap
        if term or trunc:
            break
    returns.append(G)

print("(b) policy")
for row in Q.argmax(1).reshape(4, 12):
    print("".join("^>v<"[x] for x in row))
print("(c) last 100:", np.mean(returns[-100:]))
plt.plot(returns)
plt.ylim(-150, 0)
plt.title("Sum of rewards during episode")
plt.show()
