"""Which cell of a table belongs to which move. A program may bin, encode and order them as it likes."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from qlterm.checking.books import Book, LedgerEntry
from qlterm.checking.ledger import Ledger
from qlterm.recording.events import Atoms, Change, EnvMove

LEAST_PAIRS = 8
MOST_PAIRS = 1500
MOST_LAG = 32
MOST_POINTS = 500
GOOD = 0.9
Pair = tuple[EnvMove, Atoms]  # a move, and the cell that is thought to be its own


class Split(NamedTuple):
    """How an index divides into a row and a column."""

    actions_first: bool = False
    width: int = 1  # the parts of a column's name

    def apart(self, cell: Atoms) -> tuple[Atoms, Atoms]:
        if self.actions_first:
            return cell[self.width :], cell[: self.width]
        return cell[: -self.width], cell[-self.width :]

    def cell(self, row: Atoms, column: Atoms) -> Atoms:
        return column + row if self.actions_first else row + column


class Timing(NamedTuple):
    """When a move's own cell is written."""

    when: Literal["first", "largest", "end"]  # the first write after a move, the largest, or once the episode is over
    lag: int = 0  # steps later


def is_continuous(observations: Sequence[Atoms]) -> bool:
    numeric = all(isinstance(atom, int | float) for observation in observations for atom in observation)
    return numeric and len(set(map(len, observations))) == 1 and any(atom % 1 for atom in observations[-1])  # type: ignore[operator]


