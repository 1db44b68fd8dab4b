import random


class QLearn:
    def __init__(self, actions, epsilon, alpha, gamma):
        self.q = {}
        self.actions = list(actions)
        self.epsilon = epsilon
        self.alpha = alpha
        self.gamma = gamma

    def getQ(self, state, action):
        return self.q.get((state, action), 0.0)

    def chooseAction(self, state):
        if random.random() < self.epsilon:
            return random.choice(self.actions)
        top = max(self.getQ(state, a) for a in self.actions)
        return random.choice([a for a in self.actions if self.getQ(state, a) == top])

    def learn(self, state1, action1, reward, state2):
        value = reward
        if state2 is not None:
            value += self.gamma * max(self.getQ(state2, a) for a in self.actions)
        oldv = self.getQ(state1, action1)
        self.q[(state1, action1)] = oldv + self.alpha * (value - oldv)
