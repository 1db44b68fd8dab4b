"""What the levels that are played move by move share."""

from typing import Generic, TypeVar, cast

from qlterm.errors import QltermError
from qlterm.game.kinds import KINDS
from qlterm.game.level import Outcome, Play
from qlterm.ui.keys import Key, deed_of, key
from qlterm.ui.screens.game.level import LevelScreen, Visit
from qlterm.ui.widgets.grid import Grid

Played = TypeVar("Played", bound=Play)


class ByHand(LevelScreen, Generic[Played]):
    """The play is made on a worker, because the engine may have to load."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.grid = Grid(id="grid", classes="frame")
        self.play: Played | None = None
        self.early: list[str] = []  # keys pressed before it was there
        self.waiting = "Starting the engine…"

    def own_keys(self, play: Played) -> list[Key]:
        raise NotImplementedError

    def keys(self) -> list[Key]:
        own = [*self.own_keys(self.play), key("r", self.begin)] if self.play else []
        return [*own, *self.level_keys()]

    def unlisted(self, name: str) -> bool:
        if self.play is None:
            self.early.append(name)
        return True

    def on_mount(self) -> None:
        self.begin()

    def begin(self) -> None:
        def work() -> None:
            try:
                self.call_later(self._ready, cast(Played, KINDS[self.level.kind](self.level)))
            except QltermError as error:
                self.waiting = str(error)
                self.call_later(self.redraw)

        self.play = None
        self.say_the_brief()
        self.run_worker(work, thread=True)

    def _ready(self, play: Played) -> None:
        self.play = play
        early, self.early = self.early, []
        for name in early:
            if self.app.screen is self and (deed := deed_of(self.own_keys(play), name)):
                self.do(deed)
        self.redraw()

    def conclude(self, outcome: Outcome) -> None:
        scored = f"Your score: {self.level.aim.spell(outcome.score)}." if outcome.stars or not outcome.remark else ""
        self.announce(outcome, scored, self.keep(outcome))
