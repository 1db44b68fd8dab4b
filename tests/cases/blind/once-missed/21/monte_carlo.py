"""Every-visit Monte Carlo control with a constant step size."""
import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1", is_slippery=False)
nS, nA = env.observation_space.n, env.action_space.n

Q = np.zeros((nS, nA))
gamma = 0.9
alpha = 0.05
n_episodes = 10000


def behave(s, eps):
    if np.random.rand() < eps:
        return np.random.randint(nA)
    return np.random.choice(np.flatnonzero(Q[s] == Q[s].max()))


def rollout(eps):
    trajectory = []
    s, _ = env.reset()
    while True:
        a = behave(s, eps)
        s_next, r, terminated, truncated, _ = env.step(a)
        trajectory.append((s, a, r))
        s = s_next
        if terminated or truncated:
            return trajectory


wins = 0
for k in range(1, n_episodes + 1):
    trajectory = rollout(max(0.1, 1 - k / 5000))
    wins += trajectory[-1][2]

    G = 0
    for s, a, r in reversed(trajectory):
        G = G + gamma * r
        Q[s, a] += alpha * (G - Q[s, a])

    if k % 1000 == 0:
        print(f"{k:6d}  success rate {wins / 1000:.2f}")
        wins = 0

print(np.array(list("LDRU"))[Q.argmax(1)].reshape(4, 4))
print(Q.max(1).reshape(4, 4).round(2))
