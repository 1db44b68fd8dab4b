"""See through an environment's wrappers: its step limit, and whether moves and rewards are left alone."""

import copy
from typing import Any

import gymnasium
from gymnasium import wrappers

Env = gymnasium.Env[Any, Any]
# Wrappers that leave moves and rewards alone. We count steps ourselves.
HARMLESS = (wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)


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
