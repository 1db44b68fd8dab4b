"""The solver's guesses: quick ways to the values of one policy. Nothing here has to be exact."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlterm.analysis.bellman import Moves, copy_moves, evaluate, lead
from qlterm.worlds.model import Floats, Indices, Model, spans

SWEEPS = 15  # of the best moves, in a round
STRETCHES, LEAST_STRETCH = 3, 2000  # see `_woven`
LARGE = 1_000_000  # outcomes, from which a second core is worth waking
MOST_DENSE = 5000  # states whose equations can be solved outright
LEAK = 1e-13
ROUND_COST = 100_000  # of Python's part in a round, in outcomes swept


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


def _woven(order: Indices) -> Indices:
    """A few stretches of the order, a state of each in turn, so that no backup has to wait for the one just before."""
    stretch = max(LEAST_STRETCH, -(-len(order) // STRETCHES))
    return order[np.argsort(np.arange(len(order)) % stretch, kind="stable")]


class Shortcut:
    """Brings values nearer to those of a policy, by sweeps of its moves alone and by leaps."""

    def __init__(
        self, model: Model, moves: Moves, order: Indices, gamma: float, cores: Cores, may_overshoot: bool
    ) -> None:
        self.moves, self.gamma = moves, gamma
        self.cores, self.may_overshoot = cores, may_overshoot
        self.spent = 0  # outcomes swept since the equations were last solved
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

    def take(self, policy: Indices, values: Floats, change: Floats) -> Indices:
        """Change the values in place. Returns the order in which each state mostly comes after its next ones."""
        changed = np.flatnonzero(policy != self.policy)
        self.cores.share(copy_moves, self.moves, changed, policy, tuple(self.chosen))
        self.policy[:] = policy
        self.mixes = self.mixes and self._level(values, change, len(changed) / len(policy))
        if self.mixes:
            return self.order
        order = self.reversed if lead(tuple(self.chosen), self.rank, change) > 0 else self.woven
        self._leap(values, order)
        self.spent += ROUND_COST + SWEEPS * len(self.chosen.carry)
        if len(order) <= MOST_DENSE and self.spent > max(len(order) ** 3 / 30, 20 * ROUND_COST):
            self.spent = 0
            self._solve(values)
        return order

    def _solve(self, values: Floats) -> None:
        """As policy iteration does, once sweeps have cost more than that: a long random walk takes millions of them.

        A leak too small to matter keeps a loop without end from making the equations singular.
        """
        chosen, states = self.chosen, self.order
        after = values.copy()
        evaluate(tuple(chosen), states, self.gamma, 1, values, after)
        left = (after - values)[states]
        outcomes = spans(chosen.begin[states], chosen.end[states])
        rows, arrivals = np.arange(len(states)).repeat((chosen.end - chosen.begin)[states]), chosen.next_state[outcomes]
        inside = states[self.rank[arrivals]] == arrivals
        equations = np.eye(len(states)) * (1 + LEAK)
        np.subtract.at(equations, (rows, self.rank[arrivals]), self.gamma * chosen.carry[outcomes] * inside)
        with suppress(np.linalg.LinAlgError):
            rest = np.linalg.solve(equations, left)
            if LEAK * np.abs(rest).max() < np.abs(left).max() / 1000:  # or else it is the leak that ends that loop
                values[states] += rest

    def _level(self, values: Floats, change: Floats, unsettled: float) -> bool:
        """For a world in which every state soon leads everywhere. False if this is not one.

        There sweeps soon change all values alike, by γ times as much each time, and the rest of that series is added
        at once (MacQueen, 1966). The smaller the `unsettled` share of the policy, the further it pays to go.
        """
        spread = np.ptp(change[self.order])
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
        if self.may_overshoot and (size := np.square(earlier).sum()):
            ratio = (earlier * last).sum() / size
            misfit = np.square(last - ratio * earlier).sum() / size
            if 0 < ratio < 1 and ratio <= self.gamma + 1e-9 and misfit < 0.3 * (ratio * (1 - ratio)) ** 2:
                values += last * ratio / (1 - ratio)
