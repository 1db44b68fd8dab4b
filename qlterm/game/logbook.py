"""A player's tries at one board, and the pieces as they were left, kept from one day to the next."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from qlterm.errors import QltermError
from qlterm.game import answers, stored
from qlterm.game.goals import Quantity
from qlterm.game.level import Level
from qlterm.game.pieces import Answer
from qlterm.storage import files

FOLDER = "tries"
MOST_TRIES = 500  # beyond these the oldest go, but for the best
MOST_EDITS = 50


class Logged(Struct, frozen=True):
    """One try."""

    answer: str
    stars: Annotated[int, Meta(ge=0, le=3)]
    scores: dict[str, float]  # by quantity

    def value(self, quantity: Quantity) -> float:
        return self.scores[str(quantity)]


class Pages(stored.Stamp):
    """Format 1."""

    tries: list[Logged]
    edits: list[str]  # the last is what stood on the board


def path_of(level: Level) -> Path:
    """One file for each board, so a level whose rules change starts a new one."""
    return files.home() / FOLDER / f"{'-'.join(filter(None, (level.key[-50:], level.board)))}.json"


class Logbook:
    """That file, and what is in it."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.path = path_of(level)
        self.pages = Pages([], [], format=stored.VERSION)

    def open(self) -> None:
        pages = stored.read(self.path, self.pages)
        self.pages = self._fitting(pages)

    def _fitting(self, pages: Pages) -> Pages:
        """Without whatever this level does not allow, as in a file that was edited."""

        def fits(text: str) -> bool:
            try:
                answers.check(self.level, self.level.start.read(text))
            except QltermError:
                return False
            return True

        known, wanted = {it.answer for it in self.tries}, set(map(str, self.level.quantities))
        tries = [it for it in pages.tries if it.scores.keys() >= wanted and (it.answer in known or fits(it.answer))]
        return Pages(tries, list(filter(fits, pages.edits)), format=stored.VERSION)

    @property
    def tries(self) -> list[Logged]:
        return self.pages.tries

    @property
    def counted(self) -> list[Logged]:
        """Where a level allows only so many tries, the others are practice."""
        return self.tries[: self.level.tries]

    @property
    def edits(self) -> list[Answer]:
        return list(map(self.level.start.read, self.pages.edits))

    def has(self, answer: Answer) -> bool:
        return any(logged.answer == str(answer) for logged in self.tries)

    def best(self) -> Logged | None:
        """With most stars, and then the best score."""
        decider = self.level.decider
        return max(self.counted, key=lambda it: (it.stars, decider.rank(it.value(decider))), default=None)

    def best_in(self, quantity: Quantity) -> Logged | None:
        """Of those that do the job."""
        done = [logged for logged in self.counted if self.level.is_done(logged.value)]
        return max(done, key=lambda it: (quantity.rank(it.value(quantity)), it.stars), default=None)

    def bests(self) -> list[Logged]:
        found = filter(None, [self.best(), *map(self.best_in, filter(self.level.competes, self.level.quantities))])
        return list({logged.answer: logged for logged in found}.values())

    def keep(self, edits: list[Answer], logged: Logged | None = None) -> None:
        """It is in `tries` even if it cannot be written."""
        ours = [*self.tries, *filter(None, [logged])]
        self.pages = Pages(ours, list(map(str, edits[-MOST_EDITS:])), format=stored.VERSION)
        theirs = self._fitting(stored.read_to_change(self.path, self.pages)).tries
        self.pages.tries = list({it.answer: it for it in (*theirs, *ours)}.values())
        kept = {it.answer for it in (*self.bests(), *self.tries[: self.level.tries or 0], *self.tries[-MOST_TRIES:])}
        self.pages.tries = [it for it in self.tries if it.answer in kept]
        stored.write(self.path, self.pages)
