"""Compare variants of any setting or method over many seeds."""

import csv
import io
import math
import tomllib
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib import resources
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np

from qlterm.analysis.audit import open_audited
from qlterm.analysis.comparison import Entrant, Variant, race
from qlterm.api.figures import Plot, Plotted, can_draw, figure_of
from qlterm.api.policy import File
from qlterm.api.progress import progress_line
from qlterm.api.rules import with_rules
from qlterm.api.signatures import with_options
from qlterm.api.training import split_options
from qlterm.errors import QltermError, suggestion
from qlterm.learning.batch import GoOn
from qlterm.learning.methods import METHODS
from qlterm.learning.options import seeded
from qlterm.learning.records import BINS, LENGTHS, RETURNS
from qlterm.learning.run import Run
from qlterm.learning.settings import SYMBOLS
from qlterm.schema import check_range
from qlterm.storage import files
from qlterm.words import counted, inert
from qlterm.worlds.catalog import Source
from qlterm.worlds.names import DEFAULT
from qlterm.worlds.options import WorldOptions
from qlterm.worlds.programs import names_a_program
from qlterm.worlds.world import World

_BOOK = tomllib.loads(resources.files("qlterm.analysis").joinpath("experiments.toml").read_text("utf-8"))
EXPERIMENTS: dict[str, dict[str, Any]] = _BOOK["experiments"]
MAX_VARIANTS = 10_000
MAX_KEPT = 4 << 30  # bytes of every run's curves and table
MOST_DRAWN = 30  # variants in a figure
MAX_RUNS = 10_000_000
Configurations = Iterable[Mapping[str, Any]]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Variants that race on the same seeds, and their results so far."""

    entrants: list[Entrant]
    runs: int
    measure: str = "return"  # or "steps": the curve that tells the story
    against: str = ""  # a varied setting that is the x axis of its plot, in place of episodes
    variants: list[Variant] = field(default_factory=list)
    labelled: bool = False  # its variants came as a list, so what is varied may not tell them apart

    def __repr__(self) -> str:
        variants, runs = counted(len(self.entrants), "variant"), counted(self.runs, "run")
        return f"<Comparison: {variants} on {self.world}, {runs} of each>"

    def _repr_html_(self) -> str:
        from qlterm.ui.notebook import comparison_html

        return comparison_html(self)

    def leaders(self, count: int) -> "Comparison":
        """Itself; or if it has more variants than that, the best by their final return, the best first."""
        if len(self.variants) <= count:
            return self
        finals = np.nan_to_num([variant.summary("final_return")[0] for variant in self.variants], nan=-np.inf)
        return replace(self, variants=[self.variants[place] for place in np.argsort(-finals, kind="stable")[:count]])

    @property
    def world(self) -> str:
        titles = {entrant.run.world.title for entrant in self.entrants}
        return titles.pop() if len(titles) == 1 else self.entrants[0].run.world.name

    @property
    def notes(self) -> list[str]:
        """On its methods."""
        return list(dict.fromkeys(filter(None, (entrant.run.method.note for entrant in self.entrants))))

    @property
    def unasked(self) -> list[str]:
        """The settings that differ between variants although they were not varied: the preset's doing."""
        settings = [entrant.run.settings for entrant in self.entrants]
        varied = {name for entrant in self.entrants for name in entrant.varied}
        others = [name for name in vars(settings[0]) if name not in (*varied, "patience")]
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
        return Plot(
            lines, SYMBOLS.get(self.against, self.against), "return per episode, over all episodes", dotted=True
        )

    def group_of(self, variant: Variant) -> str:
        """The label of the line on which a variant lies."""
        others = [_label(name, value) for name, value in variant.varied.items() if name != self.against]
        return ", ".join(others) or METHODS[variant.settings.algorithm].title

    def updates(
        self,
        workers: int | None = None,
        go_on: GoOn | None = None,
        tell: Callable[[float], object] = lambda share: None,
    ) -> Iterator["Comparison"]:
        """Run it, yielding the results so far. `tell` hears more often of the share that is done."""
        for variants in race(self.entrants, self.runs, workers, go_on, tell):
            yield replace(self, variants=variants)

    def rows(self) -> Iterator[dict[str, Any]]:
        """Tidy data, as `pandas.DataFrame` takes it: a row for each variant and episode."""
        names = ("episode", "runs", "mean_return", "return_band", "mean_steps", "steps_band")
        varied = dict.fromkeys(name for variant in self.variants for name in variant.varied)
        for variant in self.variants:
            own = ({"label": variant.label} if self.labelled else {}) | varied | variant.varied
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
                yield own | dict(zip(names, point, strict=True))

    def save(self, path: File, *, replace: bool = True) -> None:
        """Write tidy `.csv`, or with the `plot` extra a `.png` or `.svg` figure."""
        path = Path(path).expanduser()
        check_format(path)
        data = self._csv() if path.suffix.lower() == ".csv" else self.figure(path.suffix.lower()[1:])
        files.write(path, data, replace=replace)

    def _csv(self) -> bytes:
        rows = list(self.rows())
        writer = csv.DictWriter(text := io.StringIO(), list(rows[0]) if rows else [], lineterminator="\n")
        writer.writeheader()
        writer.writerows(row | {"label": inert(row["label"])} if self.labelled else row for row in rows)
        return text.getvalue().encode()

    def figure(self, kind: str) -> bytes:
        """As png or svg."""
        shown = self.leaders(MOST_DRAWN)
        some = f"the best {MOST_DRAWN} of {len(self.variants):,}, " * (shown is not self)
        return figure_of(shown.plot(), f"{self.world}: {some}mean of {self.runs:,} runs, with 95% bands", kind)


