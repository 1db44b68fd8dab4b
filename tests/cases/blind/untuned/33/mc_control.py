import sys
from collections import defaultdict

import gym
import numpy as np

from plot_utils import plot_policy


def play_hand(env, Q, epsilon):
    hand = []
    state = env.reset()
    while True:
        if state in Q and np.random.rand() > epsilon:
            action = int(np.argmax(Q[state]))
        else:
            action = env.action_space.sample()
        next_state, reward, done, info = env.step(action)
        hand.append((state, action, reward))
        state = next_state
        if done:
            return hand


def mc_control_glie(env, num_episodes, gamma=1.0):
    nA = env.action_space.n
    Q = defaultdict(lambda: np.zeros(nA))
    N = defaultdict(lambda: np.zeros(nA))
    for i_episode in range(1, num_episodes + 1):
        if i_episode % 5000 == 0:
            print("\rEpisode {}/{}.".format(i_episode, num_episodes), end="")
            sys.stdout.flush()
        epsilon = 1.0 / (i_episode / 8000 + 1)
        states, actions, rewards = zip(*play_hand(env, Q, epsilon))
        discounts = np.array([gamma ** i for i in range(len(rewards))])
        for i, (s, a) in enumerate(zip(states, actions)):
            G = sum(np.array(rewards[i:]) * discounts[:len(rewards) - i])
            N[s][a] += 1
            Q[s][a] += (G - Q[s][a]) / N[s][a]
    return {k: np.argmax(v) for k, v in Q.items()}, Q


if __name__ == '__main__':
    policy, values = mc_control_glie(gym.make('Blackjack-v0'), 100000)
    plot_policy(policy)
