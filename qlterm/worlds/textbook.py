"""The worlds of Sutton and Barto's book (2nd edition) that are no grids. Each is an `MDP` that lists itself."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import gymnasium
import numpy as np

from qlterm.errors import QltermError
from qlterm.schema import check_range
from qlterm.worlds.grid import MAX_REWARD
from qlterm.worlds.listing import Outcome, listed_model, plain_model
from qlterm.worlds.mdp import MDP
from qlterm.worlds.model import Floats
from qlterm.worlds.spaces import MAX_ACTIONS

ARMS = 10


def _check_count(name: str, count: int, low: int, high: int) -> None:
    check_range(name, count, low, high)
    if not isinstance(count, int):
        raise QltermError(f"{name} must be a whole number, not {count}.")


@lru_cache(maxsize=4096)
def drawn_arms(seed: int, arms: int) -> tuple[float, ...]:
    """From the standard normal distribution. Python keeps the numbers of `random` the same in every version."""
    dice, normal = random.Random(seed), NormalDist()
    return tuple(normal.inv_cdf(dice.random() or 0.5) for _ in range(arms))


def means_for(args: Mapping[str, Any], seed: int) -> Sequence[float]:
    """Those of a bandit with these arguments, in a run with that seed."""
    return args.get("means") or drawn_arms(seed, args.get("arms", ARMS))


class Bandit(MDP):
    """The ten-armed testbed (Section 2.3). A pull is an episode, and pays its arm's mean with a noise of 1."""

    def __init__(
        self, arms: int = ARMS, draw: int | None = None, means: Sequence[float] | None = None, seed: int = 0
    ) -> None:
        """Unless the `means` are given, they are drawn from the seed `draw`, or else from the run's `seed`."""
        draw = seed if draw is None else draw
        _check_count("The number of arms", arms if means is None else len(means), 2, MAX_ACTIONS)
        _check_count("draw", draw, 0, 2**63)
        self.means = drawn_arms(draw, arms) if means is None else tuple(means)
        for mean in self.means:
            check_range("An arm's mean", mean, -MAX_REWARD, MAX_REWARD)
        model = listed_model([[(1.0, 0, mean, True)] for mean in self.means], start=[1.0])
        super().__init__(replace(model, noise=np.ones(len(self.means))))


class MaxBias(MDP):
    """Example 6.7. Right from A ends at once with nothing. Left leads to B, where every bet loses on average."""

    A, B, END = range(3)
    MEAN_OF_A_BET = -0.1

    def __init__(self, bets: int = 10) -> None:
        _check_count("bets", bets, 1, MAX_ACTIONS - 2)
        stop: list[Outcome] = [(1.0, self.END, 0.0, True)]
        in_a = [[(1.0, self.B, 0.0, False)], stop, *[[]] * bets]
        in_b = [[], [], *[[(1.0, self.END, self.MEAN_OF_A_BET, True)]] * bets]
        model = listed_model([*in_a, *in_b, *[stop] * (2 + bets)], start=[1.0, 0.0, 0.0])
        model = replace(model, noise=(model.reward != 0).astype(np.float64))
        names = ["left", "right", *(f"bet {number}" for number in range(1, bets + 1))]
        super().__init__(model, states=["A", "B", "end"], actions=names)


class Gambler(MDP):
    """Example 4.3. The state is the capital, and the action is the stake. Reaching the goal pays 1."""

    def __init__(self, heads: float = 0.4, goal: int = 100) -> None:
        check_range("heads", heads, 0, 1)
        _check_count("goal", goal, 2, 2 * (MAX_ACTIONS - 1))
        self.heads, self.goal = heads, goal
        moves = [self._toss(capital, stake) for capital in range(goal + 1) for stake in range(goal // 2 + 1)]
        model = listed_model(moves, start=np.r_[0, np.full(goal - 1, 1 / (goal - 1)), 0])
        super().__init__(replace(model, won=model.reward > 0, has_wins=True))

    def _toss(self, capital: int, stake: int) -> list[Outcome]:
        """A stake of 0 would change nothing, so it is ruled out until the game is over."""
        if capital in (0, self.goal):
            return [(1.0, capital, 0.0, True)] if stake == 0 else []
        if not 0 < stake <= min(capital, self.goal - capital):
            return []
        up, down = capital + stake, capital - stake
        return [(self.heads, up, float(up == self.goal), up == self.goal), (1 - self.heads, down, 0.0, down == 0)]


class CarRental(MDP):
    """Jack's car rental (Example 4.2). Action 5 + k moves k cars from the first lot to the second overnight.

    The reward is the day's expected takings, less the cost of moving.
    """

    MOST_CARS = 20  # in a lot
    MOST_MOVED = 5
    RENT = 10
    COST_OF_MOVING = 2

    def __init__(self) -> None:
        counts = self.MOST_CARS + 1
        first_day, first_rented = self._day(requests=3, returns=3)
        second_day, second_rented = self._day(requests=4, returns=2)
        first, second, moved = np.indices((counts, counts, 2 * self.MOST_MOVED + 1)).reshape(3, -1)
        moved -= self.MOST_MOVED
        allowed = (moved <= first) & (-moved <= second)
        first, second = (np.minimum(cars[allowed], self.MOST_CARS) for cars in (first - moved, second + moved))
        reward = self.RENT * (first_rented[first] + second_rented[second]) - self.COST_OF_MOVING * abs(moved[allowed])
        states = counts * counts
        model = plain_model(
            first=np.r_[0, np.cumsum(allowed * states)],
            start=np.full(states, 1 / states),
            probability=(first_day[first, :, None] * second_day[second, None, :]).ravel(),
            next_state=np.tile(np.arange(states, dtype=np.int32), len(reward)),
            reward=reward.repeat(states),
            terminated=np.zeros(states * len(reward), bool),
        )
        super().__init__(model)

    def _day(self, requests: float, returns: float) -> tuple[Floats, Floats]:
        """By a lot's cars in the morning: the chance of each count in the evening, and the mean number rented."""
        counts = self.MOST_CARS + 1
        evening, rented = np.zeros((counts, counts)), np.zeros(counts)
        for cars in range(counts):
            for taken, chance in enumerate(_poisson(requests, cars)):
                left = cars - taken
                evening[cars, left:] += chance * _poisson(returns, self.MOST_CARS - left)
                rented[cars] += chance * taken
        return evening, rented


def _poisson(mean: float, most: int) -> Floats:
    """The chance of each count up to `most`, which takes that of all larger ones too."""
    chances = [math.exp(-mean) * mean**count / math.factorial(count) for count in range(most)]
    return np.array([*chances, 1 - math.fsum(chances)])


for _kind in (Bandit, MaxBias, Gambler, CarRental):
    gymnasium.register(f"qlterm/{_kind.__name__}-v0", entry_point=f"{__name__}:{_kind.__name__}")
