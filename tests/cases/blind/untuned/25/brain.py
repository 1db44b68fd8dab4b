import numpy as np
import pandas as pd


class QLearningTable:
    def __init__(self, actions, learning_rate=0.1, reward_decay=0.9, e_greedy=0.9):
        self.actions = actions
        self.lr = learning_rate
        self.gamma = reward_decay
        self.epsilon = e_greedy
        self.q_table = pd.DataFrame(columns=actions, dtype=np.float64)

    def add_state(self, state):
        if state not in self.q_table.index:
            row = pd.DataFrame(0.0, index=[state], columns=self.actions)
            self.q_table = pd.concat([self.q_table, row])

    def choose_action(self, observation):
        self.add_state(observation)
        if np.random.uniform() < self.epsilon:
            values = self.q_table.loc[observation, :]
            return str(np.random.choice(values[values == values.max()].index))
        return str(np.random.choice(self.actions))

    def learn(self, s, a, r, s_):
        self.add_state(s_)
        q_predict = self.q_table.loc[s, a]
        if s_ != 'terminal':
            q_target = r + self.gamma * self.q_table.loc[s_, :].max()
        else:
            q_target = r
        self.q_table.loc[s, a] += self.lr * (q_target - q_predict)
