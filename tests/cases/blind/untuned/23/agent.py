from collections import defaultdict

import numpy as np


class Agent:

    def __init__(self, nA=6, alpha=0.25, gamma=0.9, eps=0.02):
        self.nA = nA
        self.alpha, self.gamma, self.eps = alpha, gamma, eps
        self.Q = defaultdict(lambda: np.zeros(self.nA))

    def get_probs(self, state):
        """Action probabilities of the epsilon-greedy policy."""
        probs = np.full(self.nA, self.eps / self.nA)
        probs[np.argmax(self.Q[state])] += 1 - self.eps
        return probs

    def select_action(self, state):
        return np.random.choice(self.nA, p=self.get_probs(state))

    def step(self, state, action, reward, next_state, done):
        following = 0 if done else np.dot(self.get_probs(next_state), self.Q[next_state])
        old = self.Q[state][action]
        self.Q[state][action] = old + self.alpha * (reward + self.gamma * following - old)
