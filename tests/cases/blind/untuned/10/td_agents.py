# -*- coding: utf-8 -*-
import numpy as np


class SarsaAgent(object):
    def __init__(self, obs_n, act_n, learning_rate=0.01, gamma=0.95, greedy=0.9):
        self.act_n = act_n
        self.lr = learning_rate
        self.gamma = gamma
        self.epsilon = greedy
        self.Q = np.zeros((obs_n, act_n))

    def sample(self, obs):
        if np.random.uniform(0, 1) < self.epsilon:
            return self.predict(obs)
        return np.random.choice(self.act_n)

    def predict(self, obs):
        row = self.Q[obs, :]
        return np.random.choice(np.where(row == np.max(row))[0])

    def learn(self, obs, action, reward, next_obs, next_action, done):
        predict_Q = self.Q[obs, action]
        if done:
            target_Q = reward
        else:
            target_Q = reward + self.gamma * self.Q[next_obs, next_action]
        self.Q[obs, action] += self.lr * (target_Q - predict_Q)
