import random
import numpy as np
import matplotlib.pyplot as plt
from maze import Maze


class DynaAgent:

    def __init__(self, maze, planning):
        self.maze = maze
        self.planning = planning
        self.Q = np.zeros((maze.rows, maze.cols, 4))
        self.model = {}

    def chooseAction(self, s):
        if random.random() < 0.1:
            return random.randrange(4)
        v = self.Q[s]
        return random.choice([a for a in range(4) if v[a] == v.max()])

    def backup(self, s, a, r, s2):
        self.Q[s][a] += 0.1 * (r + 0.95 * self.Q[s2].max() - self.Q[s][a])

    def play(self):
        s = self.maze.reset()
        end, count = False, 0
        while not end:
            a = self.chooseAction(s)
            s2, r, end = self.maze.step(a)
            self.backup(s, a, r, s2)
            self.model[(s, a)] = (r, s2)
            for ps, pa in random.choices(list(self.model), k=self.planning):
                self.backup(ps, pa, *self.model[(ps, pa)])
            s = s2
            count += 1
        return count


if __name__ == "__main__":
    for n in [5, 20, 50]:
        agent = DynaAgent(Maze(), n)
        steps = [agent.play() for _ in range(50)]
        print(n, steps[-5:])
        plt.plot(steps[1:], label="%d planning steps" % n)
    plt.legend()
    plt.show()
