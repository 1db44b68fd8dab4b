import numpy as np


class Driver:
    """Epsilon-greedy Q-learning agent."""

    def __init__(self, env, learning_rate, epsilon_decay, discount_factor=0.95):
        self.action_space = env.action_space
        self.q_values = np.zeros((env.observation_space.n, env.action_space.n))
        self.lr = learning_rate
        self.discount_factor = discount_factor
        self.epsilon = 1.0
        self.epsilon_decay = epsilon_decay

    def get_action(self, obs):
        if np.random.random() < self.epsilon:
            return self.action_space.sample()
        return int(np.argmax(self.q_values[obs]))

    def update(self, obs, action, reward, terminated, next_obs):
        current = self.q_values[obs, action]
        future = (not terminated) * np.max(self.q_values[next_obs])
        current += self.lr * (reward + self.discount_factor * future - current)

    def decay_epsilon(self):
        self.epsilon = max(0.05, self.epsilon - self.epsilon_decay)
