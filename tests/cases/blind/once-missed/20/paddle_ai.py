import numpy as np

from pong import Pong


class Bot:
    def __init__(self, cells, lr=0.2, df=0.9):
        self.cells = cells
        self.lr = lr
        self.df = df
        self.brain = np.zeros((cells, cells, 2, 3))

    def see(self, obs):
        gap, height, vy = obs
        n = self.cells
        return min(n - 1, int((gap + 1) / 2 * n)), min(n - 1, max(0, int(height * n))), int(vy > 0)

    def move(self, s, eps):
        if np.random.rand() < eps:
            return np.random.randint(3)
        return int(np.argmax(self.brain[s]))

    def remember(self, s, a, r, s1):
        self.brain[s][a] = (1 - self.lr) * self.brain[s][a] + self.lr * (r + self.df * self.brain[s1].max())


def practise(bot, rounds):
    game = Pong()
    hits = []
    for n in range(rounds):
        s = bot.see(game.reset())
        eps = max(0.05, 1 - n / 1000)
        for frame in range(400):
            a = bot.move(s, eps)
            obs, r = game.step(a)
            if game.game_over:
                break
            s1 = bot.see(obs)
            bot.remember(s, a, r, s1)
            s = s1
        hits.append(game.score)
    return np.mean(hits[-200:])


if __name__ == '__main__':
    bots = [Bot(8), Bot(14)]
    for b in bots:
        print('grid', b.cells, '-> average hits', practise(b, 2000))
