"""Train many seeds of one run."""

import copy
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from qlterm.learning.records import Arrays, key_of
from qlterm.learning.run import Run
from qlterm.learning.settings import MOST
from qlterm.learning.stepping import NO_ARRIVAL
from qlterm.worlds.dynamics import Arms
from qlterm.worlds.model import Floats, Ints
from qlterm.worlds.textbook import means_for

GoOn = Callable[[], bool]  # asked between slices of training


class Batch(NamedTuple):
    """What came of each seed, along the first axis."""

    q: Floats
    totals: Floats  # the history, in bins of `1 << shift` episodes
    steps: Ints
    episodes: Ints
    shifts: Ints
    paths: Floats
    memory: dict[str, Any]

    @classmethod
    def of(cls, arrays: Arrays, names: Iterable[str]) -> "Batch":
        cursors = arrays.cursor
        return cls(
            arrays.q,
            arrays.totals,
            cursors["step"],
            cursors["episode"],
            cursors["shift"],
            arrays.path,
            dict(zip(names, arrays.memory, strict=True)),
        )


class Seeds:
    """Copies of a run in a compiled world, one for each seed, which one call of the loop takes on together."""

    def __init__(self, template: Run, seeds: range) -> None:
        self.arrays = template.arrays.each(lambda array: np.repeat(array[None], len(seeds), axis=0))
        self.arrays.knobs["key"][:, 0] = [key_of(seed) for seed in seeds]
        if isinstance(template.world.dynamics.compiled, Arms):
            self.arrays.path[:, 0] = [means_for(template.world.recipe.args, seed) for seed in seeds]
        self.step = 0  # that all have reached, unless their episodes ran out first
        self._template = copy.copy(template)  # whose world is the present one, if that changes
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
        change = self._template.world.next_change(self.step) or MOST
        self.step = min(self.step + min(steps, self._slice), self._settings.last_step, change)
        self._loop(self.step, self._settings.last_episode, *NO_ARRIVAL)
        if self.step == change:
            self._template.world = self._template.world.at(change)
            self._loop = self._template.loop(self.arrays)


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
        *own, memories = zip(*(train_alone(template, seed, go_on).arrays for seed in seeds), strict=True)
        memory = tuple(map(np.stack, zip(*memories, strict=True)))
        return Batch.of(Arrays._make([*map(np.stack, own), memory]), template.memory)
    seeded = Seeds(template, seeds)
    while not seeded.done and (go_on is None or go_on()):
        seeded.advance()
    return Batch.of(seeded.arrays, template.memory)
