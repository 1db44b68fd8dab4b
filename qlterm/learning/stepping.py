"""Train in a world that is not compiled: step its real environment, and hand each result to the loop."""

from collections.abc import Callable
from typing import Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.learning.engines import TRAIL
from qlterm.learning.loop import RESET_DUE, Stop
from qlterm.learning.policies import is_allowed
from qlterm.learning.records import TERMINATED, TRUNCATED, WON, Arrays
from qlterm.learning.settings import MOST
from qlterm.worlds.model import Floats
from qlterm.worlds.world import World
from qlterm.worlds.wrapping import take

NO_ARRIVAL = (0, 0.0, 0)  # for a call of the loop that takes no step, or is compiled with its world


class Stepper:
    """One run's own environment."""

    def __init__(self, world: World, seed: int) -> None:
        self.world, self.env = world, world.training_env(seed)
        self._masks: dict[int, bytes] = {}  # by state: the one that the table follows already

    def train(self, loop: Callable[..., int], arrays: Arrays, tables: list[Floats], stop: Stop) -> None:
        """`loop` has its arrays already. `tables` are those in the method's memory, which follow masks too."""
        world, env = self.world, self.env
        numbering, cursor = world.numbering, arrays.cursor[0]
        first_action, continuous = numbering.first_action, bool(numbering.ranges)
        has_wins, mask_of = world.has_wins, world.mask_reader(env)

        def arrive(observation: Any, info: Any, over: bool, first: bool = False) -> int:
            state = numbering.state(observation)
            if continuous:
                arrays.path[0 if first else (cursor["time"] + 1) % TRAIL] = numbering.parts(observation)
            if not over and (mask := mask_of(info)) is not None and self._masks.get(state) != mask.tobytes():
                self._rule_out(state, mask, arrays, tables)
            return state

        def begin() -> int:
            cursor["state"], cursor["action"] = arrive(*world.reset(env), over=False, first=True), -1
            return loop(0, 0, *NO_ARRIVAL)

        action = begin() if cursor["state"] < 0 else loop(0, 0, *NO_ARRIVAL)
        episode = int(cursor["episode"])
        for step in range(int(cursor["step"]) + 1, stop.step + 1):
            observation, reward, terminated, truncated, info = take(env, action + first_action)
            if terminated:
                flags = TERMINATED | WON if has_wins and world.family.is_won(env.unwrapped, reward) else TERMINATED
            else:
                flags = TRUNCATED if truncated else 0
            action = loop(step, MOST, arrive(observation, info, terminated), reward, flags)
            if action == RESET_DUE:
                action = begin()
                episode += 1
                if episode == stop.episode:
                    break

    def _rule_out(self, state: int, mask: Any, arrays: Arrays, tables: list[Floats]) -> None:
        if (mask & ~is_allowed(arrays.q[state])).any() or arrays.visits[state][~mask].any():
            raise QltermError(
                f"{self.world.name} gave two different action masks in state {self.world.numbering.label(state)}, and "
                "a table has one row for it. Put all that the mask depends on into the observation, or add "
                "--no-action-mask."
            )
        for table in (arrays.q, *tables):
            table[..., state, ~mask] = -np.inf
        self._masks[state] = mask.tobytes()
