from agent import Agent
from monitor import interact
import gym
import numpy as np

env = gym.make('Taxi-v2')
agent = Agent()
avg_rewards, best_avg_reward = interact(env, agent)
np.savetxt('avg_rewards.txt', avg_rewards, fmt='%.2f')
