"""The map editor."""

import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal

from qlterm.effort import StoppedError, breathe, stoppable
from qlterm.errors import QltermError
from qlterm.lab.draft import COIN, Draft, outlook
from qlterm.lab.lab import Lab
from qlterm.lab.snapshot import Notice, Scene
from qlterm.lab.worker import Command
from qlterm.storage import files
from qlterm.ui.bench import Bench
from qlterm.ui.board import Board
from qlterm.ui.dialogs.basic import Prompt, confirm
from qlterm.ui.dialogs.files import unless_it_exists, unused_name
from qlterm.ui.dialogs.form import Field, Form
from qlterm.ui.grid import Grid
from qlterm.ui.lines import Line, span, spread, wrap
from qlterm.ui.page import Footer, Hints, Page
from qlterm.ui.panel import Panel

BRUSHES = {
    "f": ("F", "ice"),
    "h": ("H", "hole"),
    "g": ("G", "goal"),
    "a": ("S", "start"),
    "w": ("#", "wall"),
    "c": ("C", "cliff"),
    "$": (COIN, "coin"),
}
STEPS = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}
AMOUNTS = (-100, -10, -1, -0.1, -0.04, -0.01, 0, 0.01, 0.1, 0.5, 1, 10, 100)
FIELDS = (
    Field("height", "Rows", "New rows are ice.", range(1, 257)),
    Field("width", "Columns", "New columns are ice.", range(1, 257)),
    Field(
        "success_rate",
        "Moves succeed",
        "The chance of going as meant; otherwise the agent slips sideways.",
        (1 / 3, 0.5, 0.7, 0.8, 0.9, 1),
    ),
    Field("step_reward", "Each step pays", "Added to every step, the last one too.", AMOUNTS),
    Field("goal_reward", "A goal pays", "It ends the episode with a win.", AMOUNTS),
    Field("hole_reward", "A hole pays", "It ends the episode.", AMOUNTS),
    Field("coin_reward", "A coin pays", "Each time that the agent steps onto it.", AMOUNTS),
)
MOST_UNDOS = 1000


def step_cursor(state: int, key: str, shape: tuple[int, int]) -> int:
    (row, column), (down, right) = divmod(state, shape[1]), STEPS.get(key, (0, 0))
    return max(0, min(row + down, shape[0] - 1)) * shape[1] + max(0, min(column + right, shape[1] - 1))


def edit_world(bench: Bench) -> None:
    bench.send(Lab.pause)
    bench.app.push_screen(Editor(bench))


def _reopen(bench: Bench, why: str) -> None:
    if not any(isinstance(screen, Editor) for screen in bench.app.screen_stack):
        bench.app.push_screen(Editor(bench, Notice(f"The map was not applied. {why}", "alarm")))


class Numbers(Form):
    def __init__(self, draft: Draft, done: Callable[[Draft], object]) -> None:
        super().__init__("Size, slip and rewards", FIELDS)
        self.draft, self.done = draft, done

    def standing(self, name: str) -> tuple[Any, str]:
        return self.draft.number(name), ""

    def apply(self) -> None:
        self.done(self.draft.with_numbers({name: value for name, value in self.edits.items() if value is not None}))
        self.close()


