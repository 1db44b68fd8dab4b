import numpy as np
import gym
import random

env = gym.make("FrozenLake-v0", is_slippery=False)

action_size = env.action_space.n
state_size = env.observation_space.n
qtable = np.zeros((state_size, action_size))

total_episodes = 5000
max_steps = 99
learning_rate = 0.8
gamma = 0.95

epsilon = 1.0
max_epsilon = 1.0
min_epsilon = 0.01
decay_rate = 0.001

rewards = []
for episode in range(total_episodes):
    state = env.reset()
    total_rewards = 0
    for step in range(max_steps):
        tradeoff = random.uniform(0, 1)
        if tradeoff > epsilon:
            action = np.argmax(qtable[state, action_size - 1])
        else:
            action = env.action_space.sample()
        new_state, reward, done, info = env.step(action)
        qtable[state, action] = qtable[state, action] + learning_rate * (reward + gamma * np.max(qtable[new_state, :]) - qtable[state, action])
        total_rewards += reward
        state = new_state
        if done:
            break
    epsilon = min_epsilon + (max_epsilon - min_epsilon) * np.exp(-decay_rate * episode)
    rewards.append(total_rewards)

env.render()
print("Score over time: " + str(sum(rewards) / total_episodes))
print(qtable)
