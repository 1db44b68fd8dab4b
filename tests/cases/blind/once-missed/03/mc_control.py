import sys
from collections import defaultdict

import gym
import numpy as np

from plot_utils import plot_policy

env = gym.make('Blackjack-v0')


def get_probs(Q_s, epsilon, nA):
    probs = np.ones(nA) * epsilon / nA
    probs[np.argmax(Q_s)] += 1 - epsilon
    return probs


def play_hand(env, Q, epsilon, nA):
    episode = []
    state = env.reset()
    while True:
        action = np.random.choice(nA, p=get_probs(Q[state], epsilon, nA))
        next_state, reward, done, _ = env.step(action)
        episode.append((state, action, reward))
        state = next_state
        if done:
            return episode


def mc_control(env, num_episodes, alpha=0.02, gamma=1.0):
    """Constant-alpha Monte Carlo control. Returns the greedy policy and Q."""
    nA = env.action_space.n
    Q = defaultdict(lambda: np.zeros(nA))
    for i_episode in range(1, num_episodes + 1):
        if i_episode % 5000 == 0:
            print("\rEpisode {}/{}.".format(i_episode, num_episodes), end="")
            sys.stdout.flush()
        epsilon = max(0.99995 ** i_episode, 0.05)
        episode = play_hand(env, Q, epsilon, nA)
        G = 0
        for state, action, reward in episode:
            G = gamma * G + reward
            Q[state][action] += alpha * (G - Q[state][action])
    return {s: np.argmax(v) for s, v in Q.items()}, Q


policy, Q = mc_control(env, 200000)
plot_policy(policy)
