"""Saving and loading."""

import os
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from qlterm.api.policy import is_export
from qlterm.lab.errands import Load, Save, WhichOrder, WhichWorld, Write
from qlterm.storage import files, library
from qlterm.storage.exports import FORMATS, PICTURES
from qlterm.ui.lines import Line, compact, pad, span
from qlterm.ui.screens.dialogs.basic import Choice, Menu, Prompt, confirm
from qlterm.ui.screens.lab import LabScreen
from qlterm.ui.screens.page import Page


def unused_name(folder: Path, stem: str, suffix: str) -> str:
    stem = re.sub(r"[^\w-]+", "-", stem).strip("-").lower()[:60] or "world"
    return files.unused(folder / f"{stem}{suffix}").stem


def unless_it_exists(path: Path, write: Callable[[bool], object]) -> Page | None:
    """Write now, or return the question to ask first. `write` is told whether it may replace the file."""
    if os.path.lexists(path):
        return confirm(f"Replace {path.name}?", "Yes, replace it", partial(write, True), f"{path} exists already.")
    write(False)
    return None


def save_as(screen: LabScreen) -> Prompt:
    workspace, frame = screen.app.setup.workspace, screen.frame

    def draw(path: Path, replace: bool) -> None:
        from qlterm.ui.slides import slide

        assert screen.grid.board is not None
        picture = slide(screen.grid.board, screen.grid.title, path.suffix.lower())
        screen.send(Write(path, picture, replace))

    def accept(name: str) -> Page | None:
        if (path := workspace.to_write(name)).suffix.lower() in PICTURES:
            return unless_it_exists(path, partial(draw, path))
        path = workspace.to_write(name, "" if is_export(workspace.to_write(name)) else ".npz")
        return unless_it_exists(path, lambda replace: screen.send(Save(path, replace)))

    maker = frame.progress.settings.algorithm if frame.own_table else "solved"
    stem = f"{Path(frame.world.name).stem}-{maker}".removesuffix("-q-learning")
    note = (
        f"Goes into {workspace.label}. End the name in {', '.join(FORMATS)} for just the table, "
        f"or in {' or '.join(PICTURES)} for a picture of the board."
    )
    return Prompt("Save as", note, accept, unused_name(workspace.folder, stem, ".npz"))


def ask_world(screen: LabScreen, question: WhichWorld) -> None:
    def answer(name: str) -> None:
        screen.send(question.answer(name))

    other = Prompt("Which world?", "A map file, a world file or a Gymnasium id.", answer)
    note = "The table does not say which world it is for."
    choices = [Choice(f"{name:<26}{score}", partial(answer, name), note) for name, score in question.fits.items()]
    choices.append(Choice("Another world…", partial(screen.app.push_screen, other), "Your own map, say."))
    screen.app.push_screen(Menu(f"Which world is {question.load.path.name} for?", choices))


def ask_order(screen: LabScreen, question: WhichOrder) -> None:
    def answer(order: str) -> None:
        screen.send(question.answer(order))

    other = Prompt("Which order?", "The action of each column, in turn.", answer, question.orders[-1])
    choices = [Choice(order.replace(",", ", "), partial(answer, order), question.why) for order in question.orders]
    choices.append(Choice("Another order…", partial(screen.app.push_screen, other), question.why))
    screen.app.push_screen(Menu("In which order are its columns?", choices))


class FileMenu(Menu):
    """Saves, autosaves and examples, each with its world and its score."""

    WIDTH = 100

    def __init__(self, lab_screen: LabScreen) -> None:
        workspace = lab_screen.app.setup.workspace
        self.entries = library.entries(workspace.folder)
        other = Prompt(
            "Load", "A save, or your own Q-table: NumPy, pickle, CSV, JSON or a printout.",
            lambda name: lab_screen.send(Load(workspace.to_read(name))),
        )  # fmt: skip
        choices = [
            Choice(e.path.name, lab_screen.sends(Load(e.path)), f"{e.shelf}: {e.path.name}\n{e.world}")
            for e in self.entries
        ]
        choices.append(
            Choice("Another file…", partial(lab_screen.app.push_screen, other), "Press o, and type its path.", "o")
        )
        super().__init__("Load", choices)
        self.rows.heading = lambda width: [
            span("  "),
            *self._columns(width - 3, "file", "world", "episodes", "score", "date", True),
        ]

    def _columns(
        self, width: int, name: str, world: str, episodes: str, score: str, date: str, muted: bool = False
    ) -> Line:
        ink, spare = self.palette.muted if muted else self.palette.text, width - 37
        return [
            *pad([span(name, ink)], spare * 2 // 5), span(" "), *pad([span(world, ink)], spare - spare * 2 // 5),
            span(f"{episodes:>9} ", ink), *pad([span(score, ink)], 14), span(f"{date:>12}", self.palette.muted),
        ]  # fmt: skip

    def line(self, index: int, width: int) -> Line:
        if index == len(self.entries):
            return super().line(index, width)
        entry = self.entries[index]
        date = "example" if entry.shelf == "example" else time.strftime("%d %b %H:%M", time.localtime(entry.modified))
        episodes = "" if entry.episodes is None else compact(entry.episodes)
        name = "(autosave)" if entry.shelf == "autosave" else entry.path.name.removesuffix(".npz")
        return self._columns(width, name, entry.world, episodes, entry.score, date)
