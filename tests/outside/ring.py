"""A world from outside the package that is no grid, with its view: eight stations on a circle line."""

import gymnasium
import numpy as np

from qlterm.worlds.dynamics import Dynamics
from qlterm.worlds.families import FAMILIES
from qlterm.worlds.family import WithGoals
from qlterm.worlds.listing import read_model
from qlterm.worlds.views import LETTERS, Action, Tile, View

STATIONS, HOME = 8, 5


class Ring(gymnasium.Env):
    observation_space = gymnasium.spaces.Discrete(STATIONS)
    action_space = gymnasium.spaces.Discrete(2)
    initial_state_distrib = np.eye(STATIONS)[0]

    def __init__(self, late=0.25):
        """A late train leaves the agent where it is."""
        ahead = [[(station + way) % STATIONS for way in (1, -1)] for station in range(STATIONS)]
        self.P = [
            [[(1 - late, to, float(to == HOME), to == HOME), (late, station, 0.0, False)] for to in ahead[station]]
            for station in range(STATIONS)
        ]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.station = 0
        return 0, {}

    def step(self, action):
        on_time, late = self.P[self.station][action]
        _, self.station, reward, ended = on_time if self.np_random.random() < on_time[0] else late
        return self.station, reward, ended, False, {}


class CircleLine(View):
    def page(self, state):
        board = np.full(self.shape, -1)
        board[::2, ::2] = [[0, 1, 2], [7, -1, 3], [6, 5, 4]]
        return board

    def caption(self, state):
        return f"at station {state}"


class Rings(WithGoals):
    def dynamics(self, env):
        return Dynamics.from_table(read_model(env))

    def view(self, env):
        legend = LETTERS | {"-": Tile("void", "─"), "|": Tile("void", "│"), "G": Tile("goal", "home")}
        rows = ("S-F-F", "|   |", "F   F", "|   |", "F-G-F")
        return CircleLine(rows, (Action("clockwise", "C"), Action("against", "A")), legend)

    def is_won(self, env, reward):
        return env.station == HOME


FAMILIES[Ring] = Rings()
gymnasium.register("Ring-v0", Ring, max_episode_steps=50)
