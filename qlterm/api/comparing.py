"""Compare variants of any setting or method over many seeds."""

import csv
import io
import math
import tomllib
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib import resources
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from qlterm.analysis.audit import open_audited
from qlterm.analysis.axes import value_range
from qlterm.analysis.comparison import Entrant, Variant, race
from qlterm.api.policy import File
from qlterm.api.training import split_options
from qlterm.errors import QltermError, suggestion
from qlterm.learning.batch import GoOn
from qlterm.learning.methods import METHODS
from qlterm.learning.options import seeded
from qlterm.learning.records import LENGTHS, RETURNS
from qlterm.learning.run import Run
from qlterm.learning.settings import SYMBOLS
from qlterm.schema import check_range
from qlterm.storage import files
from qlterm.worlds.catalog import Source
from qlterm.worlds.names import DEFAULT
from qlterm.worlds.world import World

_BOOK = tomllib.loads(resources.files("qlterm.analysis").joinpath("experiments.toml").read_text("utf-8"))
EXPERIMENTS: dict[str, dict[str, Any]] = _BOOK["experiments"]
MAX_VARIANTS = 100
MAX_RUNS = 10_000_000


class Plotted(NamedTuple):
    """One line of a plot, with half the width of its 95% band."""

    label: str
    x: Any
    mean: Any
    band: Any


class Plot(NamedTuple):
    """A comparison's lines, and the names of their axes."""

    lines: list[Plotted]
    x: str
    y: str


