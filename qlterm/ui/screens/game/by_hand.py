"""What the levels that are played move by move share."""

from typing import Generic, TypeVar

from qlterm.errors import QltermError
from qlterm.game.level import Outcome, Play
from qlterm.ui.keys import Key, deed_of, key
from qlterm.ui.screens.game.coach import Coach, Visit
from qlterm.ui.screens.page import Page
from qlterm.ui.widgets.grid import Grid

Played = TypeVar("Played", bound=Play)


class ByHand(Page, Generic[Played]):
    """The play is made on a worker, because the engine may have to load."""

    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self.level, self.coach = visit.level, Coach(self, visit)
        self.grid = Grid(id="grid", classes="frame")
        self.play: Played | None = None
        self.early: list[str] = []  # keys pressed before it was there
        self.waiting = "Starting the engine…"

    def make(self) -> Played:
        raise NotImplementedError

    def own_keys(self, play: Played) -> list[Key]:
        raise NotImplementedError

    def keys(self) -> list[Key]:
        own = [*self.own_keys(self.play), key("r", self.begin)] if self.play else []
        return [*own, *self.coach.keys()]

    def unlisted(self, name: str) -> bool:
        if self.play is None:
            self.early.append(name)
        return True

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

    def _ready(self, play: Played) -> None:
        self.play = play
        early, self.early = self.early, []
        for name in early:
            if self.app.screen is self and (deed := deed_of(self.own_keys(play), name)):
                self.do(deed)
        self.redraw()

    def conclude(self, outcome: Outcome) -> None:
        self.coach.announce(outcome, self.coach.keep(outcome), self.begin)
