"""The exact score of any policy, in a world with a model."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from qlterm.analysis.bellman import Moves, evaluate
from qlterm.analysis.following import GONE, NEGLIGIBLE, follow_each
from qlterm.analysis.solver import iterate
from qlterm.effort import breathe
from qlterm.worlds.model import Floats, Model

WORK = 200_000  # states visited between breaths: a few milliseconds
STRETCH = 40_000  # steps; what a walk earns in two such stretches tells how it goes on for ever
HORIZON = 1_000_000  # steps; a discount ends a walk sooner, unless it is above 0.99997
WIDE = 1500  # states, over which a walk may spread before it counts as covering its world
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
        self._places = np.zeros(self._mass.shape, np.int64)
        self._mass[:, 0], self._places[:, 0, : len(starts)] = model.start, starts
        arrays = model.first, model.probability, model.next_state, model.reward, model.terminated, model.won
        self._task = policies, arrays, float(gamma), limit

    def until(self, time: int, widest: float = math.inf) -> Any:
        """The WALK records after that many steps, or as soon as one has spread over more states than `widest`."""
        while not follow_each(*self._task, time, WORK, self._mass, self._places, self.sums):
            breathe()
            if self.sums["count"].max() > widest:
                break
        return self.sums.copy()


def score(model: Model, policy: Floats, gamma: float, limit: int) -> Score:
    if hidden := model.hidden:
        model, policy = hidden.model, policy[hidden.rows]
    walks = Walks(model, policy[None], gamma, limit)
    walk = walks.until(limit, max(WIDE, model.shape[0] / 10))[0]
    endless = _drift(model, policy) if gamma == 1 and walk["count"] else 0.0
    value = math.copysign(math.inf, endless)
    if walk["count"] and walk["time"] < limit:
        chain = model.under(policy)
        gain, success, cut = _spread_out(chain, limit)
        value = value if endless else float(model.start @ iterate(chain, chain.payoff, gamma, 1e-13)[:, 0])
    else:
        gain, success, cut = (float(walk[name]) for name in ("gain", "success", "cut"))
        value = value if endless else _value(walks, gamma)
    # Rounded, so that a certain win is 1 and not 0.9999999999999998.
    return Score(round(gain, 13), min(round(success, 13), 1.0) or success, cut, value)


def _spread_out(chain: Model, limit: int) -> tuple[float, float, float]:
    """The return, the wins and the cuts of a walk that covers much of its world. `chain` has a single action.

    There it is quicker for each state to gather what flows into it, which is a backup with the arrows reversed.
    """
    goes_on = np.flatnonzero(chain.carry * chain.by_outcome(chain.live))
    inward = goes_on[np.argsort(chain.next_state[goes_on], kind="stable")]
    states = np.arange(chain.shape[0], dtype=np.int32)
    first = np.searchsorted(chain.next_state[inward], np.arange(len(states) + 1)).astype(np.int32)
    flows = Moves(np.zeros(len(states)), first[:-1], first[1:], chain.carry[inward], chain.by_outcome(states)[inward])
    reached = states[np.diff(first) > 0]
    mass, visits = chain.start, np.zeros(len(states))
    for left in range(limit - 1, -1, -1):
        visits += mass
        before, mass = mass, np.zeros(len(states))
        evaluate(tuple(flows), reached, 1.0, 1, before, mass)
        if left % 16 == 0:
            breathe()
            mass[mass < NEGLIGIBLE] = 0
            if np.abs(mass - before).sum() <= 1e-14 * mass.sum() or mass.sum() < GONE:  # it stays as it is
                visits += left * mass
                break
    gain, success = ((visits * chain.mean(values)[:, 0]).sum() for values in (chain.reward, chain.won))
    return float(gain), float(success), float(mass.sum())


def _drift(model: Model, policy: Floats) -> float:
    """What a stretch earns in the states from which the policy never ends an episode. 0 if their rewards cancel out."""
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
