import os
import gym
import numpy as np
import matplotlib.pyplot as plt

env = gym.make("MountainCar-v0")

LEARNING_RATE = 0.1
DISCOUNT = 0.95
EPISODES = 6000
SHOW_EVERY = 1500
BUCKETS = np.array([20, 20])

low = env.observation_space.low
width = (env.observation_space.high - low) / BUCKETS

epsilon = 0.5
epsilon_step = epsilon / (EPISODES // 2)

q_table = np.random.uniform(low=-2, high=0, size=(*BUCKETS, env.action_space.n))
totals = []
os.makedirs("qtables", exist_ok=True)


def to_bucket(obs):
    idx = ((obs - low) / width).astype(int)
    return tuple(np.clip(idx, 0, BUCKETS - 1))


for episode in range(1, EPISODES + 1):
    here = to_bucket(env.reset())
    total = 0
    done = False
    while not done:
        if np.random.random() > epsilon:
            action = np.argmax(q_table[here])
        else:
            action = np.random.randint(0, env.action_space.n)

        obs, reward, done, _ = env.step(action)
        there = to_bucket(obs)
        total += reward

        if episode % SHOW_EVERY == 0:
            env.render()

        at_flag = obs[0] >= env.unwrapped.goal_position and obs[1] >= 0
        max_future_q = 0 if at_flag else np.max(q_table[there])
        current_q = q_table[here + (action,)]
        new_q = (1 - LEARNING_RATE) * current_q + LEARNING_RATE * (reward + DISCOUNT * max_future_q)
        q_table[here + (action,)] = new_q
        here = there

    epsilon = max(0.0, epsilon - epsilon_step)
    totals.append(total)
    if episode % 500 == 0:
        print(f"Episode: {episode:>5d}, average: {np.mean(totals[-500:]):.1f}, epsilon: {epsilon:.2f}")
        np.save(f"qtables/{episode}-qtable.npy", q_table)

env.close()
plt.plot(np.convolve(totals, np.ones(100) / 100, mode="valid"))
plt.ylabel("reward")
plt.grid(True)
plt.show()
