"""The textbook's figures, each of which opens live with the book's own settings."""

import tomllib
from dataclasses import dataclass
from importlib import resources
from typing import Any

import msgspec

from qlterm.api.comparing import COMMON_OPTIONS, EXPERIMENTS, plan
from qlterm.errors import QltermError, suggestion
from qlterm.lab.commands import Command, Deed
from qlterm.lab.dials import Plan
from qlterm.lab.lab import Lab
from qlterm.lab.workspace import Workspace
from qlterm.learning.catalog import own_settings
from qlterm.learning.run import Run
from qlterm.learning.settings import COMMON
from qlterm.worlds.catalog import open_world


class Figure(msgspec.Struct, frozen=True):
    """book.toml says what each key means."""

    place: str
    title: str
    about: str = ""
    race: str = ""
    runs: str = ""
    first: int = 0
    world: str = ""
    options: dict[str, Any] = {}
    plan: Plan | None = None

    @property
    def number(self) -> str:
        return self.place.split()[1]

    @property
    def chapter(self) -> str:
        return self.number.partition(".")[0]

    @property
    def caption(self) -> str:
        return (
            f"{self.place}: {self.about[0].lower()}{self.about[1:]}" if self.about else EXPERIMENTS[self.race]["about"]
        )

    def variants(self, seed: int) -> dict[str, Run]:
        """Its single runs, by their labels."""
        if self.race:
            return {one.label: one.run for one in plan(experiment=self.runs or self.race, seed=seed).entrants}
        world = open_world(self.world)
        if self.plan:
            return {"": Run(world, {"seed": seed})}
        options = {name: value for name, value in COMMON_OPTIONS.items() if name != "max_steps"} | self.options
        options |= {"seed": seed, "epsilon_min": options["epsilon"], "gamma": options.get("gamma", world.recipe.gamma)}
        return {"": Run(world, options)}


_BOOK = tomllib.loads(resources.files(__package__).joinpath("book.toml").read_text("utf-8"))
CHAPTERS: dict[str, str] = _BOOK["chapters"]
FIGURES = msgspec.convert(_BOOK["figures"], dict[str, Figure])


def find_figure(wanted: str) -> str:
    """Its name, from that or from its number. Where a figure and an example share a number, it means the figure."""
    known = {figure.number: name for name, figure in sorted(FIGURES.items(), key=lambda item: item[1].place)}
    known |= {figure.place.lower(): name for name, figure in FIGURES.items()} | {name: name for name in FIGURES}
    if (key := " ".join(wanted.lower().split())) not in known:
        hint = suggestion(key, FIGURES)
        raise QltermError(f"There is no figure {wanted}. {hint if hint.startswith('Did') else '--list has them all.'}")
    return known[key]


@dataclass(frozen=True)
class OpenFigure(Command):
    """One run of a figure, paused at its start."""

    name: str
    seed: int
    variant: int | None = None
    waiting = "opening the figure"

    def prepare(self, workspace: Workspace) -> Deed:
        figure = FIGURES[self.name]
        run = list(figure.variants(self.seed).values())[figure.first if self.variant is None else self.variant]
        if not figure.plan:  # each setting is spelled out, so that no preset follows the user to another world
            names = [name for name in (*COMMON, *own_settings(run.settings)) if name != "preset"]
            run = Run(run.world, {name: run.settings[name] for name in names})

        def open_it(lab: Lab) -> None:
            if lab.replace(run, figure.caption):
                lab.tells = False
                if figure.plan:
                    lab.solve(figure.plan)

        return open_it
