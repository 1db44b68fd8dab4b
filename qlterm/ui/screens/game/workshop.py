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
from qlterm.game.daily import share_line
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
from qlterm.ui.screens.game.rules import facts, rewards
from qlterm.ui.screens.game.scores import scores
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
        self.census = visit.census or census.shipped(self.level)
        self.scoring = False  # the histograms have the side to themselves
        self._counting = False  # a census is being taken
        self._waiting: list[tuple[Answer, bool]] = []  # to be judged, each with whether the player asked for it
        self._laid_out = Try(self.level, self.play.answer)
        self._rest: Timer | None = None

    def parts(self) -> ComposeResult:
        yield self.status
        goal = Panel(self._demands, "Goal", id="goal", classes="frame")
        goal.styles.height = 2 + sum(map(len, self.level.stars))
        idea = Panel(self._idea, "The walkers", id="idea", classes="frame")
        side = Vertical(goal, idea, Panel(self._scores, "Scores", id="scores", classes="frame"), id="beside")
        yield Horizontal(self.arena, side, id="middle")
        yield self.strip
        yield Footer(self.keys)

    def on_mount(self) -> None:
        self.do(self.play.resume)
        self._judge(self.play.answer if self.play.logbook.has(self.play.answer) else self.level.start, asked=False)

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
        made, allowed = len(self.play.logbook.tries), self.level.tries
        if self.busy:
            return f"{self.busy}…"
        if allowed:
            return f"tries left: {allowed - made}" if made < allowed else "practice"
        return f"try {made}" if made else ""

    def above_the_words(self, width: int) -> list[Line]:
        return self.tools.lines(width, self.palette)

    def _demands(self, width: int, _: int) -> list[Line]:
        verdict = self.verdict
        stale = bool(verdict and verdict.answer != self.play.answer)
        return gauges.demands(self.level, verdict.values if verdict else {}, width, self.palette, stale)

    def _idea(self, width: int, height: int) -> list[Line]:
        lines = self.tallies(width, self.level.shows)
        offers = gauges.offers(self.squads[0], width, self.palette) if self.play.weighs_endings else []
        for part in filter(None, (offers, gauges.listed(rewards(self.level), width, self.palette))):
            lines += [*[[]] * (len(lines) + len(part) < height - 2), *part]
        return [*lines, [], *gauges.latest_tries(self.play.logbook, width, height - len(lines) - 1, self.palette)]

    def _scores(self, width: int, height: int) -> list[Line]:
        if self.census is None:
            return wrap(
                "Playing a sample of answers…" if self._counting else "Press s for them.", width, self.palette.muted
            )
        if self.level.tries and not self.play.finished:
            return wrap("They are shown once your tries are over.", width, self.palette.muted)
        return scores(self.level, self.census, self.verdict.values if self.verdict else {}, width, height, self.palette)

    # Keys

    def keys(self) -> list[Key]:
        play, tools = self.play, self.tools
        next_, hint, *ways_out = self.level_keys()
        return [
            key("enter" if tools.pieces else "enter space", self._go, "Go"),
            *(self._piece_keys(tools.piece) if tools.piece else self._knob_keys()),
            key(
                "tab",
                partial(self._choose, 1),
                "Tool" * (len(tools) > 1),
                "takes the next piece or knob" * (len(tools) > 1),
            ),
            key("shift+tab", partial(self._choose, -1)),
            each("123456789"[: len(tools)], lambda digit: self._choose(int(digit) - 1 - tools.chosen)),
            *([each("+=-", self._turn, "+/-", help="turn a knob")] if tools.knobs else []),
            next_,
            hint,
            key("s", self._toggle_scores, "Goal" if self.scoring else "Scores", "shows how all answers score"),
            key("u ctrl+z", play.undo, "Undo", "undoes"),
            key("U ctrl+y", play.redo, help="redoes"),
            key("r", lambda: play.change(self.level.start), help="starts afresh"),
            *(
                [key("c", self._copy, "Copy", "copies the line to share")]
                if self.app.souvenir and self.level.tries
                else []
            ),
            *([key("p", self._par, "Par", "lays out the best answer")] if self.level.tries and play.finished else []),
            *self.show_keys(),
            each(
                "[]",
                lambda name: self._recall(play.neighbour(-1 if name == "[" else 1)),
                "[ ]",
                "Tries",
                "go through your tries",
            ),
            key("b", lambda: self._recall(play.next_best()), "Best", "goes through your best ones"),
            *ways_out,
        ]

    def _piece_keys(self, piece: str) -> list[Key]:
        there = self.play.answer.at(self.level.world.view.spot(self.cursor or 0))
        mine = there is not None and there.name == piece
        deed = "Turn" if piece == "arrow" or (mine and PIECES[piece].faces) else "Take" if mine else "Place"
        return [
            key("space", self._use, deed, "places a piece, turns it, or picks it up"),
            each(ARROWS, self._move, "←↓↑→", help="move the cursor"),
            key("x backspace delete", self._take, help="takes a piece back"),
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
        if len(self.tools) > 1:
            self.say(Said(self.tools.help))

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

    def _recall(self, logged: Logged) -> None:
        self.play.change(self.level.start.read(logged.answer))
        number, count = self.play.logbook.tries.index(logged) + 1, len(self.play.logbook.tries)
        spelled = ", ".join(quantity.spell(logged.value(quantity)) for quantity in self.level.quantities)
        self.say(Said(f"Try {number} of {count}: {spelled}.", stars=logged.stars))
        self._judge(self.play.answer, asked=False)

    def _par(self) -> None:
        assert self.census is not None
        self.play.change(self.level.start.read(self.census.best))

    def _copy(self) -> None:
        self.app.copy_to_clipboard(self.app.souvenir)
        self.say(
            Said("If your terminal allows it, this is on the clipboard. It is printed when you quit, too."),
            Said(self.app.souvenir, "bold"),
        )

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
            self._tell(verdict)
        if self.level.tries and (line := share_line(self.play.logbook)):
            self.app.souvenir = line
        if self._waiting:
            self._judge_next()
        else:
            self.busy = ""

    def _tell(self, verdict: Verdict) -> None:
        outcome, news = verdict.outcome(), []
        try:
            self.play.keep(verdict.logged)
        except QltermError as error:
            news.append(f"This try could not be kept. {error}")
        counted = any(logged.answer == str(verdict.answer) for logged in self.play.logbook.counted)
        news.append(self.keep(outcome) if counted or not self.level.tries else "That was practice.")
        if verdict.missed:
            news.append(f"{'The next' if verdict.stars else 'A'} star needs {' and '.join(map(str, verdict.missed))}.")
        earned = self.earned
        self.announce(outcome, *news)
        self.earned = self.earned if counted else earned
        if self.level.tries and self.play.finished:
            self.said.append(Said(share_line(self.play.logbook), "bold"))
