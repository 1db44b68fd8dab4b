import random
import numpy as np
import matplotlib.pyplot as plt


class GridMaze:
    HEIGHT, WIDTH = 6, 9
    WALLS = [(1, 2), (2, 2), (3, 2), (4, 5), (0, 7), (1, 7), (2, 7)]

    def reset(self):
        self.y, self.x = 2, 0
        return self.y * self.WIDTH + self.x

    def step(self, action):
        y = self.y + (action == 1) - (action == 0)
        x = self.x + (action == 3) - (action == 2)
        if 0 <= y < self.HEIGHT and 0 <= x < self.WIDTH and (y, x) not in self.WALLS:
            self.y, self.x = y, x
        end = (self.y, self.x) == (0, 8)
        return self.y * self.WIDTH + self.x, float(end), end


class DynaAgent:
    def __init__(self, n_planning, alpha=0.1, gamma=0.95, epsilon=0.1):
        self.n_planning = n_planning
        self.alpha = alpha
        self.gamma = gamma
        self.epsilon = epsilon
        self.q = np.zeros((GridMaze.HEIGHT * GridMaze.WIDTH, 4))
        self.model = {}

    def choose(self, s):
        if random.random() < self.epsilon:
            return random.randrange(4)
        return random.choice([a for a in range(4) if self.q[s, a] == self.q[s].max()])

    def _td(self, s, a, r, s_next):
        self.q[s, a] += self.alpha * (r + self.gamma * self.q[s_next].max() - self.q[s, a])

    def observe(self, s, a, r, s_next):
        self._td(s, a, r, s_next)
        self.model[s, a] = (r, s_next)
        for pair in random.choices(list(self.model), k=self.n_planning):
            self._td(*pair, *self.model[pair])


def learning_curve(agent, episodes=50):
    maze = GridMaze()
    curve = []
    for _ in range(episodes):
        s, end, steps = maze.reset(), False, 0
        while not end:
            a = agent.choose(s)
            s_next, r, end = maze.step(a)
            agent.observe(s, a, r, s_next)
            s = s_next
            steps += 1
        curve.append(steps)
    return curve


for n in (5, 20, 50):
    mean_curve = np.mean([learning_curve(DynaAgent(n)) for _ in range(3)], axis=0)
    print(f"n={n}: {mean_curve[-10:].mean():.1f} steps per episode")
    plt.plot(mean_curve[1:], label=f"{n} planning steps")
plt.legend()
plt.show()
