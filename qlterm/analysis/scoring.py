"""The exact score of any policy, in a world with a model."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from qlterm.analysis.bellman import follow_each
from qlterm.effort import breathe
from qlterm.worlds.model import Floats, Model, distances

WORK = 200_000  # states visited between breaths: a few milliseconds
STRETCH = 40_000  # steps; what a walk earns in two such stretches tells how it goes on for ever
HORIZON = 1_000_000  # steps; a discount ends a walk sooner, unless it is above 0.99997
WALK = np.dtype(
    [
        ("time", "i8"),
        ("count", "i8"),  # the states in which the agent may now be; 0 once the walk is over
        ("discount", "f8"),
        ("gain", "f8"),  # these three count within the step limit only
        ("success", "f8"),
        ("cut", "f8"),
        ("value", "f8"),
        ("turnover", "f8"),  # as `value`, but with every reward taken as positive
    ]
)


class Score(NamedTuple):
    """What a policy can expect from the start."""

    expected_return: float  # undiscounted, within the step limit
    success: float  # the chance of reaching a goal within it
    cut: float  # the chance of running into it
    value: float  # discounted, without a limit; infinite if it grows or falls without bound


class Walks:
    """Policies, each followed through time from the start, with every outcome at once."""

    def __init__(self, model: Model, policies: Floats, gamma: float, limit: int) -> None:
        starts = np.flatnonzero(model.start)
        self.sums = np.zeros(len(policies), WALK)
        self.sums[["count", "discount"]] = len(starts), 1.0
        self._mass = np.zeros((len(policies), 2, len(model.start)))
        self._places = np.zeros(self._mass.shape, np.int64)
        self._mass[:, 0], self._places[:, 0, : len(starts)] = model.start, starts
        arrays = model.probability, model.next_state, model.reward, model.terminated, model.won
        self._task = policies, arrays, float(gamma), limit

    def until(self, time: int) -> Any:
        """The WALK records after that many steps."""
        while not follow_each(*self._task, time, WORK, self._mass, self._places, self.sums):
            breathe()
        return self.sums.copy()


def score(model: Model, policy: Floats, gamma: float, limit: int) -> Score:
    walks = Walks(model, policy[None], gamma, limit)
    walk = walks.until(limit)[0]
    endless = _drift(model, policy) if gamma == 1 and walk["count"] else 0.0
    value = math.copysign(math.inf, endless) if endless else _value(walks, gamma)
    # Rounded, so that a certain win is 1 and not 0.9999999999999998.
    success = min(round(float(walk["success"]), 13), 1.0) or float(walk["success"])
    return Score(round(float(walk["gain"]), 13), success, float(walk["cut"]), value)


def _drift(model: Model, policy: Floats) -> float:
    """What a stretch earns in the states from which the policy never ends an episode. 0 if their rewards cancel out."""
    taken = (model.probability > 0) & (policy > 0)[:, :, None]
    goes_on = taken & ~model.terminated
    trapped = (distances(model.start > 0, model.next_state, goes_on) >= 0) & ~(taken & ~goes_on).any(axis=(1, 2))
    while True:  # no state is trapped that can lead to one that is not
        breathe()
        inside = np.flatnonzero(trapped)
        leaks = (goes_on[inside] & ~trapped[model.next_state[inside]]).any(axis=(1, 2))
        if not leaks.any():
            break
        trapped[inside[leaks]] = False
    if not trapped.any():
        return 0.0
    walks = Walks(replace(model, start=trapped / trapped.sum()), policy[None], 1.0, 0)
    first, last = walks.until(STRETCH)[0], walks.until(2 * STRETCH)[0]
    earned, turnover = (float(last[name] - first[name]) for name in ("value", "turnover"))
    return earned if abs(earned) > max(turnover / 1000, 1e-9 * first["turnover"]) else 0.0


def _value(walks: Walks, gamma: float) -> float:
    """The few walks that outlast the horizon are taken to go on paying less by the ratio of two more stretches."""
    horizon = max(int(walks.sums["time"][0]), STRETCH if gamma == 1 else HORIZON)
    first, middle, last = (walks.until(horizon + turn * STRETCH)[0] for turn in range(3))
    earlier, later = middle["turnover"] - first["turnover"], last["turnover"] - middle["turnover"]
    if not (last["count"] and 0 < later < earlier):
        return float(last["value"])
    ratio = min(later / earlier, gamma**STRETCH)
    cancels = abs(last["value"] - middle["value"]) < later / 1000
    return float(last["value"] + (0 if cancels else (last["value"] - middle["value"]) * ratio / (1 - ratio)))
