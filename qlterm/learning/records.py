"""The plain arrays through which Python and the compiled loop talk."""

import hashlib
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from qlterm.worlds.model import Floats, Ints
from qlterm.worlds.world import World

TERMINATED, WON, TRUNCATED = 1, 2, 4  # the bits of an outcome's `flags`
SCALE = 1 << 24  # chances are compared as 24-bit whole numbers
BINS = 1024  # rows of the history; neighbours merge when it is full
RECENT = 100

# A run's arrays, in the order in which the loop takes them.
LOOPED = ("q", "visits", "twins", "moves", "pairs", "knobs", "cursors", "totals", "recent", "report")

OUTCOME = np.dtype([("reward", "f8"), ("next_state", "u4"), ("noise", "f4"), ("flags", "u4")], align=True)
MOVE = np.dtype([("state", "u4"), ("action", "u4"), ("next_state", "u4"), ("flags", "u4"), ("reward", "f8")])
RATES = ("alpha", "alpha_visits", "gamma", "epsilon", "epsilon_min", "epsilon_decay", "curiosity")
KNOBS = np.dtype(
    [(name, "f8") for name in RATES]
    + [(name, "i8") for name in ("random_ties", "planning_steps", "max_steps")]
    + [("key", "u8")]
)
CURSOR = np.dtype(
    [
        ("step", "i8"),
        ("episode", "i8"),
        ("state", "i8"),  # -1 between episodes
        ("action", "i8"),  # -1 until it is chosen
        ("explored", "i8"),
        ("time", "i8"),  # steps into the episode
        ("gain", "f8"),  # the episode's rewards so far
        ("epsilon", "f8"),
        ("origin", "i8"),  # the episode in which ε's schedule began
        ("wins", "i8"),
        ("rewarded", "i8"),  # whether any reward but 0 was seen
        ("stored", "i8"),  # entries in the method's memory
        ("shift", "i8"),  # a row of the history sums 2**shift episodes
    ]
)


class Report(NamedTuple):
    """The latest step and its update, with the very numbers that the rule used."""

    state: int
    action: int
    explored: int
    next_state: int
    reward: float
    flags: int
    changed_state: int  # -1 while a method waits for the episode's end
    changed_action: int
    old: float
    alpha: float
    paid: float
    future: float
    new: float
    detail: float  # Double Q's table, the moves that an episode's end updated, or REINFORCE's baseline


class Agent(NamedTuple):
    """All that a rule may read or change. What a method does not use is empty."""

    q: Floats  # (states, actions)
    visits: Ints  # (states, actions)
    twins: Floats  # Double Q's (2, states, actions); in column 0, REINFORCE's baselines and their counts
    moves: Any  # MOVE records: this episode, or Dyna-Q's latest outcomes of each pair
    pairs: Ints  # Dyna-Q: row 0 lists the pairs tried, row 1 counts their tries; REINFORCE's scratch
    knobs: Any
    cursor: Any


def key_of(seed: int) -> int:
    """Neighbouring seeds must give unrelated streams."""
    return int.from_bytes(hashlib.blake2b(seed.to_bytes(8), digest_size=8).digest())


@lru_cache(maxsize=4)
def pack(world: World) -> tuple[Any, Ints, Floats]:
    """A world as the loop reads it: outcomes by (state, action, face), the die, and the starts.

    One die serves all moves, so the loop can roll it before it knows the move. A draw shows the face whose
    number is how many of the die's bounds it reaches. A start is a state, and the chance of it or an earlier one.
    """
    if (model := world.model) is None:
        return np.zeros((1, world.shape[1], 0), OUTCOME), np.zeros(0, np.int64), np.array([[0.0, 1.0]])
    below = np.rint(model.probability.cumsum(axis=2) * SCALE).astype(np.int64)
    bounds = np.unique(below[(below > 0) & (below < SCALE)])
    ways = np.stack([(below <= bound).sum(axis=2) for bound in (0, *bounds)], axis=2)
    fields = model.reward, model.next_state, model.noise, model.terminated * TERMINATED + model.won * WON
    packed, starts = np.zeros(ways.shape, OUTCOME), np.flatnonzero(model.start)
    for name, values in zip(OUTCOME.names or (), fields, strict=True):
        packed[name] = np.take_along_axis(values, ways, axis=2)
    return packed, bounds, np.column_stack([starts, model.start[starts].cumsum()])
