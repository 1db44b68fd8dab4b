import gym
import numpy as np
from helpers import obs_to_state, N


def q_learning(env, learning, discount, epsilon, episodes):
    Q = np.zeros((N, N, env.action_space.n))
    history = []
    reduction = epsilon / episodes

    for i in range(episodes):
        state = obs_to_state(env, env.reset())
        done = False
        tot_reward = 0
        while not done:
            if i >= episodes - 3:
                env.render()
            if np.random.random() < 1 - epsilon:
                action = np.argmax(Q[state[0], state[1]])
            else:
                action = np.random.randint(0, env.action_space.n)
            obs, reward, done, info = env.step(action)
            state2 = obs_to_state(env, obs)

            ahead = 0 if obs[0] >= 0.5 else np.max(Q[state2[0], state2[1]])
            q_value = Q[state[0], state[1], action]
            q_value += learning * (reward + discount * ahead - q_value)

            tot_reward += reward
            state = state2
        epsilon -= reduction
        history.append(tot_reward)
        if (i + 1) % 100 == 0:
            print('Episode {} Average Reward: {}'.format(i + 1, np.mean(history[-100:])))
    env.close()
    return history


rewards = q_learning(gym.make('MountainCar-v0'), 0.2, 0.9, 0.8, 3000)
with open('rewards.txt', 'w') as f:
    f.write('\n'.join(map(str, rewards)))
