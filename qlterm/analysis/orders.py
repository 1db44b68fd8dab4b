"""Whether a table from elsewhere has its actions or its axes in another order than the world's."""

from itertools import permutations

import numpy as np

from qlterm.analysis.evidence import is_near
from qlterm.analysis.exact import solve
from qlterm.analysis.reading import GAMMAS, LOOSE, SMALL, is_policy
from qlterm.analysis.scoring import score
from qlterm.analysis.solver import backup
from qlterm.learning.policies import greedy, prefers
from qlterm.worlds.model import Floats, Model


def likeliest_order(model: Model, q: Floats, limit: int) -> tuple[int, ...] | None:
    """The action that each column suits best; None if no order suits twice as well as one picked at random.

    The usual order gives way only to one that suits twice as well again.
    """
    if q.shape[1] > 6 or (is_policy(q) and len(q) > SMALL):  # too many orders to try, or too long to solve
        return None
    columns, misfit = np.arange(q.shape[1]), _misfits(model, q, limit)
    order = min(permutations(columns.tolist()), key=lambda order: misfit[columns, order].sum())
    if misfit[columns, order].sum() >= misfit.trace() / 2:
        order = tuple(columns.tolist())
    at_random = misfit.sum() / len(columns)
    return order if misfit[columns, order].sum() < at_random / 2 else None


def better_order(model: Model, q: Floats, limit: int) -> tuple[int, ...] | None:
    """Another order of a table's columns than the usual, if both its numbers and its play speak for that."""
    order = likeliest_order(model, q, limit)
    if order is None or list(order) == sorted(order):
        return None
    own, other = (score(model, greedy(table), GAMMAS[0], limit) for table in (q, q[:, np.argsort(order)]))
    best = solve(model, GAMMAS[0], limit).score
    closes_most_of_the_gap = best.value - other.value < (best.value - own.value) / 2
    # A policy has no numbers to contradict it, so one that wins is taken at its word.
    fails = own.success < other.success / 2 if is_policy(q) else not is_near(own, best)
    return order if fails and closes_most_of_the_gap and other.success >= best.success / 2 else None


def better_axes(model: Model, q: Floats, limit: int, shape: tuple[int, int]) -> tuple[int, ...] | None:
    """How to transpose a table by row, column and action that is optimal only then, as one by x and y is."""
    if shape[0] != shape[1] or shape[0] * shape[1] != len(q) or len(q) > SMALL or is_policy(q):
        return None
    cube = q.reshape(*shape, -1)
    for axes in list(permutations(range(3)))[1:]:
        other = cube.transpose(axes).reshape(q.shape)
        if cube.transpose(axes).shape != cube.shape or likeliest_order(model, other, limit) != tuple(range(q.shape[1])):
            continue
        own, turned = (score(model, greedy(table), GAMMAS[0], limit) for table in (q, other))
        if own.success < turned.success / 2 and is_near(turned, solve(model, GAMMAS[0], limit).score, LOOSE):
            return axes
    return None


def _misfits(model: Model, q: Floats, limit: int) -> Floats:
    """For each column and action, how ill the one suits the other."""
    misfit: Floats
    if is_policy(q):
        misfit = q[model.live].T @ ~solve(model, GAMMAS[0], limit).best[model.live]
    else:  # a row's best value is the same in any order, so what each action leads to is known
        ahead = backup(model, model.payoff, q.max(axis=1), GAMMAS[0])
        own, ideal = (_shape_of_rows(table[model.live & prefers(q)]) for table in (q, ahead))
        misfit = np.square(own[:, :, None] - ideal[:, None, :]).sum(axis=0)
    return misfit


def _shape_of_rows(table: Floats) -> Floats:
    """Each row less its mean, at length 1."""
    centred = table - table.mean(axis=1, keepdims=True)
    shape: Floats = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    return shape


def hits_high_and_sticks_low(q: Floats) -> bool:
    """No learner comes to hit on nearly every hard 20 and 21, and to stick on nearly every total that cannot bust."""
    leaning = np.diff(q.reshape(32, 11, 2, 2)[:, 1:, 0])[:, :, 0]  # towards hitting, by total and dealer's card
    high, low = leaning[20:22], leaning[4:12]
    return bool((high > 0).mean() > 0.9 and (low > 0).sum() <= (low < 0).sum() / 3)
