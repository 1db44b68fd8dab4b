MAP = """\
#######
#..~..#
#.....#
#.~#~.#
#...#$#
#######""".split("\n")


class Dungeon:
    def reset(self):
        self.x, self.y = 1, 1
        return (self.x, self.y)

    def step(self, key):
        x = self.x + (key == "d") - (key == "a")
        y = self.y + (key == "s") - (key == "w")
        if MAP[y][x] != "#":
            self.x, self.y = x, y
        tile = MAP[self.y][self.x]
        if tile == "$":
            return (self.x, self.y), 50, True
        if tile == "~":
            return (self.x, self.y), -20, True
        return (self.x, self.y), -1, False

    def render(self):
        for y, line in enumerate(MAP):
            print(line[:self.x] + "K" + line[self.x + 1:] if y == self.y else line)