@dataclass(frozen=True, eq=False)
class Comparison:
    """Variants that race on the same seeds, and their results so far."""

    entrants: list[Entrant] = field(repr=False)
    runs: int
    measure: str = "return"  # or "steps": the curve that tells the story
    against: str = ""  # a varied setting that is the x axis of its plot, in place of episodes
    variants: list[Variant] = field(default_factory=list)

    @property
    def world(self) -> str:
        titles = {entrant.run.world.title for entrant in self.entrants}
        return titles.pop() if len(titles) == 1 else self.entrants[0].run.world.name

    @property
    def unasked(self) -> list[str]:
        """The settings that differ between variants although they were not varied: the preset's doing."""
        settings = [entrant.run.settings for entrant in self.entrants]
        others = [name for name in vars(settings[0]) if name not in (*self.entrants[0].varied, "patience")]
        return [name for name in others if len({one[name] for one in settings}) > 1]

    def plot(self) -> Plot:
        """What the terminal's chart and a figure both show."""
        if not self.against:
            row = LENGTHS if self.measure == "steps" else RETURNS
            lines = [Plotted(v.label, v.episodes, v.curves.mean[row], v.curves.band[row]) for v in self.variants]
            return Plot(lines, "episode", f"{self.measure} per episode")
        groups = defaultdict(list)
        for variant in sorted(self.variants, key=lambda variant: variant.varied[self.against]):
            groups[self.group_of(variant)].append((variant.varied[self.against], *variant.summary("overall_return")))
        lines = [Plotted(label, *np.array(points).T) for label, points in groups.items()]
        return Plot(lines, SYMBOLS.get(self.against, self.against), "return per episode, over all episodes")

    def group_of(self, variant: Variant) -> str:
        """The label of the line on which a variant lies."""
        others = [_label(name, value) for name, value in variant.varied.items() if name != self.against]
        return ", ".join(others) or METHODS[variant.settings.algorithm].title

    def updates(self, workers: int | None = None, go_on: GoOn | None = None) -> Iterator["Comparison"]:
        """Run it, yielding the results so far."""
        for variants in race(self.entrants, self.runs, workers, go_on):
            yield replace(self, variants=variants)

    def rows(self) -> Iterator[dict[str, Any]]:
        """Tidy data, as `pandas.DataFrame` takes it: a row for each variant and episode."""
        names = ("episode", "runs", "mean_return", "return_band", "mean_steps", "steps_band")
        for variant in self.variants:
            mean, band = variant.curves.mean, variant.curves.band
            columns = (
                variant.episodes,
                variant.curves.count[RETURNS],
                mean[RETURNS],
                band[RETURNS],
                mean[LENGTHS],
                band[LENGTHS],
            )
            for point in zip(*(column.tolist() for column in columns), strict=True):
                yield variant.varied | dict(zip(names, point, strict=True))

    def save(self, path: File, *, replace: bool = True) -> None:
        """Write tidy `.csv`, or with the `plot` extra a `.png` or `.svg` figure."""
        path = Path(path).expanduser()
        check_format(path)
        data = self._csv() if path.suffix.lower() == ".csv" else self._figure(path.suffix.lower()[1:])
        files.write(path, data, replace=replace)

    def _csv(self) -> bytes:
        rows = list(self.rows())
        writer = csv.DictWriter(text := io.StringIO(), list(rows[0]) if rows else [], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        return text.getvalue().encode()

    def _figure(self, kind: str) -> bytes:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(8, 4.5), layout="constrained")
        axes, plot = figure.subplots(), self.plot()
        for index, (label, x, mean, band) in enumerate(plot.lines):
            stroke = ["-", "--", ":"][index // 10 % 3]
            (line,) = axes.plot(x, mean, stroke, marker="o" if self.against else "", label=label)
            axes.fill_between(x, mean - band, mean + band, color=line.get_color(), alpha=0.2, lw=0)
        low, high = value_range([line.mean for line in plot.lines])
        margin = (high - low) / 20
        axes.set(xlabel=plot.x, ylabel=plot.y, ylim=(low - margin, high + margin))
        axes.set_title(f"{self.world}: mean of {self.runs:,} runs, with 95% bands", parse_math=False)
        figure.legend(loc="outside right upper")
        figure.savefig(picture := io.BytesIO(), format=kind, dpi=150)
        return picture.getvalue()


def check_format(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".png", ".svg"):
        raise QltermError("A comparison is written as .csv, .png or .svg; end the name with one of them.")
    if path.suffix.lower() != ".csv" and not find_spec("matplotlib"):
        raise QltermError("A figure needs matplotlib, which the `plot` extra brings: pip install matplotlib")


def plan(
    world: Source | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    runs: int | None = None,
    experiment: str | None = None,
    **options: Any,
) -> Comparison:
    """A comparison that is checked and ready, but not yet run."""
    split_options(options)  # refuses a name that is not known, even one that is None
    options, recipe = {name: value for name, value in options.items() if value is not None}, {}
    if experiment is not None:
        if experiment not in EXPERIMENTS:
            raise QltermError(f"There is no experiment {experiment}. {suggestion(experiment, EXPERIMENTS)}")
        recipe = EXPERIMENTS[experiment]
        vary = {name: values for name, values in recipe["vary"].items() if name not in options} | dict(vary or {})
        options = _BOOK["common"] | recipe["options"] | options
        if "max_episode_steps" in options.get("env_args", ()):
            del options["max_steps"]
        options["epsilon_min"] = min(options["epsilon_min"], options["epsilon"])
    choices = {name.replace("-", "_"): [v] if isinstance(v, str) else list(v) for name, v in (vary or {}).items()}
    check_range("The number of variants", math.prod(map(len, choices.values())), 1, MAX_VARIANTS)
    check_range("runs", runs := (200 if recipe else 20) if runs is None else runs, 1, MAX_RUNS)
    if {"seed", "env_args"} & choices.keys():
        raise QltermError("All variants run on the same seeds; an environment's argument is varied as env.NAME.")
    options["seed"] = seeded({"seed": options.get("seed")})["seed"]
    base = open_audited(recipe.get("world", DEFAULT) if world is None else world, **split_options(options)[0])
    shared, combinations = split_options(options)[1], product(*choices.values())
    entrants = [
        _entrant(base, shared, dict(zip(choices, values, strict=True)), bool(recipe)) for values in combinations
    ]
    against = recipe.get("against", "")
    return Comparison(
        entrants, runs, recipe.get("measure", "return"), against if len(choices.get(against, ())) > 1 else ""
    )


def _entrant(base: World, shared: dict[str, Any], own: dict[str, Any], steady: bool) -> Entrant:
    """With `steady`, a varied ε stays constant, as the textbook's does."""
    for_env = {name.removeprefix("env."): value for name, value in own.items() if name.startswith("env.")}
    rest = {name: value for name, value in own.items() if not name.startswith("env.")}
    for_world, varied = split_options(rest | {"env_args": for_env or None})
    learning = shared | varied | ({"epsilon_min": varied["epsilon"]} if steady and "epsilon" in varied else {})
    if learning.get("preset", "auto") == "auto" and not learning.keys() & {"episodes", "steps"}:
        # Curves need a common length, and auto budgets in steps. An unknown world may never end an episode.
        learning |= {"episodes": 1000} | ({} if base.model or base.max_steps <= 1000 else {"steps": 1_000_000})
    run, own = Run(open_audited(base, **for_world), learning), own | varied
    return Entrant(", ".join(_label(*item) for item in own.items()) or run.method.title, own, run)


def _label(name: str, value: Any) -> str:
    if name == "algorithm":
        return METHODS[value].title
    if name == "slippery":
        return "slippery" if value else "firm"
    label = SYMBOLS.get(name, name.removeprefix("env.").replace("_", " "))
    return f"{label} {value:g}" if isinstance(value, float) else f"{label} {value}"


def compare(
    world: Source | None = None,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    runs: int | None = None,
    experiment: str | None = None,
    workers: int | None = None,
    **options: Any,
) -> Comparison:
    """Train every combination of the values in `vary`, each on the seeds `seed`, `seed + 1` and so on.

    Other options are those of `train`. Runs go through joblib: on all cores, unless `workers` or
    `joblib.parallel_config` says otherwise.
    """
    return deque(plan(world, vary, runs, experiment, **options).updates(workers), maxlen=1)[0]
