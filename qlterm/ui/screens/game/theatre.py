"""The screens on which a verdict is played out: perhaps the training, then the walkers, and then a still picture."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from textual.timer import Timer

from qlterm.effort import StoppedError, stoppable
from qlterm.errors import QltermError
from qlterm.game.judging import Squad
from qlterm.game.verdict import Verdict
from qlterm.game.walkers import WALKERS
from qlterm.ui.keys import Deed, Key, key
from qlterm.ui.lines import Line, span
from qlterm.ui.screens.game import gauges, rinks
from qlterm.ui.screens.game.level import LevelScreen, Visit
from qlterm.ui.widgets.arena import Arena

TRAINING = 3.0  # seconds in which a training is played back
PACE = 7.0  # steps a second, at which walkers set out
LONGEST = 5.0  # seconds; they speed up to be done by then
FRAMES = 15  # a second, at most
TITLES = {"arrows": "what it learned", "visits": "where it trained", "q": "the value of each move"}

Result = TypeVar("Result")


class Theatre(LevelScreen):
    """Any key ends the show, so that nobody has to wait for it."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.arena = Arena(id="grid", classes="frame")
        self.verdict: Verdict | None = None
        self.look = 0  # among `rinks.looks_at`
        self.busy = ""  # what a worker is doing
        self._walk_begins = -math.inf  # by the clock; before that, the training is played back
        self._timer: Timer | None = None

    def in_background(self, work: Callable[[], Result], then: Callable[[Result], object]) -> None:
        """`then` runs on the screen's own thread, if the screen is still there."""

        def run() -> None:
            try:
                with stoppable(lambda: not self.is_attached or not self.app.is_running):
                    result = work()
            except StoppedError:
                return
            except Exception as error:  # shown here: the main screen's run is no part of it
                self.busy, self.trouble = "", str(error) if isinstance(error, QltermError) else repr(error)
                self.call_later(self.redraw)
                return
            self.call_later(finish, result)

        def finish(result: Result) -> None:
            then(result)
            self.redraw()

        self.run_worker(run, thread=True)

    # The show

    def stage(self, verdict: Verdict, with_training: bool) -> None:
        self.verdict = verdict
        if self.app.setup.animated:
            self._walk_begins = time.monotonic() + TRAINING * bool(with_training and verdict.glances)
            self._keep_going()

    def _keep_going(self) -> None:
        if self._timer is None:
            self._timer = self.set_timer(max(1 / FRAMES, self.app.setup.animation_interval), self._next_picture)

    def _next_picture(self) -> None:
        """A picture is dropped while the line is behind."""
        self._timer, over = None, self.walk_time == math.inf
        if over or not self.app.painter.stale:
            self.redraw()
        if not over:
            self._keep_going()

    @property
    def walk_time(self) -> float:
        """In steps: negative before the walkers set out, and infinite once all stand still."""
        seconds = time.monotonic() - self._walk_begins
        if self.verdict is None or seconds >= LONGEST:
            return math.inf
        duration = max(crowd.duration for crowd in self.verdict.crowds)
        steps = PACE * seconds + max(0.0, duration - PACE * LONGEST) * (max(0.0, seconds) / LONGEST) ** 4
        return steps if steps < duration else math.inf

    def do(self, deed: Deed) -> None:
        self._walk_begins = -math.inf
        super().do(deed)

    def show_keys(self) -> list[Key]:
        if not self.verdict or not self.verdict.glances:
            return []
        return [
            key("v", self._next_look, "View", "shows where it trained, or each move's value"),
            key("w", partial(self.stage, self.verdict, True), "Watch", "plays its training back"),
        ]

    def _next_look(self) -> None:
        self.look += 1

    # Drawing

    def show_board(self, squads: list[Squad], cursor: int | None, facts: list[str]) -> None:
        """`squads` have the pieces as they lie now."""
        looks, verdict = rinks.looks_at(squads), self.verdict
        look, now = looks[self.look % len(looks)], self.walk_time
        whose = f"{squads[look.team].team.name}: " if looks[-1].team else ""
        if verdict and now < 0:
            shown, step = rinks.training(verdict, max(0.0, 1 + now / PACE / TRAINING), look)
            title = f"{whose}a typical penguin trains · step {step:,}"
        elif verdict and now < math.inf:
            shown, title = rinks.walking(verdict, now, cursor), f"{WALKERS} walkers{' a team' * (len(squads) > 1)}"
        else:
            shown = rinks.learned(squads, verdict, look, cursor)
            title = whose + TITLES[look.overlay] if verdict else ""
            if verdict and verdict.answer != squads[0].answer:
                title = f"{whose}before your change"
            elif verdict and whose and not self.look:
                title += f" (v: {squads[1].team.name})"
            title = "the exact chance of a win from each tile" if shown[0].chances else title

        facts = facts if cursor is None else [*rinks.at_the_cursor(shown, cursor), *facts]
        while facts and len(" · ".join(facts)) > self.arena.size.width - 4:
            facts = facts[:-1]
        self.arena.show_rinks(
            shown, title, [span(" · ".join(facts), self.palette.text)], -1 if cursor is None else cursor
        )

    def tallies(self, width: int, shows: str) -> list[Line]:
        """The walkers' fates so far, and the figures of the level's idea."""
        if self.verdict is None:
            return []
        idea, now = gauges.IDEAS.get(shows), self.walk_time
        lines = gauges.fates(self.verdict, now, width, self.palette)
        return [*lines, *idea(self.verdict, now, width, self.palette)] if idea else lines
