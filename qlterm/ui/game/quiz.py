"""The screen of a quiz on updates."""

import secrets
from collections.abc import Callable
from dataclasses import replace

from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Horizontal

from qlterm.game.level import Level
from qlterm.game.predict import Quiz
from qlterm.lab.activities import learning_scene
from qlterm.ui.board import AGENT, Board
from qlterm.ui.game.by_hand import ByHand
from qlterm.ui.lines import Line, pad, span, wrap
from qlterm.ui.page import Footer, Hints
from qlterm.ui.panel import Panel
from qlterm.ui.table import Table


class Quizzing(ByHand[Quiz]):
    def __init__(self, level: Level, onward: Callable[[], object]) -> None:
        super().__init__(level, onward)
        self.table, self.number, self.seed = Table(id="table", classes="frame"), 0, 0

    def make(self) -> Quiz:
        """Another try gets other steps."""
        quiz, self.number, self.seed = Quiz(self.level, self.seed), 0, secrets.randbelow(1000)
        return quiz

    def parts(self) -> ComposeResult:
        yield Panel(self._status, id="status")
        with Horizontal(id="middle"):
            yield self.grid
            yield self.table
        yield Panel(self._question, "Predict", id="question", classes="frame")
        yield Footer(self._keys)

    def _answered(self, play: Quiz) -> bool:
        return len(play.answers) > self.number

    def _status(self, width: int, _: int) -> list[Line]:
        play = self.play
        return self.coach.status(
            width, f"question {self.number + 1} of {len(play.questions)} · {play.right} right" if play else ""
        )

    def _keys(self) -> Hints:
        return [
            ("enter", "Go on") if self.play and self._answered(self.play) else ("1-4", "Answer"),
            *self.coach.keys(),
        ]

    def move(self, play: Quiz, key: str) -> None:
        if not self._answered(play):
            if key in tuple("1234")[: len(play.questions[self.number].options)]:
                play.answers.append(int(key) - 1)
        elif key in ("enter", "space"):
            if self.number + 1 < len(play.questions):
                self.number += 1
            else:
                self.conclude(play.outcome())

    def redraw(self) -> None:
        if play := self.play:
            question, world = play.questions[self.number], self.level.world
            run = question.after if self._answered(play) else question.before
            scene = learning_scene(run, "PAUSED")
            if run is question.before:
                scene = replace(scene, state=run.state, changed=None, mood="calm")
            self.table.caption("Q-table", [span("* best", self.palette.muted)])
            self.table.show(world, scene, scene.state)
            self.grid.show(Board(world.layout, scene), "Lake", scene.state)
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
