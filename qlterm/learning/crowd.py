"""Train many seeds of one run."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from qlterm.learning.records import LOOPED, key_of
from qlterm.learning.run import Run
from qlterm.worlds.model import Floats

GoOn = Callable[[], bool]  # asked between slices of training


class Crowd(NamedTuple):
    """What came of each seed, along the first axis."""

    q: Floats
    totals: Floats
    cursors: Any


def train_alone(template: Run, seed: int, go_on: GoOn | None = None) -> Run:
    run = template.reseeded(seed)
    if run.world.recipe.env_id is None and run.world.model is None:
        run.world = run.world.twin()
    while not run.ending and (go_on is None or go_on()):
        run.advance(run.slice)
    return run


def train_crowd(template: Run, seeds: range, go_on: GoOn | None = None) -> Crowd:
    """Each ends as `train_alone` would leave it.

    Where no Python is needed between steps, one call trains them all. Short runs are then cheap, and
    threads do not queue for the interpreter.
    """
    settings = template.settings
    if template.world.model is None or settings.tolerance is not None:
        runs = [train_alone(template, seed, go_on) for seed in seeds]
        return Crowd(*(np.stack([getattr(run, name) for run in runs]) for name in Crowd._fields))
    arrays = {name: np.repeat(getattr(template, name)[None], len(seeds), axis=0) for name in LOOPED}
    arrays["knobs"]["key"][:, 0] = [key_of(seed) for seed in seeds]
    cursors, step = arrays["cursors"], 0
    while step < settings.last_step and cursors["episode"].min() < settings.last_episode and (not go_on or go_on()):
        step = min(step + max(1, template.slice // len(seeds)), settings.last_step)
        template.loop()(*arrays.values(), *template.packed, step, settings.last_episode, 0, 0.0, 0)
    return Crowd(arrays["q"], arrays["totals"], cursors)