class Boxes:
    """The least box around each row's observations. If rows are bins, no two overlap, and all within one is its own."""

    def __init__(self, observations: Sequence[Atoms], rows: Sequence[Atoms]) -> None:
        self.points = np.array(observations, float)
        members = defaultdict(list)
        for place, row in enumerate(rows):
            members[row].append(place)
        self.rows = list(members)
        self.low = np.array([self.points[places].min(axis=0) for places in members.values()])
        self.high = np.array([self.points[places].max(axis=0) for places in members.values()])

    def _around(self, point: Any) -> Any:
        return np.flatnonzero(((self.low <= point) & (point <= self.high)).all(axis=1))

    def overlap(self) -> bool:
        return any(len(self._around(point)) > 1 for point in self.points[:: 1 + len(self.points) // MOST_POINTS])

    def row(self, observation: Atoms) -> Atoms | None:
        around = self._around(observation) if len(observation) == len(self.low[0]) else []
        return self.rows[around[0]] if len(around) else None


@dataclass
class Layout:
    """The row of each observation, and the column of each action."""

    split: Split
    timing: Timing
    columns: list[Atoms]
    rows: dict[Atoms, Atoms] = field(default_factory=dict)  # by observation, as far as writes have shown
    actions: dict[Atoms, Atoms] = field(default_factory=dict)

    @cached_property
    def _encoding(self) -> np.ndarray | None:
        """A row is often a sum such as 5 × y + x. This gives that sum's weights, which hold for unwritten rows too."""
        try:
            given = np.array([(*observation, 1) for observation in self.rows], float)
            rows = np.array(list(self.rows.values()), float)
            weights = np.linalg.lstsq(given, rows)[0]
        except (ValueError, TypeError, np.linalg.LinAlgError):
            return None
        sure = len(given) > given.shape[1] and (given == given.round()).all()
        return weights if sure and np.allclose(given @ weights, rows) else None

    @cached_property
    def _bins(self) -> "Boxes | None":
        observations, rows = list(self.rows), list(self.rows.values())
        if not is_continuous(observations) or (boxes := Boxes(observations, rows)).overlap():
            return None
        return boxes

    @cached_property
    def direct(self) -> bool:
        """Whether an observation is its own row."""
        return all(observation == row for observation, row in self.rows.items())

    def row(self, observation: Atoms | None) -> Atoms | None:
        if observation is None or self.direct:
            return observation
        if observation in self.rows:
            return self.rows[observation]
        if self._encoding is None:
            return self._bins.row(observation) if self._bins else None
        try:
            return tuple((np.array((*observation, 1), float) @ self._encoding).round().astype(int).tolist())
        except (ValueError, TypeError):
            return None

    def column(self, action: Atoms) -> Atoms:
        return self.actions.get(action, action)

    def place(self, action: Atoms) -> int:
        """Among the columns; -1 if it has none."""
        column = self.column(action)
        return self.columns.index(column) if column in self.columns else -1

    def cell(self, move: EnvMove) -> Atoms | None:
        row = self.row(move.observation)
        return None if row is None else self.split.cell(row, self.column(move.action))

    def values(self, book: Book, row: Atoms | None, clock: float) -> list[float]:
        """NaN for the cells that are not there."""
        if row is None:
            return [math.nan] * len(self.columns)
        return [book.value(self.split.cell(row, column), clock) for column in self.columns]

    def learn(self, move: EnvMove, cell: Atoms) -> None:
        if move.observation is not None and not self.direct:
            self.rows.setdefault(move.observation, self.split.apart(cell)[0])


def purity(keys: Sequence[Hashable], values: Sequence[Hashable]) -> float:
    """How far the key decides the value: of the repeats of a key, the share that have its usual one."""
    groups: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for key, value in zip(keys, values, strict=True):
        groups[key][value] += 1
    repeats = len(keys) - len(groups)
    return (sum(max(group.values()) for group in groups.values()) - len(groups)) / repeats if repeats else 1.0


def usual(keys: Sequence[Atoms], values: Sequence[Atoms]) -> dict[Atoms, Atoms]:
    return {key: value for (key, value), _ in reversed(Counter(zip(keys, values, strict=True)).most_common())}


def largest(entries: list[LedgerEntry]) -> Change:
    return max((change for entry in entries for change in entry.changes), key=lambda change: abs(change[2] - change[1]))


def first_writes(ledger: Ledger, book: Book, lag: int = 0) -> list[Pair]:
    """Each move, with the cell that is written first, that many steps later."""
    pairs = []
    for index, (first, *_) in book.after.items():
        move = ledger.later(index, -lag)
        if move and len(first.changes) == 1 and not (lag and ledger.is_last(index)):
            pairs.append((move, first.changes[0][0]))
    return pairs


def waits_for_the_end(ledger: Ledger, book: Book) -> bool:
    """Whether it is written only when an episode is over, though episodes have more than one step."""
    midway = sum(not ledger.is_last(index) for index in book.after)
    longer = sum(ledger.moves[index].time > 1 for index in book.after)
    return midway <= 0.02 * len(book.after) and longer > 0


def _guesses_at_the_end(ledger: Ledger, book: Book) -> Iterator[list[Pair]]:
    moves = ledger.moves
    written = [(episode, book.after[episode[-1]]) for episode in ledger.episodes if episode[-1] in book.after]
    named, count = [], 0
    for episode, entries in written:  # the cell may be named as its move is
        cells = {cell for entry in entries for cell, _, _ in entry.changes}
        by_cell = {(moves[index].observation or ()) + moves[index].action: moves[index] for index in episode}
        named += [(by_cell[cell], cell) for cell in cells & by_cell.keys()]
        count += len(cells)
    if len(named) >= GOOD * count:
        yield named
    aligned = [(episode, entries) for episode, entries in written if len(entries) == len(episode)]
    for order in (1, -1):  # or there is a write for each move, forwards or backwards
        steps = [step for episode, entries in aligned for step in zip(episode[::order], entries, strict=True)]
        yield [(moves[index], entry.changes[0][0]) for index, entry in steps]
    for move, write in ((-1, 0), (0, 0), (0, -1)):  # or at least the first or the last can be matched
        yield [(moves[episode[move]], entries[write].changes[0][0]) for episode, entries in written]


def _guesses(ledger: Ledger, book: Book) -> Iterator[tuple[Timing, list[Pair]]]:
    moves = ledger.moves
    if waits_for_the_end(ledger, book):
        yield from ((Timing("end"), pairs) for pairs in _guesses_at_the_end(ledger, book))
        return
    spread = np.mean([len(entries[0].changes) > 1 for entries in book.after.values()]) > 0.5
    if not spread and len(book.entries) > 1.5 * len(book.after):  # its own write may change nothing, as it plans on
        named = [(moves[index], entries[0].changes[0][0]) for index, entries in book.after.items()]
        named = [(move, cell) for move, cell in named if cell == (move.observation or ()) + move.action]
        yield Timing("first"), named * (len(named) > 0.4 * len(book.after))
    if not spread:
        yield Timing("first"), first_writes(ledger, book)
    if spread or len(book.entries) > 1.5 * len(book.after):
        yield Timing("largest"), [(moves[index], largest(entries)[0]) for index, entries in book.after.items()]
    soonest = min((moves[index].time for index in book.after if not ledger.is_last(index)), default=1)
    steady = sum(index - 1 in book.after for index in book.after) > len(book.after) / 2  # and not every other step
    for lag in range(1, min(soonest, MOST_LAG)) if steady and not spread else ():
        yield Timing("first", lag), first_writes(ledger, book, lag)


def agreement(pairs: list[Pair], split: Split) -> float:
    """How well the actions go with the columns, and the observations with the rows."""
    pairs = pairs[:: 1 + len(pairs) // MOST_PAIRS]
    if any(len(cell) <= split.width for _, cell in pairs):
        return 0.0
    rows, columns = zip(*(split.apart(cell) for _, cell in pairs), strict=True)
    actions, observations = [move.action for move, _ in pairs], [move.observation for move, _ in pairs]
    return min(purity(actions, columns), purity(columns, actions), purity(observations, rows))


def splits(ledger: Ledger) -> list[Split]:
    return list(dict.fromkeys([Split(), Split(width=max(1, len(ledger.moves[0].action))), Split(actions_first=True)]))


def columns_of(book: Book, split: Split) -> list[Atoms]:
    if book.start is not None:
        shape = book.start.shape
        return list(np.ndindex(shape[: split.width] if split.actions_first else shape[-split.width :]))
    return list(dict.fromkeys(split.apart(cell)[1] for cell in book.cells))


def layout_from(pairs: list[Pair], book: Book, split: Split, timing: Timing) -> Layout:
    rows, columns = zip(*(split.apart(cell) for _, cell in pairs), strict=True)
    observations = [move.observation or () for move, _ in pairs]
    actions = usual([move.action for move, _ in pairs], columns)
    layout = Layout(split, timing, columns_of(book, split), actions=actions)
    if sum(map(tuple.__eq__, observations, rows)) < (0.5 if timing.when == "largest" else GOOD) * len(rows):
        layout.rows = usual(observations, rows)
        layout.rows.pop((), None)
    if all(isinstance(column[0], int) for column in layout.columns):
        layout.columns.sort()
    return layout


def find_layout(ledger: Ledger, book: Book) -> Layout | None:
    """None unless its writes follow the moves."""
    if not book.after:
        return None
    for timing, pairs in _guesses(ledger, book):
        pairs = [(move, cell) for move, cell in pairs if move.observation is not None]
        for split in splits(ledger) if len(pairs) >= LEAST_PAIRS else ():
            if agreement(pairs, split) >= (0.6 if timing.when == "largest" else GOOD):
                return layout_from(pairs, book, split, timing)
    return None
