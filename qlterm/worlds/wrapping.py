"""Handle any environment: see through its wrappers, seed it and reset it."""

import copy
import inspect
import math
import random
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers

from qlterm.errors import QltermError

Env = gymnasium.Env[Any, Any]
# Wrappers that leave moves and rewards alone. We count steps ourselves.
HARMLESS = (wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)


def reset(env: Env, **arguments: Any) -> tuple[Any, Any]:
    """The first observation of an episode, and its `info`."""
    first = env.reset(**arguments)
    if not (isinstance(first, tuple) and len(first) == 2 and isinstance(first[1], dict | None)):
        raise QltermError(f"In Gymnasium, reset returns an observation and a dict; this one gave {first!r:.60}.")
    return first


def take(env: Env, action: int) -> tuple[Any, float, Any, Any, Any]:
    """One step. An error inside it is the environment's own, and passes; what it returns is checked."""
    result = env.step(action)
    try:
        observation, paid, terminated, truncated, info = result
    except (TypeError, ValueError):
        raise QltermError(
            f"step must return observation, reward, terminated, truncated and info; this one gave {result!r:.60}."
        ) from None
    try:
        reward = float(paid)
    except (TypeError, ValueError):
        reward = math.nan
    if not math.isfinite(reward):
        raise QltermError(f"The environment gave the reward {paid!s:.30}, from which nothing can be learned.")
    return observation, reward, terminated, truncated, info


def check_form(env: Env, name: str, with_options: bool) -> None:
    """Refuse now what would fail obscurely later."""
    for space in ("observation_space", "action_space"):
        if not isinstance(getattr(env, space, None), gymnasium.Space):
            raise QltermError(f"{name} needs an {space}, such as gymnasium.spaces.Discrete(4).")
    try:
        inspect.signature(env.unwrapped.reset).bind_partial(seed=0, **{"options": {}} if with_options else {})
    except TypeError:
        form = "def reset(self, *, seed=None, options=None)"
        raise QltermError(f"The reset of {name} must take a seed and options: {form}") from None


def seeded(env: Env, seed: int, **arguments: Any) -> Env:
    """Generators that an environment keeps beside `np_random` are seeded too, or its copies would draw alike."""
    for index, own in enumerate(vars(env.unwrapped).values()):
        if isinstance(own, np.random.Generator):
            own.bit_generator.state = type(own.bit_generator)([seed, index]).state
        elif isinstance(own, random.Random | np.random.RandomState):
            own.seed(int(np.random.SeedSequence([seed, index]).generate_state(1)[0]))
    env.reset(seed=seed, **arguments)
    return env


def core(env: Env) -> Env:
    """What lies under the wrappers that only watch and count."""
    while isinstance(env, (*HARMLESS, wrappers.RecordEpisodeStatistics)):
        env = env.env
    return env


def time_limit(env: Env) -> int | None:
    """The lowest limit that a wrapper sets."""
    limits = []
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, wrappers.TimeLimit):
            limits.append(env._max_episode_steps)
        env = env.env
    return min(limits, default=None)


def cart_pole_pays_for_lasting(env: Any) -> bool:
    """Gymnasium keeps the argument `sutton_barto_reward` only under this name."""
    return not env._sutton_barto_reward


def bare(env: Env, max_steps: int) -> Env:
    """`env` without its outer harmless wrappers, and with no inner limit below `max_steps`."""
    while isinstance(env, HARMLESS):
        env = env.env
    return _lifted(env, max_steps)


def _lifted(env: Env, max_steps: int) -> Env:
    """The wrappers above a limit that is too low are copied, so that the user's own stay as they were."""
    limit = time_limit(env)
    if limit is None or limit >= max_steps or not isinstance(env, gymnasium.Wrapper):
        return env
    inner = _lifted(env.env, max_steps)
    if isinstance(env, wrappers.TimeLimit):
        return wrappers.TimeLimit(inner, max_steps)
    outer = copy.copy(env)
    outer.env = inner
    return outer
