"""The one further curve that a comparison has, where there is one: an error, a share of best moves, or earnings."""

from typing import Literal, NamedTuple

import numpy as np

from qlterm.analysis.exact import best_actions, solve
from qlterm.analysis.prediction import Premises, true_values
from qlterm.learning import gauges
from qlterm.learning.batch import Batch
from qlterm.learning.run import Run
from qlterm.worlds.dynamics import Arms
from qlterm.worlds.model import Bools, Floats, Ints

POINTS = 1000  # of a curve by steps
DIVERGED = 1e100  # the error of a table that has overflowed


class Readout(NamedTuple):
    """What is read off each run, and when."""

    name: Literal["error", "optimal", "earnings"]
    at: Ints  # episodes; or for earnings, steps
    best: Bools | None = None  # by pair, where all runs share one world

    def of(self, batch: Batch) -> Floats:
        """By run and point; NaN past a run's end."""
        readings = batch.memory["gauge_readings"]
        taken = np.arange(len(self.at)) < batch.memory["gauge_place"][:, gauges.POINT, None]
        if self.name == "error":
            readings = np.fmin(readings, DIVERGED)
        elif self.name == "optimal":
            best = best_actions(batch.paths[:, 0]) if self.best is None else self.best.reshape(1, -1)
            readings = np.take_along_axis(best, np.where(taken, readings, 0).astype(np.int64), axis=1)
        return np.where(taken, readings, np.nan)


def with_gauge(run: Run, episodes: Ints) -> tuple[Run, Readout | None]:
    """A copy with the gauge that suits it, if any does. `episodes` are the points of its other curves."""
    world, settings = run.world, run.settings
    model = world.model
    if world.changes and settings.steps and settings.episodes is None:
        steps = np.unique(np.linspace(0, settings.steps, min(settings.steps, POINTS) + 1).astype(np.int64))[1:]
        return _gauged(run, gauges.earnings, steps), Readout("earnings", steps)
    if world.changes or model is None:
        return run, None
    if (truth := true_values(Premises.of(run))) is not None:
        return _gauged(run, gauges.error, episodes, truth), Readout("error", episodes)
    if isinstance(world.dynamics.compiled, Arms):
        return _gauged(run, gauges.first_move, episodes), Readout("optimal", episodes)
    if model.depth.max() <= 1 and model.ends and model.start.max() == 1:  # one choice is all that counts
        best = solve(model, settings.gamma, world.max_steps).best
        return _gauged(run, gauges.first_move, episodes), Readout("optimal", episodes, best)
    return run, None


def _gauged(run: Run, gauge: gauges.Gauge, due: Ints, truth: Floats | None = None) -> Run:
    twin = run.copy()
    twin.gauge = gauge
    twin.memory |= gauges.gauge_memory(due, truth)
    return twin
