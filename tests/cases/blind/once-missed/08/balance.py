import math
import random

import gym
import numpy as np

BUCKETS = (1, 1, 6, 12)
LIMITS = (2.4, 3.0, 0.21, math.radians(100))


def bucketize(obs):
    out = []
    for value, limit, n in zip(obs, LIMITS, BUCKETS):
        ratio = (value + limit) / (2 * limit)
        out.append(min(n - 1, max(0, int(ratio * n))))
    return tuple(out)


def explore_rate(t):
    return max(0.01, min(1.0, 1.0 - math.log10((t + 1) / 25)))


def select_action(env, table, state, rate):
    if random.random() > rate:
        return env.action_space.sample()
    return int(np.argmax(table[state]))


def simulate(n_episodes=2000, lr=0.2, discount=0.99):
    env = gym.make('CartPole-v1')
    table = np.zeros(BUCKETS + (env.action_space.n,))

    with open('training_log.txt', 'w') as log:
        for episode in range(n_episodes):
            state = bucketize(env.reset())
            rate = explore_rate(episode)

            for t in range(250):
                action = select_action(env, table, state, rate)
                obs, reward, done, _ = env.step(action)
                nxt = bucketize(obs)
                if done:
                    reward = -20
                best_q = 0 if done else np.amax(table[nxt])
                table[state + (action,)] += lr * (reward + discount * best_q - table[state + (action,)])
                state = nxt
                if done:
                    break

            log.write('%d\t%d\t%.3f\n' % (episode, t + 1, rate))
            if episode % 200 == 0:
                print('Episode %d lasted %d steps, explore rate %.2f' % (episode, t + 1, rate))
    env.close()


if __name__ == '__main__':
    simulate()
