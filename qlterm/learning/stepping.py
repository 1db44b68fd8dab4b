"""Train in a world that is not compiled: step its real environment, and hand each result to the loop."""

import math
from collections.abc import Callable
from typing import Any

from qlterm.errors import QltermError
from qlterm.learning.loop import RESET_DUE, Stop
from qlterm.learning.records import TERMINATED, TRUNCATED, WON
from qlterm.learning.settings import MOST
from qlterm.worlds.world import World
from qlterm.worlds.wrapping import Env

NO_ARRIVAL = (0, 0.0, 0)  # for a call of the loop that takes no step, or looks its steps up


def step_through(env: Env, world: World, loop: Callable[..., int], cursor: Any, stop: Stop) -> None:
    """`loop` has its arrays already, and takes the parts of a stop and of an arrival."""
    row, first_action = world.numbering.state, world.numbering.first_action
    has_wins, inner = world.has_wins, env.unwrapped

    def choose() -> int:
        return loop(0, 0, *NO_ARRIVAL)

    def begin() -> int:
        cursor["state"], cursor["action"] = row(env.reset()[0]), -1
        return choose()

    action = begin() if cursor["state"] < 0 else choose()
    episode = int(cursor["episode"])
    for step in range(int(cursor["step"]) + 1, stop.step + 1):
        observation, paid, terminated, truncated, _ = env.step(action + first_action)
        if not math.isfinite(reward := float(paid)):
            raise QltermError(f"{world.name} gave the reward {reward}, from which nothing can be learned.")
        if terminated:
            flags = TERMINATED | WON if has_wins and world.family.is_won(inner, reward) else TERMINATED
        else:
            flags = TRUNCATED if truncated else 0
        action = loop(step, MOST, row(observation), reward, flags)
        if action == RESET_DUE:
            action = begin()
            episode += 1
            if episode == stop.episode:
                break
