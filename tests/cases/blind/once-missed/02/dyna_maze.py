import random

import matplotlib.pyplot as plt
import numpy as np

from maze import Maze, ROWS, COLS


class DynaAgent:

    def __init__(self, n_steps, exp_rate=0.1, lr=0.1, gamma=0.95):
        self.maze = Maze()
        self.n_steps = n_steps
        self.exp_rate = exp_rate
        self.lr = lr
        self.gamma = gamma
        self.Q_values = np.zeros((ROWS, COLS, 4))
        self.model = {}
        self.steps_per_episode = []

    def chooseAction(self, state):
        if random.random() <= self.exp_rate:
            return random.randrange(4)
        q = self.Q_values[state]
        return random.choice([a for a in range(4) if q[a] == q.max()])

    def backup(self, state, action, reward, nxtState):
        q = self.Q_values
        q[state][action] += self.lr * (reward + self.gamma * q[nxtState].max() - q[state][action])

    def play(self, episodes):
        for _ in range(episodes):
            state = self.maze.reset()
            steps = 0
            while not self.maze.end:
                action = self.chooseAction(state)
                nxtState, reward = self.maze.step(action)
                self.backup(state, action, reward, nxtState)
                self.model[state, action] = (reward, nxtState)
                # planning
                for s, a in random.choices(list(self.model), k=self.n_steps):
                    self.backup(s, a, *self.model[s, a])
                state = nxtState
                steps += 1
            self.steps_per_episode.append(steps)


if __name__ == "__main__":
    for n in (5, 20, 50):
        agent = DynaAgent(n_steps=n)
        agent.play(50)
        print(n, agent.steps_per_episode[-5:])
        plt.plot(agent.steps_per_episode, label="step=%d" % n)
    plt.legend()
    plt.show()
