"""The screens that show a lab at work."""

import time
from dataclasses import replace

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.timer import Timer

from qlterm.lab.commands import Command, Reply
from qlterm.lab.frame import Frame
from qlterm.lab.lab import Lab
from qlterm.lab.worker import Worker
from qlterm.ui.keys import Deed
from qlterm.ui.lines import Line, span, told
from qlterm.ui.screens.page import Page
from qlterm.ui.setup import Setup
from qlterm.ui.widgets import gauges
from qlterm.ui.widgets.board import OVERLAYS, Board, overlay_title
from qlterm.ui.widgets.curve import error_curve, exploring_score, why_they_differ
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.grid import Grid
from qlterm.ui.widgets.motion import Motion, before_the_update
from qlterm.ui.widgets.panel import Panel, Rows
from qlterm.ui.widgets.sheets import sheet_of
from qlterm.ui.widgets.table import QTable, fitting_width
from qlterm.worlds.views import ArmsView, View
from qlterm.worlds.world import World

WATCHABLE = 40  # steps a second; above it the board and the table follow the agent only once a second
GLOWING = 150  # and above this, traces and dreams would only flicker


class FrameScreen(Page):
    """Draws the frames that it is given, and knows nothing of where they come from."""

    class Fresh(Message):
        """There is a new frame."""

    def __init__(self, frame: Frame, animated: bool = False) -> None:
        super().__init__()
        self.frame = self._latest = frame
        self.overlay = "arrows"
        self.turned: dict[View, View] = {}  # the world's view, along the axes that were chosen here
        self.followed, self.followed_at = -1, 0.0
        self.grid = Grid(id="grid", classes="frame")
        self.table = QTable(id="table", classes="frame")
        self.latest = Panel(self.last_update, "The latest update", id="update", classes="frame")
        self.chart = Panel(self.right_gauge, id="reward", classes="frame")
        self.motion = Motion(animated)
        self._timer: Timer | None = None

    def receive(self, frame: Frame) -> None:
        """From any thread. Of frames that come faster than they can be drawn, only the latest is."""
        self._latest = frame
        self.post_message(self.Fresh())

    def on_frame_screen_fresh(self) -> None:
        if self.frame is not self._latest:
            self.motion.follow(self.frame, self._latest)
            self.frame = self._latest
            self.redraw()
            self._keep_acting()

    def _keep_acting(self) -> None:
        if self.motion.acting and self._timer is None:
            self._timer = self.set_timer(self.app.setup.animation_interval, self._next_picture)

    def _next_picture(self) -> None:
        """A picture is dropped while the line is behind."""
        self._timer = None
        if not self.motion.acting:
            self.redraw()
        elif not self.app.painter.stale:
            self._show_board()
        self._keep_acting()

    def parts(self) -> ComposeResult:
        yield from self.upper_parts(
            self.latest, Panel(self.left_gauge, "Settings", id="exploration", classes="frame"), self.chart
        )
        yield Panel(self.story, id="story")
        yield Footer(self.keys)

    def upper_parts(self, *under_the_table: Panel) -> ComposeResult:
        yield Panel(lambda width, _: self.status(width), id="status")
        yield Horizontal(self.grid, Vertical(self.table, *under_the_table, id="side"), id="middle")

    def status(self, width: int) -> list[Line]:
        return gauges.status(self.frame, width, self.palette)

    def last_update(self, width: int, height: int) -> list[Line]:
        queue = gauges.queue(self.frame, width, self.palette) if self.frame.rate <= GLOWING else []
        self.latest.caption("The queue" if queue else "The latest update")
        return queue or gauges.update(self.frame, width, self.palette)

    def left_gauge(self, width: int, height: int) -> list[Line]:
        return gauges.exploration(self.frame, width, height, self.palette)

    def right_gauge(self, width: int, height: int) -> list[Line]:
        """Where the settings have no panel, ε is above the curve."""
        frame, palette = self.frame, self.palette
        title = f"How good is it? · {frame.progress.share:.0%} trained" if frame.own_table else "How good is it?"
        if frame.secret:
            self.chart.caption("Your pulls")
            return [exploring_score(frame, palette)]
        if frame.account.dials:
            self.chart.caption("↑↓ choose, ←→ turn")
            return gauges.dials(frame, width, height, palette)
        if frame.scene.by_state:
            self.chart.caption(
                told(f"How far off? · {frame.progress.share:.0%} trained", gauges.MEANINGS["trained"]).text
            )
            return error_curve(frame, width, height, palette)
        phrase = why_they_differ(frame)
        self.chart.caption(
            told(title, gauges.MEANINGS["trained"]).text, [span(phrase, palette.muted)] if phrase else []
        )
        if self.has_class("roomy") or not frame.own_table:
            return gauges.reward(frame, width, height, palette)
        return [gauges.epsilon(frame, width, palette), *gauges.reward(frame, width, height - 1, palette)]

    def story(self, width: int, height: int) -> list[Line]:
        return gauges.story(self.frame, width, height, self.palette, ("", ""))

    def table_note(self) -> Line:
        return gauges.settings_note(self.frame, self.palette, self.has_class("roomy"))

    def next_overlay(self) -> None:
        names = list(OVERLAYS)
        self.overlay = names[(names.index(self.overlay) + 1) % len(names)]

    @property
    def view(self) -> View:
        return self.turned.get(self.frame.world.view, self.frame.world.view)

    def on_mount(self) -> None:
        self.redraw()

    def on_resize(self, event: events.Resize) -> None:
        self.call_later(self.redraw)

    def on_screen_resume(self) -> None:
        self.redraw()

    def on_grid_picked(self, event: Grid.Picked) -> None:
        self.table.select(event.state)
        self.redraw()

    def on_rows_clicked(self, _: Rows.Clicked) -> None:
        self.redraw()

    def board(self, focus: int) -> Board:
        frame, world = self.frame, self.frame.world
        if focus >= 0 and not world.live[focus] and frame.scene.move:  # Taxi's last page is an empty one
            focus = frame.scene.move.state
        moment = self.motion.moment
        scene = before_the_update(frame.scene) if moment is not None and moment < 1 else frame.scene
        return Board(
            self.view,
            replace(scene, lit=()) if scene.lit and frame.rate > GLOWING else scene,
            self.overlay,
            page=max(focus, 0),
            selected=self.table.selected,
            visits=frame.progress.visits,
            best=frame.judgement.best if frame.judgement else None,
            prize=0.0 if frame.account.preferences else world.prize,
            numbered=world.numbered,
            moment=moment,
            earlier_visits=self.motion.earlier_visits,
            truth=frame.truth,
            secret=frame.secret,
        )

    def _show_board(self) -> None:
        world, preferences = self.frame.world, self.frame.account.preferences
        focus = self.followed if self.table.selected is None else self.table.selected
        overlay = overlay_title(world.view, self.overlay, preferences and self.overlay == "q")
        title = world.title if self.overlay == "arrows" else f"{overlay} · {world.title}"
        self.grid.show(self.board(focus), told(title, gauges.MEANINGS["world"]).text, focus)

    def redraw(self) -> None:
        frame, world = self.frame, self.frame.world
        now, roomy = time.monotonic(), self.has_class("roomy")
        if frame.step_seconds or frame.rate <= WATCHABLE or now - self.followed_at > 1 or world is not self.table.world:
            self.followed, self.followed_at = frame.scene.focus, now
        side = fitting_width(world, roomy)
        self.set_class(0 < self.size.width < side + min(2 * world.view.shape[1] + 2, 24), "narrow")
        self.query_one("#side").styles.width = side
        self.table.preferences, self.table.pointing = frame.account.preferences, frame.step_seconds > 0
        self.table.sheet = sheet_of(frame)
        self.set_class(isinstance(world.view, ArmsView), "armed")
        title = "Preferences" if frame.account.preferences else "Values" if self.table.sheet else "Q-table"
        self.table.caption(title, self.table_note())
        acted_in = frame.scene.move.state if frame.scene.move and self.followed == frame.scene.state else self.followed
        self.table.show(world, frame.scene, acted_in if frame.scene.changed else self.followed)
        self._show_board()
        for part in self.query(Panel):
            if part not in (self.grid, self.table):
                part.redraw()


class LabScreen(FrameScreen):
    """Has a lab of its own, on a worker, and sends it commands."""

    def __init__(self, lab: Lab, setup: Setup) -> None:
        worker = Worker(lab, setup.workspace, setup.interval)
        super().__init__(worker.frame, setup.animated)
        self.worker = worker
        self.figure = ""  # the latest that was opened from the book
        worker.viewers.append(self.receive)
        worker.on_reply = lambda reply: self.call_later(self.replied, reply)

    @property
    def world(self) -> World:
        """The lab's, for dialogs that need more than its portrait. A world never changes, so any thread may read it."""
        return self.worker.lab.run.world

    def start(self) -> None:
        self.run_worker(self.worker.serve, thread=True)

    def on_unmount(self) -> None:
        self.worker.close(force=True)

    def send(self, command: Command) -> None:
        self.worker.send(command)

    def sends(self, command: Command) -> Deed:
        return lambda: self.send(command)

    def replied(self, reply: Reply) -> None:
        """A command has a question, or was refused."""
