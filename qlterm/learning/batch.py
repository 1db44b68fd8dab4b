"""Train many seeds of one run."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from qlterm.learning.records import key_of
from qlterm.learning.run import Run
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
    arrays = template.arrays.each(lambda array: np.repeat(array[None], len(seeds), axis=0))
    arrays.knobs["key"][:, 0] = [key_of(seed) for seed in seeds]
    loop, episodes = template.loop(arrays), arrays.cursor["episode"]
    step = 0
    while step < settings.last_step and episodes.min() < settings.last_episode and (go_on is None or go_on()):
        step = min(step + max(1, template.slice // len(seeds)), settings.last_step)
        loop(step, settings.last_episode, *NO_ARRIVAL)
    return Batch.of(arrays.q, arrays.totals, arrays.cursor)
