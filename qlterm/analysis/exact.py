"""The right answers for a world with a model: optimal values, and a policy's scores beside them."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from qlterm.analysis.scoring import Score, score
from qlterm.analysis.solver import MOST_ROUNDS, Round, backup, iterate, sweep
from qlterm.learning.policies import chances, greedy
from qlterm.worlds.model import Bools, Floats, Model

LARGE = 1e9  # outcomes times steps: about a second


@dataclass(frozen=True, eq=False)
class Solution:
    """The best that can be done in a world, at one γ and step limit."""

    q: Floats  # where values are unbounded, it only ranks the actions
    best: Bools  # the actions that are optimal
    policy: Floats  # the chances of the optimal policy whose ties are broken towards a goal
    score: Score  # of that
    ceiling_return: float  # the most that any policy can expect within the step limit

    @property
    def unbounded(self) -> bool:
        return math.isinf(self.score.value)

    def rival(self, own: Score) -> Score:
        """The score to set a policy's own against. Among unbounded values, the return breaks the tie."""
        if self.unbounded and own.expected_return > self.score.expected_return:
            return own._replace(value=self.score.value)
        return self.score


@dataclass(frozen=True)
class Exact:
    """A greedy policy's exact scores, beside the best possible.

    A value is None if it is unbounded, and a success if it is not known what a win is.
    """

    expected_return: float
    success: float | None
    value: float | None
    optimal_return: float
    optimal_success: float | None
    optimal_value: float | None
    ceiling_return: float

    @classmethod
    def of(cls, own: Score, solution: Solution, has_wins: bool) -> "Exact":
        scores = [
            (
                score.expected_return,
                score.success if has_wins else None,
                score.value if math.isfinite(score.value) else None,
            )
            for score in (own, solution.rival(own))
        ]
        return cls(*scores[0], *scores[1], solution.ceiling_return)

    def within(self, share: float) -> bool:
        """Whether the policy's value falls short of the optimal one by no more than that share."""
        own, best = self.value, self.optimal_value
        if own is None or best is None:
            own, best = self.expected_return, self.optimal_return
        wins_enough = (self.success or 0) >= (self.optimal_success or 0) * (1 - 10 * share) or not self.optimal_success
        return own >= best - share * abs(best) and wins_enough


def exact(model: Model, policy: Any, gamma: float, limit: int) -> Exact:
    """`policy` is an action for each state, or the chance of each."""
    own = score(model, policy if policy.ndim == 2 else chances(policy, model.shape[1]), gamma, limit)
    return Exact.of(own, solve(model, gamma, limit), model.has_wins)


def best_values(model: Model, gamma: float, tolerance: float, epsilon: float = 0.0) -> Floats:
    """The Q-table of the best policy, or of the best ε-soft one."""
    return iterate(model.truth, model.truth.payoff, gamma, tolerance, epsilon)[: model.shape[0]]


def _endless(model: Model) -> Floats | None:
    """At γ 1, a table that ranks the actions if some policy earns for ever; otherwise None.

    Each sweep then adds the best reward per step to the values. Half steps keep a loop from making that swing.
    """
    order, tiny = np.flatnonzero(model.live).astype(np.int32), 1e-9 * np.abs(model.payoff[model.allowed]).max()
    values, out, growth = np.zeros((3, model.shape[0]))
    for _ in range(MOST_ROUNDS):
        sweep(model, model.payoff, order, values, out)
        before, growth = growth, out - values
        values += growth / 2
        if np.abs(growth - before).max() <= tiny / 1000:
            return backup(model, model.payoff, values, 1.0) if model.start @ growth > 100 * tiny else None
    return None


def best_actions(q: Floats, rounding: float = 1e-9) -> Bools:
    """Those that are as good as the best of their row, but for rounding."""
    top = q.max(axis=1, keepdims=True)
    best: Bools = q >= top - rounding * np.abs(top)
    return best


def towards_a_goal(model: Model, allowed: Bools) -> Floats:
    """The policy that wins most, and soon, with only the `allowed` actions. Where no wins are known, one that ends."""
    goals = model.won if model.has_wins else model.terminated
    return greedy(iterate(model, np.where(allowed & model.allowed, model.mean(goals), -np.inf), 0.999, 1e-7))


@lru_cache(maxsize=8)
def solve(model: Model, gamma: float, limit: int) -> Solution:
    with ThreadPoolExecutor(1) as pool:
        # On a large world of chance the ceiling takes as long as all the rest, so it gets the other core.
        large = model.slippery and len(model.reward) * limit > LARGE
        ahead = pool.submit(copy_context().run, _ceiling, model.truth, limit) if large else None
        q = _endless(model) if gamma == 1 and model.running_rewards.max(initial=0) > 0 else None
        q = best_values(model, gamma, 1e-13) if q is None else q
        best = best_actions(q)
        # Among optimal actions, prefer those that win: at γ 1, pacing for ever can tie with winning.
        policy = towards_a_goal(model, best)
        optimal = score(model, policy, gamma, limit)
    ceiling = optimal.expected_return
    if model.running_rewards.max(initial=0) > 0 or ceiling < model.final_rewards.max(initial=0):  # or nothing beats it
        ceiling = max(ceiling, ahead.result() if ahead else _ceiling(model.truth, limit))
    return Solution(q, best, policy, optimal, ceiling)


def _ceiling(model: Model, limit: int) -> float:
    """By value iteration with only `limit` steps left. Once a sweep adds the same to every value, all others will."""
    order, (values, out) = np.flatnonzero(model.live).astype(np.int32), np.zeros((2, model.shape[0]))
    for left in range(limit - 1, -1, -1):
        sweep(model, model.payoff, order, values, out)
        values, out = out, values
        if left % 16 == 0:
            growth = values - out
            each = 0.0 if model.ends else float(growth[order].mean())
            if Round(values[order], growth[order] - each).relative <= 1e-13:
                return round(float(model.start @ values + each * left), 13)
    return round(float(model.start @ values), 13)
