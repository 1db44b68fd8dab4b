"""The one solver: modified policy iteration (Puterman, Markov Decision Processes, Section 6.5).

A round is one sweep of value iteration, and then some cheap sweeps of the best moves that it found. Whatever those
do, the next round's first sweep proves how close the values are: if it changes none by more than d, none is off by
more than d × γ / (1 − γ).
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlterm.analysis.bellman import Moves, copy_moves, evaluate, improve, lead
from qlterm.effort import breathe
from qlterm.worlds.model import Bools, Floats, Indices, Model

MOST_ROUNDS = 100_000  # only γ at or near 1, with rewards that never end, needs as many
SWEEPS = 15  # of the best moves, in a round
PATIENCE = 40  # rounds without progress, after which plain value iteration goes on alone, which cannot fail
STRETCHES, LEAST_STRETCH = 3, 2000  # see `_woven`
LARGE = 1_000_000  # outcomes, from which a second core is worth waking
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
    values, policy = np.zeros(len(states)), np.zeros(len(states), np.int32)
    least, stalled = np.inf, 0
    with Cores(len(model.reward)) as cores:
        shortcut = (
            Shortcut(model, moves, order, gamma, cores) if not epsilon and _forgives(model, payoff, gamma) else None
        )
        for _ in range(MOST_ROUNDS):
            breathe()
            before = values.copy()
            if shortcut and shortcut.mixes:
                cores.share(improve, moves, order, gamma, 0.0, before, values, policy)
            else:
                improve(tuple(moves), order, gamma, float(epsilon), values, values, policy)
            yield (latest := Round(values, values - before))
            least, stalled = min(least, latest.largest), 0 if latest.largest < least else stalled + 1
            if shortcut is None or stalled > PATIENCE:
                shortcut, order = None, order[::-1].copy()
            else:
                order = shortcut.take(policy, latest)


class Cores(ThreadPoolExecutor):
    """Gives half of a large sweep to a second core. No state of such a sweep may read another's new value."""

    def __init__(self, outcomes: int) -> None:
        super().__init__(1)
        self.large = outcomes > LARGE

    def share(self, kernel: Callable[..., None], moves: Moves, states: NDArray[Any], *more: Any) -> None:
        half = len(states) // 2 if self.large else 0
        other = self.submit(kernel, tuple(moves), states[:half], *more) if half else None
        kernel(tuple(moves), states[half:], *more)
        if other:
            other.result()


def _forgives(model: Model, payoff: Floats, gamma: float) -> bool:
    """Whether values find their way back from anywhere. At γ 1, a loop that costs nothing would keep a wrong one."""
    return gamma < 1 or model.shape[1] == 1 or bool((payoff[model.mean(~model.terminated) > 1 - 1e-9] < 0).all())


def _woven(order: Indices) -> Indices:
    """A few stretches of the order, a state of each in turn, so that no backup has to wait for the one just before."""
    stretch = max(LEAST_STRETCH, -(-len(order) // STRETCHES))
    return order[np.argsort(np.arange(len(order)) % stretch, kind="stable")]


class Shortcut:
    """Brings values nearer to those of a policy, by sweeps of its moves alone and by leaps."""

    def __init__(self, model: Model, moves: Moves, order: Indices, gamma: float, cores: Cores) -> None:
        self.moves, self.gamma = moves, gamma
        self.cores = cores
        room = model.ways.max(axis=1)
        begin = (room.cumsum() - room).astype(np.int32)
        outcomes = np.empty(room.sum()), np.empty(room.sum(), np.int32)
        self.chosen = Moves(np.zeros(len(room)), begin, begin.copy(), *outcomes)
        self.policy = np.full(len(room), -1, np.int32)
        self.order, self.woven = order, _woven(order)
        self.reversed = self.woven[::-1].copy()
        self.rank = np.zeros(len(room), np.int32)
        self.rank[order] = np.arange(len(order))
        self.mixes = gamma < 1 and not model.terminated.any()  # until `_level` finds that it does not

    def take(self, policy: Indices, latest: Round) -> Indices:
        """Change the values in place. Returns the order in which each state mostly comes after its next ones."""
        changed = np.flatnonzero(policy != self.policy)
        self.cores.share(copy_moves, self.moves, changed, policy, tuple(self.chosen))
        self.policy[:] = policy
        self.mixes = self.mixes and self._level(latest, len(changed) / len(policy))
        if self.mixes:
            return self.order
        order = self.reversed if lead(tuple(self.chosen), self.rank, latest.change) > 0 else self.woven
        self._leap(latest.values, order)
        return order

    def _level(self, latest: Round, unsettled: float) -> bool:
        """For a world in which every state soon leads everywhere. False if this is not one.

        There sweeps soon change all values alike, by γ times as much each time, and the rest of that series is added
        at once (MacQueen, 1966). The smaller the `unsettled` share of the policy, the further it pays to go.
        """
        values, spread = latest.values, np.ptp(latest.change[self.order])
        states = slice(None) if len(self.order) == len(values) else self.order
        out = values.copy()
        for _ in range(SWEEPS):
            self.cores.share(evaluate, self.chosen, self.order, self.gamma, 1, values, out)
            change = (out - values)[states]
            values[:] = out
            if (left := np.ptp(change)) <= spread * unsettled / 50:
                break
        if levelled := bool(left <= spread / 10):
            values[states] += change.mean() * self.gamma / (1 - self.gamma)
        return levelled

    def _leap(self, values: Floats, order: Indices) -> None:
        """Sweep in place. If the last change is the one before times a ratio, add the rest of that series (Aitken)."""
        changes = []
        for sweeps in (SWEEPS - 2, 1, 1):
            before = values.copy()
            evaluate(tuple(self.chosen), order, self.gamma, sweeps, values, values)
            changes.append(values - before)
        _, earlier, last = changes
        if size := np.square(earlier).sum():
            ratio = (earlier * last).sum() / size
            misfit = np.square(last - ratio * earlier).sum() / size
            if 0 < ratio < 1 and ratio <= self.gamma + 1e-9 and misfit < 0.3 * (ratio * (1 - ratio)) ** 2:
                values += last * ratio / (1 - ratio)
