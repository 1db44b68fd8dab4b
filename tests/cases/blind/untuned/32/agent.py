import numpy as np


class Agent:

    def __init__(self, nS, nA):
        self.nA = nA
        self.Q = np.zeros((nS, nA))
        self.alpha = 0.3
        self.gamma = 0.9
        self.epsilon = 1.0
        self.epsilon_min = 0.005

    def select_action(self, state):
        """Epsilon-greedy action for the given state."""
        if np.random.random() > self.epsilon:
            return np.random.randint(self.nA)
        return np.argmax(self.Q[state])

    def step(self, state, action, reward, next_state):
        """Learn from the most recent transition."""
        target = reward + self.gamma * np.max(self.Q[next_state])
        self.Q[state][action] += self.alpha * (target - self.Q[state][action])

    def end_episode(self):
        self.epsilon = max(self.epsilon_min, self.epsilon * 0.95)
