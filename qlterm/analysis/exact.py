"""The right answers for a world with a model: optimal values, and the exact score of any policy."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qlterm.worlds.model import Bools, Floats, Model

MOST_SWEEPS = 100_000  # only γ at or near 1, with rewards that never end, needs as many


class Score(NamedTuple):
    expected_return: float  # undiscounted, within the step limit
    success: float  # the chance of reaching a goal within it
    cut: float  # the chance of running into it
    value: float | None  # discounted, from the start; None if it grows without bound


@dataclass(frozen=True, eq=False)
class Solution:
    q: Floats
    best: Bools  # the actions that are optimal
    score: Score  # of the optimal policy whose ties are broken towards a goal
    ceiling_return: float  # the most that any policy can expect within the step limit


@dataclass(frozen=True)
class Exact:
    """A greedy policy's exact scores, beside the best possible."""

    expected_return: float
    success: float
    value: float | None
    optimal_return: float
    optimal_success: float
    optimal_value: float | None
    ceiling_return: float

    @classmethod
    def of(cls, own: Score, solution: Solution) -> "Exact":
        scores = [(score.expected_return, score.success, score.value) for score in (own, solution.score)]
        return cls(*scores[0], *scores[1], solution.ceiling_return)

    def within(self, share: float) -> bool:
        """Whether the policy's value falls short of the optimal one by no more than that share."""
        own, best = self.value, self.optimal_value
        if own is None or best is None:
            own, best = self.expected_return, self.optimal_return
        return own >= best - share * abs(best) and self.success >= self.optimal_success * (1 - 10 * share)


def greedy(q: Floats) -> Floats:
    """The policy that takes the lowest-numbered best action, as chances by state and action."""
    policy: Floats = np.eye(q.shape[-1]).take(q.argmax(axis=-1), axis=0)
    return policy


def scores(model: Model, policies: Floats, gamma: float, limit: int) -> Floats:
    """A row for each policy, as `bellman.follow` returns it."""
    from qlterm.analysis.bellman import follow_each  # Numba takes a while to import

    horizon = max(limit, min(math.ceil(35 / (1 - gamma)), 10 * MOST_SWEEPS) if gamma < 1 else MOST_SWEEPS)
    arrays = model.probability, model.next_state, model.reward, model.terminated, model.won
    results, mass = np.empty((len(policies), 5)), np.empty((2, len(model.start)))
    follow_each(
        policies, arrays, model.start, float(gamma), limit, horizon, mass, np.empty(mass.shape, np.int64), results
    )
    return results


def score(model: Model, policy: Floats, gamma: float, limit: int) -> Score:
    gain, success, cut, value, flow = scores(model, policy[None], gamma, limit)[0].tolist()
    # Rounded, so that a certain win is 1 and not 0.9999999999999998.
    return Score(round(gain, 13), min(round(success, 13), 1.0) or success, cut, value if abs(flow) < 1e-9 else None)


def exact(model: Model, q: Floats, gamma: float, limit: int) -> Exact:
    return Exact.of(score(model, greedy(q), gamma, limit), solve(model, gamma, limit))


def payoffs(model: Model) -> Floats:
    """Each move's mean reward."""
    payoff: Floats = np.einsum("sak,sak->sa", model.probability, model.reward)
    return payoff


def backup(model: Model, payoff: Floats, values: Floats, gamma: float) -> Floats:
    """The Q-table one step ahead of `values`."""
    future: Floats = np.einsum("sak,sak->sa", model.carry, values[model.next_state])
    return np.where(model.live[:, None], payoff + gamma * future, 0.0)


def iterate(model: Model, payoff: Floats, gamma: float, tolerance: float, steps: int | None = None) -> Floats:
    """State values by value iteration: for ever, or with only `steps` steps left."""
    from qlterm.analysis.bellman import sweep

    # Far states first: rewards tend to lie far from the start, and one sweep then carries them home.
    order = np.argsort(-model.depth, kind="stable")[: model.live.sum()]
    orders = (order, order[::-1].copy()) if steps is None else (np.sort(order),) * 2
    values = np.zeros(len(payoff))
    out = values if steps is None else values.copy()
    for turn in range(steps or MOST_SWEEPS):
        change = sweep(payoff, model.carry, model.next_state, orders[turn % 2], float(gamma), values, out)
        values, out = out, values
        if change <= tolerance:
            break
    return values


@lru_cache(maxsize=4)
def solve(model: Model, gamma: float, limit: int) -> Solution:
    payoff = payoffs(model)
    q = backup(model, payoff, iterate(model, payoff, gamma, 1e-13), gamma)
    top = q.max(axis=1, keepdims=True)
    best = q >= top - 1e-9 * np.abs(top)
    # Among optimal actions, prefer those that win, and win soon: at γ 1, pacing for ever can tie with winning.
    wins = np.where(best, (model.probability * model.won).sum(axis=2), -np.inf)
    towards = backup(model, wins, iterate(model, wins, 0.999, 1e-7), 0.999)
    optimal = score(model, greedy(towards), gamma, limit)
    return Solution(q, best, optimal, _ceiling(model, payoff, limit, optimal.expected_return))


def _ceiling(model: Model, payoff: Floats, limit: int, reached: float) -> float:
    if model.running_rewards.max(initial=0) <= 0 and reached >= model.final_rewards.max(initial=0):
        return reached  # only an ending pays, and the best one is certain
    return max(round(float(model.start @ iterate(model, payoff, 1.0, 1e-13, steps=limit)), 13), reached)
