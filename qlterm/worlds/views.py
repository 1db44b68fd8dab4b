"""Pictures of worlds, as data: a board of tiles, and which state lies on which. The screens draw them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from qlterm.worlds.model import Ints


class Action(NamedTuple):
    """What an action is called, and the sign that stands for it on a tile."""

    name: str
    glyph: str


LEFT = Action("left", "←")
DOWN = Action("down", "↓")
RIGHT = Action("right", "→")
UP = Action("up", "↑")
COMPASS = (LEFT, DOWN, RIGHT, UP)
# Every move that a grid can have, with the rows down and the columns to the right by which it goes.
STRIDES = {
    LEFT: (0, -1), DOWN: (1, 0), RIGHT: (0, 1), UP: (-1, 0),
    Action("up-left", "↖"): (-1, -1), Action("down-left", "↙"): (1, -1),
    Action("down-right", "↘"): (1, 1), Action("up-right", "↗"): (-1, 1),
    Action("stay", "○"): (0, 0),
}  # fmt: skip
WAYS = {"←": (0, -1), "↓": (1, 0), "→": (0, 1), "↑": (-1, 0)}  # in rows and columns

Kind = Literal["floor", "start", "hole", "goal", "wall", "cliff", "prize", "lure", "void"]  # a lure pays, and ends it


class Tile(NamedTuple):
    """One place on a board. A void tile holds no state; its label can join its neighbours, as ─ and │ do."""

    kind: Kind
    label: str = ""
    sprite: str = ""  # in place of the usual one for its kind
    colour: str = ""  # R, G, Y or B: it is a stop of that colour
    blows: str = ""  # the arrow along which its wind carries the agent on


FLOOR = Tile("floor")
LETTERS = {
    "F": FLOOR,
    "S": Tile("start"),
    "H": Tile("hole", "hole"),
    "G": Tile("goal", "goal"),
    "#": Tile("wall"),
    " ": Tile("void"),
    "C": Tile("cliff", "cliff"),
}


@dataclass(frozen=True, eq=False)
class View:
    """A picture of a world. The states lie in reading order on the tiles that are not void.

    A subclass overrides `page` to lay them out otherwise, and `tile` or `caption` to show more of a state.
    """

    rows: tuple[str, ...]  # a letter of the legend for each tile
    actions: tuple[Action, ...]
    legend: dict[str, Tile] = field(default_factory=lambda: LETTERS)
    wind: tuple[int, ...] = ()  # upwards, by column
    fences: frozenset[tuple[int, int]] = frozenset()  # tiles with a wall on their right
    row_names: tuple[str, ...] = ()
    column_names: tuple[str, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @cached_property
    def _in_order(self) -> Ints:
        voids = [letter for letter, tile in self.legend.items() if tile.kind == "void"]
        filled = ~np.isin(list("".join(self.rows)), voids)
        return np.where(filled, filled.cumsum() - 1, -1).reshape(self.shape)

    def page(self, state: int) -> Ints:
        """The state on each tile while the agent is in `state`; -1 for none."""
        return self._in_order

    def tile(self, row: int, column: int, state: int) -> Tile:
        """A tile as it looks while the agent is in `state`."""
        return self.legend[self.rows[row][column]]

    def caption(self, state: int) -> str:
        """What the board cannot show of `state`."""
        return ""

    def name_of(self, state: int) -> str:
        """If it has another than its observation."""
        return ""

    def character(self, state: int, mood: str) -> str:
        """The agent's sprite. Its mood is calm, won or lost."""
        return "penguin" if mood == "calm" else f"penguin-{mood}"

    def spot(self, state: int) -> tuple[int, int]:
        """The row and column on which a state lies."""
        row, column = np.argwhere(self.page(state) == state)[0].tolist()
        return row, column

    def listed(self, states: int) -> Sequence[int]:
        """Of that many states, those that are worth a row in the table on screen."""
        return range(states)


class MapView(View):
    """A map, on which state `row * columns + column` lies, and over which the agent walks by the compass."""

    def spot(self, state: int) -> tuple[int, int]:
        return divmod(state, self.shape[1])


class LineView(View):
    """States in a single row, over which their values are drawn as a curve."""

    def spot(self, state: int) -> tuple[int, int]:
        return 0, state


@dataclass(frozen=True, eq=False)
class ArmsView(View):
    """A bandit has one state, so its picture is of the actions."""

    means: tuple[float, ...] = ()


