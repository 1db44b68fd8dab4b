import random
import gym
import numpy as np

env = gym.make("Taxi-v3")
qtable = np.zeros((env.observation_space.n, env.action_space.n))

total_episodes = 5000
max_steps = 99
learning_rate = 0.7
gamma = 0.618

epsilon = 1.0
max_epsilon = 1.0
min_epsilon = 0.01
decay_rate = 0.005

for episode in range(total_episodes):
    state = env.reset()

    for step in range(max_steps):
        tradeoff = random.uniform(0, 1)
        if tradeoff > epsilon:
            action = np.argmax(qtable[state, :])
        else:
            action = env.action_space.sample()

        new_state, reward, done, info = env.step(action)

        td_error = reward + gamma * np.max(qtable[new_state, :]) - qtable[state, action]
        qtable[new_state, action] = qtable[state, action] + learning_rate * td_error

        state = new_state
        if done == True:
            break

    epsilon = min_epsilon + (max_epsilon - min_epsilon) * np.exp(-decay_rate * episode)

np.savetxt("qtable.csv", qtable, delimiter=",")
print("Training completed over", total_episodes, "episodes")
input("Press Enter to watch the trained agent...")

state = env.reset()
score = 0
for step in range(max_steps):
    state, reward, done, info = env.step(np.argmax(qtable[state, :]))
    score += reward
    env.render()
    if done:
        break
print("Score:", score)
env.close()
