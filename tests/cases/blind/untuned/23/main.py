import gym

from agent import Agent
from monitor import interact

env = gym.make('Taxi-v2')
agent = Agent(nA=env.action_space.n)
avg_rewards, best = interact(env, agent, num_episodes=20000)
print('\nstates seen:', len(agent.Q))
print('best 100-episode average:', best)
