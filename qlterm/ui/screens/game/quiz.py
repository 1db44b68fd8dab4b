"""The screen of a quiz on updates."""

from dataclasses import replace
from functools import partial

from rich.segment import Segment

from qlterm.game.predict import Quiz
from qlterm.lab.learners import Trainee
from qlterm.ui.keys import Key, each, key
from qlterm.ui.lines import Line, pad, span, wrap
from qlterm.ui.screens.game.beside_table import BesideTable
from qlterm.ui.widgets.board import AGENT


class Quizzing(BesideTable[Quiz]):
    """The lake and the table before a step, a question on it, and then both after."""

    PANEL = "Predict"
    number = 0  # of the question on screen

    def begin(self) -> None:
        self.number = 0
        super().begin()

    def _answered(self, play: Quiz) -> bool:
        return len(play.answers) > self.number

    def counts(self) -> str:
        play = self.play
        return f"question {self.number + 1} of {len(play.questions)} · {play.right} right" if play else ""

    def own_keys(self, play: Quiz) -> list[Key]:
        if len(play.answers) == len(play.questions):
            return [key("r", self.begin, "Again")]
        if self._answered(play):
            return [key("enter space", self._go_on, "Go on")]
        digits = "1234"[: len(play.questions[self.number].options)]
        return [each(digits, partial(self._answer, play), "1-4", "Answer")]

    def _answer(self, play: Quiz, digit: str) -> None:
        play.answers.append(int(digit) - 1)
        if len(play.answers) == len(play.questions):
            self.conclude(play.outcome())

    def _go_on(self) -> None:
        self.number += 1

    def redraw(self) -> None:
        if play := self.play:
            question = play.questions[self.number]
            run = question.after if self._answered(play) else question.before
            scene = Trainee(run).scene()
            if run is question.before:
                scene = replace(scene, state=run.state, changed=frozenset(), passing=None, mood="calm")
            self.show(play.world, scene)
        super().redraw()

    def panel(self, width: int, height: int) -> list[Line]:
        play, palette = self.play, self.palette
        if play is None:
            return wrap(self.waiting, width, palette.muted)
        question, answered = play.questions[self.number], self._answered(play)
        settings, options = question.before.settings, list[Segment]()
        for index, option in enumerate(question.options):
            style = palette.cursor if answered and index == question.right else palette.bold
            options += pad([span(f"{index + 1}  ", palette.accent), span(option, style)], width // 4)
        lines = [[span(question.move, palette.text)], [span(question.ask, palette.bold)], options]
        if not answered:
            rule = f"new = old + {settings.alpha:g} × (reward + {settings.gamma:g} × best next value − old)"
            return [*lines, [span(rule, palette.muted)]]
        if play.answers[self.number] == question.right:
            verdict = [span(AGENT["won"], palette.agent), span(" Yes.", palette.good)]
        else:
            verdict = [span(AGENT["lost"], palette.agent), span(" No.", palette.alarm)]
        return [*lines, [*verdict, span(f" {question.why}", palette.accent)]]
