"""Race variants over the same seeds, on every core, with the same result for any number of workers."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from qlterm.analysis.readings import Readout, with_gauge
from qlterm.analysis.sampled import sample
from qlterm.analysis.scoring import WALK, Walks
from qlterm.errors import QltermError
from qlterm.learning.batch import Batch, GoOn, train_alone, train_batch
from qlterm.learning.policies import greedy, greedy_actions, taken
from qlterm.learning.records import LENGTHS, RETURNS
from qlterm.learning.run import Run
from qlterm.learning.settings import Settings
from qlterm.worlds.dynamics import Arms
from qlterm.worlds.model import Floats, Ints
from qlterm.worlds.world import World

BATCH_BYTES = 32 << 20
FEW = 8  # variants; with more, there are batches enough for all cores even if each is larger
TEST_EPISODES = 10  # of each run's greedy policy, in a simulated world
LATE = 100  # the last episodes that count as final, unless they are over a fifth
SUMMARY: tuple[str, ...] = ("overall_return", "final_return", "final_steps", "greedy_return", "greedy_success")
SUMMARY += ("overall_error", "final_error", "final_optimal", "final_earnings")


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
        """Half the width of the mean's 95% confidence interval; NaN for a single run."""
        freedom = np.maximum(self.count - 1, 1)
        variance = np.maximum(self.squares - self.total * self.mean, 0) / freedom
        # Student's t quantile: a series in 1 / freedom that is within 1% from two runs up.
        quantile = 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3 + 3.0 / freedom**4
        band: Floats = quantile * np.sqrt(variance / np.where(self.count > 1, self.count, np.nan))
        return band


class Kept(NamedTuple):
    """What came of each run of a batch, along the first axis."""

    curves: Floats  # (runs, return and steps, points)
    tables: Floats


@dataclass(frozen=True, eq=False, repr=False)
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
    table_sum: Floats
    kept: tuple[Kept, ...] = ()  # if every run is to be kept
    reading: Readout | None = None
    readings: Moments | None = None

    def __repr__(self) -> str:
        return f"<Variant: {self.label}, {self.runs:,} runs, final return {self.summary('final_return')[0]:.4g}>"

    @cached_property
    def _each(self) -> Kept:
        if not self.kept:
            raise QltermError("Only means were kept. For each run's curves and table, compare with keep=True.")
        return Kept(*map(np.concatenate, zip(*self.kept, strict=True)))

    @property
    def returns(self) -> Floats:
        """By run and point of the curve; NaN past a run's last episode."""
        return self._each.curves[:, RETURNS]

    @property
    def steps(self) -> Floats:
        return self._each.curves[:, LENGTHS]

    @property
    def tables(self) -> Floats:
        """By run, state and action."""
        return self._each.tables

    @property
    def mean_return(self) -> Floats:
        return self.curves.mean[RETURNS]  # type: ignore[no-any-return]

    @property
    def mean_steps(self) -> Floats:
        return self.curves.mean[LENGTHS]  # type: ignore[no-any-return]

    @property
    def mean_error(self) -> Floats | None:
        """Under a fixed policy: the root mean square distance from its true values, as each point's episode ends."""
        return self._read("error")

    @property
    def share_optimal(self) -> Floats | None:
        """Where one choice decides an episode, as with a bandit: the runs that made a best one, in each point's."""
        return self._read("optimal")

    @property
    def cumulative_reward(self) -> Floats | None:
        """In a world that changes: all rewards so far, at each of the steps in `reading.at`."""
        return self._read("earnings")

    def _read(self, name: str) -> Floats | None:
        return self.readings.mean if self.reading and self.readings and self.reading.name == name else None

    @property
    def mean_q(self) -> Floats:
        return self.table_sum / self.runs

    def likeliest_walk(self) -> tuple[int, ...]:
        """The states that the mean table's greedy policy passes, if every move goes as meant."""
        if (model := self.world.model) is None:
            return ()
        onward = taken(model.meant, greedy_actions(self.table_sum))
        walk, state = dict[int, None](), model.likeliest_start
        while model.live[state] and state not in walk:
            walk[state], state = None, int(onward[state])
        return tuple(walk)

    def summary(self, name: str) -> tuple[float, float]:
        """The mean of one of SUMMARY, and its 95% band. `final` is the last 100 episodes, or last fifth."""
        index = SUMMARY.index(name)
        return float(self.summaries.mean[index]), float(self.summaries.band[index])


