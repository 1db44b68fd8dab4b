ROWS = 6
COLS = 9
S = (2, 0)
G = (0, 8)
BLOCKS = [(1, 2), (2, 2), (3, 2), (0, 7), (1, 7), (2, 7), (4, 5)]
MOVES = [(0, -1), (-1, 0), (0, 1), (1, 0)]


class Maze:

    def reset(self):
        self.state = S
        self.end = False
        return self.state

    def step(self, action):
        r = self.state[0] + MOVES[action][0]
        c = self.state[1] + MOVES[action][1]
        if 0 <= r < ROWS and 0 <= c < COLS and (r, c) not in BLOCKS:
            self.state = (r, c)
        self.end = self.state == G
        return self.state, int(self.end)
