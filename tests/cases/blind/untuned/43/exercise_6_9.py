import json
import random

from windy import WindyGrid, ROOK, KING


class Sarsa:
    def __init__(self, n_moves, alpha=0.5, epsilon=0.1):
        self.moves = range(n_moves)
        self.alpha = alpha
        self.epsilon = epsilon
        self.values = {}

    def q(self, s, a):
        return self.values.get((s, a), 0.0)

    def pick(self, s):
        if random.random() < self.epsilon:
            return random.choice(self.moves)
        return max(self.moves, key=lambda a: (self.q(s, a), random.random()))

    def episode(self, world):
        s = world.reset()
        a = self.pick(s)
        n, finished = 0, False
        while not finished:
            s2, r, finished, _ = world.step(a)
            a2 = self.pick(s2)
            self.values[s, a] = self.q(s, a) + self.alpha * (r + self.q(s2, a2) - self.q(s, a))
            s, a = s2, a2
            n += 1
        return n


report = {}
for name, moves in (("four moves", ROOK), ("eight moves", KING)):
    walker = Sarsa(len(moves))
    world = WindyGrid(moves)
    report[name] = [walker.episode(world) for _ in range(250)]
    print(name, "shortest:", min(report[name]))

with open("lengths.json", "w") as f:
    json.dump(report, f)
