"""Number a Gymnasium space's observations and actions from 0, as a table needs."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from qlterm.errors import QltermError

MAX_CELLS = 2_000_000
MAX_ACTIONS = 256


@dataclass(frozen=True)
class Numbering:
    """Observations are numbered row-major: the last part of a tuple counts fastest."""

    sizes: tuple[int, ...]
    starts: tuple[int, ...]
    scalar: bool
    actions: int
    first_action: int

    @property
    def states(self) -> int:
        return math.prod(self.sizes)

    @property
    def shape(self) -> tuple[int, int]:
        return self.states, self.actions

    def state(self, observation: Any) -> int:
        """The table's row for an observation."""
        row = 0
        parts = (observation,) if self.scalar else observation
        for part, size, start in zip(parts, self.sizes, self.starts, strict=True):
            if not 0 <= (digit := int(part) - start) < size:
                raise QltermError(f"The observation {observation} is outside the world's observation space.")
            row = row * size + digit
        return row

    def label(self, state: int) -> str:
        """The observation of a row, as text."""
        if self.scalar:
            return str(state + self.starts[0])
        digits = np.unravel_index(state, self.sizes)
        return ",".join(str(digit + start) for digit, start in zip(digits, self.starts, strict=True))


def number(observations: spaces.Space[Any], actions: spaces.Space[Any]) -> Numbering:
    """The numbering of two spaces, or a refusal if no table can hold them."""
    if not isinstance(actions, spaces.Discrete):
        raise QltermError(
            f"A Q-table needs Discrete actions, and this world's are {type(actions).__name__}. "
            "Wrap it in gymnasium.wrappers.DiscretizeAction and pass it to qlterm.train."
        )
    parts: list[Any] = [observations]
    if isinstance(observations, spaces.Tuple | spaces.MultiDiscrete):
        parts = [observations[index] for index in range(len(observations))]
    if odd := [part for part in parts if not isinstance(part, spaces.Discrete)]:
        raise QltermError(
            "A Q-table needs observations that are Discrete or a tuple of Discrete, and this world's are "
            f"{'continuous (Box)' if isinstance(odd[0], spaces.Box) else type(odd[0]).__name__}. "
            "Wrap it in gymnasium.wrappers.DiscretizeObservation and pass it to qlterm.train."
        )
    numbering = Numbering(
        sizes=tuple(int(part.n) for part in parts),
        starts=tuple(int(part.start) for part in parts),
        scalar=isinstance(observations, spaces.Discrete),
        actions=int(actions.n),
        first_action=int(actions.start),
    )
    if numbering.actions > MAX_ACTIONS or numbering.states * numbering.actions > MAX_CELLS:
        raise QltermError(
            f"{numbering.states:,} states by {numbering.actions:,} actions is too large: "
            f"the limits are {MAX_CELLS:,} table cells and {MAX_ACTIONS} actions."
        )
    return numbering
