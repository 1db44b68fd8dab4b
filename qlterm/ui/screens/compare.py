"""Race variants over many seeds: their grids side by side, and their curves as the runs come in."""

import math
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from qlterm.api.comparing import plan, usual_budget
from qlterm.api.results import Comparison, check_format
from qlterm.effort import StoppedError, brake, stoppable
from qlterm.errors import QltermError
from qlterm.lab.commands import Do
from qlterm.lab.frame import Scene
from qlterm.lab.workspace import Workspace
from qlterm.learning.catalog import summary
from qlterm.schema import check_range
from qlterm.ui.keys import ARROWS, STEPS, Key, each, key
from qlterm.ui.lines import Line, gauge, span, spread, wrap
from qlterm.ui.screens.dialogs.basic import Choice, Menu, Prompt, Reader
from qlterm.ui.screens.dialogs.files import unless_it_exists, unused_name
from qlterm.ui.screens.lab import LabScreen
from qlterm.ui.screens.page import Page
from qlterm.ui.widgets.board import Board
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.grid import Grid
from qlterm.ui.widgets.panel import Panel
from qlterm.ui.widgets.races import badges, race_chart, race_table, race_title
from qlterm.words import dimensions, literals
from qlterm.worlds.layouts import GraphView
from qlterm.worlds.world import World

USUAL: dict[str, dict[str, list[Any]]] = {
    "methods": {"algorithm": ["q-learning", "sarsa", "double-q"]},
    "step size α": {"alpha": [0.1, 0.5, 1]},
    "exploration ε": {"epsilon": [0.02, 0.1, 0.5]},
    "discount γ": {"gamma": [0.5, 0.9, 0.99]},
}
MOST_VARIANTS = 100
SLOTS = 4  # the most grids side by side


def _planned(world: World, vary: dict[str, list[Any]], runs: int, **options: Any) -> Comparison:
    """A screen has room for far fewer variants than a program can take."""
    check_range("The number of variants", math.prod(map(len, vary.values())), 1, MOST_VARIANTS)
    return plan(world, vary, runs, **options)


def race_menu(lab_screen: LabScreen, open_book: Callable[[], object]) -> Menu:
    world, given = lab_screen.world, lab_screen.frame.progress.options

    def start(make: Callable[[], Comparison], about: str) -> Page:
        lab_screen.send(Do("pause"))
        return Race(make, about, lab_screen.app.setup.workspace)

    def here(vary: dict[str, list[Any]]) -> Callable[[], Comparison]:
        options = {k: v for k, v in given.items() if k not in (*vary, "steps", "episodes", "tolerance")}
        options |= {"epsilon_min": None} if "epsilon" in vary else {}
        runs = 4 if not world.dynamics.compiled else 100 if world.model else 10
        return partial(_planned, world, vary, runs, **usual_budget(world), **options)

    def typed(text: str) -> Page:
        parts = [part.partition("=") for part in text.replace(", ", ",").split()]
        if not parts or not all(values for _, _, values in parts):
            raise QltermError("Type a setting and its values, such as alpha=0.1,0.5")
        comparison = here({name: literals(values) for name, _, values in parts})()
        return start(lambda: comparison, text)

    def opener(make: Callable[[], Comparison], about: str) -> Callable[[], object]:
        return lambda: lab_screen.app.push_screen(start(make, about))

    choices = []
    cuts = [dimensions(math.ceil(size / times) for size in world.numbering.sizes) for times in (8, 3, 1)]
    methods = list(dict.fromkeys([*USUAL["methods"]["algorithm"], lab_screen.frame.progress.settings.algorithm]))
    usual = USUAL | {"methods": {"algorithm": methods}}
    if lab_screen.frame.scene.by_state:  # only two methods follow a fixed policy, and they have no ε
        given = given | {"policy": lab_screen.frame.progress.settings["policy"]}
        usual = {"methods": {"algorithm": ["td", "monte-carlo"]}, "step size α": {"alpha": [0.01, 0.05, 0.2]}}
    for name, vary in (({"bins": {"bins": cuts}} if world.numbering.ranges else {}) | usual).items():
        about = f"Your settings, but with {name} of {', '.join(map(str, *vary.values()))}."
        choices.append(Choice(f"This world: {name}", opener(here(vary), about), about))
    ask = Prompt("Compare", "Any settings, with their values.", typed, "initial-q=0,1 ties=random,first")
    choices.append(Choice("This world: anything…", partial(lab_screen.app.push_screen, ask), "You name the settings."))
    choices.append(
        Choice("The textbook's figures…", open_book, "Sutton and Barto's, by chapter. The key k opens them too.")
    )
    return Menu("Compare over many seeds", choices)


