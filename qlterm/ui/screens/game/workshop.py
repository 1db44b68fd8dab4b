"""The screen of the levels in which one places pieces and turns knobs, and then lets the penguins loose."""

import time
from functools import partial
from typing import cast

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.timer import Timer

from qlterm.errors import QltermError
from qlterm.game import census
from qlterm.game.judging import Squad, Try
from qlterm.game.kinds import KINDS
from qlterm.game.logbook import Logged
from qlterm.game.pieces import PIECES, Answer
from qlterm.game.verdict import Verdict
from qlterm.game.workshop import Building
from qlterm.ui.keys import ARROWS, Deed, Key, each, key
from qlterm.ui.lines import Line, wrap
from qlterm.ui.screens.editor import step_cursor
from qlterm.ui.screens.game import gauges
from qlterm.ui.screens.game.level import Said, Visit
from qlterm.ui.screens.game.rules import facts, rewards, step_rewards
from qlterm.ui.screens.game.scores import histograms
from qlterm.ui.screens.game.theatre import Theatre
from qlterm.ui.screens.game.toolbar import Toolbar
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.grid import Grid
from qlterm.ui.widgets.panel import Panel

REST = 1.5  # seconds after an edit, when it is written down
CENSUS_SECONDS = 4  # for the sample of a level that came without a census


