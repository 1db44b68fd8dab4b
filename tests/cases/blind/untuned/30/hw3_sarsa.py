"""Homework 3, problem 2: SARSA on the 8x8 lake."""
import gym
import numpy as np
import matplotlib.pyplot as plt


def epsilon_greedy(Q, s, epsilon):
    if np.random.randint(0, 1) < epsilon:
        return np.random.randint(0, Q.shape[1])
    best = np.flatnonzero(Q[s] == Q[s].max())
    return np.random.choice(best)


def sarsa(env, episodes, alpha=0.1, gamma=0.99):
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    wins = np.zeros(episodes)
    for k in range(episodes):
        epsilon = max(0.05, 1 - 2 * k / episodes)
        s = env.reset()
        a = epsilon_greedy(Q, s, epsilon)
        done = False
        while not done:
            s_, r, done, _ = env.step(a)
            a_ = epsilon_greedy(Q, s_, epsilon)
            delta = r + gamma * Q[s_, a_] - Q[s, a]
            Q[s, a] += alpha * delta
            s, a = s_, a_
        wins[k] = r
    return Q, wins


def main():
    env = gym.make("FrozenLake8x8-v0")
    Q, wins = sarsa(env, 8000)
    arrows = np.array(list("<v>^"))
    for row in arrows[Q.argmax(axis=1)].reshape(8, 8):
        print(" ".join(row))
    print("success in last 1000 episodes:", wins[-1000:].mean())
    plt.plot(wins.reshape(-1, 200).mean(axis=1))
    plt.xlabel("episodes (x200)")
    plt.ylabel("success rate")
    plt.show()


if __name__ == "__main__":
    main()
