import gym
import random

env = gym.make('Taxi-v3')
alpha = 0.4
gamma = 0.9
epsilon = 0.05
ACTIONS = range(env.action_space.n)

q = {}
for s in range(env.observation_space.n):
    for a in ACTIONS:
        q[(s, a)] = 0

def update_q_table(prev_state, action, reward, state):
    qa = max([q[(prev_state, a)] for a in ACTIONS])
    q[(prev_state, action)] += alpha * (reward + gamma * qa - q[(prev_state, action)])

def epsilon_greedy(state, epsilon):
    if random.uniform(0, 1) < epsilon:
        return env.action_space.sample()
    return max(ACTIONS, key=lambda x: q[(state, x)])

for i in range(2000):
    r = 0
    prev_state = env.reset()
    while True:
        action = epsilon_greedy(prev_state, epsilon)
        state, reward, done, _ = env.step(action)
        update_q_table(prev_state, action, reward, state)
        prev_state = state
        r += reward
        if done:
            break
    if i % 100 == 0:
        print("total reward: ", r)

if input("Watch a ride? (y/n) ") == "y":
    state, done = env.reset(), False
    while not done:
        state, reward, done, _ = env.step(epsilon_greedy(state, 0))
        env.render()
env.close()
