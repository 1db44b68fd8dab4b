import numpy as np


class QAgent():
    def __init__(self, bins):
        self.edges = [np.linspace(-m, m, bins) for m in (2.4, 3.0, 0.3, 3.0)]
        self.Q = np.zeros([bins] * 4 + [2])
        self.epsilon = 1.0
        self.lr = 0.1
        self.gamma = 0.95

    def digitize(self, observation):
        return tuple(int(np.digitize(x, e)) for x, e in zip(observation, self.edges))

    def policy(self, state):
        if np.random.rand() < self.epsilon:
            return np.random.randint(2)
        return int(np.argmax(self.Q[state]))

    def train(self, state, action, reward, next_state, terminated):
        future = np.max(self.Q[next_state]) * (1 - terminated)
        self.Q[state][action] += self.lr * (reward + self.gamma * future - self.Q[state][action])
