"""What the levels that are played move by move share."""

from collections.abc import Callable
from typing import Generic, TypeVar

from qlterm.errors import QltermError
from qlterm.game.blind import Blind
from qlterm.game.judging import Outcome
from qlterm.game.level import Level
from qlterm.game.predict import Quiz
from qlterm.ui.game.coach import COACH_KEYS, Coach
from qlterm.ui.grid import Grid
from qlterm.ui.page import Page

Play = TypeVar("Play", Blind, Quiz)


class ByHand(Page, Generic[Play]):
    """The play is made on a worker, because the engine may have to load."""

    def __init__(self, level: Level, onward: Callable[[], object]) -> None:
        super().__init__()
        self.level, self.coach = level, Coach(self, level, onward)
        self.grid = Grid(id="grid", classes="frame")
        self.play: Play | None = None
        self.early: list[str] = []  # keys pressed before it was there
        self.waiting = "Starting the engine…"

    def make(self) -> Play:
        raise NotImplementedError

    def move(self, play: Play, key: str) -> None:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.begin()
        self.coach.brief()

    def begin(self) -> None:
        def work() -> None:
            try:
                self.call_later(self._ready, self.make())
            except QltermError as error:
                self.waiting = str(error)
                self.call_later(self.redraw)

        self.play = None
        self.run_worker(work, thread=True)

    def _ready(self, play: Play) -> None:
        self.play, early, self.early = play, self.early, []
        for key in early:
            if self.app.screen is self:
                self.move(play, key)
        self.redraw()

    def press(self, key: str) -> bool:
        if key in COACH_KEYS:
            self.coach.press(key)
        elif self.play is None:
            self.early.append(key)
        elif key == "r":
            self.begin()
        else:
            self.move(self.play, key)
            self.redraw()
        return True

    def conclude(self, outcome: Outcome) -> None:
        self.coach.announce(outcome, self.coach.keep(outcome), self.begin)
