from collections import defaultdict

import gym
import numpy as np

from plot_utils import plot_policy


def play_hand(env, Q, epsilon):
    hand = []
    state = env.reset()
    while True:
        if state not in Q or np.random.rand() < epsilon:
            action = env.action_space.sample()
        else:
            action = int(np.argmax(Q[state]))
        next_state, reward, done, _ = env.step(action)
        hand.append((state, action, reward))
        if done:
            return hand
        state = next_state


def mc_control(env, num_episodes, gamma=1.0):
    nA = env.action_space.n
    N = defaultdict(lambda: np.zeros(nA))
    Q = defaultdict(lambda: np.zeros(nA))
    for i in range(1, num_episodes + 1):
        hand = play_hand(env, Q, max(0.1, 0.99997 ** i))
        states, actions, rewards = zip(*hand)
        seen = set()
        for t, pair in enumerate(zip(states, actions)):
            if pair in seen:
                continue
            seen.add(pair)
            s, a = pair
            G = sum(r * gamma ** k for k, r in enumerate(rewards[t:]))
            N[s][a] += 1
            Q[s][a] += (G - Q[s][a]) / N[s][a]
        if i % 10000 == 0:
            print("Episode {}/{}".format(i, num_episodes))
    return {s: int(np.argmax(v)) for s, v in Q.items()}


policy = mc_control(gym.make('Blackjack-v0'), 200000)
plot_policy(policy)