class Race(Page):
    """A comparison, shown as its runs come in."""

    def __init__(self, make: Callable[[], Comparison], about: str, workspace: Workspace, stem: str = "") -> None:
        """With a `stem` for its file's name, it is one of the book's figures, and has `about` as its caption."""
        super().__init__()
        self.stem = stem
        self.news = ""
        self.make = make
        self.about = about
        self.workspace = workspace
        self.stop = threading.Event()
        self.result: Comparison | None = None
        self.error = ""
        self.first = 0
        self.measure = ""
        self.grids = [Grid(classes="frame") for _ in range(SLOTS)]

    def parts(self) -> ComposeResult:
        yield Panel(self._status, id="status")
        with Horizontal(id="boards"):
            yield from self.grids
        yield Panel(self._chart, id="curves", classes="frame")
        yield Panel(self._table, id="standings")
        yield Panel(self._caption, id="caption")
        yield Footer(self.keys)

    def on_mount(self) -> None:
        self.run_worker(self._work, thread=True)

    def on_unmount(self) -> None:
        self.stop.set()

    def _go_on(self) -> bool:
        self.stop.wait(brake.rest())
        return not self.stop.is_set()

    def _work(self) -> None:
        shown = 0.0
        try:
            with stoppable(self.stop.is_set):
                for result in self.make().updates(self.workspace.workers, self._go_on):
                    if self.stop.is_set():
                        return
                    self.result = result
                    if time.monotonic() - shown > self.app.setup.interval:
                        shown = time.monotonic()
                        self.call_later(self.redraw)
        except StoppedError:
            return
        except Exception as error:  # shown here: the main screen's run is no part of it
            self.error = str(error) if isinstance(error, QltermError) else repr(error)
        self.call_later(self.redraw)

    def on_resize(self, event: events.Resize) -> None:
        self.call_later(self.redraw)

    def _slots(self, result: Comparison) -> int:
        """No board where the curves are what it is about, or where each run has a world of its own."""
        world = result.variants[0].world
        if result.measures[0] not in ("return", "steps") or world.shape[0] == 1:
            return 0
        least = 0 if world.numbering.ranges else min(2 * world.view.shape[1] + 2, 38)
        return max(1, min(SLOTS, len(result.variants), self.size.width // max(least, 20)))

    def redraw(self) -> None:
        result = self.result
        slots = self._slots(result) if result else 0
        self.query_one("#boards").display = bool(slots)
        self.query_one("#caption").styles.height = len(self._caption(self.size.width, 0))
        for slot, grid in enumerate(self.grids):
            grid.display = slot < slots
            if result and slot < slots:
                index = (self.first + slot) % len(result.variants)
                variant = result.variants[index]
                world, q = variant.world, variant.mean_q
                start = world.model.likeliest_start if world.model else 0
                scene = Scene.of_table(q, trail=variant.likeliest_walk())
                grid.show(
                    Board(world.view, scene, page=start, numbered=False),
                    f"{badges(result, self.palette)[index][0]} {variant.label}",
                    start,
                )
        if result:
            view = result.variants[0].world.view
            rows = (
                self.size.height
                if isinstance(view, GraphView) or result.variants[0].world.numbering.ranges
                else view.shape[0] + bool(view.wind)
            )
            self.query_one("#boards").styles.height = 2 + min(
                rows * (2 if self.has_class("roomy") else 1), self.size.height // 3
            )
            self.query_one("#standings").styles.height = 1 + min(
                len(result.standings), max(3, self.size.height // (6 if slots else 3))
            )
            curves = self.query_one("#curves", Panel)
            curves.caption(race_title(self._shown(result)))
        super().redraw()

    def _status(self, width: int, _: int) -> list[Line]:
        palette, result = self.palette, self.result
        left = [span(" COMPARING ", palette.cursor), span(f" {result.world if result else 'starting…'}", palette.bold)]
        if result is None:
            return [left]
        done = result.variants[0].runs
        return [
            spread(
                left,
                [
                    *gauge(done / result.runs, 16, palette.accent, palette),
                    span(f" {done} of {result.runs} seeds ", palette.text),
                ],
                width,
            )
        ]

    def _chart(self, width: int, height: int) -> list[Line]:
        if self.error or self.result is None:
            return wrap(self.error or self.about, width, self.palette.alarm if self.error else self.palette.muted)
        return race_chart(self._shown(self.result), width, height, self.palette)

    def _shown(self, result: Comparison) -> Comparison:
        return result.showing(self.measure) if self.measure else result

    def _caption(self, width: int, _: int) -> list[Line]:
        palette = self.palette
        text, style = (f"! {self.trouble}", palette.alarm) if self.trouble else (self.news, palette.good)
        text, style = (text, style) if text else (self.about if self.stem and self.result else "", palette.muted)
        return [[span(" "), *line] for line in wrap(text, width - 2, style)] if text else []

    def _table(self, width: int, _: int) -> list[Line]:
        if self.result is None:
            return []
        heading, *rows = race_table(self.result, width - 1, self.palette)
        first = self.first % len(rows)
        return [[span(" "), *line] for line in (heading, *rows[first:], *rows[:first])]

    def _about(self) -> str:
        variants = self.result.variants if self.result else []
        return "\n".join([self.about, "", LEGEND, "", *(f"{v.label}: {summary(v.settings)}" for v in variants)])

    def keys(self) -> list[Key]:
        more = self.result and len(self.result.standings) > (self._slots(self.result) or self.size.height // 3)
        return [
            each(ARROWS, self._scroll, "←→", "Other variants" if more else ""),
            key("v", self._other_measure, "" if self.result and self.result.against else "Other curve"),
            key("s", self._save, "Save"),
            key("?", self._explain, "About"),
            key("escape c", self._give_up, "Back"),
            key("q", self.app.leave, "Quit"),
        ]

    def _scroll(self, name: str) -> None:
        self.first += sum(STEPS[name])

    def _other_measure(self) -> None:
        if self.result and not self.result.against:
            self.measure = self._shown(self.result).measures[1]

    def _save(self) -> None:
        result = self.result
        if result is None or result.variants[0].runs < result.runs:
            raise QltermError("Wait until all its runs are in.")

        def write(path: Path, replacing: bool) -> None:
            try:
                self._shown(result).save(path, replace=replacing)
                self.news = f"Saved {path}"
            except QltermError as error:
                self.trouble = str(error)
            self.redraw()

        def accept(name: str) -> Page | None:
            path = self.workspace.to_write(name, "" if Path(name.strip()).suffix else ".png")
            check_format(path)
            return unless_it_exists(path, partial(write, path))

        note = (
            f"Goes into {self.workspace.label}. End the name in .png or .svg for a slide, or in .csv for the numbers."
        )
        name = unused_name(self.workspace.folder, self.stem or "comparison", ".png")
        self.app.push_screen(Prompt("Save the figure as", note, accept, f"{name}.png"))

    def _explain(self) -> None:
        self.app.push_screen(Reader("About this race", lambda width: wrap(self._about(), width, self.palette.text)))

    def _give_up(self) -> None:
        self.stop.set()
        self.close()


LEGEND = (
    "Every variant trains on the same seeds. A grid shows the mean of its tables, with the greedy way marked. "
    "Late means the last 100 episodes, or the last fifth. "
    "Greedy wins is the final policy's exact chance of a goal, without "
    "exploring; in a continuous world, greedy return is of ten test episodes. ± is the 95% band of a mean."
)
