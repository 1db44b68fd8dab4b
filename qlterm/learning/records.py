"""The plain arrays through which Python and the compiled loop talk."""

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlterm.learning.allocation import record
from qlterm.learning.catalog import own_settings
from qlterm.learning.rules import Update
from qlterm.learning.settings import Settings
from qlterm.worlds.model import Floats, Ints

# The bits of an outcome's `flags`.
TERMINATED = 1
WON = 2
TRUNCATED = 4

BINS = 1024  # rows of the history; neighbours merge when it is full
COLUMNS = 3  # of the history, each a sum over a row's episodes:
RETURNS = 0
LENGTHS = 1
WINS = 2
RECENT = 100  # the latest returns that are kept singly

CURSOR = record(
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
    ("shift", "i8"),  # a row of the history sums 2**shift episodes
    ("lasted", "i8"),  # the steps of the episode before
)
REPORT = record(
    ("state", "i8"),  # -1 before the first step
    ("action", "i8"),
    ("explored", "?"),
    ("driven", "?"),
    ("next_state", "i8"),
    ("reward", "f8"),
    ("flags", "i8"),
    ("changed_state", "i8"),  # -1 if the table did not change
    ("changed_action", "i8"),
    *((name, "f8") for name in ("old", "alpha", "paid", "future", "new")),
)
RATES = ("alpha", "alpha_visits", "gamma", "epsilon", "epsilon_min", "epsilon_decay")


class Report(NamedTuple):
    """The latest step and its update, with the very numbers that the rule used."""

    state: int
    action: int
    explored: bool
    driven: bool  # a person chose it
    next_state: int
    reward: float
    flags: int
    update: Update | None


def read_report(report: NDArray[Any]) -> Report | None:
    values = report.item()
    split = Report._fields.index("update")
    update = Update._make(values[split:])
    last = Report._make([*values[:split], update if update.state >= 0 else None])
    return last if last.state >= 0 else None


def write_report(last: Report | None) -> NDArray[Any]:
    report = np.zeros(1, REPORT)
    report[["state", "changed_state"]] = -1, -1
    if last:
        *step, update = last
        values = (*step, *(update or ()))
        for name, value in zip(REPORT.names or (), values, strict=False):
            report[name] = value
    return report


class Arrays(NamedTuple):
    """All of one agent that the loop reads or writes, in the order in which it takes them."""

    q: Floats
    visits: Ints
    knobs: NDArray[Any]
    cursor: NDArray[Any]
    totals: Floats
    recent: Floats
    report: NDArray[Any]
    path: Floats
    memory: tuple[NDArray[Any], ...]

    def each(self, change: Callable[[NDArray[Any]], NDArray[Any]]) -> "Arrays":
        *own, memory = self
        return Arrays._make([*map(change, own), tuple(map(change, memory))])


def key_of(seed: int) -> int:
    """Neighbouring seeds must give unrelated streams."""
    return int.from_bytes(hashlib.blake2b(seed.to_bytes(8), digest_size=8).digest())


def knobs_of(settings: Settings, max_steps: int, lasting_wins: bool) -> NDArray[Any]:
    """The settings as one record. Compiled code has no words, so a choice becomes flags, such as `target_is_best`."""
    knobs = {(name, "f8"): settings[name] for name in RATES}
    knobs["random_ties", "i8"] = settings.ties == "random"
    knobs["max_steps", "i8"] = max_steps
    knobs["timed_out", "i8"] = TRUNCATED | WON if lasting_wins else TRUNCATED
    knobs["key", "u8"] = key_of(settings.seed)
    for name, setting in own_settings(settings).items():
        for choice in setting.choices:
            knobs[f"{name}_is_{choice.replace('-', '_')}", "?"] = settings[name] == choice
        if not setting.choices:
            knobs[name, "f8" if setting.kind is float else "i8"] = settings[name]
    return np.array([tuple(knobs.values())], record(*knobs))
