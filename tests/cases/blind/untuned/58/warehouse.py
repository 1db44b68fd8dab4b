class Warehouse(object):
    def __init__(self):
        self.n_actions = 4
        self.spills = [[1, 2], [3, 1]]
        self.parcel = [3, 3]

    def reset(self):
        self.robot = [0, 0]
        return list(self.robot)

    def step(self, action):
        dx, dy = [(0, -1), (0, 1), (1, 0), (-1, 0)][action]
        self.robot = [min(3, max(0, self.robot[0] + dx)), min(3, max(0, self.robot[1] + dy))]
        if self.robot == self.parcel:
            return list(self.robot), 1, True
        if self.robot in self.spills:
            return list(self.robot), -1, True
        return list(self.robot), 0, False

    def render(self):
        for y in range(4):
            print(' '.join('R' if [x, y] == self.robot else 'P' if [x, y] == self.parcel
                           else '~' if [x, y] in self.spills else '.' for x in range(4)))
        print()
