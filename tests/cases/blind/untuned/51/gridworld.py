import random


class GridWorld:
    """The 4x3 world from the lecture. One move in five slips sideways."""
    height, width = 3, 4
    wall = 5
    exits = {3: 1.0, 7: -1.0}

    def reset(self):
        self.s = 8
        return self.s

    def step(self, a):
        a = (a + random.choices([0, 1, -1], [8, 1, 1])[0]) % 4
        r = self.s // 4 + [-1, 0, 1, 0][a]
        c = self.s % 4 + [0, 1, 0, -1][a]
        if 0 <= r < 3 and 0 <= c < 4 and r * 4 + c != self.wall:
            self.s = r * 4 + c
        return self.s, self.exits.get(self.s, -0.04), self.s in self.exits

    def render(self, policy):
        cells = ['#' if s == self.wall else '*' if s in self.exits else 'NESW'[policy[s]] for s in range(12)]
        for r in range(3):
            print(*cells[r * 4:r * 4 + 4])
