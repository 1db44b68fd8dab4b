"""Dynamic programming as the book teaches it (Chapter 4), a sweep at a time. For answers, `solver.py` is quicker.

Sweeps are synchronous: each backup reads the values that the sweep before has left.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qlterm.analysis.exact import best_actions
from qlterm.analysis.solver import backup
from qlterm.learning.policies import at_random
from qlterm.worlds.model import Floats, Model

STILL = 1e-10  # of its own size: a value that changes by less has settled
TIE = 1e-7  # of its value: by which an action may fall short of the best, and count as equal


@dataclass(frozen=True, eq=False)
class Sweep:
    """One pass over all states."""

    model: Model
    gamma: float
    before: Floats
    values: Floats
    policy: Floats | None = None  # its chances afterwards; None in value iteration
    improving: bool = False  # it changes the policy, and no value
    last: bool = False

    @cached_property
    def q(self) -> Floats:
        """One step ahead of the values before."""
        return backup(self.model, self.model.payoff, self.before, self.gamma)


def _has_settled(before: Floats, values: Floats) -> bool:
    """Each value is held to its own size: at a low γ those far from a reward are tiny, and still decide the way."""
    rounding = 1e-15 * np.abs(values).max() if np.array_equal(values != 0, before != 0) else 0.0
    return bool(np.allclose(values, before, rtol=STILL, atol=rounding))


def value_iteration(model: Model, gamma: float) -> Iterator[Sweep]:
    """Section 4.4."""
    values, settled = np.zeros(model.shape[0]), False
    while not settled:
        before, values = values, backup(model, model.payoff, values, gamma).max(axis=1)
        settled = _has_settled(before, values)
        yield Sweep(model, gamma, before, values, last=settled)


def _evaluation(model: Model, gamma: float, policy: Floats, values: Floats) -> Iterator[tuple[Floats, Floats, bool]]:
    chain, settled = model.under(policy), False
    while not settled:
        before, values = values, backup(chain, chain.payoff, values, gamma, model.live)[:, 0]
        settled = _has_settled(before, values)
        yield before, values, settled


def policy_evaluation(model: Model, gamma: float, policy: Floats) -> Iterator[Sweep]:
    """Section 4.1."""
    for before, values, settled in _evaluation(model, gamma, policy, np.zeros(model.shape[0])):
        yield Sweep(model, gamma, before, values, policy, last=settled)


def policy_iteration(model: Model, gamma: float, policy: Floats) -> Iterator[Sweep]:
    """Section 4.3. A state keeps its moves while all of them are among the best, so that ties cannot make it cycle."""
    values, stable = np.zeros(model.shape[0]), False
    while not stable:
        for before, after, _ in _evaluation(model, gamma, policy, values):
            yield Sweep(model, gamma, before, values := after, policy)
        best = best_actions(backup(model, model.payoff, values, gamma), TIE) & model.allowed
        kept = (best | (policy == 0)).all(axis=1)
        policy, stable = np.where(kept[:, None], policy, at_random(best)), bool(kept.all())
        yield Sweep(model, gamma, values, values, policy, improving=True, last=stable)
