class Warehouse:
    rows, cols = 6, 7
    shelves = {(1, 1), (1, 2), (1, 4), (3, 2), (3, 3), (3, 5), (4, 5)}
    dock = (5, 6)

    def reset(self):
        self.robot = (0, 0)
        return self.robot

    def step(self, u):
        di, dj = [(-1, 0), (0, 1), (1, 0), (0, -1)][u]
        i, j = self.robot[0] + di, self.robot[1] + dj
        if not (0 <= i < self.rows and 0 <= j < self.cols) or (i, j) in self.shelves:
            return self.robot, -5, False
        self.robot = (i, j)
        if self.robot == self.dock:
            return self.robot, 50, True
        return self.robot, -1, False
