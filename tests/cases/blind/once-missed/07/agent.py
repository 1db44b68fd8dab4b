import numpy as np


class Agent:

    def __init__(self, nS=500, nA=6):
        self.nA = nA
        self.Q = np.zeros((nS, nA))
        self.alpha = 0.25
        self.gamma = 0.9
        self.i_episode = 1

    def policy(self, state):
        eps = max(1.0 / self.i_episode, 0.02)
        probs = np.full(self.nA, eps / self.nA)
        probs[np.argmax(self.Q[state])] += 1 - eps
        return probs

    def select_action(self, state):
        """ Given the state, select an action. """
        return np.random.choice(self.nA, p=self.policy(state))

    def step(self, state, action, reward, next_state, done):
        """ Update the agent's knowledge, using the most recently sampled tuple. """
        expected = np.dot(self.policy(next_state), self.Q[next_state])
        self.Q[state][action] += self.alpha * (reward + self.gamma * expected - self.Q[state][action])
        if done:
            self.i_episode += 1