class LotsView(View):
    """Jack's two lots: the cars in the first grow upwards, and those in the second to the right."""

    @cached_property
    def _upwards(self) -> Ints:
        return self._in_order[::-1]

    def page(self, state: int) -> Ints:
        return self._upwards

    def name_of(self, state: int) -> str:
        return "{},{}".format(*divmod(state, self.shape[1]))


class TaxiView(View):
    """Taxi has 20 states on each tile: the page shown is that of the present passenger and destination."""

    STOPS = "RGYB"
    PAGES = (len(STOPS) + 1) * len(STOPS)  # the passenger is at a stop or aboard

    @classmethod
    def of(cls, picture: list[str]) -> "TaxiView":
        """From Gymnasium's picture of the town, in which tiles and walls alternate inside a frame."""
        lines = picture[1:-1]
        moves = Action("south", "↓"), Action("north", "↑"), Action("east", "→"), Action("west", "←")
        fences = [(y, x) for y, line in enumerate(lines) for x, edge in enumerate(line[2:-1:2]) if edge == "|"]
        return cls(
            rows=tuple(line[1::2] for line in lines),
            actions=(*moves, Action("pick up", "P"), Action("drop off", "D")),
            legend={},
            fences=frozenset(fences),
        )

    def page(self, state: int) -> Ints:
        return self._in_order * self.PAGES + state % self.PAGES

    def tile(self, row: int, column: int, state: int) -> Tile:
        passenger, destination = divmod(state % self.PAGES, len(self.STOPS))
        stop = self.STOPS.find(letter := self.rows[row][column])
        if stop == destination:
            return Tile("prize", f"{letter}★", "passenger" if stop == passenger else "flag", letter)
        if stop == passenger:
            return Tile("prize", f"{letter}☺", "passenger", letter)
        return Tile("floor", letter, colour=letter) if stop >= 0 else FLOOR

    def character(self, state: int, mood: str) -> str:
        passenger = state % self.PAGES // len(self.STOPS)
        return "taxi-full" if passenger == len(self.STOPS) else "taxi"

    def spot(self, state: int) -> tuple[int, int]:
        return divmod(state // self.PAGES, self.shape[1])

    def caption(self, state: int) -> str:
        passenger, destination = divmod(state % self.PAGES, len(self.STOPS))
        where = "aboard" if passenger == len(self.STOPS) else f"at {self.STOPS[passenger]}"
        return f"☺ {where}, going to ★ {self.STOPS[destination]}"


class BlackjackView(View):
    """A strategy chart: a row for each total, a column for each dealer's card; hard hands, then soft."""

    TOTALS = range(21, 3, -1)
    DEALER = (*range(2, 11), 1)
    SPACE = (32, 11, 2)  # Gymnasium's totals, dealer's cards, and hard or soft
    LOWEST_SOFT = 12

    @classmethod
    def chart(cls) -> "BlackjackView":
        cards = tuple("23456789TA")
        hands, blanks = "F" * len(cards), " " * len(cards)
        return cls(
            rows=tuple(f"{hands} {hands if total >= cls.LOWEST_SOFT else blanks}" for total in cls.TOTALS),
            actions=(Action("stick", "S"), Action("hit", "h")),
            row_names=tuple(map(str, cls.TOTALS)),
            column_names=(*cards, "", *cards),
        )

    @classmethod
    def state(cls, total: int, dealer: int, soft: bool) -> int:
        _, cards, kinds = cls.SPACE
        return (total * cards + dealer) * kinds + soft

    @classmethod
    def hand(cls, state: int) -> tuple[int, int, bool]:
        """The player's total, the dealer's card, and whether the hand is soft."""
        total, dealer, soft = np.unravel_index(state, cls.SPACE)
        return int(total), int(dealer), bool(soft)

    @cached_property
    def _hands(self) -> Ints:
        states = np.arange(math.prod(self.SPACE)).reshape(self.SPACE)[np.ix_(self.TOTALS, self.DEALER)]
        hard, soft = states[:, :, 0], states[:, :, 1]
        gap = hard[:, :1]
        return np.where(self._in_order >= 0, np.hstack([hard, gap, soft]), -1)

    def page(self, state: int) -> Ints:
        return self._hands

    def caption(self, state: int) -> str:
        return "hard | soft"

    def listed(self, states: int) -> Sequence[int]:
        """Most of its states are hands that cannot be."""
        return sorted(self._hands[self._hands >= 0].tolist())
