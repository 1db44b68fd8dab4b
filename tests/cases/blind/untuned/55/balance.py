import logging
import gym
import numpy as np
from binning import encode, N_CODES

logging.basicConfig(filename="training.log", level=logging.INFO)


class Balancer:
    def __init__(self):
        self.env = gym.make("CartPole-v1")
        self.table = np.zeros((N_CODES, 2))
        self.alpha = 0.2
        self.gamma = 0.99
        self.epsilon = 1.0

    def choose(self, code):
        if np.random.random() < self.epsilon:
            return np.random.randint(2)
        return int(self.table[code].argmax())

    def train(self, episodes):
        for n in range(episodes):
            code = encode(self.env.reset()[0])
            move = self.choose(code)
            alive = 0
            while True:
                obs, reward, fell, timeout, _ = self.env.step(move)
                alive += 1
                code2 = encode(obs)
                move2 = self.choose(code2)
                if fell:
                    target = -50
                else:
                    target = reward + self.gamma * self.table[code2, move2]
                self.table[code, move] += self.alpha * (target - self.table[code, move])
                if fell or timeout:
                    break
                code, move = code2, move2
            self.epsilon = max(0.02, self.epsilon * 0.995)
            logging.info("episode=%d alive=%d", n, alive)
            if n % 100 == 0:
                print(n, alive)


Balancer().train(1200)
