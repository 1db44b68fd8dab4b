"""The screen of the clinic."""

from functools import partial
from typing import cast

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from qlterm.game.clinic import CURED, PROBES, Clinic, Guess
from qlterm.game.kinds import KINDS
from qlterm.game.verdict import Verdict
from qlterm.ui.canvas import lettering
from qlterm.ui.keys import ARROWS, STEPS, Key, each, key
from qlterm.ui.lines import Line, short, span
from qlterm.ui.palette import WARMEST
from qlterm.ui.screens.dialogs.form import spelled
from qlterm.ui.screens.game import gauges
from qlterm.ui.screens.game.level import Said, Visit
from qlterm.ui.screens.game.rules import knob_help, knob_name
from qlterm.ui.screens.game.theatre import Theatre
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.panel import Panel

NAME = 11  # cells for a knob's name
CELL = 6  # and for each of its values
MARKS = "abc"  # of the probes; a digit would run into the share beside it


def _name(knob: str) -> str:
    return "step pay" if knob == "step_reward" else knob_name(knob)


class Ward(Theatre):
    """The chart has a row for each setting. It fills in as it is probed, and wholly after the cure."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.play: Clinic | None = cast(Clinic | None, visit.plays.get(self.level.key))
        self.ladders = {name: self.level.ladder(name) for name in self.level.knobs}
        self.row = self.column = 0
        self.tried: Guess | None = None  # what is on the board, if not the patient as it came

    def parts(self) -> ComposeResult:
        yield self.status
        chart = Panel(self._chart, "Wins with one setting changed", id="chart", classes="frame")
        chart.styles.height = 2 + 2 * len(self.ladders)
        side = Vertical(chart, Panel(self._symptoms, "Symptoms", id="idea", classes="frame"), id="beside")
        yield Horizontal(self.arena, side, id="middle")
        yield self.strip
        yield Footer(self.keys)

    def on_mount(self) -> None:
        if self.play:
            self._examine(None)
        else:
            self._admit()

    def on_resize(self, event: events.Resize) -> None:
        self.call_later(self.redraw)

    @property
    def guess(self) -> Guess:
        name = list(self.ladders)[self.row]
        return name, self.ladders[name][min(self.column, len(self.ladders[name]) - 1)]

    # Drawing

    def redraw(self) -> None:
        if self.verdict:
            shown = f"with {self._spelled(self.tried)}" if self.tried else "the patient as it came"
            self.show_board(self.verdict.squads, None, [shown])
        super().redraw()

    def counts(self) -> str:
        if self.busy or not self.play:
            return f"{self.busy}…"
        return f"probes left: {PROBES - len(self.play.probes)} · points: {self.play.points}"

    def above_the_words(self, width: int) -> list[Line]:
        return [self.goal()]

    def _spelled(self, guess: Guess) -> str:
        return f"{_name(guess[0])} {spelled(guess[1])}"

    def _chart(self, width: int, height: int) -> list[Line]:
        palette, lines = self.palette, []
        for name, values in self.ladders.items():
            cause = bool(self.play and self.play.cure and self.play.patient.cause == name)
            heads = [span(f"{_name(name):<{NAME}}"[:NAME], palette.bold if name == self.guess[0] else palette.text)]
            results = [span(f"{'the cause' * cause:<{NAME}}", palette.alarm)]
            for value in values:
                own = bool(self.play and self.play.cure and self.play.patient.settings.values[name] == value)
                text = short(spelled(value))[: CELL - 1]
                style = palette.cursor if (name, value) == self.guess else palette.bold if own else palette.muted
                text = f"[{text}]" if own else f"▶{text}" if (name, value) == self.guess else text
                heads.append(span(f"{text:^{CELL}}"[:CELL], style))
                results += self._result((name, value))
            lines += [heads, results]
        return lines

    def _result(self, guess: Guess) -> Line:
        """A probe is marked with its letter, and the cure with a plus."""
        play, palette = self.play, self.palette
        if not play or not (play.cure or guess in play.probes):
            return [span(f"{'?':^{CELL}}", palette.track)]
        wins = play.patient.landscape[guess]
        mark = "+" if guess == play.cure else MARKS[play.probes.index(guess)] if guess in play.probes else ""
        paper = lettering(palette.warmth(round(wins * WARMEST)), wins >= CURED)
        share = f"{int(100 * wins)}% "
        return [span(" " * (CELL - len(mark + share)), paper), span(mark, palette.team(0)), span(share, paper)]

    def _symptoms(self, width: int, height: int) -> list[Line]:
        if not self.verdict:
            return []
        figures = gauges.search(self.verdict, self.walk_time, width, self.palette)
        fates = self.tallies(width, "")
        more = [
            *gauges.falls(self.verdict, self.walk_time, width, self.palette)[1:],
            *gauges.payouts(self.verdict, self.walk_time, width, self.palette),
        ]
        return [*fates, *figures, *more] if height > 6 else [*figures, *more]

    # Keys

    def keys(self) -> list[Key]:
        play = self.play
        next_, *others = self.level_keys()
        if self.busy or not play:
            return [next_.labelled(""), *others]
        move = each(ARROWS, self._move, "←↓↑→", "Choose")
        back = key("b", partial(self._examine, None), "Patient" if self.tried else "", "shows the patient as it came")
        if play.cure:
            own = [key("enter", self._admit, "Next patient"), move, key("space", partial(self._probe, play), "Look")]
        else:
            own = [
                move,
                key("enter space", partial(self._probe, play), "Probe"),
                key("c", partial(self._cure, play), f"Cure with {self._spelled(self.guess)}"),
            ]
        return [*own, *self.show_keys(), back, next_.labelled(""), *others]

    def _move(self, name: str) -> None:
        down, right = STEPS[name]
        self.row = max(0, min(self.row + down, len(self.ladders) - 1))
        self.column = max(0, min(self.column + right, len(self.ladders[self.guess[0]]) - 1))
        if down:
            self.say(Said(knob_help(self.guess[0])))

    def _admit(self) -> None:
        def admitted() -> Clinic:
            if self.play is None:
                return cast(Clinic, KINDS[self.level.kind](self.level))
            self.play.admit()
            return self.play

        def welcome(play: Clinic) -> None:
            self.play = self.visit.plays[self.level.key] = play
            self.row = self.column = 0
            self.say_the_brief()
            self._examine(None)

        self.busy = "admitting a patient"
        self.in_background(admitted, welcome)

    def _examine(self, guess: Guess | None) -> None:
        def shown(verdict: Verdict) -> None:
            self.busy, self.tried = "", guess
            self.stage(verdict, with_training=False)

        assert self.play is not None
        self.busy = "training"
        self.in_background(partial(self.play.patient.verdict, guess), shown)

    def _effect(self, play: Clinic) -> str:
        return f"With {self._spelled(self.guess)}, {int(100 * play.patient.landscape[self.guess])}% get the fish."

    def _probe(self, play: Clinic) -> None:
        play.probe(self.guess)
        self.say(Said(f"{self._effect(play)} As it came, {int(100 * play.patient.wins)}% did."))
        self._examine(self.guess)

    def _cure(self, play: Clinic) -> None:
        outcome, patient = play.prescribe(self.guess), play.patient
        news = self.keep(outcome)
        self.earned = max(self.earned, outcome.stars)
        cause = self._spelled((patient.cause, patient.settings.values[patient.cause]))
        words = f"{'Cured.' if play.cured else 'Not cured.'} {self._effect(play)} The cause was {cause}. {news}"
        legend = "The chart now has every cure. Its own settings are in brackets, your probes a to c, and your cure +."
        debrief = [Said(self.level.debrief, "accent")] * (outcome.stars == len(self.level.stars))
        self.say(Said(words, "bold", outcome.stars), Said(legend, "muted"), *debrief)
        self._examine(self.guess)
        play.keep()
