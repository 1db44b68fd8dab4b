"""A screen that shows a lab at work. The main screen and the game's levels are built on it."""

import time
from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message

from qlterm.lab.lab import Lab
from qlterm.lab.snapshot import Notice, Snapshot
from qlterm.lab.worker import Worker
from qlterm.ui import gauges
from qlterm.ui.board import VIEWS, Board
from qlterm.ui.grid import Grid
from qlterm.ui.lines import Line, span
from qlterm.ui.page import Footer, Hints, Page
from qlterm.ui.panel import Panel, Rows
from qlterm.ui.setup import Setup
from qlterm.ui.table import Table, fitting_width

WATCHABLE = 40  # steps a second; above it the views follow the agent only once a second


class Bench(Page):
    LEFT_GAUGE = "Exploration"

    class Fresh(Message):
        """There is a new snapshot."""

    def __init__(self, lab: Lab, setup: Setup) -> None:
        super().__init__()
        self.worker = Worker(lab, setup.frame, lambda: self.post_message(self.Fresh()))
        self.shot: Snapshot = self.worker.snapshot
        self.view, self.followed, self.followed_at = "arrows", -1, 0.0
        self.grid, self.table = Grid(id="grid", classes="frame"), Table(id="table", classes="frame")

    def parts(self) -> ComposeResult:
        yield Panel(lambda width, _: self.status(width), id="status")
        with Horizontal(id="middle"):
            yield self.grid
            with Vertical(id="side"):
                yield self.table
                yield Panel(
                    lambda w, _: gauges.update(self.shot, w, self.palette), "Update", id="update", classes="frame"
                )
        with Horizontal(id="gauges"):
            yield Panel(self.left_gauge, self.LEFT_GAUGE, id="exploration", classes="frame")
            yield Panel(self.right_gauge, "Reward", id="reward", classes="frame")
        yield Panel(lambda width, _: self.story(width), id="story")
        yield Footer(self.keys)

    def status(self, width: int) -> list[Line]:
        return gauges.status(self.shot, width, self.palette)

    def left_gauge(self, width: int, height: int) -> list[Line]:
        return gauges.exploration(self.shot, width, height, self.palette)

    def right_gauge(self, width: int, height: int) -> list[Line]:
        return gauges.reward(self.shot, width, height, self.palette)

    def next_view(self) -> None:
        views = list(VIEWS)
        self.view = views[(views.index(self.view) + 1) % len(views)]
        self.show()

    def story(self, width: int) -> list[Line]:
        return gauges.story(self.shot, width, self.palette, ("", ""))

    def keys(self) -> Hints:
        return []

    def on_mount(self) -> None:
        self.show()

    def start(self) -> None:
        self.run_worker(self.worker.serve, thread=True)

    def on_unmount(self) -> None:
        self.worker.close(force=True)

    def on_resize(self, event: events.Resize) -> None:
        self.call_later(self.show)

    def on_screen_resume(self) -> None:
        self.show()

    def on_bench_fresh(self) -> None:
        if self.shot is not self.worker.snapshot:
            self.shot = self.worker.snapshot
            self.show()

    def on_grid_picked(self, event: Grid.Picked) -> None:
        self.table.select(event.state)
        self.show()

    def on_rows_clicked(self, _: Rows.Clicked) -> None:
        self.show()

    def send(self, command: Callable[[Lab], object]) -> None:
        self.worker.send(command)

    def tell(self, notice: Notice) -> None:
        self.send(lambda lab: setattr(lab, "notice", notice))

    def board(self, focus: int) -> Board:
        shot, world = self.shot, self.shot.run.world
        best = shot.verdict.best if shot.verdict else None
        numbered = world.numbering.scalar and not world.numbering.starts[0]
        if world.model and focus >= 0 and not world.model.live[focus]:  # Taxi's last page is an empty one
            focus = (
                shot.scene.trail[-2] if len(shot.scene.trail) > 1 else shot.run.last.state if shot.run.last else focus
            )
        return Board(
            world.layout, shot.scene, self.view, max(focus, 0), self.table.selected, shot.run.visits, best, numbered
        )

    def show(self) -> None:
        shot, world, now = self.shot, self.shot.run.world, time.monotonic()
        if shot.rate <= WATCHABLE or now - self.followed_at > 1 or world is not self.table.world:
            self.followed, self.followed_at = shot.scene.state, now
        side = fitting_width(world, self.size.width, self.has_class("roomy"))
        self.set_class(0 < self.size.width < side + min(2 * world.layout.shape[1] + 5, 26), "narrow")
        self.query_one("#side").styles.width = side
        preferences = shot.run.method.preferences and not shot.solving
        self.table.caption("Preferences" if preferences else "Q-table", [span("* best", self.palette.muted)])
        self.table.show(world, shot.scene, self.followed)
        focus = self.followed if self.table.selected is None else self.table.selected
        view = "preferences" if preferences and self.view == "q" else VIEWS[self.view]
        title = world.title if self.view == "arrows" else f"{view} · {world.title}"
        self.grid.show(self.board(focus), title, focus)
        for part in self.query(Panel):
            if part not in (self.grid, self.table):
                part.redraw()
