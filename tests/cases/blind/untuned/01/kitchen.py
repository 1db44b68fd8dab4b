import random


class Kitchen:
    size = 6

    def __init__(self):
        self.items = {(5, 5): "C", (1, 3): "T", (3, 1): "T", (4, 4): "T"}
        self.mouse = (0, 0)

    def reset(self, anywhere=False):
        free = [(r, c) for r in range(self.size) for c in range(self.size) if (r, c) not in self.items]
        self.mouse = random.choice(free) if anywhere else (0, 0)
        return self.mouse

    def is_over(self):
        return self.mouse in self.items

    def step(self, move):
        delta = ((0, 1), (1, 0), (0, -1), (-1, 0))[move]
        self.mouse = tuple(min(self.size - 1, max(0, p + d)) for p, d in zip(self.mouse, delta))
        return self.mouse, {"C": 20, "T": -20, None: -1}[self.items.get(self.mouse)]

    def render(self):
        for r in range(self.size):
            print(" ".join("m" if (r, c) == self.mouse else self.items.get((r, c), ".") for c in range(self.size)))
        print()
