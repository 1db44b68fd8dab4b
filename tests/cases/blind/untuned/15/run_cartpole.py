import csv
import gym

from qlearn import QLearn

STEPS = (1.2, 1.0, 0.05, 0.5)


def make_key(observation):
    return tuple(max(-4, min(3, int(x // w))) for x, w in zip(observation, STEPS))


if __name__ == '__main__':
    env = gym.make('CartPole-v1')
    ai = QLearn(actions=range(env.action_space.n), epsilon=0.5, alpha=0.15, gamma=0.97)

    with open('episodes.csv', 'w', newline='') as f:
        log = csv.writer(f)
        log.writerow(['episode', 'steps', 'epsilon'])
        for n in range(1500):
            key = make_key(env.reset())
            steps, done = 0, False
            while not done:
                action = ai.chooseAction(key)
                observation, reward, done, info = env.step(action)
                steps += 1
                fell = done and not info.get('TimeLimit.truncated')
                nextKey = make_key(observation)
                ai.learn(key, action, reward, None if fell else nextKey)
                key = nextKey
            if ai.epsilon > 0.05:
                ai.epsilon *= 0.997
            log.writerow([n, steps, round(ai.epsilon, 3)])
            if n % 100 == 0:
                print("episode {:d} lasted {:d} steps".format(n, steps))
