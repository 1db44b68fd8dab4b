"""The map editor."""

import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal

from qlterm.effort import StoppedError, breathe, stoppable
from qlterm.errors import QltermError
from qlterm.lab.draft import COIN, Draft, outlook
from qlterm.lab.errands import Edit
from qlterm.lab.frame import Notice, Scene
from qlterm.storage import files
from qlterm.ui.keys import STEPS, Deed, Key, each, key
from qlterm.ui.lines import Line, span, spread, wrap
from qlterm.ui.screens.dialogs.basic import Prompt, confirm
from qlterm.ui.screens.dialogs.files import unless_it_exists, unused_name
from qlterm.ui.screens.dialogs.form import Field, Form
from qlterm.ui.screens.lab import LabScreen
from qlterm.ui.screens.page import Page
from qlterm.ui.widgets.board import Board
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.gauges import marked
from qlterm.ui.widgets.grid import Grid
from qlterm.ui.widgets.panel import Panel
from qlterm.worlds.views import COMPASS

BRUSHES = {
    "f": ("F", "ice"),
    "h": ("H", "hole"),
    "g": ("G", "goal"),
    "a": ("S", "start"),
    "w": ("#", "wall"),
    "c": ("C", "cliff"),
    "$": (COIN, "coin"),
}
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


def reopen(lab_screen: LabScreen, why: str) -> None:
    if not any(isinstance(screen, Editor) for screen in lab_screen.app.screen_stack):
        lab_screen.app.push_screen(Editor(lab_screen, Notice(f"The map was not applied. {why}", "alarm")))


class Numbers(Form):
    """The numbers of a draft."""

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

    def __init__(self, lab_screen: LabScreen, news: Notice | None = None) -> None:
        super().__init__()
        self.lab_screen = lab_screen
        self.workspace = lab_screen.app.setup.workspace
        self.grid = Grid(id="grid", classes="frame")
        self.kept = Draft.of(lab_screen.world)  # the latest draft that exists elsewhere too
        self.drafts = self.workspace.unfinished.copy() or [self.kept]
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
        yield Footer(self.keys)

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
            [span(f" {marked(note.text, note.tone)}", self.palette.tone(note.tone))]
            for note in (self.outlook, Notice(self.trouble, "alarm") if self.trouble else self.news)
        ]

    def keys(self) -> list[Key]:
        return [
            key("enter", self._apply, "Apply"),
            key("t", self._ask_numbers, "Size, slip, rewards"),
            key("u ctrl+z", self._undo, "Undo"),
            key("r", self._randomise, "Random"),
            key("s", self._ask_name, "Save"),
            key("escape m q", self._leave, "Back"),
            each(BRUSHES, self._paint),
            key("space", partial(self._paint, self.brush)),
            each(STEPS, self._move),
        ]

    def do(self, deed: Deed) -> None:
        self.news = Notice("")
        super().do(deed)

    def on_grid_picked(self, event: Grid.Picked) -> None:
        self.cursor = event.state
        self.press("space")

    def _move(self, name: str) -> None:
        self.cursor = step_cursor(self.cursor, name, self.draft.shape)

    def _paint(self, brush: str) -> None:
        self.brush = brush
        letter, _ = BRUSHES[brush]
        self._edit(self.draft.painted(self.cursor, letter))

    def _undo(self) -> None:
        if len(self.drafts) > 1:
            self.drafts.pop()
            self._changed()

    def _randomise(self) -> None:
        self._edit(self.draft.randomised(secrets.randbelow(10**6)))

    def _ask_numbers(self) -> None:
        self.app.push_screen(Numbers(self.draft, self._edit))

    def _leave(self) -> None:
        if self.draft == self.kept:
            self.close()
        else:
            note = "They are neither applied nor saved."
            self.app.push_screen(confirm("Drop your edits?", "Yes, drop them", self._drop, note))

    def _edit(self, draft: Draft) -> None:
        self.workspace.check_side(max(draft.shape))
        if draft != self.draft:
            self.drafts = [*self.drafts[-MOST_UNDOS:], draft]
            self._changed()

    def _changed(self) -> None:
        self.cursor = min(self.cursor, self.draft.shape[0] * self.draft.shape[1] - 1)
        self.outlook = Notice("…")
        self._note_unfinished()
        self.solver.submit(self._solve, self.draft)
        self.redraw()

    def _note_unfinished(self) -> None:
        self.workspace.unfinished[:] = [] if self.draft == self.kept else self.drafts

    def _solve(self, draft: Draft) -> None:
        """Not if it was painted over while it waited, and no longer than it is on screen."""
        with suppress(StoppedError), stoppable(lambda: draft is not self.draft or not self.is_attached):
            breathe()
            try:
                self.outlook = Notice(outlook(draft.world()), "good")
            except QltermError as error:
                self.outlook = Notice(str(error), "alarm")
            self.call_later(self.redraw)

    def redraw(self) -> None:
        rows, columns = self.draft.shape
        self.grid.show(
            Board(self.draft.view, Scene.blank((rows * columns, len(COMPASS))), selected=self.cursor, numbered=False),
            "Map",
            self.cursor,
        )
        super().redraw()

    def _drop(self) -> None:
        self.workspace.unfinished.clear()
        self.close()

    def _apply(self) -> None:
        """The editor closes at once, so that keys typed ahead reach the main screen. If the map fails, it is back."""
        if self.outlook.tone == "alarm":
            self.news = Notice("Mend that first, or leave with esc.")
            return
        world = self.lab_screen.world
        if self.draft != Draft.of(world) or world.view.rows != self.draft.rows:
            self.workspace.unfinished[:] = self.drafts
            self.lab_screen.send(Edit(self.draft))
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
            path = self.workspace.to_write(name, "" if suffix == ".map" and name.strip().endswith(".txt") else suffix)
            return unless_it_exists(path, partial(write, path))

        kind = "A plain map" if suffix == ".map" else "A world file, which keeps slip, rewards and the rest"
        proposal = unused_name(self.workspace.folder, f"my-{Path(draft.name).stem.removeprefix('my-')}", suffix)
        self.app.push_screen(
            Prompt("Save the map as", f"{kind} ({suffix}), in {self.workspace.label}.", accept, proposal)
        )
