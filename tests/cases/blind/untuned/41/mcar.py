import gym
import numpy as np

env = gym.make("MountainCar-v0")

LEARNING_RATE = 0.1
DISCOUNT = 0.95
EPISODES = 5000
SHOW_EVERY = 1000

GRID = np.array([18, 14])
low, high = env.observation_space.low, env.observation_space.high
width = (high - low) / GRID

epsilon = 0.5
decay = epsilon / (EPISODES // 2)

q_table = np.random.uniform(low=-2, high=0, size=(*GRID, env.action_space.n))


def discrete(state):
    return tuple(np.clip(((state - low) / width).astype(int), 0, GRID - 1))


for episode in range(1, EPISODES + 1):
    ds = discrete(env.reset())
    done = False
    while not done:
        if np.random.random() > epsilon:
            action = np.argmax(q_table[ds])
        else:
            action = np.random.randint(0, env.action_space.n)
        new_state, reward, done, _ = env.step(action)
        new_ds = discrete(new_state)
        if episode % SHOW_EVERY == 0:
            env.render()

        if done and new_state[0] >= env.unwrapped.goal_position:
            max_future_q = 0
        else:
            max_future_q = np.max(q_table[new_ds])
        current_q = q_table[ds + (action,)]
        q_table[ds + (action,)] = (1 - LEARNING_RATE) * current_q + LEARNING_RATE * (reward + DISCOUNT * max_future_q)
        ds = new_ds

    epsilon = max(0, epsilon - decay)
    if episode % SHOW_EVERY == 0:
        print(episode, new_state[0])
        np.save(f"{episode}-qtable.npy", q_table)

env.close()
