import pickle
import gymnasium as gym
import numpy as np
import matplotlib.pyplot as plt


def run(episodes, training=True, show=False):
    env = gym.make('Taxi-v3', render_mode='ansi' if show else None)
    if training:
        q = np.zeros((env.observation_space.n, env.action_space.n))
    else:
        with open('taxi.pkl', 'rb') as f:
            q = pickle.load(f)

    step_size, discount = 0.9, 0.9
    epsilon = 1
    rng = np.random.default_rng()
    totals = np.zeros(episodes)

    for i in range(episodes):
        state = env.reset()[0]
        terminated = truncated = False
        while not terminated and not truncated:
            if training and rng.random() < epsilon:
                action = env.action_space.sample()
            else:
                action = np.argmax(q[state, :])
            new_state, reward, terminated, truncated, _ = env.step(action)
            if training:
                q[state, action] = q[state, action] + step_size * (
                    reward + discount * np.max(q[new_state, :]) - q[state, action]
                )
            if show:
                print(env.render())
            state = new_state
            totals[i] += reward
        epsilon = max(epsilon - 0.0005, 0)
        if epsilon == 0:
            step_size = 0.05
    env.close()

    if training:
        with open('taxi.pkl', 'wb') as f:
            pickle.dump(q, f)
        plt.plot([totals[max(0, t - 100):t + 1].mean() for t in range(episodes)])
        plt.savefig('taxi.png')
        plt.show()


if __name__ == '__main__':
    run(3000)
    run(1, training=False, show=True)
