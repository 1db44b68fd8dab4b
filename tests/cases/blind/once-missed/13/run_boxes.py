import gym
import numpy as np
from boxes import get_box, NBOX


class Balancer(object):
    ALPHA = 0.3
    GAMMA = 0.98

    def __init__(self):
        self.w = np.zeros(NBOX * 2)     # same layout as the C version

    def push(self, box, noise):
        if np.random.rand() < noise:
            return np.random.randint(2)
        return int(np.argmax(self.w[2 * box:2 * box + 2]))

    def reinforce(self, box, y, r, newbox):
        p = 0.0 if newbox < 0 else max(self.w[2 * newbox], self.w[2 * newbox + 1])
        i = 2 * box + y
        self.w[i] += self.ALPHA * (r + self.GAMMA * p - self.w[i])


env = gym.make('CartPole-v0')
b = Balancer()
log = open('trials.log', 'w')
for trial in range(1500):
    box = get_box(*env.reset())
    steps, done = 0, False
    while not done:
        y = b.push(box, 1.0 / (2 + trial / 10.0))
        x, _, done, info = env.step(y)
        steps += 1
        failed = done and not info.get('TimeLimit.truncated', False)
        newbox = -1 if failed else get_box(*x)
        b.reinforce(box, y, -1.0 if failed else 0.0, newbox)
        box = newbox
        if trial >= 1498:
            env.render()
    print('Trial %d was %d steps.' % (trial, steps), file=log)
log.close()
env.close()
print('last trial:', steps)
