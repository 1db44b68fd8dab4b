from collections import deque
import math
import numpy as np


def interact(env, agent, num_episodes=20000, window=100):
    avg_rewards = []
    best = -math.inf
    samples = deque(maxlen=window)
    for i_episode in range(1, num_episodes + 1):
        state = env.reset()
        total = 0
        while True:
            action = agent.select_action(state)
            next_state, reward, done, _ = env.step(action)
            agent.step(state, action, reward, next_state, done)
            total += reward
            state = next_state
            if done:
                samples.append(total)
                break
        if i_episode >= window:
            avg_rewards.append(np.mean(samples))
            best = max(best, avg_rewards[-1])
        if i_episode % 100 == 0:
            print("\rEpisode {}/{} || Best average reward {}".format(i_episode, num_episodes, best), end="")
        if best >= 9.7:
            print('\nEnvironment solved in {} episodes.'.format(i_episode))
            break
    return avg_rewards, best