def check_format(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".png", ".svg"):
        raise QltermError("A comparison is written as .csv, .png or .svg; end the name with one of them.")
    if path.suffix.lower() != ".csv" and not can_draw():
        raise QltermError("A figure needs matplotlib, which the `plot` extra brings: pip install matplotlib")


def plan(
    world: Source | None = None,
    vary: Mapping[str, Iterable[Any]] | Configurations | None = None,
    runs: int | None = None,
    experiment: str | None = None,
    configurations: Configurations | None = None,
    keep: bool = False,
    **options: Any,
) -> Comparison:
    """A comparison that is checked and ready, but not yet run."""
    split_options(options)  # refuses a name that is not known, even one that is None
    options, recipe = {name: value for name, value in options.items() if value is not None}, {}
    if vary is not None and not isinstance(vary, Mapping):  # a list can only be of configurations
        if configurations is not None:
            raise QltermError('vary is a dict of options, each with its values, such as {"alpha": [0.1, 0.5]}.')
        return plan(world, None, runs, experiment, vary, keep, **options)
    if experiment is not None:
        if experiment not in EXPERIMENTS:
            raise QltermError(f"There is no experiment {experiment}. {suggestion(experiment, EXPERIMENTS)}")
        recipe = EXPERIMENTS[experiment]
        own = {} if configurations else recipe["vary"]
        vary = {name: values for name, values in own.items() if name not in options} | dict(vary or {})
        options = _BOOK["common"] | recipe["options"] | options
        if "max_episode_steps" in options.get("env_args", ()):
            del options["max_steps"]
        options["epsilon_min"] = min(options["epsilon_min"], options["epsilon"])
    combinations = _combinations(vary or {}, configurations)
    check_range("runs", runs := (200 if recipe else 20) if runs is None else runs, 1, MAX_RUNS)
    options["seed"] = seeded({"seed": options.get("seed")})["seed"]
    base = open_audited(recipe.get("world", DEFAULT) if world is None else world, **split_options(options)[0])
    for_world, shared = split_options(options)
    worlds: dict[str, World] = {}

    def world_with(changes: WorldOptions) -> World:
        """A program's class has to be called again for other arguments."""
        if (key := repr(changes)) in worlds:
            return worlds[key]
        if (args := changes.get("env_args")) and isinstance(world, str) and names_a_program(world):
            merged: WorldOptions = {"env_args": {**(for_world.get("env_args") or {}), **args}}
            return worlds.setdefault(key, open_audited(world, **for_world | changes | merged))
        return worlds.setdefault(key, open_audited(base, **changes))

    entrants = [_entrant(world_with, shared, own, bool(recipe)) for own in combinations]
    if keep:
        size = runs * sum(one.run.q.nbytes + 16 * min(one.run.settings.last_episode, BINS) for one in entrants)
        if size > MAX_KEPT:
            raise QltermError(f"Keeping every run would take {size / 2**30:.1f} GB, and the limit is {MAX_KEPT >> 30}.")
        entrants = [replace(entrant, keep=True) for entrant in entrants]
    against = recipe.get("against", "")
    varied = len({own.get(against) for own in combinations}) > 1 and all(against in own for own in combinations)
    return Comparison(
        entrants, runs, recipe.get("measure", "return"), against if varied else "", labelled=configurations is not None
    )


