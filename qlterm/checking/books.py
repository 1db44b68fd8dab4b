"""All that one of a program's tables has held, so that it can be read as it was at any moment."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qlterm.recording.events import Atoms, Change, Found, Place, TableWrite  # fmt: skip
from qlterm.worlds.model import Floats

COMMON = 0.3  # the share of a dict's new cells that must hold one value, for that to be its default


class LedgerEntry(NamedTuple):
    """A write, and when it came."""

    clock: int  # the number of its event
    move: int  # the index of the move before it
    write: TableWrite
    changes: list[Change]  # without the cells that only came into being


def joined(entries: list[LedgerEntry]) -> list[LedgerEntry]:
    """An update may be stored in two lines, as `Q *= 1 - alpha` and then `Q += alpha * target`. Those become one."""

    def line(entry: LedgerEntry) -> tuple[Place, ...]:
        return entry.write.stack[:1]

    def one_cell(first: LedgerEntry, second: LedgerEntry) -> bool:
        single = len(first.changes) == len(second.changes) == 1 and first.move == second.move
        return single and first.changes[0][0] == second.changes[0][0]

    counts = Counter(map(line, entries))
    pairs = Counter((line(first), line(second)) for first, second in pairwise(entries) if one_cell(first, second))
    then = {
        first: second
        for (first, second), count in pairs.items()
        if first < second and count > 0.6 * min(counts[first], counts[second])
    }
    whole: list[LedgerEntry] = []
    earlier: tuple[Place, ...] = ()
    for entry in entries:
        if whole and then.get(earlier) == line(entry) and one_cell(before := whole[-1], entry):
            (cell, old, _), (_, _, new) = before.changes[0], entry.changes[0]
            whole[-1] = before._replace(write=entry.write, changes=[(cell, old, new)])
        else:  # the second line may have changed nothing
            stack = then.get(line(entry), line(entry)) + entry.write.stack[1:]
            whole.append(entry._replace(write=entry.write._replace(stack=stack)) if then else entry)
        earlier = line(entry)
    return whole


class Book:
    """All that one table has held."""

    def __init__(self, found: Found) -> None:
        self.number = found.table
        self.names, self.name = found.names, found.names[0]
        self.short_name = self.name.rpartition(".")[2].partition("[")[0]
        self.start, self.integers = found.start, found.integers
        self.writes: list[tuple[int, int, TableWrite]] = []  # each with its clock and its move
        self.drifted = False  # it changed while nobody was looking
        self._clocks: dict[Atoms, list[int]] = defaultdict(list)
        self._values: dict[Atoms, list[float]] = defaultdict(list)
        self._births: list[list[float]] = []  # the values of cells that came into being together

    def set(self, clock: int, cells: Iterable[tuple[Atoms, float]], unseen_since: float = math.inf) -> None:
        """Values that came after `unseen_since` will never be asked for, and make way."""
        born = []
        for cell, value in cells:
            if self.start is None and cell not in self._values:
                born.append(value)
            elif len(clocks := self._clocks[cell]) > 1 and clocks[-1] > unseen_since:
                del clocks[-1], self._values[cell][-1]
            self._clocks[cell].append(clock)
            self._values[cell].append(value)
        if born:
            self._births.append(born)

    def differs_from(self, cells: dict[Atoms, float]) -> bool:
        """In a cell that it has already."""
        return any(self.start is not None or cell in self._values for cell in cells)

    @property
    def cells(self) -> list[Atoms]:
        """Of an array, only those that have changed."""
        return list(self._values)

    @cached_property
    def blank(self) -> float:
        """What a cell holds before it has learned anything; NaN if they differ."""
        if self.start is not None:
            first = float(self.start.flat[0]) if self.start.size else math.nan
            return first if (self.start == first).mean() > 0.9 else math.nan
        if self.guesses:
            return 0.0
        values = Counter(value for born in self._births for value in born)
        value, count = values.most_common(1)[0]
        return value if count >= COMMON * values.total() else math.nan

    @cached_property
    def uniform(self) -> bool:
        """Whether all its cells began alike."""
        if self.start is None:
            return len({value for born in self._births for value in born}) <= 1
        return bool((self.start == self.blank).all())

    @cached_property
    def guesses(self) -> bool:
        """Whether cells come into being only by being written, so that what `get` gives until then is not seen."""
        singly = [len(born) == 1 for born in self._births[:100]]
        return self.start is None and 2 * sum(singly) >= len(singly)

    def value(self, cell: Atoms, clock: float = math.inf) -> float:
        """Just before that moment. NaN if it was not there."""
        clocks = self._clocks.get(cell)
        if clocks and (before := bisect_left(clocks, clock)):
            return self._values[cell][before - 1]
        if self.start is None:
            return self._values[cell][0] if clocks and math.isnan(self.blank) else math.nan
        try:
            return float(self.start[cell])  # type: ignore[index]
        except (IndexError, TypeError):
            return math.nan

    @cached_property
    def every_value(self) -> Floats:
        """That it has ever held, in order."""
        held = [value for values in self._values.values() for value in values]
        values: Floats = np.unique(held if self.start is None else np.append(self.start, held))
        return values[np.isfinite(values)]

    def entry(self, clock: int, move: int, write: TableWrite) -> LedgerEntry:
        changes = [(cell, self.blank if math.isnan(old) else old, new) for cell, old, new in write.changes]
        return LedgerEntry(clock, move, write, [change for change in changes if abs(change[2] - change[1]) > 0])

    @cached_property
    def entries(self) -> list[LedgerEntry]:
        return joined([entry for written in self.writes if (entry := self.entry(*written)).changes and entry.move >= 0])

    @cached_property
    def after(self) -> dict[int, list[LedgerEntry]]:
        """Its entries, by the move that they follow."""
        entries = defaultdict(list)
        for entry in self.entries:
            entries[entry.move].append(entry)
        return dict(entries)

    @cached_property
    def counts(self) -> bool:
        """Whether it only ever goes up by one."""
        steps = [new - old for entry in self.entries for _, old, new in entry.changes]
        return bool(steps) and steps.count(1) >= 0.95 * len(steps)
