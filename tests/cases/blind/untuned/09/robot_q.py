import numpy as np
import matplotlib.pyplot as plt
from warehouse import Warehouse

world = Warehouse()
Q = np.zeros((4, world.rows, world.cols))   # one map per direction

alpha = 0.5
gamma = 0.9
eps = 0.2
nEpisodes = 800
pathLengths = []

for n in range(nEpisodes):
    i, j = world.reset()
    for k in range(300):
        if np.random.rand() < eps:
            u = np.random.randint(4)
        else:
            u = np.argmax(Q[:, i, j])
        (iNew, jNew), R, arrived = world.step(u)
        Q[u, i, j] = (1 - alpha) * Q[u, i, j] + alpha * (R + gamma * (1 - arrived) * np.max(Q[:, i, j]))
        i, j = iNew, jNew
        if arrived:
            break
    pathLengths.append(k + 1)

print('mean path length over last 50 episodes =', np.mean(pathLengths[-50:]))

plt.subplot(1, 2, 1)
plt.plot(pathLengths)
plt.subplot(1, 2, 2)
plt.imshow(Q.max(axis=0))
plt.colorbar()
plt.show()
