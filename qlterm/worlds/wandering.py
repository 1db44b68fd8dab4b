"""A first look at an unknown environment, by random moves."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from qlterm.effort import breathe
from qlterm.worlds.masks import mask_reader
from qlterm.worlds.spaces import action_range
from qlterm.worlds.wrapping import Env, reset, seeded, take

LONGEST = 200  # steps of one episode


def wander(env: Env, steps: int) -> Iterator[tuple[int | None, Any]]:
    """Each action, counted from 0, with the observation after it. An episode's first has None. It is seeded."""
    count, first = action_range(env.action_space)
    dice, mask_of = np.random.default_rng(0), mask_reader(env)
    seeded(env, 0)
    left = 0
    for _ in range(steps):
        breathe()
        if not left:
            (observation, info), left = reset(env), LONGEST
            yield None, observation
        allowed = range(count) if (mask := mask_of(info)) is None else np.flatnonzero(mask)
        action = int(allowed[dice.integers(len(allowed))])
        observation, _, terminated, truncated, info = take(env, first + action)
        left = 0 if terminated or truncated else left - 1
        yield action, observation
