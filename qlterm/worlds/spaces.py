"""Number a Gymnasium space's observations and actions from 0, as a table needs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from qlterm.errors import QltermError
from qlterm.marks import inlined, signed

MAX_CELLS = 2_000_000
MAX_ACTIONS = 256
MAX_PARTS = 32  # numbers in an observation
Range = tuple[float, float]


@inlined
def bin_of(value: Any, low: float, per_unit: float, size: int) -> int:
    """The outer bins take whatever lies beyond them. Even NaN gets one, as compiled code checks no index."""
    place = (value - low) * per_unit
    return signed(min(place, size - 1.0) if place > 0 else 0.0)


class Axis(NamedTuple):
    """One number of an observation, cut into equal bins. Whole numbers have a bin each."""

    low: float
    high: float
    size: int

    @property
    def per_unit(self) -> float:
        return self.size / (self.high - self.low)


@dataclass(frozen=True)
class Numbering:
    """Observations are numbered row-major: the last part of a tuple counts fastest."""

    sizes: tuple[int, ...]
    starts: tuple[int, ...]
    scalar: bool
    actions: int
    first_action: int
    ranges: tuple[Range, ...] = ()  # if observations are binned: what each part's bins span

    @property
    def states(self) -> int:
        return math.prod(self.sizes)

    @property
    def shape(self) -> tuple[int, int]:
        return self.states, self.actions

    @cached_property
    def axes(self) -> list[Axis]:
        whole = [(start - 0.5, start + size - 0.5) for start, size in zip(self.starts, self.sizes, strict=True)]
        return [Axis(*span, size) for span, size in zip(self.ranges or whole, self.sizes, strict=True)]

    def parts(self, observation: Any) -> list[Any]:
        parts = flattened(observation)
        if len(parts) != len(self.sizes):
            raise QltermError(f"The observation {observation!s:.80} does not fit the world's observation space.")
        return parts

    def state(self, observation: Any) -> int:
        """The table's row for an observation."""
        if self.scalar and type(observation) is int and 0 <= (row := observation - self.starts[0]) < self.sizes[0]:
            return row  # the usual case, taken at every step
        parts = self.parts(observation)
        try:
            if self.ranges:
                if any(map(math.isnan, parts)):
                    raise ValueError
                axes = zip(parts, self.axes, strict=True)
                parts = [bin_of(float(part), axis.low, axis.per_unit, axis.size) for part, axis in axes]
            return self.row(parts)
        except (TypeError, ValueError) as error:
            raise QltermError(
                f"The observation {observation!s:.80} is outside the world's observation space."
            ) from error

    def row(self, key: Sequence[Any]) -> int:
        """Of whole numbers: the parts of an observation, or else their bins."""
        row = 0
        for part, size, start in zip(key, self.sizes, self.starts, strict=True):
            if not 0 <= (digit := int(part) - start) < size:
                raise ValueError(key)
            row = row * size + digit
        return row

    def key(self, state: int) -> tuple[int, ...]:
        """The other way round."""
        digits = np.unravel_index(state, self.sizes)
        return tuple(int(digit) + start for digit, start in zip(digits, self.starts, strict=True))

    def label(self, state: int) -> str:
        """The observation of a row, or its bins, as text."""
        return str(state + self.starts[0]) if self.scalar else ",".join(map(str, self.key(state)))


def flattened(observation: Any) -> list[Any]:
    """Its numbers in a row. Those of a dict go by the alphabet."""
    if isinstance(observation, np.ndarray):
        return list(observation.ravel().tolist())
    if isinstance(observation, tuple | list):
        return [number for part in observation for number in ((part,) if type(part) is int else flattened(part))]
    if isinstance(observation, Mapping):
        return flattened([observation[key] for key in sorted(observation)])
    return [observation]


class Span(NamedTuple):
    """What one number of an observation can be."""

    low: float
    high: float
    whole: bool
    name: str


def spans_of(space: spaces.Space[Any], name: str = "") -> Iterator[Span]:
    """In the order of `flattened`."""
    if isinstance(space, spaces.Discrete):
        yield Span(int(space.start), int(space.start + space.n - 1), True, name)
    elif isinstance(space, spaces.Tuple):
        for place, part in enumerate(space.spaces):
            yield from spans_of(part, f"{name} {place}" if name else "")
    elif isinstance(space, spaces.Dict):
        for key in sorted(space.spaces):
            yield from spans_of(space[key], f"{name} {key}".strip())
    else:
        low, high = _bounds(space)
        whole = np.issubdtype(low.dtype, np.integer) or low.dtype == bool
        for place, ends in enumerate(zip(low.flat, high.flat, strict=True)):
            # By way of text, so that a bound of -1.2 in 32 bits is not -1.2000000476837158.
            least, most = (int(end) if whole else float(str(end)) for end in ends)
            yield Span(least, most, bool(whole), f"{name} {place}" if name and low.size > 1 else name)


def _bounds(space: spaces.Space[Any]) -> tuple[Any, Any]:
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + space.nvec - 1
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape, int), np.ones(space.shape, int)
    raise QltermError(f"A Q-table needs observations that are numbers, and this world's are {type(space).__name__}.")


def action_range(actions: spaces.Space[Any]) -> tuple[int, int]:
    """How many there are, and the first."""
    if not isinstance(actions, spaces.Discrete):
        wrap = " Wrap it in gymnasium.wrappers.DiscretizeAction(env, bins=5)." * isinstance(actions, spaces.Box)
        raise QltermError(f"A Q-table needs Discrete actions, and this world's are {type(actions).__name__}.{wrap}")
    return int(actions.n), int(actions.start)


def check_size(numbering: Numbering, most_cells: int = MAX_CELLS) -> None:
    if numbering.actions > MAX_ACTIONS or numbering.states * numbering.actions > most_cells:
        raise QltermError(
            f"{numbering.states:,} states by {numbering.actions:,} actions is too large: the limits are "
            f"{most_cells:,} table cells and {MAX_ACTIONS} actions.{' Give fewer --bins.' * bool(numbering.ranges)}"
        )
