LAYOUT = [".......#G",
          "..#....#.",
          "S.#....#.",
          "..#......",
          ".....#...",
          "........."]


class Maze:
    rows, cols = 6, 9

    def reset(self):
        self.state = (2, 0)
        return self.state

    def step(self, action):
        r = self.state[0] + (-1, 1, 0, 0)[action]
        c = self.state[1] + (0, 0, -1, 1)[action]
        if 0 <= r < self.rows and 0 <= c < self.cols and LAYOUT[r][c] != "#":
            self.state = (r, c)
        won = LAYOUT[self.state[0]][self.state[1]] == "G"
        return self.state, int(won), won
