import pickle

import gymnasium as gym
import numpy as np


def run(episodes, is_training=True, render=False):
    env = gym.make('Taxi-v3', render_mode='ansi' if render else None)

    if is_training:
        q = np.zeros((env.observation_space.n, env.action_space.n))
    else:
        with open('taxi.pkl', 'rb') as f:
            q = pickle.load(f)

    step_size = 0.9
    discount = 0.9
    epsilon = 1
    rng = np.random.default_rng()
    rewards = np.zeros(episodes)

    for i in range(episodes):
        state = env.reset()[0]
        terminated = False
        truncated = False

        while not terminated and not truncated:
            if is_training and rng.random() < epsilon:
                action = env.action_space.sample()
            else:
                action = np.argmax(q[state, :])

            new_state, reward, terminated, truncated, _ = env.step(action)
            rewards[i] += reward
            if render:
                print(env.render())

            if is_training:
                q[state, action] = q[state, action] + step_size * (
                    reward + discount * np.max(q[new_state, :]) - q[state, action]
                )
            state = new_state

        epsilon = max(epsilon - 0.0005, 0)
        if epsilon == 0:
            step_size = 0.05

    env.close()
    print('mean reward', rewards[-100:].mean())

    if is_training:
        with open('taxi.pkl', 'wb') as f:
            pickle.dump(q, f)


if __name__ == '__main__':
    run(3000)
    run(2, is_training=False, render=True)
