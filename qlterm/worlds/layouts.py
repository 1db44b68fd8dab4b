"""Views for any world: its states in rows, along two of its axes, or as a graph."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from qlterm.worlds.model import Ints, Model
from qlterm.worlds.spaces import Numbering
from qlterm.worlds.views import FLOOR, LETTERS, Action, Tile, View

MOST_MARKED = 100_000  # states of a world whose endings and walls are drawn
MOST_NODES = 12  # of a graph...
LONGEST_CHAIN = 40  # ...or of one in which every move leads at most one state along


def marked_tiles(model: Model | None) -> dict[int, Tile]:
    """By state: those in which episodes end, each with what that pays, and those that cannot be reached."""
    if model is None or model.shape[0] > MOST_MARKED:
        return {}
    tiles = dict.fromkeys(np.flatnonzero(~model.live).tolist(), LETTERS["#"])
    ends = model.possible & model.terminated & ~model.live[model.next_state]
    for state, reward in zip(model.next_state[ends].tolist(), model.reward[ends].tolist(), strict=True):
        best = reward == model.final_rewards.max() and reward >= model.running_rewards.min(initial=0)
        tiles[state] = Tile("goal" if best else "hole", f"{reward:+.3g}")
    return tiles


@dataclass(frozen=True, eq=False)
class PlainView(View):
    """For a world whose looks are unknown: its states in rows, in order."""

    tiles: dict[int, Tile] = field(default_factory=dict)  # by state, those that are not floor

    @classmethod
    def of(cls, numbering: Numbering, actions: tuple[Action, ...], columns: int | None = None) -> "PlainView":
        states = numbering.states
        columns = columns or math.ceil(math.sqrt(states))
        return cls(tuple(("F" * min(columns, states - at)).ljust(columns) for at in range(0, states, columns)), actions)

    def tile(self, row: int, column: int, state: int) -> Tile:
        return self.tiles.get(row * self.shape[1] + column) or super().tile(row, column, state)

    def spot(self, state: int) -> tuple[int, int]:
        return divmod(state, self.shape[1])


@dataclass(frozen=True, eq=False, kw_only=True)
class AxesView(PlainView):
    """For a state of several parts: two are the rows and the columns, and the others choose the layer."""

    numbering: Numbering
    names: tuple[str, ...]  # of the parts
    down: int = -1  # the part that the rows follow; -1 if there is only one part
    across: int = 0
    flipped: frozenset[int] = frozenset()  # parts that grow upwards or leftwards

    @classmethod
    def over(cls, numbering: Numbering, actions: tuple[Action, ...], names: tuple[str, ...]) -> Self:
        """Along the two parts that have most values."""
        *down, across = sorted(sorted(range(len(names)), key=lambda axis: -numbering.sizes[axis])[:2])
        return cls((), actions, numbering=numbering, names=names).along(down[0] if down else -1, across)

    def along(self, down: int, across: int, flipped: frozenset[int] = frozenset()) -> Self:
        sizes = self.numbering.sizes
        rows = ("F" * sizes[across],) * (sizes[down] if down >= 0 else 1)
        return replace(self, rows=rows, down=down, across=across, flipped=flipped)

    def turned(self) -> Self:
        """Along the next pair of parts. Two alone change places."""
        pairs = list(combinations(range(len(self.names)), 2))
        if len(pairs) < 2:
            return self.along(self.across, self.down, self.flipped) if pairs else self
        place = pairs.index((min(self.down, self.across), max(self.down, self.across)))
        return self.along(*pairs[(place + 1) % len(pairs)], self.flipped)

    @cached_property
    def layers(self) -> Ints:
        """The state at each layer, row and column."""
        states = np.flip(np.arange(self.numbering.states).reshape(self.numbering.sizes), tuple(self.flipped))
        shown = [axis for axis in (self.down, self.across) if axis >= 0]
        return np.moveaxis(states, shown, range(-len(shown), 0)).reshape(-1, *self.shape)

    @cached_property
    def _places(self) -> Ints:
        """Where each state lies in `layers`, counted through."""
        return np.argsort(self.layers, axis=None)

    @cached_property
    def _elsewhere(self) -> dict[Any, Tile]:
        """How a place looks that cannot be reached in one layer: a wall if it is so in all, or an ending of another."""
        unreachable = [state for state, tile in self.tiles.items() if tile.kind == "wall"]
        walls = dict.fromkeys(
            map(tuple, np.argwhere(np.isin(self.layers, unreachable).all(axis=0)).tolist()), LETTERS["#"]
        )
        endings = {self.spot(state): tile for state, tile in self.tiles.items() if tile.kind != "wall"}
        return walls | (endings if len(endings) <= math.prod(self.shape) / 2 else {})

    def page(self, state: int) -> Ints:
        page: Ints = self.layers[self._places[state] // math.prod(self.shape)]
        return page

    def spot(self, state: int) -> tuple[int, int]:
        return divmod(int(self._places[state]) % math.prod(self.shape), self.shape[1])

    def tile(self, row: int, column: int, state: int) -> Tile:
        tile = self.tiles.get(int(self.page(state)[row, column]), FLOOR)
        return self._elsewhere.get((row, column), FLOOR) if tile.kind == "wall" else tile

    def caption(self, state: int) -> str:
        parts = enumerate(zip(self.names, self.numbering.key(state), strict=True))
        return ", ".join(f"{name} = {value}" for axis, (name, value) in parts if axis not in (self.down, self.across))


@dataclass(frozen=True, eq=False, kw_only=True)
class BinnedView(AxesView):
    """For a continuous world: a map over two of its axes, of which the upright one grows upwards."""

    stage: Literal["", "hill", "pole"] = ""  # the picture of the world itself

    @classmethod
    def over(cls, numbering: Numbering, actions: tuple[Action, ...], names: tuple[str, ...]) -> Self:
        """Along the first two, which are often a place and its speed."""
        return cls((), actions, numbering=numbering, names=names).along(1 if len(names) > 1 else -1, 0)

    def along(self, down: int, across: int, flipped: frozenset[int] = frozenset()) -> Self:
        return super().along(down, across, frozenset([down] if down >= 0 else []))

    def turned(self) -> Self:
        view = super().turned()
        return view.along(view.across, view.down) if len(self.names) > 2 else view

    def caption(self, state: int) -> str:
        return ""

    @property
    def spans(self) -> str:
        axes = zip(self.names, self.numbering.axes, strict=True)
        return "\n  ".join(f"{name}: {axis.size} bins from {axis.low:.4g} to {axis.high:.4g}" for name, axis in axes)


class Link(NamedTuple):
    """An outcome of a move, as a graph shows it."""

    state: int
    action: int
    next_state: int
    chance: float
    reward: float


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphView(PlainView):
    """For a small world with a model: its states as nodes, in a chain or in a ring, and its outcomes as arrows."""

    labels: tuple[str, ...]
    links: tuple[Link, ...]
    endings: frozenset[int]
    chain: bool

    def name_of(self, state: int) -> str:
        return self.labels[state]

    @staticmethod
    def _is_chain(model: Model) -> bool:
        states = model.by_outcome(np.arange(model.shape[0]))
        return bool((np.abs(model.next_state - states)[model.probability > 0] <= 1).all())

    @classmethod
    def suits(cls, model: Model) -> bool:
        return model.shape[0] <= MOST_NODES or (model.shape[0] <= LONGEST_CHAIN and cls._is_chain(model))

    @classmethod
    def of(cls, model: Model, actions: tuple[Action, ...], labels: tuple[str, ...]) -> "GraphView":  # type: ignore[override]
        states, moves = np.divmod(model.by_outcome(np.arange(model.ways.size).reshape(model.shape)), model.shape[1])
        ends = np.zeros(len(labels), bool)
        ends[model.next_state[model.terminated & (model.probability > 0)]] = True
        idle = model.terminated & (model.next_state == states) & (model.reward == 0)
        ends &= ~model.live | ~model.by_move(~idle).any(axis=1)
        shown = (model.probability > 0) & ~ends[states]
        parts = states, moves, model.next_state, model.probability, model.reward
        links = tuple(map(Link, *(part[shown].tolist() for part in parts)))
        endings = frozenset(np.flatnonzero(ends).tolist())
        return cls(
            ("F" * len(labels),), actions, labels=labels, links=links, endings=endings, chain=cls._is_chain(model)
        )
