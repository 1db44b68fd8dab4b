"""Race variants over the same seeds, on every core, with the same result for any number of workers."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from qlterm.analysis.exact import greedy, score
from qlterm.learning.run import Run
from qlterm.learning.settings import Settings
from qlterm.worlds.model import Floats, Ints
from qlterm.worlds.world import World

GoOn = Callable[[], bool]  # asked between slices of training
SUMMARY = ("overall_return", "final_return", "final_steps", "greedy_return", "greedy_success")


@dataclass(frozen=True, eq=False)
class Moments:
    """Running sums from which a mean and its 95% band follow, however many runs there are."""

    count: Floats
    total: Floats
    squares: Floats

    @classmethod
    def of(cls, samples: Floats) -> "Moments":
        """Over the first axis, leaving out NaN."""
        known = ~np.isnan(samples)
        samples = np.where(known, samples, 0.0)
        return cls(known.sum(axis=0), samples.sum(axis=0), (samples * samples).sum(axis=0))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def mean(self) -> Floats:
        return self.total / np.where(self.count, self.count, np.nan)

    @property
    def band(self) -> Floats:
        """Half the width of the mean's 95% confidence interval; 0 for a single run."""
        freedom = np.maximum(self.count - 1, 1)
        variance = np.maximum(self.squares - self.total * self.mean, 0) / freedom
        # Student's t quantile: a series in 1 / freedom that is within 1% from two runs up.
        quantile = 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3 + 3.0 / freedom**4
        band: Floats = quantile * np.sqrt(variance / np.maximum(self.count, 1))
        return band


@dataclass(frozen=True, eq=False)
class Variant:
    """One variant's results over the runs so far. Run i had the seed `settings.seed + i`."""

    label: str
    varied: dict[str, Any]
    world: World
    settings: Settings
    runs: int
    episodes: Ints  # the episode, counted from 1, at which each point of the curves ends
    curves: Moments  # (return and steps, points)
    summaries: Moments  # in the order of SUMMARY
    tables: Floats  # summed

    @property
    def mean_return(self) -> Floats:
        return self.curves.mean[0]  # type: ignore[no-any-return]

    @property
    def mean_steps(self) -> Floats:
        return self.curves.mean[1]  # type: ignore[no-any-return]

    @property
    def mean_q(self) -> Floats:
        return self.tables / self.runs

    def likeliest_walk(self) -> tuple[int, ...]:
        """The states that the mean table's greedy policy passes, if every move goes as meant."""
        if (model := self.world.model) is None:
            return ()
        way = min(self.world.layout.straight, model.reward.shape[2] - 1)
        walk, state = dict[int, None](), int(model.start.argmax())
        while model.live[state] and state not in walk:
            walk[state], state = None, int(model.next_state[state, self.tables[state].argmax(), way])
        return tuple(walk)

    def summary(self, name: str) -> tuple[float, float]:
        """The mean of one of SUMMARY, and its 95% band. `final` is the last 100 episodes, or last fifth."""
        index = SUMMARY.index(name)
        return float(self.summaries.mean[index]), float(self.summaries.band[index])


@dataclass(frozen=True, eq=False)
class Entrant:
    label: str
    varied: dict[str, Any]
    run: Run  # at step 0


def race(
    entrants: list[Entrant], runs: int, workers: int | None = None, go_on: GoOn | None = None
) -> Iterator[list[Variant]]:
    """Yield the results so far whenever every variant has had another batch of seeds."""
    import joblib

    for entrant in entrants:
        entrant.run.warm_up()
    grids = [_grid(entrant.run, go_on) for entrant in entrants]
    # Batches depend on the job alone and are summed in order, so rounding is the same for any workers.
    size = int(np.clip(runs // 16, 1, 64))
    batches = (
        joblib.delayed(_batch)(entrant, grid, range(first, min(first + size, runs)), go_on)
        for first in range(0, runs, size)
        for entrant, grid in zip(entrants, grids, strict=True)
    )
    # The compiled loop lets go of the interpreter; a real environment's Python does not.
    threads = go_on is not None or all(entrant.run.world.model for entrant in entrants)
    jobs = workers or joblib.parallel.get_active_backend()[1] or -1
    results = joblib.Parallel(jobs, return_as="generator", prefer="threads" if threads else "processes")(batches)
    variants: list[Variant] = []
    try:
        for count, batch in enumerate(results):
            index = count % len(entrants)
            variants[index : index + 1] = [batch if count < len(entrants) else _merged(variants[index], batch)]
            if index == len(entrants) - 1:
                yield list(variants)
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the batches that it drops
            results.close()


def _train(template: Run, index: int, go_on: GoOn | None) -> Run:
    run = template.reseeded(template.settings.seed + index)
    if run.world.model is None and run.world.recipe.env_id is None:
        run.world = run.world.twin()
    while not run.ending and (go_on is None or go_on()):
        run.advance(1_000_000 if run.world.model else 5_000)
    return run


def _grid(template: Run, go_on: GoOn | None) -> Ints:
    """The episodes at which curves have points: those of the budget, or else of the first seed's run."""
    settings = template.settings
    if settings.episodes is None or settings.steps is not None or settings.tolerance is not None:
        return _train(template, 0, go_on).history.episodes
    width = 1 << max(0, (settings.episodes - 1).bit_length() - 10)
    return np.minimum(np.arange(width, settings.episodes + width, width), settings.episodes)


def _batch(entrant: Entrant, grid: Ints, indices: range, go_on: GoOn | None) -> Variant:
    template, model = entrant.run, entrant.run.world.model
    curves = np.full((len(indices), 2, len(grid)), np.nan)
    summaries = np.full((len(indices), len(SUMMARY)), np.nan)
    tables = np.zeros_like(template.q)
    for row, index in enumerate(indices):
        run = _train(template, index, go_on)
        tables += run.q
        if episodes := run.episode:
            width = 1 << int(run.cursor["shift"])
            sums = run.totals[: -(-episodes // width), :2]
            tail = -(-min(100, -(-episodes // 5)) // width)
            late = sums[-tail:].sum(axis=0) / (episodes - (len(sums) - tail) * width)
            summaries[row, :3] = sums[:, 0].sum() / episodes, *late
            if width == 1 and len(grid) and grid[0] == 1:
                curves[row, :, :episodes] = sums[: len(grid)].T
            else:
                history = run.history
                for curve, values in zip(curves[row], (history.returns, history.lengths), strict=True):
                    curve[:] = np.interp(grid, history.episodes, values, right=np.nan)
        if model:
            summaries[row, 3:] = score(model, greedy(run.q), 0.0, run.world.max_steps)[:2]
    return Variant(
        entrant.label, entrant.varied, template.world, template.settings, len(indices), grid,
        Moments.of(curves), Moments.of(summaries), tables,
    )  # fmt: skip


def _merged(first: Variant, second: Variant) -> Variant:
    return Variant(
        first.label, first.varied, first.world, first.settings, first.runs + second.runs, first.episodes,
        first.curves + second.curves, first.summaries + second.summaries, first.tables + second.tables,
    )  # fmt: skip
