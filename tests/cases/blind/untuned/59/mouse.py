from random import random, randrange
from kitchen import Kitchen

game = Kitchen()
memory = [[0, 0, 0, 0] for _ in range(game.size * game.size)]

RATE = 0.3
FUTURE = 0.9
curiosity = 0.9


def best(square):
    return memory[square].index(max(memory[square]))


for life in range(600):
    here = game.reset()
    while not game.over:
        move = randrange(4) if random() < curiosity else best(here)
        there, points = game.step(move)
        old = memory[here][move]
        memory[here][move] = old + RATE * (points + FUTURE * max(memory[there]) - old)
        here = there
    if curiosity > 0.1:
        curiosity -= 0.002

print("What the mouse learned:")
here = game.reset()
for turn in range(15):
    here, points = game.step(best(here))
    game.render()
    if game.over:
        print("Cheese!" if points > 0 else "Snap!")
        break
