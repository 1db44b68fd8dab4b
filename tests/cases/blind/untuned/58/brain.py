import numpy as np
import pandas as pd


class QTable:
    def __init__(self, actions, learning_rate=0.1, reward_decay=0.9, e_greedy=0.9):
        self.actions = actions
        self.lr = learning_rate
        self.gamma = reward_decay
        self.epsilon = e_greedy
        self.q_table = pd.DataFrame(columns=actions, dtype=np.float64)

    def check_state_exist(self, state):
        if state not in self.q_table.index:
            row = pd.DataFrame([[0.0] * len(self.actions)], columns=self.actions, index=[state])
            self.q_table = pd.concat([self.q_table, row])

    def choose_action(self, state):
        self.check_state_exist(state)
        if np.random.uniform() < self.epsilon:
            row = self.q_table.loc[state, :]
            return np.random.choice(row[row == row.max()].index)
        return np.random.choice(self.actions)

    def learn(self, s, a, r, s_, done):
        self.check_state_exist(s_)
        q_predict = self.q_table.loc[s, a]
        q_target = r if done else r + self.gamma * self.q_table.loc[s_, :].max()
        self.q_table.loc[s, a] += self.lr * (q_target - q_predict)
