"""The exact score of any policy, in a world with a model."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from qlterm.analysis.following import follow_each
from qlterm.analysis.solver import iterate
from qlterm.effort import breathe
from qlterm.learning.allocation import record
from qlterm.learning.policies import greedy_actions
from qlterm.worlds.model import Floats, Model

WORK = 200_000  # states visited between breaths: a few milliseconds
STRETCH = 40_000  # steps; what a walk earns in two such stretches tells how it goes on for ever
HORIZON = 1_000_000  # steps; a discount ends a walk sooner, unless it is above 0.99997
WIDE = 50_000  # states times the horizon, from which it is quicker to solve for the rest of a walk than to follow it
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
        if hidden := model.hidden:
            model, policies = hidden.model, policies.take(hidden.rows, axis=1)
        starts = np.flatnonzero(model.start)
        self.sums = np.zeros(len(policies), WALK)
        self.sums[["count", "discount"]] = len(starts), 1.0
        self._mass = np.zeros((len(policies), 2, len(model.start)))
        self._places = np.zeros((len(policies), 2, len(model.start) + 1), np.int32)
        self._mass[:, 0], self._places[:, 0, : len(starts)] = model.start, starts
        arrays = model.first, model.carry, model.next_state, _means(model)
        self._task = policies.reshape(len(policies), -1), _used(policies), arrays, float(gamma), limit

    @property
    def mass(self) -> Floats:
        """Where the first policy's agent may be now."""
        chances: Floats = self._mass[0, self.sums["time"][0] % 2]
        return chances

    def until(self, time: int) -> Any:
        """The WALK records after that many steps."""
        while not follow_each(*self._task, time, WORK, self._mass, self._places, self.sums):
            breathe()
        return self.sums.copy()


@lru_cache(maxsize=8)
def _means(model: Model) -> Any:
    """What each move can expect."""
    parts = {"reward": model.reward, "turnover": np.abs(model.reward), "wins": model.won, "goes_on": ~model.terminated}
    means = np.zeros(model.ways.size, record(*((name, "f8") for name in parts)))
    for name, values in parts.items():
        means[name] = model.mean(values).ravel()
    return means


def _used(policies: Floats) -> Any:
    """For each policy and state, the first move that it makes and the one after its last."""
    made, (states, actions) = policies > 0, policies.shape[1:]
    ends = greedy_actions(made), actions - greedy_actions(made[..., ::-1])
    return (np.stack(ends, axis=-1) + actions * np.arange(states)[:, None]).astype(np.int32)


def score(model: Model, policy: Floats, gamma: float, limit: int) -> Score:
    walks = Walks(model, policy[None], gamma, limit)
    walk = walks.until(limit)[0]
    endless = _drift(model, policy) if gamma == 1 and walk["count"] else 0.0
    if endless:
        value = math.copysign(math.inf, endless)
    elif 0 < gamma < 1 and walk["count"] / (1 - gamma) > WIDE and not model.hidden:
        onward = model.under(policy)
        value = float(
            walk["value"] + walk["discount"] * walks.mass @ iterate(onward, onward.payoff, gamma, 1e-13)[:, 0]
        )
    else:
        value = _value(walks, gamma)
    # Rounded, so that a certain win is 1 and not 0.9999999999999998.
    success = min(round(float(walk["success"]), 13), 1.0) or float(walk["success"])
    return Score(round(float(walk["gain"]), 13), success, float(walk["cut"]), value)


def _drift(model: Model, policy: Floats) -> float:
    """What a stretch earns in the states from which the policy never ends an episode. 0 if their rewards cancel out."""
    if hidden := model.hidden:
        model, policy = hidden.model, policy[hidden.rows]
    taken = (model.probability > 0) & model.by_outcome(policy > 0)
    goes_on = taken & ~model.terminated
    trapped = (model.reach(goes_on) >= 0) & ~model.by_move(taken & ~goes_on).any(axis=1)
    here, there = model.by_outcome(np.arange(len(trapped)))[goes_on], model.next_state[goes_on]
    while (leaks := trapped[here] & ~trapped[there]).any():  # no state is trapped that can lead to one that is not
        breathe()
        trapped[here[leaks]] = False
        here, there = here[trapped[here]], there[trapped[here]]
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
