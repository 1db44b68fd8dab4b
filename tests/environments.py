"""Environments of the kinds that users bring."""

import gymnasium
import numpy as np
from gymnasium import spaces


class Corridor(gymnasium.Env):
    """Walk right from 10 to 14. Neither space starts at 0, and there is no `P`."""

    observation_space = spaces.Discrete(5, start=10)
    action_space = spaces.Discrete(2, start=-1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = 10
        return self.place, {}

    def step(self, action):
        self.place = max(10, self.place + (1 if action == 0 else -1))
        return self.place, float(self.place == 14), self.place == 14, False, {}


class Brittle(Corridor):
    steps = 0

    def step(self, action):
        self.steps += 1
        if self.steps == 3:
            raise RuntimeError("the [/bold] sensor broke")
        return super().step(action)


class Bandit(gymnasium.Env):
    """Ten arms, of which the eighth pays."""

    observation_space = spaces.Discrete(1)
    action_space = spaces.Discrete(10)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, float(action == 7), True, False, {}


class Payday(Corridor):
    """It prints, draws from a generator of its own, and ends its own episodes."""

    def __init__(self, pay=1.0, days=3):
        self.pay, self.days, self.dice = pay, days, np.random.default_rng()

    def reset(self, *, seed=None, options=None):
        print("a new month")
        self.day = 0
        return super().reset(seed=seed)

    def step(self, action):
        self.day += 1
        return 10, self.pay + self.dice.normal(0, 0.01), False, self.day == self.days, {}


gymnasium.register("Payday-v0", Payday)


class Stock(gymnasium.Env):
    """A shop that never closes: order up to three, sell what is asked for, pay for what is left."""

    observation_space = spaces.Discrete(11)
    action_space = spaces.Discrete(4)
    DEMANDS, PRICE, COST, RENT = 5, 4.0, 1.5, 0.1

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.held = 0
        return self.held, {}

    @classmethod
    def day(cls, held, order, demand):
        """The stock that is left, and the day's profit."""
        shelf = min(held + order, 10)
        sold = min(shelf, demand)
        return shelf - sold, cls.PRICE * sold - cls.COST * order - cls.RENT * (shelf - sold)

    def step(self, action):
        self.held, profit = self.day(self.held, action, int(self.np_random.integers(self.DEMANDS)))
        return self.held, profit, False, False, {}
