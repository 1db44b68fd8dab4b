"""A program's choices of action, each beside the row of its table from which it was made."""

import math
from collections import defaultdict
from functools import cached_property

import numpy as np

from qlterm.checking.samples import EPSILON, Worksheet
from qlterm.recording.events import Atoms
from qlterm.worlds.model import Bools, Floats

MOST = 4000  # that are looked at
LEAST = 60  # from which anything is concluded
MOST_NAMES = 100
LATE = 0.7  # the share of them after which they count as late


class Choices:
    """Arrays with an entry, or a row of actions, for each choice."""

    def __init__(self, sheet: Worksheet, back: int = 0) -> None:
        """With `back`, each is held against the row of that many steps before."""
        self.sheet = sheet
        self.ledger, self.layout = ledger, layout = sheet.ledger, sheet.layout
        books = sheet.book, *sheet.partners
        earlier = (ledger.later(index, -back) for index in range(len(ledger.moves)))
        rows = [layout.row(move.observation) if move else None for move in earlier]
        places = [layout.place(move.action) for move in ledger.moves]
        ever: dict[Atoms | None, set[int]] = defaultdict(set)
        for row, place in zip(rows, places, strict=True):
            ever[row].add(place)
        # Once it has done with this table, it may go on to another agent, or to a random one for comparison.
        end = sheet.book.entries[-1].move + 1 if len(sheet.book.entries) >= LEAST else len(rows)
        kept = [at for at in range(0, end, 1 + end // MOST) if rows[at] is not None and places[at] >= 0]
        self.moves = [ledger.moves[at] for at in kept]
        self.count = len(layout.columns)
        self.taken = np.array([places[at] for at in kept], int)
        self.late: Bools = np.arange(len(kept)) >= LATE * len(kept)
        shape = len(kept), self.count
        held = np.array([[layout.values(book, rows[at], ledger.clocks[at]) for at in kept] for book in books])
        values = np.where(np.isnan(held), sheet.book.blank, held).sum(axis=0).reshape(shape)
        self.best: Bools = values == values.max(axis=1, keepdims=True)
        self.worst: Bools = values == values.min(axis=1, keepdims=True)
        self.tied: Bools = self.best.all(axis=1)
        self.telling: Bools = ~self.tied & self.best.any(axis=1)
        # A program may rule actions out. All that is sure to be open in a state is what it has ever taken there.
        self.open: Bools = np.array([[a in ever[rows[at]] for a in range(self.count)] for at in kept]).reshape(shape)
        self.best_open: Bools = self.open & (values == np.where(self.open, values, -np.inf).max(axis=1, keepdims=True))

    def took(self, actions: Bools) -> Bools:
        took: Bools = actions[np.arange(len(actions)), self.taken]
        return took

    def greed(self, among: Bools) -> tuple[float, float]:
        """The share of those choices that were greedy on purpose, and not by chance; and its standard error."""
        return self._leaning(self.best_open, self.best_open.sum(axis=1) / self.open.sum(axis=1), among)

    @property
    def masked(self) -> bool:
        """Whether it often passes over the best action for the best of those that it ever takes."""
        telling = self.telling & self.late
        return bool(telling.any() and (self.took(self.best_open) & ~self.took(self.best))[telling].mean() > 0.3)

    def spite(self, among: Bools) -> tuple[float, float]:
        """The same for the worst action."""
        return self._leaning(self.worst, self.worst.mean(axis=1), among)

    def _leaning(self, actions: Bools, chances: Floats, among: Bools) -> tuple[float, float]:
        among = among & (chances < 1) & (chances > 0)
        if among.sum() < LEAST:
            return math.nan, math.nan
        chance = chances[among]
        room = (1 - chance).sum()
        return (self.took(actions)[among].sum() - chance.sum()) / room, math.sqrt((chance * (1 - chance)).sum()) / room

    @cached_property
    def shares(self) -> dict[str, Floats]:
        """Each of the program's variables that lies between 0 and 1, at each choice."""
        latest: dict[str, float] = {}
        by_step = {}
        for move in self.ledger.moves:
            by_step[move.step] = latest = move.numbers or latest
        numbers = [by_step[move.step] for move in self.moves]
        names = sorted({name for one in {id(one): one for one in numbers}.values() for name in one})[:MOST_NAMES]
        series = {name: np.array([one.get(name, math.nan) for one in numbers]) for name in names}
        return {name: values for name, values in series.items() if np.nanmin(values) >= 0 and np.nanmax(values) <= 1}

    @cached_property
    def epsilons(self) -> list[Floats]:
        """Those that it calls ε."""
        return [values for name, values in self.shares.items() if EPSILON.search(name)]

    @cached_property
    def epsilon(self) -> Floats | None:
        """The one that changes, if there are several."""
        return max(self.epsilons, key=np.nanstd, default=None)
