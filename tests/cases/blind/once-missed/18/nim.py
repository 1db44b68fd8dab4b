import random


class Nim:
    """Whoever takes the last stick loses. The opponent moves at random."""

    @staticmethod
    def available(piles):
        return [(i, n) for i, pile in enumerate(piles) for n in range(1, pile + 1)]

    def reset(self):
        self.piles = [1, 3, 5]
        return tuple(self.piles)

    def step(self, action):
        pile, count = action
        self.piles[pile] -= count
        if not any(self.piles):
            return tuple(self.piles), -1, True
        pile, count = random.choice(self.available(self.piles))
        self.piles[pile] -= count
        if not any(self.piles):
            return tuple(self.piles), 1, True
        return tuple(self.piles), 0, False

    def render(self):
        for i, pile in enumerate(self.piles):
            print(f"Pile {i}: {'|' * pile}")
