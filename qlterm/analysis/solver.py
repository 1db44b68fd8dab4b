"""The one solver: modified policy iteration (Puterman, Markov Decision Processes, Section 6.5).

A round is one sweep of value iteration, and then some cheap sweeps of the best moves that it found. Whatever those
do, the next round's first sweep proves how close the values are: if it changes none by more than d, none is off by
more than d × γ / (1 − γ).
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from qlterm.analysis.bellman import Moves, evaluate, improve
from qlterm.analysis.shortcuts import Cores, Shortcut
from qlterm.effort import breathe
from qlterm.worlds.model import Bools, Floats, Indices, Model

MOST_ROUNDS = 100_000  # only γ at or near 1, with rewards that never end, needs as many
FIRM_ROUNDS = 4  # before any shortcut where each move has one outcome: a sweep each way is often all that it takes
PATIENCE = 40  # rounds without progress, after which plain value iteration goes on alone, which cannot fail
NEGLIGIBLE = 1e-25


class Round(NamedTuple):
    """The values after a sweep of value iteration, and how much that changed each. Both are reused afterwards."""

    values: Floats
    change: Floats

    @property
    def largest(self) -> float:
        return float(np.abs(self.change).max())

    @property
    def relative(self) -> float:
        """Each value is held to its own size: at a low γ those far from a reward are tiny, and still decide the way."""
        return float((np.abs(self.change) / (np.abs(self.values) + NEGLIGIBLE)).max())


def moves_of(model: Model, payoff: Floats) -> Moves:
    return Moves(payoff.ravel(), model.first[:-1], model.first[1:], model.carry, model.next_state)


def backup(model: Model, payoff: Floats, values: Floats, gamma: float, states: Bools | None = None) -> Floats:
    """The Q-table one step ahead of `values`: for those states, by default the live ones, and 0 elsewhere."""
    q = np.empty(payoff.size)
    with Cores(len(model.reward)) as cores:
        cores.share(
            evaluate, moves_of(model, payoff), np.arange(q.size, dtype=np.int32), float(gamma), 1, values.copy(), q
        )
    return np.where((model.live if states is None else states)[:, None], q.reshape(payoff.shape), 0.0)


def sweep(model: Model, payoff: Floats, states: Indices, values: Floats, out: Floats) -> None:
    """One sweep of value iteration without a discount, from `values` into `out`."""
    breathe()
    improve(tuple(moves_of(model, payoff)), states, 1.0, 0.0, values, out, np.empty(len(values), np.int32))


def iterate(model: Model, payoff: Floats, gamma: float, tolerance: float, epsilon: float = 0.0) -> Floats:
    """The Q-table of the best policy, or of the best ε-soft one, once no value changes by more than that share."""
    for latest in rounds(model, payoff, gamma, model.live, epsilon):
        if latest.relative <= tolerance:
            break
    return backup(model, payoff, latest.values, gamma)


def rounds(model: Model, payoff: Floats, gamma: float, states: Bools, epsilon: float = 0.0) -> Iterator[Round]:
    """Ever better values of those states. The others count as 0."""
    moves, gamma = moves_of(model, payoff), float(gamma)
    # Far states first: rewards tend to lie far from the start, and one sweep then carries them home.
    order = np.flatnonzero(states)[np.argsort(-model.depth[states], kind="stable")].astype(np.int32)
    forgiving = _forgives(model, payoff, gamma)
    rising = not forgiving and not epsilon and bool(payoff[states].max() > 0)
    values = _costs_alone(model, payoff, states) if rising else np.zeros(len(states))
    policy = np.zeros(len(states), np.int32)
    plain_rounds = FIRM_ROUNDS if len(model.reward) <= payoff.size else 0
    shortcuts = rising or (forgiving and not epsilon)
    least, stalled = np.inf, 0
    with Cores(len(model.reward)) as cores:
        shortcut = None
        for count in range(MOST_ROUNDS):
            if shortcuts and count == plain_rounds:
                shortcut = Shortcut(model, moves, order, gamma, cores, forgiving)
            breathe()
            before = values.copy()
            if shortcut and shortcut.mixes:
                cores.share(improve, moves, order, gamma, 0.0, before, values, policy)
            else:
                improve(tuple(moves), order, gamma, float(epsilon), values, values, policy)
            yield (latest := Round(values, values - before))
            left = float(np.abs(latest.change).sum())
            least, stalled = min(least, left), 0 if left < least else stalled + 1
            if shortcut is None or stalled > PATIENCE:
                shortcut, order = None, order[::-1].copy()
            else:
                order = shortcut.take(policy, *latest)


def _costs_alone(model: Model, payoff: Floats, states: Bools) -> Floats:
    """The values at γ 1 if no move paid more than 0. They are never too high, so the true ones can rise from there."""
    for latest in islice(rounds(model, payoff.clip(max=0), 1.0, states), MOST_ROUNDS // 5):
        if latest.relative <= 1e-15:
            break
    return latest.values


def _forgives(model: Model, payoff: Floats, gamma: float) -> bool:
    """Whether values find their way back from anywhere.

    At γ 1 a loop that costs nothing would keep a wrong one. There they must rise, or only fall, to where they belong.
    """
    return gamma < 1 or model.shape[1] == 1 or bool((payoff[model.mean(~model.terminated) > 1 - 1e-9] < 0).all())
