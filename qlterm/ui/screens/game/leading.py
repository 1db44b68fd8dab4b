"""The screen on which one walks a learning penguin by hand."""

from dataclasses import replace
from functools import partial

from qlterm.game.trail import Trail
from qlterm.lab.commands import driving_keys
from qlterm.lab.explain import explain_step
from qlterm.lab.learners import Trainee
from qlterm.ui.keys import ARROWS, Key, each, key
from qlterm.ui.lines import Line, span, wrap
from qlterm.ui.screens.game.beside_table import BesideTable


class Leading(BesideTable[Trail]):
    """Each move is followed by its update, in numbers."""

    PANEL = "The latest update"

    def counts(self) -> str:
        return f"move {self.play.run.step} · par {self.play.par}" if self.play else ""

    def own_keys(self, play: Trail) -> list[Key]:
        moves = [] if play.over else [each(ARROWS, partial(self._move, play), "←↓↑→", "Move")]
        return [*moves, key("u backspace", play.undo, "Undo"), key("r", self.begin, "New lake")]

    def _move(self, play: Trail, name: str) -> None:
        play.move(driving_keys(play.world.view.actions)[name])
        if play.over:
            self.conclude(play.outcome())

    def redraw(self) -> None:
        if play := self.play:  # after a win or a fall it stands at the start again, ready to move
            self.show(play.world, replace(Trainee(play.run).scene(), state=play.run.state, mood="calm"))
        super().redraw()

    def panel(self, width: int, height: int) -> list[Line]:
        play, palette = self.play, self.palette
        if play is None:
            return wrap(self.waiting, width, palette.muted)
        settings = play.run.settings
        rule = [
            span(
                f"new = old + {settings.alpha:g} × (reward + {settings.gamma:g} × best next value − old)", palette.muted
            )
        ]
        if play.run.last is None:
            return [rule]
        move, update = explain_step(play.run)[:2]
        return [rule, [span(update, palette.accent)], *wrap(move, width, palette.text)]