class Workshop(Theatre):
    """It opens by playing the board as it was left, which shows what the trouble is."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.play = cast(Building, visit.plays.setdefault(self.level.key, KINDS[self.level.kind](self.level)))
        self.tools = Toolbar(self.play)
        self.cursor = self.play.first_plot()
        self.census = census.shipped(self.level)
        self.scoring = False  # the histograms have the side to themselves
        self._counting = False  # a census is being taken
        self._waiting: list[tuple[Answer, bool]] = []  # to be judged, each with whether the player asked for it
        self._laid_out = Try(self.level, self.play.answer)
        self._rest: Timer | None = None

    def parts(self) -> ComposeResult:
        yield self.status
        goal = Panel(self._demands, "Goal", id="goal", classes="frame")
        goal.styles.height = 2 + sum(map(len, self.level.stars))
        idea = Panel(self._idea, "The walkers, a sample", id="idea", classes="frame")
        side = Vertical(goal, idea, Panel(self.scores, "Scores", id="scores", classes="frame"), id="beside")
        yield Horizontal(self.arena, side, id="middle")
        yield self.strip
        yield Footer(self.keys)

    def on_mount(self) -> None:
        self.do(self.play.resume)
        self._judge(self.play.last_tried(), asked=False)

    def on_resize(self, event: events.Resize) -> None:
        self.call_later(self.redraw)

    def on_unmount(self) -> None:
        if self._rest:
            self._write_down()

    # Drawing

    @property
    def squads(self) -> list[Squad]:
        """With the pieces as they lie now."""
        if self._laid_out.answer != self.play.answer:
            self._laid_out = Try(self.level, self.play.answer)
        return list(self._laid_out.squads.values())

    def redraw(self) -> None:
        self.set_class(self.scoring, "scoring")
        self.show_board(self.squads, self.cursor if self.tools.piece else None, facts(self.level))
        for panel in self.query(Panel).exclude("#grid"):
            panel.redraw()

    def counts(self) -> str:
        made = len(self.play.logbook.tries)
        return f"{self.busy}…" if self.busy else f"try {made}" if made else ""

    def above_the_words(self, width: int) -> list[Line]:
        return self.tools.lines(width, self.palette, explaining=self.said is self.brief)

    def _demands(self, width: int, _: int) -> list[Line]:
        verdict = self.verdict
        placed = len(self.play.answer.pieces) if verdict and verdict.answer != self.play.answer else None
        return gauges.demands(self.level, verdict.values if verdict else {}, width, self.palette, placed)

    def _idea(self, width: int, height: int) -> list[Line]:
        lines = self.tallies(width, self.level.shows)
        choices = gauges.choices(self.squads[0], width, self.palette) if self.play.weighs_endings else []
        paid = [*step_rewards(self.level), *rewards(self.level)]
        for part in filter(None, (choices, gauges.listed(paid, width, self.palette))):
            lines += [*[[]] * (len(lines) + len(part) < height - 2), *part]
        return [*lines, [], *gauges.latest_tries(self.play.logbook, width, height - len(lines) - 1, self.palette)]

    def scores(self, width: int, height: int) -> list[Line]:
        if self.census is None:
            words = "Playing a sample of answers…" if self._counting else "Press s for them."
            return wrap(words, width, self.palette.muted)
        values = self.verdict.values if self.verdict else {}
        return histograms(self.level, self.census, values, width, height, self.palette)

    # Keys

    def keys(self) -> list[Key]:
        play, tools = self.play, self.tools
        next_, hint, *ways_out = self.level_keys()
        return [
            key("enter" if tools.pieces else "enter space", self._go, "Go"),
            *(self._piece_keys(tools.piece) if tools.piece else self._knob_keys()),
            *self._tool_keys(),
            next_,
            hint,
            key("s", self._toggle_scores, "Goal" if self.scoring else "Scores", "shows how all answers score"),
            key("u ctrl+z", play.undo, "Undo", "undoes"),
            key("U ctrl+y", play.redo, help="redoes"),
            key("r", lambda: play.change(self.level.start), help="starts afresh"),
            *self.show_keys(),
            each("[]", self._leaf, "[ ]", "Tries", "go through your tries"),
            key("b", lambda: self._recall(play.next_best()), "Best", "goes through your best ones"),
            *ways_out,
        ]

    def _tool_keys(self) -> list[Key]:
        tools = self.tools
        keys = [each("+=-", self._turn, "+/-", help="turn a knob")] if tools.knobs else []
        if len(tools) == 1:
            return keys
        return [
            key("tab", partial(self._choose, 1), "Tool", "takes the next piece or knob"),
            key("shift+tab", partial(self._choose, -1)),
            each("123456789"[: len(tools)], lambda digit: self._choose(int(digit) - 1 - tools.chosen)),
            *keys,
        ]

    def _piece_keys(self, piece: str) -> list[Key]:
        there = self.play.answer.at(self.level.world.view.spot(self.cursor or 0))
        mine = there is not None and there.name == piece
        deed = "Turn" if piece == "arrow" or (mine and PIECES[piece].faces) else "Take" if mine else "Place"
        return [
            key("space", self._use, deed, "places a piece, turns it, or picks it up"),
            each(ARROWS, self._move, "←↓↑→", help="move the cursor"),
            key("x backspace delete", self._take, "Take" if there and deed != "Take" else "", "takes a piece back"),
        ]

    def _knob_keys(self) -> list[Key]:
        return [
            each(["left", "right"], self._turn, "←→", "Change"),
            key("space", self._use),
            each(["up", "down"], lambda name: self._choose(1 if name == "down" else -1)),
        ]

    def _move(self, name: str) -> None:
        self.cursor = step_cursor(self.cursor or 0, name, self.level.world.view.shape)

    def _choose(self, by: int) -> None:
        self.tools.chosen = (self.tools.chosen + by) % len(self.tools)
        if self.tools.explains_itself(self.strip.size.width, self.palette):
            self.say_the_brief()
        else:  # the brief would be cut short
            self.say(Said(self.tools.help, "muted"))

    def _use(self) -> None:
        if piece := self.tools.piece:
            self.play.place(piece, self.level.world.view.spot(self.cursor or 0))
        else:
            self.play.turn(self.tools.knob, 1, around=True)

    def _take(self) -> None:
        self.play.change(self.play.answer.without(self.level.world.view.spot(self.cursor or 0)))

    def _turn(self, name: str) -> None:
        self.play.turn(self.tools.knob, -1 if name in ("left", "-") else 1)

    def on_grid_picked(self, event: Grid.Picked) -> None:
        if self.tools.piece and not event.dragged:
            self.cursor = event.state
            self.do(self._use)

    def _leaf(self, name: str) -> None:
        self._recall(self.play.neighbour(-1 if name == "[" else 1))

    def _recall(self, logged: Logged) -> None:
        self.play.change(self.level.start.read(logged.answer))
        number, count = self.play.logbook.tries.index(logged) + 1, len(self.play.logbook.tries)
        spelled = ", ".join(quantity.spell(logged.value(quantity)) for quantity in self.level.quantities)
        self.say(Said(f"Try {number} of {count}: {spelled}.", stars=logged.stars))
        self._judge(self.play.answer, asked=False)

    def _toggle_scores(self) -> None:
        self.scoring = not self.scoring
        if self.census is None and not self._counting:
            self._counting = True
            self.in_background(self._take_census, partial(setattr, self, "census"))

    def _take_census(self) -> census.Census:
        began = time.perf_counter()
        census.played(self.level, self.level.start)
        return census.take(self.level, max(10, int(CENSUS_SECONDS / 2 / (time.perf_counter() - began))))

    # Keeping

    def do(self, deed: Deed) -> None:
        before = self.play.answer
        super().do(deed)
        if self.play.answer != before and self._rest is None:
            self._rest = self.set_timer(REST, self._write_down)

    def _write_down(self) -> None:
        self._rest = None
        try:
            self.play.keep()
        except QltermError as error:
            self.trouble = f"Your pieces could not be kept. {error}"

    # A try

    def _go(self) -> None:
        self.scoring = False
        self._judge(self.play.answer, asked=True)

    def _judge(self, answer: Answer, asked: bool) -> None:
        """Tries that are asked for while the engine is busy wait their turn."""
        self._waiting.append((answer, asked))
        if not self.busy:
            self.busy = "training" if self.verdict else "starting the engine"
            self._judge_next()

    def _judge_next(self) -> None:
        answer, asked = self._waiting.pop(0)
        self.in_background(lambda: Verdict(self.level, answer), partial(self._conclude, asked))

    def _conclude(self, asked: bool, verdict: Verdict) -> None:
        if verdict.answer == self.play.answer:
            self.stage(verdict, with_training=self.level.shows in ("search", "dreams"))
        else:
            self.verdict = verdict
        if asked:
            self.tell(verdict, self._log(verdict))
        if self._waiting:
            self._judge_next()
        else:
            self.busy = ""

    def _log(self, verdict: Verdict) -> str:
        """Returns what went wrong, if anything did."""
        try:
            self.play.keep(verdict.logged)
        except QltermError as error:
            return f"This try could not be kept. {error}"
        return ""

    def tell(self, verdict: Verdict, trouble: str) -> None:
        outcome, needs = verdict.outcome(), " and ".join(map(str, verdict.missed))
        next_star = f"{'The next' if verdict.stars else 'A'} star needs {needs}." if needs else ""
        self.announce(outcome, trouble, self.keep(outcome), next_star)
