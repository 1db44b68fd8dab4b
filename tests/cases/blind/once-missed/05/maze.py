class DynaMaze:
    HEIGHT, WIDTH = 6, 9
    START, GOAL = (2, 0), (0, 8)
    WALLS = {(1, 2), (2, 2), (3, 2), (4, 5), (0, 7), (1, 7), (2, 7)}
    MOVES = [(-1, 0), (1, 0), (0, -1), (0, 1)]

    def reset(self):
        self.position = self.START
        return self.position

    def step(self, action):
        r = self.position[0] + self.MOVES[action][0]
        c = self.position[1] + self.MOVES[action][1]
        if 0 <= r < self.HEIGHT and 0 <= c < self.WIDTH and (r, c) not in self.WALLS:
            self.position = (r, c)
        done = self.position == self.GOAL
        return self.position, float(done), done
