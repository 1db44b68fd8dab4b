"""A model as the loop reads it: each outcome in one record, and chances as whole numbers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlterm.learning.allocation import record
from qlterm.learning.draws import SCALE
from qlterm.learning.records import TERMINATED, WON
from qlterm.worlds.model import Indices, Model

FEW_WAYS = 8  # outcomes of a move, which it is quicker to count through than to bisect
OUTCOME = record(("reward", "f8"), ("next_state", "u4"), ("noise", "f4"), ("flags", "u4"))
START = record(("state", "i8"), ("threshold", "f8"))  # the chance of this state or an earlier one


class Packed(NamedTuple):
    """Outcomes lie move by move, as in the model; with one die, by state, then face, then action."""

    outcomes: NDArray[Any]
    thresholds: Indices  # the chance of each outcome or an earlier one of its move, out of SCALE
    first: Indices
    starts: NDArray[Any]
    one_die: bool  # all moves have as many outcomes and the same thresholds, which are kept only once


def pack(model: Model, may_share: bool = True) -> Packed:
    """Each move has thresholds of its own, on the same bits of the draw.

    Where a few thresholds serve all moves, as on ice, each is given all of those. That picks the same outcomes,
    and the loop can roll the die before it knows the move, which makes it two thirds faster. But each number
    of thresholds needs a loop of its own, so one that is to serve all tables is packed without `may_share`.
    """
    # One spare outcome, so that even a move which is ruled out reads nothing beyond the end.
    outcomes = np.zeros(len(model.reward) + 1, OUTCOME)
    outcomes["reward"][:-1] = model.reward
    outcomes["next_state"][:-1] = model.next_state
    outcomes["noise"][:-1] = model.noise
    outcomes["flags"][:-1] = model.terminated * np.uint8(TERMINATED) + model.won * np.uint8(WON)
    states = np.flatnonzero(model.start)
    starts = np.zeros(len(states), START)
    starts["state"] = states
    starts["threshold"] = model.start[states].cumsum()

    thresholds = _thresholds(model)
    few = may_share and model.ways.max() <= FEW_WAYS
    inner = np.unique(thresholds[(thresholds > 0) & (thresholds < SCALE)]) if few else None
    if inner is None or len(inner) >= FEW_WAYS:
        return Packed(outcomes, thresholds, model.first, starts, one_die=False)
    passed = [model.by_move((thresholds <= lowest).astype(np.int32)) for lowest in (0, *inner)]
    outcomes = outcomes[np.stack([model.first[:-1].reshape(model.shape) + count for count in passed], axis=1).ravel()]
    return Packed(outcomes, np.array([*inner, SCALE], np.int32), model.first, starts, one_die=True)


def _thresholds(model: Model) -> Indices:
    """Summed move by move: one long sum would round differently, and a seed keeps its table."""
    thresholds = np.empty(len(model.probability), np.int32)
    for ways in np.unique(model.ways[model.allowed]):
        places = model.first[:-1][model.ways.ravel() == ways, None] + np.arange(ways, dtype=np.int32)
        thresholds[places] = np.rint(model.probability[places].cumsum(axis=1) * SCALE)
        thresholds[places[:, -1]] = SCALE
    return thresholds
