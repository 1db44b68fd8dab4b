import random
from dungeon import Dungeon

KEYS = "wasd"


class Knight:
    def __init__(self):
        self.brain = {}
        self.lr = 0.5
        self.discount = 0.9
        self.curiosity = 0.2

    def options(self, place):
        return self.brain.setdefault(place, {k: 0.0 for k in KEYS})

    def move(self, place):
        opts = self.options(place)
        if random.random() < self.curiosity:
            return random.choice(KEYS)
        return max(opts, key=opts.get)

    def think(self, place, key, gold, new_place):
        ahead = max(self.options(new_place).values())
        opts = self.options(place)
        opts[key] += self.lr * (gold + self.discount * ahead - opts[key])


game = Dungeon()
knight = Knight()
quests = 0
place = game.reset()
while quests < 800:
    key = knight.move(place)
    new_place, gold, game_over = game.step(key)
    if game_over:
        quests += 1
        new_place = game.reset()
    knight.think(place, key, gold, new_place)
    place = new_place

input("Training done. Press Enter to send the knight in...")
knight.curiosity = 0
place = game.reset()
for turn in range(20):
    place, gold, game_over = game.step(knight.move(place))
    game.render()
    if game_over:
        print("TREASURE!" if gold > 0 else "the knight is toast")
        break
