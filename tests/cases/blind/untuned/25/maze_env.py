import time

MOVES = {'u': (-1, 0), 'd': (1, 0), 'l': (0, -1), 'r': (0, 1)}
LAYOUT = ['.....',
          '..x..',
          '...x.',
          '.x.$.']


class Maze:
    def __init__(self):
        self.action_space = list(MOVES)
        self.pos = [0, 0]

    def reset(self):
        self.pos = [0, 0]
        return self.pos

    def step(self, action):
        dr, dc = MOVES[action]
        self.pos = [min(3, max(0, self.pos[0] + dr)), min(4, max(0, self.pos[1] + dc))]
        tile = LAYOUT[self.pos[0]][self.pos[1]]
        if tile == '.':
            return self.pos, 0, False
        return 'terminal', (1 if tile == '$' else -1), True

    def render(self):
        for r, row in enumerate(LAYOUT):
            print(''.join('o' if [r, c] == self.pos else t for c, t in enumerate(row)))
        print()
        time.sleep(0.1)
