"""The screen of the levels in which one sets something up, and then watches."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from textual import events

from qlterm.errors import QltermError
from qlterm.game.level import Level
from qlterm.game.workshop import WORKSHOPS, Attempt, Painting, Rewards
from qlterm.lab.lab import Lab
from qlterm.lab.worker import Command
from qlterm.learning.methods import METHODS
from qlterm.learning.settings import RULES
from qlterm.ui.bench import Bench
from qlterm.ui.board import Board
from qlterm.ui.dialogs.form import spelled
from qlterm.ui.editor import STEPS, step_cursor
from qlterm.ui.game.coach import Coach, goal
from qlterm.ui.grid import Grid
from qlterm.ui.lines import Line, pad, span, wrap
from qlterm.ui.page import Hints
from qlterm.ui.setup import Setup

WATCH, APPLAUSE = 6.0, 4.0  # seconds of training to show, and the most of playback before the verdict


class Workshop(Bench):
    LEFT_GAUGE = "Your move"

    def __init__(self, level: Level, setup: Setup, onward: Callable[[], object]) -> None:
        self.play = WORKSHOPS[level.kind](level)
        super().__init__(Lab(self.play.preview(), autosaves=False), setup)
        self.coach, self.level = Coach(self, level, onward), level
        self.knob, self.cursor, self.slip = 0, self.shot.run.state, ""
        self.judging = self.skipping = self.applauding = False
        self.news = ""
        self.pending: Attempt | None = None  # being watched
        self.add_class("workshop", level.kind)

    @property
    def on_map(self) -> bool:
        return self.level.kind != "tune"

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

    def board(self, focus: int) -> Board:
        board = super().board(focus)
        if isinstance(self.play, Painting):
            board = replace(board, figures=False, view="arrows")
        return replace(board, selected=self.cursor) if self.on_map and not self.pending else board

    def left_gauge(self, width: int, height: int) -> list[Line]:
        palette, play = self.palette, self.play
        if isinstance(play, Painting):
            return self._landings(play)
        lines: list[Line] = []
        for index, (name, value) in enumerate(play.values.items()):
            here = index == self.knob
            label = "A coin pays" if name == "coin" else RULES[name].label
            left, right = "-+" if self.on_map else "◀▶"
            text = f"{left} {spelled(value)} {right}" if here else f"  {spelled(value)}"
            lines.append([*pad([span(label, palette.text)], 16), span(text, palette.cursor if here else palette.bold)])
        if isinstance(play, Rewards):
            lines.append(
                [span(f"{'Coins in hand':<18}", palette.text), span(str(self.level.coins - play.placed), palette.bold)]
            )
        settings = self.shot.run.settings
        fixed = {"α": "alpha", "γ": "gamma", "ε": "epsilon"}
        facts = [f"{symbol} {getattr(settings, name):g}" for symbol, name in fixed.items() if name not in play.values]
        budget = [
            f"{self.level.settings[unit]:,} {unit}" for unit in ("episodes", "steps") if unit in self.level.settings
        ]
        return [*lines, *wrap("  ".join(facts + budget), width, palette.muted)]

    def _landings(self, play: Painting) -> list[Line]:
        """Where the arrow under the cursor can lead."""
        world, palette, state = self.level.world, self.palette, self.cursor
        if not play.live[state] or world.model is None:
            return [[span("The agent never moves from here.", palette.muted)]]
        action, lines = play.arrows[state], []
        for chance, arrival in zip(
            world.model.probability[state, action], world.model.next_state[state, action], strict=True
        ):
            kind = world.layout.tile(*divmod(int(arrival), world.layout.shape[1]), state).kind
            fate = {"hole": "falls into hole", "goal": "reaches goal"}.get(
                kind, "stays on" if arrival == state else "lands on"
            )
            style = {"hole": palette.alarm, "goal": palette.good}.get(kind, palette.text)
            lines.append(
                [span(f"{world.layout.actions[action].glyph} from {state}: {chance:.0%} {fate} {arrival}", style)]
            )
        return lines

    def right_gauge(self, width: int, height: int) -> list[Line]:
        if isinstance(self.play, Painting):
            last = self.coach.latest
            return wrap(
                f"Your last try: {self.level.spell(last.score)}. {last.remark}" if last else "Paint, then press enter.",
                width,
                self.palette.text,
            )
        return super().right_gauge(width, height)

    def story(self, width: int) -> list[Line]:
        palette, last, notice = self.palette, self.coach.latest, self.shot.notice
        if self.pending:
            first, second = self.shot.scene.lines
            return [
                [span(f" {first}", palette.text)],
                [span(f" {second}", palette.accent)],
                [span(" "), *goal(self.level, palette)],
            ]
        name = list(self.play.values)[self.knob] if self.play.values else "coin"
        about = (
            METHODS[self.play.values[name]].about if name == "algorithm" else RULES[name].help if name in RULES else ""
        )
        if self.on_map:
            about = (
                "Space turns the arrow under the cursor."
                if isinstance(self.play, Painting)
                else "Space lays a coin, or picks one up."
            )
        trouble = self.slip or (notice.text if notice and notice.tone == "alarm" else "")
        said = (
            f"Last try: {self.level.spell(last.score)}. {last.remark}"
            if last and not isinstance(self.play, Painting)
            else ""
        )
        return [
            [span(f" ! {trouble}", palette.alarm) if trouble else span(f" {about}", palette.text)],
            [span(f" {said}", palette.accent)],
            [span(" "), *goal(self.level, palette)],
        ]

    def keys(self) -> Hints:
        if self.pending:
            return [("enter", "Skip to the verdict"), ("+/-", "Speed"), ("v", "View"), ("esc", "Levels")]
        own = {
            "tune": [*[("↑↓", "Pick")] * (len(self.level.knobs) > 1), ("←→", "Change"), ("v", "View")],
            "paint": [("←↓↑→", "Cursor"), ("space", "Turn")],
            "rewards": [("←↓↑→", "Move"), ("space", "Coin"), ("+/-", "Worth")],
        }[self.level.kind]
        return [("enter", "Go"), *own, *self.coach.keys()]

    # Playing

    def on_grid_picked(self, event: Grid.Picked) -> None:
        if self.on_map and not event.dragged:
            event.prevent_default()
            self.cursor = event.state
            self.press("space")

    def press(self, key: str) -> bool:
        self.slip = ""
        if key == "v":
            self.next_view()
        elif key in ("escape", "g", "q", "h", "?"):
            self.coach.press(key)
        elif self.pending and key in ("+", "=", "-"):
            self.send(lambda lab: lab.change_speed(key != "-"))
        elif self.pending or self.judging:
            self.skipping |= key in ("enter", "f", "space")
            self._conclude_if_skipping()
        elif key == "enter" or (key == "space" and not self.on_map):
            self.judging, self.skipping = True, False
            self.worker.prepare("judging", self._judge)
        else:
            try:
                self._design(key)
            except QltermError as error:
                self.slip = str(error)
        self.show()
        return True

    def _design(self, key: str) -> None:
        play, names = self.play, list(self.play.values)
        if self.on_map and key in STEPS:
            self.cursor = step_cursor(self.cursor, key, self.level.world.layout.shape)
        elif key in ("up", "down", "tab") and names:
            self.knob = (self.knob + (-1 if key == "up" else 1)) % len(names)
        elif key in ("left", "right", "+", "=", "-") and names:
            play.turn(names[self.knob], -1 if key in ("left", "-") else 1)
            if self.on_map:
                self._reset()
        elif key == "space" and isinstance(play, Painting | Rewards):
            play.toggle(self.cursor)
            self._reset()

    def _reset(self) -> None:
        run = self.play.preview()
        self.send(lambda lab: lab.replace(run))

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
        self.coach.announce(attempt.outcome, self.news, lambda: None)


def _settle(trains: bool, lab: Lab) -> None:
    """Leave the finished table on screen, to be studied."""
    lab.leave()
    lab.pause()
    if trains:
        lab.run.advance()
