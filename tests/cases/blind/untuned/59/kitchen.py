class Kitchen:
    size = 5
    traps = (7, 11, 18)
    cheese = 24

    def reset(self):
        self.mouse = 0
        self.over = False
        return self.mouse

    def step(self, move):
        row, col = divmod(self.mouse, self.size)
        if move == 0 and row > 0: row -= 1
        if move == 1 and row < self.size - 1: row += 1
        if move == 2 and col > 0: col -= 1
        if move == 3 and col < self.size - 1: col += 1
        self.mouse = row * self.size + col
        if self.mouse == self.cheese:
            self.over = True
            return self.mouse, 20
        if self.mouse in self.traps:
            self.over = True
            return self.mouse, -20
        return self.mouse, -1

    def render(self):
        for i in range(self.size ** 2):
            mark = "M" if i == self.mouse else "C" if i == self.cheese else "x" if i in self.traps else "_"
            print(mark, end="\n" if i % self.size == self.size - 1 else " ")
        print()
