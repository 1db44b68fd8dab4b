"""Many updates side by side, each with every number that it might have been made of."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qlterm.checking.books import Book, LedgerEntry
from qlterm.checking.layout import Layout
from qlterm.checking.ledger import Ledger
from qlterm.recording.events import Atoms, Change, EnvMove, Numbers
from qlterm.worlds.model import Bools, Floats, Ints

ROUNDING = 2e-6  # of the numbers' size: a table may have only 32 bits
MOST = 900  # updates in a fit
# What people call things. A name only ever decides between readings that the numbers allow.
ALPHA = re.compile(r"(?i)(^|[._])(alpha|alfa|α|lr|l_?rate|learn(ing)?_?rate|step_?size)$")
GAMMA = re.compile(r"(?i)(^|[._])(gamma|γ|discount(_?(factor|rate))?|reward_decay)$")
EPSILON = re.compile(r"(?i)(^|[._])(eps|epsilon|ε|e_?greedy|explor(e|ation)(_?(rate|prob\w*))?)$")


class UpdateSample(NamedTuple):
    """A change, and the move that it is taken to be for."""

    move: int
    change: Change
    entry: LedgerEntry
    clock: int  # the moment at which the table was read for it
    guessed: bool = False  # it may be for another move


@dataclass
class Worksheet:
    """A table that is being checked, in its program."""

    ledger: Ledger
    book: Book
    layout: Layout
    partners: Sequence[Book] = ()  # other tables like it, as in Double Q-learning

    @cached_property
    def tries(self) -> dict[int, int]:
        """By move: how often its cell has been tried, this time included. It is known until the first gap."""
        counts, tries = Counter[Atoms | None](), {}
        for index in range(self.ledger.unbroken):
            counts[cell := self.layout.cell(self.ledger.moves[index])] += 1
            tries[index] = counts[cell]
        return tries

    @cached_property
    def taken(self) -> dict[Atoms | None, set[int]]:
        """By row, the columns of the actions that the program has ever taken there."""
        taken = defaultdict(set)
        for move in self.ledger.moves:
            taken[self.layout.row(move.observation)].add(self.layout.place(move.action))
        return taken

    def own_sample(self, index: int) -> UpdateSample | None:
        """What became of a move's own cell, at the time when that is written."""
        cell, timing = self.layout.cell(self.ledger.moves[index]), self.layout.timing
        entries = self.book.after.get(index + timing.lag, [])
        for entry in entries if timing.when == "largest" or self.ledger.is_last(index) else entries[:1]:
            for change in entry.changes:
                if change[0] == cell:
                    return UpdateSample(index, change, entry, entries[0].clock)
        return None


