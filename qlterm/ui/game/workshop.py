"""The screen of the levels in which one sets something up, and then watches."""

from collections.abc import Callable
from functools import partial

from textual import events

from qlterm.errors import QltermError
from qlterm.game.workshop import Attempt, Tuning
from qlterm.lab.lab import Lab
from qlterm.lab.worker import Command
from qlterm.learning.methods import METHODS
from qlterm.learning.settings import RULES, SYMBOLS
from qlterm.ui.bench import Bench
from qlterm.ui.dialogs.form import spelled
from qlterm.ui.game.coach import COACH_KEYS, Coach, goal
from qlterm.ui.lines import Line, span, wrap
from qlterm.ui.page import Hints
from qlterm.ui.setup import Setup

WATCH, APPLAUSE = 6.0, 4.0  # seconds of training to show, and the most of playback before the verdict


class Workshop(Bench):
    """For turning knobs. `on_map` has the kinds that are played on the map."""

    LEFT_GAUGE = "Your move"

    def __init__(self, play: Tuning, setup: Setup, onward: Callable[[], object]) -> None:
        super().__init__(Lab(play.preview(), autosaves=False), setup)
        self.play, self.level, self.coach = play, play.level, Coach(self, play.level, onward)
        self.knob, self.slip, self.news = 0, "", ""
        self.judging = self.skipping = self.applauding = False
        self.pending: Attempt | None = None  # being watched
        self.add_class("workshop", self.level.kind)

    def on_mount(self) -> None:
        self._size_up()
        self.start()
        self.coach.brief()

    def on_resize(self, event: events.Resize) -> None:
        self._size_up()

    def _size_up(self) -> None:
        self.query_one("#gauges").styles.height = None if self.has_class("roomy") else 2 + max(3, len(self.level.knobs))

    # Drawing

    def status(self, width: int) -> list[Line]:
        run, busy, tally = self.shot.run, self.shot.busy, self.shot.scene.tally
        return self.coach.status(width, f"{busy}…" if busy else tally or f"episode {run.episode:,} · step {run.step:,}")

    def controls(self) -> list[Line]:
        palette, lines = self.palette, []
        for index, (name, value) in enumerate(self.play.values.items()):
            idle = name == "planning_steps" and METHODS[self.play.values.get("algorithm", "dyna-q")].memory != "model"
            text = f"◀ {spelled(value)} ▶" if index == self.knob else f"  {spelled(value)}"
            style = palette.cursor if index == self.knob else palette.bold
            lines.append(
                [
                    span(f"{RULES[name].label:<16}", palette.text),
                    span(text, style),
                    span(" unused" * idle, palette.muted),
                ]
            )
        return lines

    def left_gauge(self, width: int, height: int) -> list[Line]:
        settings, given = self.shot.run.settings, self.level.settings
        facts = [
            f"{symbol} {getattr(settings, name):g}" for name, symbol in SYMBOLS.items() if name not in self.play.values
        ]
        budget = [f"{given[unit]:,} {unit}" for unit in ("episodes", "steps") if unit in given]
        return [*self.controls(), *wrap("  ".join(facts + budget), width, self.palette.muted)]

    def guidance(self) -> str:
        name, value = list(self.play.values.items())[self.knob]
        return METHODS[value].about if name == "algorithm" else RULES[name].help

    def story(self, width: int) -> list[Line]:
        palette, last, notice = self.palette, self.coach.latest, self.shot.notice
        first, second = self.shot.scene.lines
        if not self.pending:
            first, second = (
                self.guidance(),
                (last.remark or f"Last try: {self.level.spell(last.score)}.") if last else "",
            )
        trouble = self.slip or (notice.text if notice and notice.tone == "alarm" else "")
        lines = wrap(f"! {trouble}" if trouble else first, width - 2, palette.alarm if trouble else palette.text)
        lines = [*lines, [span(second, palette.accent)]][:2]
        return [[span(" "), *line] for line in (*lines, goal(self.level, palette))]

    def own_keys(self) -> Hints:
        return [*[("tab", "Next knob")] * (len(self.level.knobs) > 1), ("←→", "Change"), ("v", "View")]

    def keys(self) -> Hints:
        if self.pending:
            return [("enter", "Skip to the verdict"), ("+/-", "Speed"), ("v", "View"), ("esc", "Levels")]
        return [("enter", "Go"), *self.own_keys(), *self.coach.keys()]

    # Playing

    def press(self, key: str) -> bool:
        self.slip = ""
        if key == "v":
            self.next_view()
        elif key in COACH_KEYS:
            self.coach.press(key)
        elif self.pending and key in ("+", "=", "-"):
            self.send(lambda lab: lab.change_speed(key != "-"))
        elif self.pending or self.judging:
            self.skipping |= key in ("enter", "f", "space")
            self._conclude_if_skipping()
        elif key == "enter" or (key == "space" and self.level.kind == "tune"):
            self.judging, self.skipping = True, False
            self.worker.prepare("judging", self._judge)
        else:
            try:
                self.design(key)
            except QltermError as error:
                self.slip = str(error)
        self.show()
        return True

    def design(self, key: str) -> None:
        names = list(self.play.values)
        if key in ("up", "down", "tab"):
            self.knob = (self.knob + (-1 if key == "up" else 1)) % len(names)
        elif key in ("left", "right", "+", "=", "-"):
            self.play.turn(names[self.knob], -1 if key in ("left", "-") else 1)

    def _judge(self) -> Command:
        try:
            attempt = self.play.attempt()
        except Exception:
            self.judging = False
            raise
        self.news = self.coach.keep(attempt.outcome)

        def begin(lab: Lab) -> None:
            lab.replace(attempt.show)
            lab.pace.speed = max(4, attempt.steps / WATCH)
            lab.toggle() if attempt.steps else lab.playback()
            self.call_later(self._watch, attempt)

        return begin

    def _watch(self, attempt: Attempt) -> None:
        self.pending, self.judging, self.applauding = attempt, False, False
        self._conclude_if_skipping()
        self.show()

    def on_bench_fresh(self) -> None:
        scene, attempt = self.worker.snapshot.scene, self.pending
        if attempt and scene.mode == "PLAYBACK" and not self.applauding:
            self.applauding = True
            self.set_timer(APPLAUSE, partial(self._conclude, attempt))

    def _conclude_if_skipping(self) -> None:
        if self.pending and self.skipping:
            self._conclude(self.pending)

    def _conclude(self, attempt: Attempt) -> None:
        if attempt is not self.pending:
            return
        if self.app.screen is not self:  # a hint is open
            self.set_timer(0.5, partial(self._conclude, attempt))
            return
        self.pending = None
        self.send(partial(_settle, bool(attempt.steps)))
        self.coach.announce(attempt.outcome, self.news, lambda: None, unasked=not self.skipping)


def _settle(trains: bool, lab: Lab) -> None:
    """Leave the finished table on screen, to be studied."""
    lab.leave()
    lab.pause()
    if trains:
        lab.run.advance()
