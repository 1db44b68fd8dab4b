"""The plain arrays through which Python and the compiled loop talk."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from qlterm.worlds.model import Floats, Ints
from qlterm.worlds.world import World

TERMINATED, WON, TRUNCATED = 1, 2, 4  # the bits of an outcome's `flags`
SCALE = 1 << 24  # chances are compared as 24-bit whole numbers
BINS = 1024  # rows of the history; neighbours merge when it is full
RECENT = 100

OUTCOME = np.dtype(
    [("below", "u4"), ("next_state", "u4"), ("reward", "f8"), ("noise", "f4"), ("flags", "u4")], align=True
)
MOVE = np.dtype([("state", "u4"), ("action", "u4"), ("next_state", "u4"), ("flags", "u4"), ("reward", "f8")])
RATES = ("alpha", "alpha_visits", "gamma", "epsilon", "epsilon_min", "epsilon_decay")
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
        ("cuts", "i8"),  # episodes that ran into the step limit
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


@lru_cache(maxsize=4)
def pack(world: World) -> tuple[Any, Floats]:
    """A world's OUTCOME records, of which a draw picks the first whose `below` it is under, and its starts.

    Each row of the starts is a state, and the chance of it or an earlier one.
    """
    if (model := world.model) is None:
        return np.zeros((1, world.shape[1], 0), OUTCOME), np.array([[0.0, 1.0]])
    packed = np.zeros(model.probability.shape, OUTCOME)
    packed["below"] = np.rint(model.probability.cumsum(axis=2) * SCALE)
    packed["next_state"], packed["reward"], packed["noise"] = model.next_state, model.reward, model.noise
    packed["flags"] = model.terminated * TERMINATED + model.won * WON
    starts = np.flatnonzero(model.start)
    return packed, np.column_stack([starts, model.start[starts].cumsum()])
