"""Worlds as students write them, for `FILE.py:NAME`."""

from enum import Enum

import gymnasium as gym
import numpy as np
from gymnasium import spaces

import qlterm

MAP = ("S.#..", "..#..", "..D.#", "K.#.G")


class KeyDoor(gym.Env):
    """Fetch the key, pass the door, reach the goal. A state is (x, y, key), with y upwards."""

    metadata = {"render_modes": ["ansi"]}
    state_names = ["x", "y", "key"]
    action_names = ["up", "right", "down", "left"]

    def __init__(self, slip=0.0, render_mode=None):
        self.slip, self.render_mode = slip, render_mode
        self.observation_space = spaces.Tuple((spaces.Discrete(5), spaces.Discrete(4), spaces.Discrete(2)))
        self.action_space = spaces.Discrete(4)

    @staticmethod
    def tile(x, y):
        return MAP[3 - y][x] if 0 <= x < 5 and 0 <= y < 4 else "#"

    def moved(self, state, action):
        x, y, key = state
        right, up = [(0, 1), (1, 0), (0, -1), (-1, 0)][action]
        tile = self.tile(x + right, y + up)
        if tile == "#" or (tile == "D" and not key):
            return state, -1.0, False
        return (x + right, y + up, int(key or tile == "K")), 10.0 if tile == "G" else -1.0, tile == "G"

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = (0, 3, int((options or {}).get("key", 0)))
        return self.state, self.info()

    def step(self, action):
        stays = self.np_random.random() < self.slip
        self.state, reward, done = (self.state, -1.0, False) if stays else self.moved(self.state, action)
        return self.state, reward, done, False, self.info()

    def info(self):
        return {}

    def render(self):
        x, y, key = self.state
        rows = [list(row.replace("K", ".") if key else row) for row in MAP]
        rows[3 - y][x] = "\x1b[1;33m@\x1b[0m"
        return "\n".join(" ".join(row) for row in rows) + f"\nkey: {'yes' if key else 'no'}"


class WithP(KeyDoor):
    def __init__(self, slip=0.0, render_mode=None):
        super().__init__(slip, render_mode)
        self.P = {
            state: {
                action: [(1 - slip, *KeyDoor.moved(self, state, action)), (slip, state, -1.0, False)]
                for action in range(4)
            }
            for state in np.ndindex(5, 4, 2)
            if self.tile(*state[:2]) != "#"
        }


class Stingy(WithP):
    """Its step pays 1 for the goal, where its P has 10."""

    def moved(self, state, action):
        state, reward, done = super().moved(state, action)
        return state, 1.0 if done else reward, done


class Masked(KeyDoor):
    """Walking into a wall is an error."""

    def info(self):
        return {"action_mask": np.array([self.moved(self.state, a)[0] != self.state for a in range(4)], np.int8)}

    def step(self, action):
        assert self.info()["action_mask"][action], "that move is ruled out"
        return super().step(action)


class MaskedWithP(Masked, WithP):
    pass


class Actions(Enum):
    RIGHT = 0
    UP = 1
    LEFT = 2
    DOWN = 3


class Chase(gym.Env):
    """In the manner of Gymnasium's own tutorial: a dict of whole-numbered boxes."""

    def __init__(self, size=3):
        self.size = size
        place = spaces.Box(0, size - 1, (2,), int)
        self.observation_space = spaces.Dict({"target": place, "agent": place})
        self.action_space = spaces.Discrete(4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.agent, self.target = self.np_random.integers(self.size, size=(2, 2))
        return {"target": self.target, "agent": self.agent}, {}

    def step(self, action):
        self.agent = np.clip(self.agent + [(1, 0), (0, 1), (-1, 0), (0, -1)][action], 0, self.size - 1)
        caught = bool((self.agent == self.target).all())
        return {"target": self.target, "agent": self.agent}, float(caught), caught, False, {}


class Thermostat(gym.Env):
    """Keep an unbounded temperature near 20."""

    observation_space = spaces.Box(-np.inf, np.inf, (1,))
    action_space = spaces.Discrete(2)
    ACTIONS = {0: "cool", 1: "heat"}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.heat, self.time = self.np_random.uniform(15, 25), 0
        return np.float32([self.heat]), {}

    def step(self, action):
        self.heat, self.time = self.heat + action - 0.5, self.time + 1
        return np.float32([self.heat]), -abs(self.heat - 20), False, self.time == 30, {}


def rainy_taxi():
    return gym.make("Taxi-v4", is_rainy=True)


racing = qlterm.MDP(
    {
        "cool": {"slow": [(1, "cool", 1)], "fast": [(0.5, "cool", 2), (0.5, "warm", 2)]},
        "warm": {"slow": [(0.5, "cool", 1), (0.5, "warm", 1)], "fast": [(1, "overheated", -10)]},
    },
    start="cool",
)


def river(states=6):
    """Swimming upstream is hard, and pays well at the far end."""
    left = np.eye(states, k=-1)
    left[0, 0] = 1
    right = 0.35 * np.eye(states, k=1) + 0.05 * np.eye(states, k=-1)
    right += np.diag(1 - right.sum(axis=1))
    rewards = np.zeros((states, 2))
    rewards[0, 0], rewards[-1, 1] = 0.005, 1
    return qlterm.MDP([left, right], rewards, start=0, actions=["left", "right"])


def tangle(states=8):
    dice = np.random.default_rng(0)
    chances = np.zeros((states, 2, states))
    for move in np.ndindex(states, 2):
        chances[move][dice.choice(states, 2, replace=False)] = 0.8, 0.2
    return qlterm.MDP(chances, dice.random((states, 2)).round(1))