@dataclass(frozen=True, eq=False)
class Entrant:
    """One variant of a comparison, before it has run."""

    label: str
    varied: dict[str, Any]
    run: Run  # at step 0
    keep: bool = False  # every run's curves and table


def race(
    entrants: list[Entrant],
    runs: int,
    workers: int | None = None,
    go_on: GoOn | None = None,
    tell: Callable[[float], object] = lambda share: None,
) -> Iterator[list[Variant]]:
    """Yield the results so far whenever every variant has had another batch of seeds. `tell` hears of each batch."""
    import joblib

    grids = [_grid(entrant.run, go_on) for entrant in entrants]
    runs_of, readings = zip(*map(with_gauge, (entrant.run for entrant in entrants), grids), strict=True)
    entrants = [replace(entrant, run=run) for entrant, run in zip(entrants, runs_of, strict=True)]
    for run in {entrant.run.build: entrant.run for entrant in entrants}.values():
        run.warm_up()
    # Batches depend on the job alone and are summed in order, so rounding is the same for any workers.
    size = max(
        1,
        min(
            runs * max(1, len(entrants) // FEW) // 16,
            runs,
            64,
            *(BATCH_BYTES // entrant.run.nbytes for entrant in entrants),
        ),
    )
    batches = (
        joblib.delayed(_batch)(entrant, grid, reading, range(first, min(first + size, runs)), go_on)
        for first in range(0, runs, size)
        for entrant, grid, reading in zip(entrants, grids, readings, strict=True)
    )
    # The compiled loop lets go of the interpreter; a real environment's Python does not.
    threads = go_on is not None or all(entrant.run.world.dynamics.compiled for entrant in entrants)
    threads |= any(":" in entrant.run.settings.algorithm for entrant in entrants)  # no other process has a user's rule
    jobs = workers or joblib.parallel.get_active_backend()[1] or -1
    results = joblib.Parallel(jobs, return_as="generator", prefer="threads" if threads else "processes")(batches)
    variants: list[Variant] = []
    try:
        for count, batch in enumerate(results):
            index = count % len(entrants)
            tell((count + 1) / (len(entrants) * math.ceil(runs / size)))
            variants[index : index + 1] = [batch if count < len(entrants) else _merged(variants[index], batch)]
            if index == len(entrants) - 1:
                yield list(variants)
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the batches that it drops
            results.close()


def _grid(template: Run, go_on: GoOn | None) -> Ints:
    """The episodes at which curves have points: those of the budget, or else of the first seed's run."""
    settings = template.settings
    if settings.episodes is None or settings.steps is not None or settings.tolerance is not None:
        if not len(episodes := train_alone(template, settings.seed, go_on).history.episodes):
            raise QltermError("No episode ended within the budget. Give more steps, or a lower max-steps.")
        return episodes
    width = 1 << max(0, (settings.episodes - 1).bit_length() - 10)
    return np.minimum(np.arange(width, settings.episodes + width, width), settings.episodes)


def _batch(entrant: Entrant, grid: Ints, reading: Readout | None, indices: range, go_on: GoOn | None) -> Variant:
    template = entrant.run
    model = entrant.run.world.model
    count = len(indices)
    seed = template.settings.seed
    batch = train_batch(template, range(seed + indices.start, seed + indices.stop), go_on)
    episodes = batch.episodes
    late = episodes - np.minimum(LATE, -(-episodes // 5))
    # One pass for all: the curve's points, then from 0 to the end, then the late episodes.
    edges = np.hstack([np.tile(np.r_[0, grid], (count, 1)), 0 * episodes, episodes, late, episodes])
    means = _means(batch.totals, episodes, batch.shifts, edges)
    curves = means[:, :, : len(grid)]
    overall = means[:, :, -3]
    final = means[:, :, -1]
    found = {"overall_return": overall[:, RETURNS], "final_return": final[:, RETURNS], "final_steps": final[:, LENGTHS]}
    readings = reading.of(batch) if reading else None
    if reading and readings is not None:
        found |= _summaries(reading, readings)
    if isinstance(template.world.dynamics.compiled, Arms):  # each run has its own
        found |= {"greedy_return": taken(batch.paths[:, 0], greedy_actions(batch.q[:, 0]))}
    elif template.predicts:  # it has no greedy policy
        pass
    elif model:
        walks = _greedy_walks(template.world, batch)
        found |= {"greedy_return": walks["gain"]} | ({"greedy_success": walks["success"]} if model.has_wins else {})
    elif template.world.dynamics.compiled:
        world = template.world.twin()
        tests = [sample(world, greedy_actions(q), TEST_EPISODES) for q in batch.q]
        found |= {"greedy_return": np.array([test.mean_reward for test in tests])}
        found |= {"greedy_success": np.array([test.success for test in tests], float)}
    summaries = np.column_stack([found.get(name, np.full(count, np.nan)) for name in SUMMARY])
    with np.errstate(all="ignore"):  # too large a step size can make a table overflow
        tables = batch.q.sum(axis=0)
    return Variant(
        entrant.label, entrant.varied, template.world, template.settings, count, grid,
        Moments.of(curves), Moments.of(summaries), tables, (Kept(curves.copy(), batch.q),) * entrant.keep,
        reading, None if readings is None else Moments.of(readings),
    )  # fmt: skip


def _greedy_walks(world: World, batch: Batch) -> Any:
    """Each in the world as it was when its run ended."""
    phases, walks = np.searchsorted(world.changes, batch.steps[:, 0], "right"), np.zeros(len(batch.q), WALK)
    for phase in np.unique(phases):
        model, these = world.at((0, *world.changes)[phase]).model, phases == phase
        assert model is not None
        walks[these] = Walks(model, greedy(batch.q[these]), 0.0, world.max_steps).until(world.max_steps)
    return walks


def _summaries(reading: Readout, readings: Floats) -> dict[str, Floats]:
    """By run. A share is that of the late episodes, and the others are the last reading."""
    late = reading.at > reading.at[-1] - min(LATE, -(-reading.at[-1] // 5))
    final = readings[:, late].mean(axis=1) if reading.name == "optimal" else readings[:, -1]
    return {f"overall_{reading.name}": readings.mean(axis=1), f"final_{reading.name}": final}


def _means(totals: Floats, episodes: Ints, shifts: Ints, edges: Ints) -> Floats:
    """Each run's mean return and length between neighbouring `edges`; NaN past its last episode.

    `totals` is (runs, bins, 3), in bins of `1 << shifts` episodes. The result is (runs, 2, edges - 1).
    """
    bins = (edges.clip(1, np.maximum(episodes, 1)) - 1) >> shifts
    sums = totals[:, : bins.max() + 1, :2].transpose(2, 0, 1).copy()
    flat = bins + sums.shape[2] * np.arange(len(bins))[:, None]
    ends, inside = (array.reshape(2, -1).take(flat, axis=1) for array in (sums.cumsum(axis=2), sums))
    firsts, spans = bins << shifts, np.diff(edges)
    so_far = ends - inside * (1 - (edges - firsts) / (episodes - firsts).clip(1, 1 << shifts))
    means: Floats = np.diff(so_far) / np.where((edges[:, 1:] <= episodes) & (spans > 0), spans, np.nan)
    return means.swapaxes(0, 1)


def _merged(first: Variant, second: Variant) -> Variant:
    sums = ("runs", "curves", "summaries", "table_sum", "kept", *["readings"] * bool(first.readings))
    with np.errstate(all="ignore"):
        return replace(first, **{name: getattr(first, name) + getattr(second, name) for name in sums})
