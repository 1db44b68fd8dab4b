"""The screen of the levels in which one sets something up, and then watches."""

from enum import Enum, auto
from functools import partial
from typing import cast

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from qlterm.effort import StoppedError, stoppable
from qlterm.errors import QltermError
from qlterm.game.kinds import KINDS
from qlterm.game.workshop import Attempt, Tuning
from qlterm.lab.commands import ChangeSpeed, Do, Settle, Stage
from qlterm.lab.frame import Mode
from qlterm.lab.lab import Lab
from qlterm.learning.catalog import known_settings
from qlterm.learning.methods import METHODS
from qlterm.learning.settings import SYMBOLS
from qlterm.ui.keys import Key, each, key
from qlterm.ui.lines import Line, span, wrap
from qlterm.ui.screens.dialogs.form import spelled
from qlterm.ui.screens.game.coach import Coach, Visit, goal
from qlterm.ui.screens.lab import LabScreen
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.panel import Panel

WATCH = 6.0  # seconds of training to show
APPLAUSE = 4.0  # and the most of playback before the verdict


class Phase(Enum):
    """How far a try has come."""

    DESIGN = auto()
    JUDGING = auto()
    TRAINING = auto()
    APPLAUSE = auto()


class Workshop(LabScreen):
    """For turning knobs. `on_map` has the kinds that are played on the map."""

    GO = "enter space"

    def __init__(self, visit: Visit) -> None:
        level = visit.level
        play = cast(Tuning, visit.plays.setdefault(level.key, KINDS[level.kind](level)))
        super().__init__(Lab(play.preview(), autosaves=False, stories=False), visit.setup)
        self.play, self.level = play, level
        self.coach = Coach(self, visit)
        self.knob = 0
        self.phase = Phase.DESIGN
        self.attempt: Attempt | None = None  # being watched
        self.skipping = False  # the player does not want to watch it
        self.news = ""
        self.add_class("workshop")

    def parts(self) -> ComposeResult:
        yield from self.upper_parts()
        with Horizontal(id="gauges"):
            yield Panel(self.left_gauge, "Your move", id="exploration", classes="frame")
            yield self.chart
        yield Panel(self.story, id="story")
        yield Footer(self.keys)

    def on_mount(self) -> None:
        self._size_up()
        self.start()
        self.coach.brief()

    def on_resize(self, event: events.Resize) -> None:
        self.call_later(self._size_up)  # once the page knows whether it is roomy

    def _size_up(self) -> None:
        self.query_one("#gauges").styles.height = None if self.has_class("roomy") else 2 + max(3, len(self.level.knobs))

    # Drawing

    def status(self, width: int) -> list[Line]:
        frame = self.frame
        busy = frame.busy or ("judging" if self.phase is Phase.JUDGING else "")
        counts = f"episode {frame.progress.episode:,} · step {frame.progress.step:,}"
        return self.coach.status(width, f"{busy}…" if busy else frame.scene.tally or counts)

    def controls(self) -> list[Line]:
        palette, known = self.palette, known_settings()
        lines = []
        for index, (name, value) in enumerate(self.play.values.items()):
            text = f"◀ {spelled(value)} ▶" if index == self.knob else f"  {spelled(value)}"
            style = palette.cursor if index == self.knob else palette.bold
            lines.append([span(f"{known[name].label:<16}", palette.text), span(text, style)])
            if self._is_idle(name):
                lines[-1].append(span(" unused", palette.muted))
        return lines

    def _is_idle(self, name: str) -> bool:
        """Whether a knob belongs to other methods than the one that is chosen."""
        chosen = METHODS[self.play.values.get("algorithm", self.frame.progress.settings.algorithm)]
        return name not in chosen.settings and any(name in method.settings for method in METHODS.values())

    def left_gauge(self, width: int, height: int) -> list[Line]:
        settings, given = self.frame.progress.settings, self.level.settings
        facts = [f"{symbol} {settings[name]:g}" for name, symbol in SYMBOLS.items() if name not in self.play.values]
        budget = [f"{given[unit]:,} {unit}" for unit in ("episodes", "steps") if unit in given]
        return [*self.controls(), *wrap("  ".join(facts + budget), width, self.palette.muted)]

    def guidance(self) -> str:
        name, value = list(self.play.values.items())[self.knob]
        return METHODS[value].about if name == "algorithm" else known_settings()[name].help

    def story(self, width: int, height: int) -> list[Line]:
        palette, notice = self.palette, self.frame.notice
        first, second = self.frame.scene.lines if self.attempt else (self.guidance(), self._last_try())
        trouble = self.trouble or (notice.text if notice and notice.tone == "alarm" else "")
        lines = wrap(f"! {trouble}" if trouble else first, width - 2, palette.alarm if trouble else palette.text)
        lines = [*lines, [span(second, palette.accent)]][:2]
        return [[span(" "), *line] for line in (*lines, goal(self.level, palette))]

    def _last_try(self) -> str:
        last = self.coach.latest
        return (last.remark or f"Last try: {self.level.spell(last.score)}.") if last else ""

    # Keys

    def keys(self) -> list[Key]:
        view, coach = key("v", self.next_overlay, "View"), self.coach.keys()
        if self.phase is Phase.DESIGN:
            return [key(self.GO, self._judge, "Go"), *self.design_keys(), view.labelled(""), *coach]
        return [
            key("enter f space", self._skip, "Skip to the verdict"),
            each("+=-", lambda name: self.send(ChangeSpeed(faster=name != "-")), "+/-", "Speed"),
            view,
            *(line if "escape" in line.deeds else line.labelled("") for line in coach),
        ]

    def design_keys(self) -> list[Key]:
        return [
            self.next_knob_key(),
            key("down", partial(self._next_knob, 1)),
            key("up", partial(self._next_knob, -1)),
            each(["left", "right", "+", "=", "-"], self.turn, "←→", "Change"),
            key("v", self.next_overlay, "View"),
        ]

    def next_knob_key(self) -> Key:
        return key("tab", partial(self._next_knob, 1), "Next knob" if len(self.level.knobs) > 1 else "")

    def _next_knob(self, by: int) -> None:
        self.knob = (self.knob + by) % len(self.play.values)

    def turn(self, name: str) -> None:
        self.play.turn(list(self.play.values)[self.knob], -1 if name in ("left", "-") else 1)

    # A try

    def _judge(self) -> None:
        def work() -> None:
            try:
                with stoppable(lambda: not self.is_attached or not self.app.is_running):
                    attempt = self.play.attempt()
            except StoppedError:
                return
            except Exception as error:  # shown here: the main screen's run is no part of it
                self.trouble = str(error) if isinstance(error, QltermError) else repr(error)
                self.phase = Phase.DESIGN
                self.call_later(self.redraw)
                return
            self.news = self.coach.keep(attempt.outcome)
            self.call_later(self._watch, attempt)

        self.phase, self.skipping = Phase.JUDGING, False
        self.run_worker(work, thread=True)

    def _watch(self, attempt: Attempt) -> None:
        self.phase, self.attempt = Phase.TRAINING, attempt
        self.send(Stage.of(attempt.show, speed=max(4, attempt.steps / WATCH)))
        self.send(Do("toggle" if attempt.steps else "playback"))
        if self.skipping:
            self._conclude(attempt)
        self.redraw()

    def _skip(self) -> None:
        self.skipping = True
        if self.attempt:
            self._conclude(self.attempt)

    def on_frame_screen_fresh(self) -> None:
        if self.attempt and self.phase is Phase.TRAINING and self.worker.frame.mode is Mode.PLAYBACK:
            self.phase = Phase.APPLAUSE
            self.set_timer(APPLAUSE, partial(self._conclude, self.attempt))

    def _conclude(self, attempt: Attempt) -> None:
        if attempt is not self.attempt:
            return
        if self.app.screen is not self:  # a hint is open
            self.set_timer(0.5, partial(self._conclude, attempt))
            return
        self.phase, self.attempt = Phase.DESIGN, None
        self.send(Settle(trained=attempt.steps > 0))
        self.coach.announce(attempt.outcome, self.news, lambda: None, unasked=not self.skipping)
