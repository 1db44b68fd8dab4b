"""Train many seeds of one run."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from qlterm.learning.records import key_of
from qlterm.learning.run import Run
from qlterm.learning.settings import MOST
from qlterm.learning.stepping import NO_ARRIVAL
from qlterm.worlds.model import Floats, Ints

GoOn = Callable[[], bool]  # asked between slices of training


class Batch(NamedTuple):
    """What came of each seed, along the first axis."""

    q: Floats
    totals: Floats  # the history, in bins of `1 << shift` episodes
    episodes: Ints
    shifts: Ints

    @classmethod
    def of(cls, q: Floats, totals: Floats, cursors: Any) -> "Batch":
        return cls(q, totals, cursors["episode"], cursors["shift"])


class Seeds:
    """Copies of a run in a compiled world, one for each seed, which one call of the loop takes on together."""

    def __init__(self, template: Run, seeds: range) -> None:
        self.arrays = template.arrays.each(lambda array: np.repeat(array[None], len(seeds), axis=0))
        self.arrays.knobs["key"][:, 0] = [key_of(seed) for seed in seeds]
        self.step = 0  # that all have reached, unless their episodes ran out first
        self._settings = template.settings
        self._slice = max(1, template.slice // len(seeds))
        self._loop = template.loop(self.arrays)

    @property
    def steps(self) -> Ints:
        steps: Ints = self.arrays.cursor["step"][:, 0]
        return steps

    @property
    def episodes(self) -> Ints:
        episodes: Ints = self.arrays.cursor["episode"][:, 0]
        return episodes

    @property
    def wins(self) -> Ints:
        wins: Ints = self.arrays.cursor["wins"][:, 0]
        return wins

    @property
    def done(self) -> bool:
        return self.step >= self._settings.last_step or self.episodes.min() >= self._settings.last_episode

    def advance(self, steps: int = MOST) -> None:
        """By that many steps, but by no more than a slice."""
        self.step = min(self.step + min(steps, self._slice), self._settings.last_step)
        self._loop(self.step, self._settings.last_episode, *NO_ARRIVAL)


def train_alone(template: Run, seed: int, go_on: GoOn | None = None) -> Run:
    run = template.reseeded(seed)
    if run.world.recipe.env_id is None and not run.world.dynamics.compiled:
        run.world = run.world.twin()
    while not run.ending and (go_on is None or go_on()):
        run.advance(run.slice)
    return run


def train_batch(template: Run, seeds: range, go_on: GoOn | None = None) -> Batch:
    """Each ends as `train_alone` would leave it.

    Where no Python is needed between steps, one call trains them all. Short runs are then cheap, and
    threads do not queue for the interpreter.
    """
    settings = template.settings
    if not template.world.dynamics.compiled or settings.tolerance is not None:
        runs = [train_alone(template, seed, go_on) for seed in seeds]
        return Batch.of(*(np.stack([getattr(run, name) for run in runs]) for name in ("q", "totals", "cursor")))
    seeded = Seeds(template, seeds)
    while not seeded.done and (go_on is None or go_on()):
        seeded.advance()
    return Batch.of(seeded.arrays.q, seeded.arrays.totals, seeded.arrays.cursor)