class Samples:
    """Arrays with an entry for each update. NaN is for what is not known."""

    def __init__(self, sheet: Worksheet, samples: Sequence[UpdateSample], steps: int = 1) -> None:
        """`steps` is the number of rewards in each target."""
        self.sheet, self.steps = sheet, steps
        finite = [one for one in samples if abs(one.change[1]) + abs(one.change[2]) < 1e150]
        self.all = [finite[int(place)] for place in np.linspace(0, len(finite) - 1, min(MOST, len(finite)))]
        moves = sheet.ledger.moves
        self.moves: list[EnvMove] = [moves[one.move] for one in self.all]
        self.last_moves: list[EnvMove] = [moves[one.move + steps - 1] for one in self.all]
        self.old = np.array([one.change[1] for one in self.all])
        self.new = np.array([one.change[2] for one in self.all])
        rewards = [[moves[one.move + later].reward for later in range(steps)] for one in self.all]
        self.rewards = np.array(rewards).reshape(len(self), steps)
        self._series: dict[str, Floats] = {}

    def __len__(self) -> int:
        return len(self.all)

    def _rows(self, book: Book, rows: list[Atoms | None]) -> Floats:
        layout = self.sheet.layout
        values = [layout.values(book, row, one.clock) for row, one in zip(rows, self.all, strict=True)]
        return np.array(values).reshape(len(self), len(layout.columns))

    def _filled(self, values: Floats, rows: list[Atoms | None]) -> Floats:
        known = np.array([row is not None for row in rows], bool)
        return np.where(np.isnan(values) & known[:, None], self.sheet.book.blank, values)

    @cached_property
    def arrivals(self) -> list[Atoms | None]:
        return [self.sheet.layout.row(move.arrival) for move in self.last_moves]

    @cached_property
    def present(self) -> Floats:
        """The next state's row, with NaN for the cells that a dict does not have."""
        return self._rows(self.sheet.book, self.arrivals)

    @cached_property
    def next(self) -> Floats:
        return self._filled(self.present, self.arrivals)

    @cached_property
    def own(self) -> Floats:
        """The row of the state that was left."""
        rows: list[Atoms | None] = [self.sheet.layout.split.apart(one.change[0])[0] for one in self.all]
        return self._filled(self._rows(self.sheet.book, rows), rows)

    @cached_property
    def partners_next(self) -> list[Floats]:
        return [self._filled(self._rows(book, self.arrivals), self.arrivals) for book in self.sheet.partners]

    @cached_property
    def action(self) -> Ints:
        return np.array([self.sheet.layout.place(move.action) for move in self.moves], int)

    @cached_property
    def next_action(self) -> Ints:
        """-1 where it is not known."""
        following = [self.sheet.ledger.later(one.move, self.steps) for one in self.all]
        return np.array([self.sheet.layout.place(move.action) if move else -1 for move in following], int)

    @cached_property
    def doubtful(self) -> Bools:
        """Those that rest on a guess. They can speak for a reading, but not against it."""
        doubtful = np.array([one.guessed for one in self.all], bool)
        if self.sheet.book.guesses:
            doubtful |= np.isnan(self.present).any(axis=1) | (self.old == self.sheet.book.blank)
        return doubtful

    @cached_property
    def slack(self) -> Floats:
        """How far a value may be off by rounding alone."""
        size = np.abs(self.old) + np.abs(self.new) + np.abs(self.rewards).sum(axis=1)
        slack: Floats = ROUNDING * (size + np.abs(np.nan_to_num(self.next, neginf=0)).max(axis=1, initial=0))
        return slack

    @cached_property
    def moved(self) -> Bools:
        """Those that really changed."""
        return self.differ_from(self.old)

    def differ_from(self, values: Floats) -> Bools:
        """Those whose new value is not that, by far more than rounding."""
        differ: Bools = np.abs(self.new - values) > 30 * self.slack
        return differ

    @cached_property
    def earlier(self) -> Ints:
        """For each, the one before it to the same cell; -1 if there is none."""
        latest: dict[Atoms, int] = {}
        before = np.full(len(self), -1)
        for place in np.flatnonzero(self.moved):
            before[place] = latest.get(self.all[place].change[0], -1)
            latest[self.all[place].change[0]] = int(place)
        return before

    @cached_property
    def numbers(self) -> list[Numbers]:
        return [one.entry.write.numbers for one in self.all]

    @cached_property
    def names(self) -> list[str]:
        """Of the variables that most of the updates had in sight."""
        counts = Counter(name for numbers in self.numbers for name in numbers)
        return [name for name, count in counts.items() if count >= 0.9 * len(self)]

    def series(self, name: str) -> Floats:
        """A variable's value at each update."""
        if name not in self._series:
            self._series[name] = np.array([numbers.get(name, math.nan) for numbers in self.numbers])
        return self._series[name]

    @cached_property
    def tries(self) -> Floats:
        return np.array([self.sheet.tries.get(one.move, math.nan) for one in self.all])

    def named(self, pattern: re.Pattern[str]) -> list[str]:
        return [name for name in self.names if pattern.search(name)]