def _combinations(vary: Mapping[str, Iterable[Any]], configurations: Configurations | None) -> list[dict[str, Any]]:
    """Each configuration with each choice of the values."""
    given = [{}] if configurations is None else list(islice(configurations, MAX_VARIANTS + 1))
    if not all(isinstance(one, Mapping) for one in given):
        raise QltermError('configurations is a list of dicts, such as [{"algorithm": "sarsa", "alpha": 0.5}].')
    choices = {name: [v] if isinstance(v, str) or not isinstance(v, Iterable) else list(v) for name, v in vary.items()}
    check_range("The number of variants", len(given) * math.prod(map(len, choices.values())), 1, MAX_VARIANTS)
    combinations = [
        {str(name).replace("-", "_"): value for name, value in (*one.items(), *zip(choices, values, strict=True))}
        for one in given
        for values in product(*choices.values())
    ]
    if any({"seed", "env_args"} & own.keys() for own in combinations):
        raise QltermError("All variants run on the same seeds; an environment's argument is varied as env.NAME.")
    return combinations


def _entrant(
    world_with: Callable[[WorldOptions], World], shared: dict[str, Any], own: dict[str, Any], steady: bool
) -> Entrant:
    """With `steady`, a varied ε stays constant, as the textbook's does."""
    own = dict(own)
    label = own.pop("label", None)
    for_env = {name.removeprefix("env."): value for name, value in own.items() if name.startswith("env.")}
    rest = {name: value for name, value in own.items() if not name.startswith("env.")}
    for_world, varied = split_options(rest | {"env_args": for_env or None})
    learning = shared | varied | ({"epsilon_min": varied["epsilon"]} if steady and "epsilon" in varied else {})
    if learning.get("preset", "auto") == "auto" and not learning.keys() & {"episodes", "steps"}:
        learning |= usual_budget(world_with({}))
    run, own = Run(world_with(for_world), learning), own | varied
    return Entrant(str(label or ", ".join(_label(*item) for item in own.items()) or run.method.title), own, run)


def usual_budget(world: World) -> dict[str, int]:
    """Curves need a common length, and auto budgets in steps. An unknown world may never end an episode."""
    if world.dynamics.compiled and world.numbering.ranges:
        return {"episodes": 30_000}
    return {"episodes": 1000} | (
        {} if world.max_steps <= 1000 or (world.model and world.model.ends) else {"steps": 1_000_000}
    )


def _label(name: str, value: Any) -> str:
    if name == "algorithm":
        return METHODS[value].title
    if name == "slippery":
        return "slippery" if value else "firm"
    label = SYMBOLS.get(name, name.removeprefix("env.").replace("_", " "))
    return f"{label} {value:.10g}" if isinstance(value, float) else f"{label} {value}"


@with_options
def compare(
    world: Source | None = None,
    *,
    vary: Mapping[str, Iterable[Any]] | Configurations | None = None,
    configurations: Configurations | None = None,
    runs: int | None = None,
    experiment: str | None = None,
    keep: bool = False,
    workers: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Comparison:
    """Train up to 10,000 variants, each on the seeds `seed`, `seed + 1` and so on.

    vary: options, each with its values. Every combination is a variant.
    configurations: a list of dicts of options, each of which is a variant, and may have a "label".
    runs: the seeds for each; 20, or 200 in an experiment.
    experiment: one of the textbook's: cliff, cliff-step-size, windy or maze.
    keep: keep every run, as each variant's `returns`, `steps` and `tables`.
    workers: the cores to use; all, unless `joblib.parallel_config` says otherwise.
    progress: whether a long call shows a line of progress; by default in a terminal or a notebook.
    """
    comparison = plan(
        world, with_rules(vary), runs, experiment, with_rules(configurations), keep, **with_rules(options)
    )
    for note in comparison.notes:
        warnings.warn(note, stacklevel=2)
    with progress_line("comparing", progress) as line:
        return deque(comparison.updates(workers, tell=line.reach), maxlen=1)[0]
