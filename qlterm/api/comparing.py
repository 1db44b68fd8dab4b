"""Compare variants of any setting or method over many seeds."""

import math
import tomllib
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from importlib import resources
from itertools import islice, product
from typing import Any

from qlterm.analysis.audit import open_audited
from qlterm.analysis.comparison import Entrant
from qlterm.api.fixed import as_option
from qlterm.api.progress import progress_line
from qlterm.api.results import Comparison, label_of
from qlterm.api.rules import with_rules
from qlterm.api.signatures import with_options
from qlterm.api.training import split_options
from qlterm.errors import QltermError, suggestion
from qlterm.learning.options import python_name, seeded
from qlterm.learning.records import BINS
from qlterm.learning.run import Run
from qlterm.schema import check_range
from qlterm.worlds.catalog import Source
from qlterm.worlds.names import DEFAULT
from qlterm.worlds.options import WorldOptions
from qlterm.worlds.programs import names_a_program
from qlterm.worlds.world import World

_BOOK = tomllib.loads(resources.files("qlterm.analysis").joinpath("experiments.toml").read_text("utf-8"))
EXPERIMENTS: dict[str, dict[str, Any]] = _BOOK["experiments"]
COMMON_OPTIONS: dict[str, Any] = _BOOK["common"]
MAX_VARIANTS = 10_000
MAX_KEPT = 4 << 30  # bytes of every run's curves and table
MAX_RUNS = 10_000_000
Configurations = Iterable[Mapping[str, Any]]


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
    split_options(options | {"policy": None})  # refuses a name that is not known, even one that is None
    options, recipe = {name: value for name, value in options.items() if value is not None}, {}
    if vary is not None and not isinstance(vary, Mapping):  # a list can only be of configurations
        if configurations is not None:
            raise QltermError('vary is a dict of options, each with its values, such as {"alpha": [0.1, 0.5]}.')
        return plan(world, None, runs, experiment, vary, keep, **options)
    if experiment is not None:
        if experiment not in EXPERIMENTS:
            raise QltermError(f"There is no experiment {experiment}. {suggestion(experiment, EXPERIMENTS)}")
        recipe = EXPERIMENTS[experiment]
        own = {} if configurations else recipe.get("vary", {})
        if not configurations and "configurations" in recipe:
            taken = {*options, *map(python_name, vary or {})}
            kept = [{k: v for k, v in one.items() if k not in taken} for one in recipe["configurations"]]
            configurations = [one for place, one in enumerate(kept) if one not in kept[:place]]
        vary = {name: values for name, values in own.items() if name not in options} | dict(vary or {})
        options = experiment_options(experiment, options)
    combinations = _combinations(vary or {}, configurations)
    check_range("runs", runs := recipe.get("runs", 200 if recipe else 20) if runs is None else runs, 1, MAX_RUNS)
    options["seed"] = seeded({"seed": options.get("seed")})["seed"]
    fixed = options.pop("policy", None)
    base = open_audited(recipe.get("world", DEFAULT) if world is None else world, **split_options(options)[0])
    for_world, shared = split_options(options)
    shared |= as_option(fixed, base)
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
    usual = "error" if entrants[0].run.predicts else "earnings" if base.changes else "return"
    limits = recipe.get("limits") if varied == bool(against) else None
    measure, labelled = recipe.get("measure", usual), configurations is not None
    against = against if varied else ""
    return Comparison(entrants, runs, measure, against, labelled=labelled, limits=limits and tuple(limits))


def experiment_options(name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The book's settings, under those that are given. ε stays constant, unless they say otherwise."""
    options: dict[str, Any] = COMMON_OPTIONS | EXPERIMENTS[name]["options"]
    if given.keys() & {"steps", "episodes"} and "steps" in options:
        del options["steps"]
    options |= given
    if "max_episode_steps" in options.get("env_args", ()):
        del options["max_steps"]
    return options | {"epsilon_min": min(float(options["epsilon_min"]), float(options["epsilon"]))}


def _combinations(vary: Mapping[str, Iterable[Any]], configurations: Configurations | None) -> list[dict[str, Any]]:
    """Each configuration with each choice of the values."""
    given = [{}] if configurations is None else list(islice(configurations, MAX_VARIANTS + 1))
    if not all(isinstance(one, Mapping) for one in given):
        raise QltermError('configurations is a list of dicts, such as [{"algorithm": "sarsa", "alpha": 0.5}].')
    choices = {name: [v] if isinstance(v, str) or not isinstance(v, Iterable) else list(v) for name, v in vary.items()}
    check_range("The number of variants", len(given) * math.prod(map(len, choices.values())), 1, MAX_VARIANTS)
    combinations = [
        {python_name(str(name)): value for name, value in (*one.items(), *zip(choices, values, strict=True))}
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
    return Entrant(str(label or ", ".join(label_of(*item) for item in own.items()) or run.method.title), own, run)


def usual_budget(world: World) -> dict[str, int]:
    """Curves need a common length, and auto budgets in steps. An unknown world may never end an episode."""
    if world.changes:
        return {"steps": 3 * world.changes[-1]}
    if world.dynamics.compiled and world.numbering.ranges:
        return {"episodes": 30_000}
    return {"episodes": 1000} | (
        {} if world.max_steps <= 1000 or (world.model and world.model.ends) else {"steps": 1_000_000}
    )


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
    runs: the seeds for each; 20, or in an experiment its own number.
    experiment: one of the textbook's, such as cliff or bandit. `qlterm book --list` has them all.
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
