"""The screen of a quiz on updates."""

import secrets
from dataclasses import replace
from functools import partial
from typing import cast

from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Horizontal

from qlterm.game.kinds import KINDS
from qlterm.game.predict import Quiz
from qlterm.lab.frame import Portrait
from qlterm.lab.learners import Trainee
from qlterm.ui.keys import Key, each, key
from qlterm.ui.lines import Line, pad, span, wrap
from qlterm.ui.screens.game.by_hand import ByHand
from qlterm.ui.screens.game.coach import Visit
from qlterm.ui.widgets.board import AGENT, Board
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.panel import Panel
from qlterm.ui.widgets.table import QTable


class Quizzing(ByHand[Quiz]):
    """The lake and the table before a step, a question on it, and then both after."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.portrait = Portrait.of(visit.level.world)
        self.table = QTable(id="table", classes="frame")
        self.number = 0  # of the question on screen
        self.seed = 0

    def make(self) -> Quiz:
        """Another try gets other steps."""
        quiz = cast(type[Quiz], KINDS[self.level.kind])(self.level, self.seed)
        self.number, self.seed = 0, secrets.randbelow(1000)
        return quiz

    def parts(self) -> ComposeResult:
        yield Panel(self._status, id="status")
        with Horizontal(id="middle"):
            yield self.grid
            yield self.table
        yield Panel(self._question, "Predict", id="question", classes="frame")
        yield Footer(self.keys)

    def _answered(self, play: Quiz) -> bool:
        return len(play.answers) > self.number

    def _status(self, width: int, _: int) -> list[Line]:
        play = self.play
        return self.coach.status(
            width, f"question {self.number + 1} of {len(play.questions)} · {play.right} right" if play else ""
        )

    def own_keys(self, play: Quiz) -> list[Key]:
        if self._answered(play):
            return [key("enter space", partial(self._go_on, play), "Go on")]
        digits = "1234"[: len(play.questions[self.number].options)]
        return [each(digits, lambda digit: play.answers.append(int(digit) - 1), "1-4", "Answer")]

    def _go_on(self, play: Quiz) -> None:
        if self.number + 1 < len(play.questions):
            self.number += 1
        else:
            self.conclude(play.outcome())

    def redraw(self) -> None:
        if play := self.play:
            question, world = play.questions[self.number], self.portrait
            run = question.after if self._answered(play) else question.before
            scene = Trainee(run).scene()
            if run is question.before:
                scene = replace(scene, state=run.state, changed=frozenset(), passing=None, mood="calm")
            self.table.caption("Q-table", [span("* best", self.palette.muted)])
            self.table.show(world, scene, scene.state)
            self.grid.show(Board(world.view, scene, prize=world.prize), "Lake", scene.state)
        super().redraw()

    def _question(self, width: int, _: int) -> list[Line]:
        play, palette = self.play, self.palette
        if play is None:
            return wrap(self.waiting, width, palette.muted)
        question, answered = play.questions[self.number], self._answered(play)
        settings, options = question.before.settings, list[Segment]()
        for index, option in enumerate(question.options):
            style = palette.cursor if answered and index == question.right else palette.bold
            options += pad([span(f"{index + 1}  ", palette.accent), span(option, style)], width // 4)
        lines = [[span(question.move, palette.text)], [span(question.ask, palette.bold)], [], options, []]
        if not answered:
            rule = f"new = old + {settings.alpha:g} × (reward + {settings.gamma:g} × best next value − old)"
            return [*lines, [], [span(rule, palette.muted)]]
        if play.answers[self.number] == question.right:
            verdict = [span(AGENT["won"], palette.agent), span(" Right!", palette.good)]
        else:
            right = question.options[question.right]
            verdict = [span(AGENT["lost"], palette.agent), span(f" No: it is {right}.", palette.alarm)]
        return [*lines, verdict, [span(question.why, palette.accent)]]
