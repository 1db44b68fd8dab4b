ROOK = [(-1, 0), (1, 0), (0, -1), (0, 1)]
KING = ROOK + [(-1, -1), (-1, 1), (1, -1), (1, 1)]
WIND = [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]


class WindyGrid:
    def __init__(self, moves):
        self.moves = moves

    def reset(self):
        self.at = (3, 0)
        return self.at

    def step(self, a):
        r, c = self.at
        dr, dc = self.moves[a]
        self.at = (min(6, max(0, r + dr - WIND[c])), min(9, max(0, c + dc)))
        return self.at, -1, self.at == (3, 7), {}
