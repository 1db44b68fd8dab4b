"""A run's curve: its policy at steps that grow by equal factors, and what each of those policies is worth."""

import math
import time
from dataclasses import dataclass

import numpy as np

from qlterm.analysis.prediction import Premises, root_mean_square, true_values
from qlterm.analysis.scoring import score
from qlterm.effort import breathe
from qlterm.lab.frame import Curve
from qlterm.learning.policies import chances
from qlterm.learning.records import RETURNS
from qlterm.learning.run import Run
from qlterm.worlds.model import Floats, Ints
from qlterm.worlds.world import World

GROWTH = 1.12  # from one point to the next: twenty to a power of ten
SPAN = 5  # points over which the returns of exploring are averaged
DUTY = 0.04  # the most of training's time that scoring the points may take...
GRACE = 0.002  # ...beyond these seconds, so that a run which is over in a blink has a curve too


@dataclass(eq=False)
class Snap:
    """A policy as it was. Points between which it did not change share one."""

    policy: Ints
    world: World
    worth: float = math.nan


@dataclass(eq=False)
class Estimate:
    """A fixed policy's values, as they were thought to be. Once their error is known, they are let go."""

    values: Floats | None
    premises: Premises
    error: float = math.nan


@dataclass(frozen=True, eq=False)
class Point:
    """A run at one step."""

    step: int
    episodes: int
    earned: float  # in all of those
    snap: Snap | None = None
    estimate: Estimate | None = None


class Trace:
    """The lab's thread adds points, and the judge's thread scores them."""

    def __init__(self, run: Run) -> None:
        """Of a loaded run, the returns are known but not the policies."""
        history = run.history
        sizes = np.diff(history.episodes, prepend=0)
        past = zip(
            np.cumsum(history.lengths * sizes), history.episodes, np.cumsum(history.returns * sizes), strict=True
        )
        self.points = [Point(0, 0, 0.0)]
        for step, episodes, earned in past:
            if self.due <= step < run.step:
                self.points.append(Point(round(step), int(episodes), float(earned)))
        self.training_seconds = 0.0
        self._scoring_seconds = 0.0
        self.note(run)

    @property
    def due(self) -> int:
        """The step of the next point."""
        last = self.points[-1].step
        return max(last + 1, round(last * GROWTH))

    def note(self, run: Run) -> None:
        """Call this after training. After going back, it forgets what lay ahead."""
        if self.points[-1].step > run.step:
            self.points = [point for point in self.points if point.step <= run.step]
        if run.step >= self.due:
            snap = estimate = None
            if premises := Premises.of(run):
                estimate = Estimate(run.q.max(axis=1), premises)
            elif run.world.model:
                policy, snap = run.policy.astype(np.uint8), self.points[-1].snap
                if snap is None or snap.world is not run.world or not np.array_equal(snap.policy, policy):
                    snap = Snap(policy, run.world)  # type: ignore[arg-type]
            self.points.append(Point(run.step, run.episode, float(run.totals[:, RETURNS].sum()), snap, estimate))

    def score(self) -> None:
        """As many as there is time for: first a few far apart, and then those between."""
        for estimate in (point.estimate for point in self.points):
            if estimate and estimate.values is not None:
                truth = true_values(estimate.premises)
                estimate.error = math.nan if truth is None else root_mean_square(estimate.values, truth)
                estimate.values = None
        places = sorted(enumerate(self.points), key=lambda item: -(item[0] & -item[0]))
        for snap in (point.snap for _, point in places):
            if snap and snap.world.model and math.isnan(snap.worth):
                if self._scoring_seconds > GRACE + DUTY * self.training_seconds:
                    return
                breathe()
                start, world = time.thread_time(), snap.world
                snap.worth = score(
                    snap.world.model, chances(snap.policy, world.shape[1]), 0.0, world.max_steps
                ).expected_return
                self._scoring_seconds += time.thread_time() - start

    def curve(self, run: Run) -> Curve:
        """Up to where the run is now."""
        now = Point(run.step, run.episode, float(run.totals[:, RETURNS].sum()))
        points = [*(point for point in self.points if point.step < run.step), now]
        exploring = []
        for index, point in enumerate(points):
            earlier = points[max(0, index - SPAN)]
            episodes = point.episodes - earlier.episodes
            exploring.append((point.earned - earlier.earned) / episodes if episodes else math.nan)
        greedy = [point.snap.worth if point.snap else math.nan for point in points]
        errors = [point.estimate.error if point.estimate else math.nan for point in points]
        return Curve._make(
            np.array(one[1:], float) for one in ([point.step for point in points], greedy, exploring, errors)
        )
