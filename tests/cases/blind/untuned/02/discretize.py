import numpy as np


class Grid:
    def __init__(self, space, cells):
        self.cuts = [np.linspace(lo, hi, cells + 1)[1:-1] for lo, hi in zip(space.low, space.high)]

    def __call__(self, obs):
        return [int(np.searchsorted(c, x)) for c, x in zip(self.cuts, obs)]