class Editor(Page):
    """Paint a map, and hand it to the lab or save it."""

    def __init__(self, bench: Bench, news: Notice | None = None) -> None:
        super().__init__()
        self.bench, self.desk, self.grid = bench, bench.app.setup.desk, Grid(id="grid", classes="frame")
        self.kept = Draft.of(bench.shot.run.world)  # the latest draft that exists elsewhere too
        self.drafts = self.desk.unfinished.copy() or [self.kept]
        self.cursor, self.brush = 0, "h"
        self.outlook, self.news = Notice("…"), news or Notice("")
        self.solver = ThreadPoolExecutor(1)

    @property
    def draft(self) -> Draft:
        return self.drafts[-1]

    def parts(self) -> ComposeResult:
        yield Panel(self._status, id="status")
        with Horizontal(id="middle"):
            yield self.grid
            yield Panel(self._tools, "Paint", id="tools", classes="frame")
        yield Panel(self._story, id="outlook")
        yield Footer(self._keys)

    def on_mount(self) -> None:
        self._changed()

    def on_unmount(self) -> None:
        self.solver.shutdown(wait=False, cancel_futures=True)

    def _status(self, width: int, _: int) -> list[Line]:
        (rows, columns), palette = self.draft.shape, self.palette
        left = [span(" EDITING ", palette.cursor), span(f" {self.draft.name}", palette.bold)]
        return [spread(left, [span(f"{rows}x{columns} · tile {self.cursor} ", palette.text)], width)]

    def _tools(self, width: int, _: int) -> list[Line]:
        palette = self.palette
        lines = [
            [
                span("▶" if key == self.brush else " ", palette.accent),
                span(f" {key} ", palette.accent),
                span(name, palette.bold if key == self.brush else palette.text),
            ]
            for key, (_, name) in BRUSHES.items()
        ]
        lines += [
            [],
            *wrap("A letter paints the tile. Space or the mouse paints the same again.", width, palette.muted),
            [],
        ]
        return lines + [
            spread(
                [span(field.label, palette.muted)], [span(f"{self.draft.number(field.name):.3g}", palette.text)], width
            )
            for field in FIELDS[2:]
        ]

    def _story(self, width: int, _: int) -> list[Line]:
        return [
            [span(f" {'! ' * (note.tone == 'alarm')}{note.text}", self.palette.tone(note.tone))]
            for note in (self.outlook, self.news)
        ]

    def _keys(self) -> Hints:
        return [
            ("enter", "Apply"),
            ("t", "Size, slip, rewards"),
            ("u", "Undo"),
            ("r", "Random"),
            ("s", "Save"),
            ("esc", "Back"),
        ]

    def on_grid_picked(self, event: Grid.Picked) -> None:
        self.cursor = event.state
        self.press("space")

    def press(self, key: str) -> bool:
        self.news = Notice("")
        if key in BRUSHES or key == "space":
            self.brush = self.brush if key == "space" else key
            self._edit(self.draft.painted(self.cursor, BRUSHES[self.brush][0]))
        elif key in STEPS:
            self.cursor = step_cursor(self.cursor, key, self.draft.shape)
        elif key in ("u", "ctrl+z") and len(self.drafts) > 1:
            self.drafts.pop()
            self._changed()
        elif key == "r":
            self._edit(self.draft.randomised(secrets.randbelow(10**6)))
        elif key == "t":
            self.app.push_screen(Numbers(self.draft, self._edit))
        elif key == "s":
            self._ask_name()
        elif key == "enter":
            self._apply()
        elif key in ("escape", "m", "q"):
            if self.draft == self.kept:
                self.close()
            else:
                self.app.push_screen(
                    confirm("Drop your edits?", "Yes, drop them", self._drop, "They are neither applied nor saved.")
                )
        self._show()
        return True

    def _edit(self, draft: Draft) -> None:
        self.desk.check_side(max(draft.shape))
        if draft != self.draft:
            self.drafts = [*self.drafts[-MOST_UNDOS:], draft]
            self._changed()

    def _changed(self) -> None:
        self.cursor = min(self.cursor, self.draft.shape[0] * self.draft.shape[1] - 1)
        self.outlook = Notice("…")
        self._note_unfinished()
        self.solver.submit(self._solve, self.draft)
        self._show()

    def _note_unfinished(self) -> None:
        self.desk.unfinished[:] = [] if self.draft == self.kept else self.drafts

    def _solve(self, draft: Draft) -> None:
        """Not if it was painted over while it waited, and no longer than it is on screen."""
        with suppress(StoppedError), stoppable(lambda: draft is not self.draft or not self.is_attached):
            breathe()
            try:
                self.outlook = Notice(outlook(draft.world()), "good")
            except QltermError as error:
                self.outlook = Notice(str(error), "alarm")
            self.call_later(self.redraw)

    def _show(self) -> None:
        rows, columns = self.draft.shape
        self.grid.show(
            Board(self.draft.layout, Scene.blank((rows * columns, 4)), selected=self.cursor, numbered=False),
            "Map",
            self.cursor,
        )
        self.redraw()

    def _drop(self) -> None:
        self.desk.unfinished.clear()
        self.close()

    def _apply(self) -> None:
        """The editor closes at once, so that keys typed ahead reach the main screen. If the map fails, it is back."""
        if self.outlook.tone == "alarm":
            self.news = Notice("Mend that first, or leave with esc.")
            return
        bench, draft, world = self.bench, self.draft, cache(self.draft.world)

        def build_ahead() -> Command:
            with suppress(QltermError):
                world()
            return lambda _: None

        def hand_over(lab: Lab) -> None:
            try:
                refusal = "" if lab.edit(world()) else "Your run has no autosave; enter goes on even so."
            except QltermError:
                refusal = "Mend that first, or leave with esc."  # the editor's own line says what
            if refusal:
                bench.call_later(_reopen, bench, refusal)
            elif self.desk.unfinished[-1:] == [draft]:
                self.desk.unfinished.clear()

        if draft != Draft.of(bench.shot.run.world) or bench.shot.run.world.layout.rows != draft.rows:
            self.desk.unfinished[:] = self.drafts
            bench.worker.prepare("building the world", build_ahead)
            bench.worker.insist(hand_over)
        self.close()

    def _ask_name(self) -> None:
        draft, (suffix, text) = self.draft, self.draft.file()

        def write(path: Path, replace: bool) -> None:
            try:
                files.write(path, text.encode(), replace=replace)
                self.kept, self.news = draft, Notice(f"Saved {path}; w lists it among the worlds.", "good")
                self._note_unfinished()
            except QltermError as error:
                self.news = Notice(str(error), "alarm")
            self.redraw()

        def accept(name: str) -> Page | None:
            path = self.desk.to_write(name, "" if suffix == ".map" and name.strip().endswith(".txt") else suffix)
            return unless_it_exists(path, partial(write, path))

        kind = "A plain map" if suffix == ".map" else "A world file, which keeps slip, rewards and the rest"
        proposal = unused_name(self.desk.folder, f"my-{Path(draft.name).stem.removeprefix('my-')}", suffix)
        self.app.push_screen(Prompt("Save the map as", f"{kind} ({suffix}), in {self.desk.label}.", accept, proposal))
