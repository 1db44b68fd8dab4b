import numpy as np
import matplotlib.pyplot as plt


class WindyGrid(object):
    wind = [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
    moves = [(-1, 0), (1, 0), (0, -1), (0, 1)]
    goal = (3, 7)

    def reset(self):
        self.cell = (3, 0)
        return self.cell

    def step(self, u):
        i, j = self.cell
        di, dj = self.moves[u]
        self.cell = (min(max(i + di - self.wind[j], 0), 6), min(max(j + dj, 0), 9))
        return self.cell, -1.0, self.cell == self.goal

    def render(self):
        pic = np.full((7, 10), '.')
        pic[self.goal] = 'G'
        pic[self.cell] = '@'
        print('\n'.join(' '.join(line) for line in pic))


grid = WindyGrid()
Q = np.zeros((4, 7, 10))  # one layer per move
eta = 0.5
gam = 0.95
eps = 0.1
T = []

for trial in range(300):
    i, j = grid.reset()
    for t in range(1000):
        u = np.random.randint(4) if np.random.rand() < eps else np.argmax(Q[:, i, j])
        (ni, nj), rew, stop = grid.step(u)
        V = 0 if stop else np.max(Q[:, i, j])
        Q[u, i, j] += eta * (rew + gam * V - Q[u, i, j])
        i, j = ni, nj
        if stop:
            break
    T.append(t + 1)
    if trial % 100 == 99:
        print('trial %d took %d steps' % (trial + 1, t + 1))
        grid.render()

plt.subplot(1, 2, 1)
plt.plot(T)
plt.ylabel('steps')
plt.subplot(1, 2, 2)
plt.imshow(Q.max(axis=0))
plt.colorbar()
plt.show()
