from collections import deque
import gym
import numpy as np
from agent import Agent


def interact(env, agent, num_episodes=3000, window=100):
    recent = deque(maxlen=window)
    for i in range(1, num_episodes + 1):
        state = env.reset()
        samp_reward = 0
        done = False
        while not done:
            action = agent.select_action(state)
            next_state, reward, done, _ = env.step(action)
            agent.step(state, action, reward, next_state)
            samp_reward += reward
            state = next_state
        agent.end_episode()
        recent.append(samp_reward)
        if i % window == 0:
            print("Episode {}/{} || average reward {:.1f}".format(i, num_episodes, np.mean(recent)))


env = gym.make('Taxi-v3')
interact(env, Agent(env.observation_space.n, env.action_space.n))
