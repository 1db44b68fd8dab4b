import random

import matplotlib.pyplot as plt
import numpy as np

from maze import DynaMaze


class DynaQ:
    def __init__(self, maze, planning_steps, alpha=0.1, gamma=0.95, epsilon=0.1):
        self.n = planning_steps
        self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon
        self.Q = np.zeros((maze.HEIGHT, maze.WIDTH, 4))
        self.model = {}

    def choose_action(self, state):
        if random.random() < self.epsilon:
            return random.randrange(4)
        top = self.Q[state].max()
        return random.choice([a for a in range(4) if self.Q[state][a] == top])

    def backup(self, state, action, reward, next_state):
        self.Q[state][action] += self.alpha * (
            reward + self.gamma * self.Q[next_state].max() - self.Q[state][action]
        )

    def episode(self, maze):
        state, done, steps = maze.reset(), False, 0
        while not done:
            action = self.choose_action(state)                  # (b)
            next_state, reward, done = maze.step(action)        # (c)
            self.backup(state, action, reward, next_state)      # (d)
            self.model[state, action] = (reward, next_state)    # (e)
            for s, a in random.choices(list(self.model), k=self.n):  # (f)
                self.backup(s, a, *self.model[s, a])
            state = next_state
            steps += 1
        return steps


if __name__ == "__main__":
    maze = DynaMaze()
    for n in (5, 20, 50):
        curves = []
        for repetition in range(3):
            agent = DynaQ(maze, n)
            curves.append([agent.episode(maze) for _ in range(50)])
        mean = np.mean(curves, axis=0)
        print(n, "planning steps:", mean[-10:].mean())
        plt.plot(range(2, 51), mean[1:], label="%d planning steps" % n)
    plt.legend()
    plt.show()
