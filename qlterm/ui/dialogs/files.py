"""Saving and loading."""

import os
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from qlterm.api.adopting import WhichOrderError
from qlterm.api.loading import WhichWorldError, load
from qlterm.api.policy import is_export
from qlterm.lab.lab import Lab
from qlterm.lab.worker import Command
from qlterm.storage import files, library
from qlterm.storage.tables import FORMATS
from qlterm.ui.bench import Bench
from qlterm.ui.dialogs.basic import Choice, Menu, Prompt, confirm
from qlterm.ui.lines import Line, compact, pad, span
from qlterm.ui.page import Page


def unused_name(folder: Path, stem: str, suffix: str) -> str:
    stem = re.sub(r"[^\w-]+", "-", stem).strip("-").lower()[:60] or "world"
    return files.unused(folder / f"{stem}{suffix}").stem


def unless_it_exists(path: Path, write: Callable[[bool], object]) -> Page | None:
    """Write now, or return the question to ask first. `write` is told whether it may replace the file."""
    if os.path.lexists(path):
        return confirm(f"Replace {path.name}?", "Yes, replace it", partial(write, True), f"{path} exists already.")
    write(False)
    return None


def save(bench: Bench) -> None:
    desk, run = bench.app.setup.desk, bench.shot.run

    def accept(name: str) -> Page | None:
        path = desk.to_write(name, "" if is_export(desk.to_write(name)) else ".npz")
        return unless_it_exists(path, lambda replace: bench.worker.insist(lambda lab: lab.save(path, replace)))

    maker = "solved" if bench.shot.solving else run.settings.algorithm
    proposal = unused_name(desk.folder, f"{Path(run.world.name).stem}-{maker}".removesuffix("-q-learning"), ".npz")
    note = f"Goes into {desk.label}. End the name in {', '.join(FORMATS)} to export just the table."
    bench.app.push_screen(Prompt("Save as", note, accept, proposal))


def open_file(
    bench: Bench, path: Path, world: str | None = None, then: Command | None = None, actions: str | None = None
) -> None:
    desk = bench.app.setup.desk

    def read() -> Command:
        try:
            policy = load(path, desk.world(world) if world else None, actions=actions)
        except WhichWorldError as error:
            bench.call_later(ask_world, bench, error, then, actions)
            return lambda _: None
        except WhichOrderError as error:
            bench.call_later(ask_order, bench, error, partial(open_file, bench, path, world, then))
            return lambda _: None
        _ = policy.world.env  # refuses a save whose environment cannot be made here

        def adopt(lab: Lab) -> None:
            if lab.replace(policy.run, " ".join([f"Loaded {path.name}.", *policy.notes]), policy.file) and then:
                then(lab)

        return adopt

    bench.worker.prepare("loading", read)


def ask_world(bench: Bench, error: WhichWorldError, then: Command | None, actions: str | None) -> None:
    open_in = partial(open_file, bench, error.path, then=then, actions=actions)
    other = Prompt("Which world?", "A map file, a world file or a Gymnasium id.", open_in)
    choices = [
        Choice(f"{name:<26}{score}", partial(open_in, name), "The table does not say which world it is for.")
        for name, score in error.fits.items()
    ]
    choices.append(Choice("Another world…", partial(bench.app.push_screen, other), "Your own map, say."))
    bench.app.push_screen(Menu(f"Which world is {error.path.name} for?", choices))


def ask_order(bench: Bench, error: WhichOrderError, open_with: Callable[[str], None]) -> None:
    other = Prompt("Which order?", "The action of each column, in turn.", open_with, error.orders[-1])
    choices = [Choice(order.replace(",", ", "), partial(open_with, order), error.why) for order in error.orders]
    choices.append(Choice("Another order…", partial(bench.app.push_screen, other), error.why))
    bench.app.push_screen(Menu("In which order are its columns?", choices))


class FileMenu(Menu):
    WIDTH = 100

    def __init__(self, bench: Bench) -> None:
        desk = bench.app.setup.desk
        self.entries = library.entries(desk.folder)
        other = Prompt(
            "Load", "A save, or your own Q-table: NumPy, pickle, CSV, JSON or a printout.",
            lambda name: open_file(bench, desk.to_read(name)),
        )  # fmt: skip
        choices = [
            Choice(e.path.name, partial(open_file, bench, e.path), f"{e.shelf}: {e.path.name}\n{e.world}")
            for e in self.entries
        ]
        choices.append(
            Choice("Another file…", partial(bench.app.push_screen, other), "Press o, and type its path.", "o")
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


def choose_file(bench: Bench) -> None:
    bench.app.push_screen(FileMenu(bench))
