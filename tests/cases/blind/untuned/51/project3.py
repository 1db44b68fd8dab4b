import numpy as np
from gridworld import GridWorld


class Explorer:
    def __init__(self, world, alpha=0.25, gamma=0.9, epsilon=0.2):
        self.world = world
        self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon
        self.qvals = np.zeros((world.height * world.width, 4))

    def next_move(self, s):
        if np.random.uniform() < self.epsilon:
            return np.random.choice(4)
        return np.random.choice(np.where(self.qvals[s] == self.qvals[s].max())[0])

    def fit(self, trials=1000, limit=100):
        results = []
        for _ in range(trials):
            s = self.world.reset()
            earned = 0
            for _ in range(limit):
                a = self.next_move(s)
                s_next, r, finished = self.world.step(a)
                earned += r
                if finished:
                    break
                sample = r + self.gamma * self.qvals[s_next].max()
                self.qvals[s, a] = (1 - self.alpha) * self.qvals[s, a] + self.alpha * sample
                s = s_next
            results.append(earned)
        return results


if __name__ == '__main__':
    world = GridWorld()
    explorer = Explorer(world)
    results = explorer.fit()
    print('mean of last 100 trials: %.2f' % np.mean(results[-100:]))
    world.render(explorer.qvals.argmax(axis=1))
