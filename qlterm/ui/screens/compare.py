"""Race variants over many seeds: their grids side by side, and their curves as the runs come in."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from qlterm.api.comparing import EXPERIMENTS, Comparison, plan, usual_budget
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
from qlterm.ui.screens.lab import LabScreen
from qlterm.ui.screens.page import Page
from qlterm.ui.widgets.board import Board
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.grid import Grid
from qlterm.ui.widgets.panel import Panel
from qlterm.ui.widgets.races import badges, race_chart, race_table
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


def race_menu(lab_screen: LabScreen) -> Menu:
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

    choices = [
        Choice(f"Textbook: {name}", opener(partial(plan, experiment=name, seed=0), recipe["about"]), recipe["about"])
        for name, recipe in EXPERIMENTS.items()
    ]
    cuts = [dimensions(math.ceil(size / times) for size in world.numbering.sizes) for times in (8, 3, 1)]
    methods = list(dict.fromkeys([*USUAL["methods"]["algorithm"], lab_screen.frame.progress.settings.algorithm]))
    usual = USUAL | {"methods": {"algorithm": methods}}
    for name, vary in (({"bins": {"bins": cuts}} if world.numbering.ranges else {}) | usual).items():
        about = f"Your settings, but with {name} of {', '.join(map(str, *vary.values()))}."
        choices.append(Choice(f"This world: {name}", opener(here(vary), about), about))
    ask = Prompt("Compare", "Any settings, with their values.", typed, "initial-q=0,1 ties=random,first")
    choices.append(Choice("This world: anything…", partial(lab_screen.app.push_screen, ask), "You name the settings."))
    return Menu("Compare over many seeds", choices)


class Race(Page):
    """A comparison, shown as its runs come in."""

    def __init__(self, make: Callable[[], Comparison], about: str, workspace: Workspace) -> None:
        super().__init__()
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
        world = result.variants[0].world
        least = 0 if world.numbering.ranges else min(2 * world.view.shape[1] + 2, 38)
        return max(1, min(SLOTS, len(result.variants), self.size.width // max(least, 20)))

    def redraw(self) -> None:
        result = self.result
        slots = self._slots(result) if result else 0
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
            self.query_one("#standings").styles.height = 1 + min(len(result.variants), max(3, self.size.height // 6))
            curves = self.query_one("#curves", Panel)
            curves.caption(f"Mean {replace(result, measure=self.measure or result.measure).plot().y}, with 95% bands")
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
        return race_chart(
            replace(self.result, measure=self.measure or self.result.measure), width, height, self.palette
        )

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
        more = self.result and len(self.result.variants) > self._slots(self.result)
        return [
            each(ARROWS, self._scroll, "←→", "Other variants" if more else ""),
            key("v", self._other_measure, "" if self.result and self.result.against else "Return or steps"),
            key("?", self._explain, "About"),
            key("escape c", self._give_up, "Back"),
            key("q", self.app.leave, "Quit"),
        ]

    def _scroll(self, name: str) -> None:
        self.first += sum(STEPS[name])

    def _other_measure(self) -> None:
        if self.result and not self.result.against:
            self.measure = "return" if (self.measure or self.result.measure) == "steps" else "steps"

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
