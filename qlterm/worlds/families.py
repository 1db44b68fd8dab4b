"""The environments whose code qlterm knows: Gymnasium's toy-text ones, and our own grids."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from qlterm.worlds.grid import GridEnv
from qlterm.worlds.wrapping import Env, core

FAMILIES = (FrozenLakeEnv, CliffWalkingEnv, TaxiEnv, BlackjackEnv, GridEnv)


def family_of(env_id: str | None) -> type[Env] | None:
    """The known class that an id is registered with. Its name proves nothing, and nothing is imported to find out."""
    spec = gymnasium.registry.get(env_id or "")
    for family in FAMILIES:
        modules = (family.__module__, family.__module__.rpartition(".")[0])
        if spec and spec.entry_point in (family, *(f"{module}:{family.__name__}" for module in modules)):
            return family
    return None


def has_wins(env: Env) -> bool:
    """Whether qlterm can tell a won episode. A last reward cannot: a falling pole is paid, a climbing car is not."""
    if isinstance(env.unwrapped, BlackjackEnv):
        return type(core(env)) is BlackjackEnv  # a wrapper may change the reward, which is all that tells
    return isinstance(env.unwrapped, FAMILIES)


def is_won(env: Env, reward: float) -> bool:
    """Whether the episode that has just ended with this reward was won, where `has_wins`."""
    inner: Any = env.unwrapped
    match inner:
        case BlackjackEnv():
            return reward > 0
        case FrozenLakeEnv():
            return bool(np.ravel(inner.desc)[inner.s] == b"G")
        case GridEnv():
            return inner.squares[inner.letters[inner.s]].goal
        case CliffWalkingEnv():
            return bool(inner.s == inner.nS - 1)
        case TaxiEnv():
            *_, passenger, destination = inner.decode(inner.s)
            return bool(passenger == destination)
    return False
