"""The right answers for a world with a model: optimal values, and a policy's scores beside them."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from qlterm.analysis.bellman import sweep
from qlterm.analysis.scoring import Score, score
from qlterm.effort import breathe
from qlterm.learning.policies import chances, greedy
from qlterm.worlds.model import Bools, Floats, Ints, Model

MOST_SWEEPS = 100_000  # only γ at or near 1, with rewards that never end, needs as many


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
    """A greedy policy's exact scores, beside the best possible. A value is None if it is unbounded."""

    expected_return: float
    success: float
    value: float | None
    optimal_return: float
    optimal_success: float
    optimal_value: float | None
    ceiling_return: float

    @classmethod
    def of(cls, own: Score, solution: Solution) -> "Exact":
        scores = [
            (score.expected_return, score.success, score.value if math.isfinite(score.value) else None)
            for score in (own, solution.rival(own))
        ]
        return cls(*scores[0], *scores[1], solution.ceiling_return)

    def within(self, share: float) -> bool:
        """Whether the policy's value falls short of the optimal one by no more than that share."""
        own, best = self.value, self.optimal_value
        if own is None or best is None:
            own, best = self.expected_return, self.optimal_return
        return own >= best - share * abs(best) and self.success >= self.optimal_success * (1 - 10 * share)


def exact(model: Model, policy: Ints, gamma: float, limit: int) -> Exact:
    """`policy` is an action for each state."""
    return Exact.of(score(model, chances(policy, model.reward.shape[1]), gamma, limit), solve(model, gamma, limit))


def payoffs(model: Model) -> Floats:
    """Each move's mean reward."""
    payoff: Floats = np.einsum("sak,sak->sa", model.probability, model.reward)
    return payoff


def backup(model: Model, payoff: Floats, values: Floats, gamma: float) -> Floats:
    """The Q-table one step ahead of `values`."""
    future: Floats = np.einsum("sak,sak->sa", model.carry, values[model.next_state])
    return np.where(model.live[:, None], payoff + gamma * future, 0.0)


def _sweep(model: Model, payoff: Floats, order: Ints, gamma: float, epsilon: float, *values: Floats) -> float:
    breathe()
    return sweep(payoff, model.carry, model.next_state, order, float(gamma), float(epsilon), *values)


def iterate(model: Model, payoff: Floats, gamma: float, tolerance: float, epsilon: float = 0.0) -> Floats:
    """The Q-table of the best policy, or of the best ε-soft one, by value iteration."""
    # Far states first: rewards tend to lie far from the start, and one sweep then carries them home.
    order = np.argsort(-model.depth, kind="stable")[: model.live.sum()]
    orders, values = (order, order[::-1].copy()), np.zeros(len(payoff))
    for turn in range(MOST_SWEEPS):
        if _sweep(model, payoff, orders[turn % 2], gamma, epsilon, values, values) <= tolerance:
            break
    return backup(model, payoff, values, gamma)


def _endless(model: Model, payoff: Floats) -> Floats | None:
    """At γ 1, a table that ranks the actions if some policy earns for ever; otherwise None.

    Each sweep then adds the best reward per step to the values. Half steps keep a loop from making that swing.
    """
    order, tiny = np.flatnonzero(model.live), 1e-9 * np.abs(payoff).max()
    values, out, growth = np.zeros((3, len(payoff)))
    for _ in range(MOST_SWEEPS):
        _sweep(model, payoff, order, 1.0, 0.0, values, out)
        before, growth = growth, out - values
        values += growth / 2
        if np.abs(growth - before).max() <= tiny / 1000:
            return backup(model, payoff, values, 1.0) if model.start @ growth > 100 * tiny else None
    return None


def towards_a_goal(model: Model, allowed: Bools) -> Floats:
    """The policy that wins most, and soon, with only the `allowed` actions."""
    wins = np.where(allowed, (model.probability * model.won).sum(axis=2), -np.inf)
    return greedy(iterate(model, wins, 0.999, 1e-7))


@lru_cache(maxsize=8)
def solve(model: Model, gamma: float, limit: int) -> Solution:
    payoff = payoffs(model)
    q = _endless(model, payoff) if gamma == 1 and model.running_rewards.max(initial=0) > 0 else None
    q = iterate(model, payoff, gamma, 1e-13) if q is None else q
    top = q.max(axis=1, keepdims=True)
    best = q >= top - 1e-9 * np.abs(top)
    # Among optimal actions, prefer those that win: at γ 1, pacing for ever can tie with winning.
    policy = towards_a_goal(model, best)
    optimal = score(model, policy, gamma, limit)
    return Solution(q, best, policy, optimal, _ceiling(model, payoff, limit, optimal.expected_return))


def _ceiling(model: Model, payoff: Floats, limit: int, reached: float) -> float:
    """By value iteration with only `limit` steps left."""
    if model.running_rewards.max(initial=0) <= 0 and reached >= model.final_rewards.max(initial=0):
        return reached  # only an ending pays, and the best one is certain
    order, (values, out) = np.flatnonzero(model.live), np.zeros((2, len(payoff)))
    for _ in range(limit):
        change = _sweep(model, payoff, order, 1.0, 0.0, values, out)
        values, out = out, values
        if change <= 1e-13:
            break
    return max(round(float(model.start @ values), 13), reached)
