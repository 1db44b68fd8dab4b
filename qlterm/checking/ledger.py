"""A program's events, sorted into its moves, its episodes and a book for each table."""

import ast
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from qlterm.checking.books import Book
from qlterm.recording.events import (
    Drift,
    Ended,
    EnvMove,
    Event,
    Found,
    Made,
    Remark,
    Source,
    TableWrite,
    Tally,
)  # fmt: skip
from qlterm.recording.sources import tree_of

SETS_THE_STATE = re.compile(r"(env|unwrapped)\.(s|state) *=[^=]")
MOST_TALLIES = 1000  # after which only the latest is kept


class Ledger:
    """What a program was seen to do."""

    def __init__(self, events: Iterable[Event] = (), planted: bool = False) -> None:
        self.planted = planted  # its tables were given random values
        self.moves: list[EnvMove] = []
        self.clocks: list[int] = []  # of the moves
        self.books: dict[int, Book] = {}
        self.sources: dict[str, str] = {}
        self.remarks: list[Remark] = []
        self.tallies = [Tally()]
        self.made: dict[int, Made] = {}  # by the index of the first move in each
        self.ended: Ended | None = None
        self.clock = 0
        self._rewards = Counter[float]()
        self._longest = 0  # of its episodes, which may be its own limit
        self._sets_its_start = False  # so that what `reset` gave is not where it begins
        self._looked = 0  # the clock of the latest move or write
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        self.clock += 1
        self._looked = self.clock if isinstance(event, EnvMove | TableWrite) else self._looked
        match event:
            case EnvMove():
                self._mark_an_ending(event)
                unseen = event.time == 1 and self._sets_its_start
                self.moves.append(event._replace(observation=None) if unseen else event)
                self.clocks.append(self.clock)
            case TableWrite():
                book = self.books[event.table]
                book.set(self.clock, ((cell, new) for cell, _, new in event.changes))
                book.writes.append((self.clock, len(self.moves) - 1, event))
            case Drift():
                book = self.books[event.table]
                book.drifted = book.drifted or book.differs_from(event.cells)
                book.set(self.clock, event.cells.items(), self._looked)
            case Found():
                self.books[event.table] = Book(event)
            case Tally():
                self.tallies[MOST_TALLIES:] = [event]
            case Made():
                self.made[max(0, len(self.moves) - 1)] = event
            case Source():
                self.sources[event.file] = event.text
                self._sets_its_start |= bool(SETS_THE_STATE.search(event.text))
            case Remark():
                self.remarks.append(event)
            case Ended():
                self.ended = event

    def _mark_an_ending(self, move: EnvMove) -> None:
        """Some `step`s give no flag. Where a reward out of the ordinary is followed by a reset, that was an ending."""
        self._rewards[move.reward] += 1
        if move.time > 1 or not self.moves or self.made_at(len(self.moves)).values != 2:
            return
        last = self.moves[-1]
        if last.step + 1 == move.step and self._rewards[last.reward] < self._rewards.total() / 3 and last.reward:
            self.moves[-1] = last._replace(terminated=last.time < self._longest)
        self._longest = max(self._longest, last.time)

    @property
    def tally(self) -> Tally:
        return self.tallies[-1]

    @property
    def finished(self) -> bool:
        return bool(self.ended and self.ended.finished)

    def made_at(self, move: int) -> Made:
        """The environment in which that move was made."""
        return self.made.get(max((first for first in self.made if first <= move), default=0), UNKNOWN)

    def later(self, index: int, steps: int = 1) -> EnvMove | None:
        """The move that many steps on, or back, in the same episode; None if there was none, or it was not recorded."""
        if not 0 <= index + steps < len(self.moves):
            return None
        move, other = self.moves[index], self.moves[index + steps]
        return other if (other.episode, other.time) == (move.episode, move.time + steps) else None

    def is_last(self, index: int) -> bool:
        """Whether its episode ended there, be it only by the program's own count."""
        move = self.moves[index]
        if move.terminated or move.truncated:
            return True
        following = self.moves[index + 1 : index + 2]
        return any(other.step == move.step + 1 and other.time == 1 and move.time > 1 for other in following)

    @cached_property
    def episodes(self) -> list[range]:
        """Those that were recorded whole, each as the indices of its moves."""
        whole, first = [], None
        for index, move in enumerate(self.moves):
            first = index if move.time == 1 else first if self.later(index, -1) else None
            if first is not None and self.is_last(index) and not self.later(index):
                whole.append(range(first, index + 1))
        return whole

    @cached_property
    def unbroken(self) -> int:
        """The number of moves that were recorded from the start without a gap."""
        return sum(move.step == index + 1 for index, move in enumerate(self.moves))

    @cached_property
    def trees(self) -> dict[str, ast.Module]:
        return {file: tree for file, text in self.sources.items() if (tree := tree_of(text))}

    @cached_property
    def literals(self) -> list[float]:
        """The numbers that stand in its source."""
        nodes = (node for tree in self.trees.values() for node in ast.walk(tree) if isinstance(node, ast.Constant))
        return sorted({float(node.value) for node in nodes if type(node.value) in (int, float) and node.value < 1e9})  # type: ignore[operator, arg-type]

    def mentions(self, word: str) -> bool:
        return any(word in text.lower() for text in self.sources.values())


UNKNOWN = Made(env_id=None, args={}, limit=None, actions=None, values=0)
