"""What a world looks like, as data: its tiles, and which state lies on which."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from qlterm.worlds.model import Ints


class Action(NamedTuple):
    name: str
    glyph: str


LEFT, DOWN, RIGHT, UP = Action("left", "←"), Action("down", "↓"), Action("right", "→"), Action("up", "↑")
COMPASS = (LEFT, DOWN, RIGHT, UP)

Kind = Literal["floor", "start", "hole", "goal", "wall", "cliff", "prize", "lure", "void"]  # a lure pays, and ends it


class Tile(NamedTuple):
    kind: Kind
    label: str = ""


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
class Layout:
    """A board of tiles on which state `row * columns + column` lies, unless a subclass says otherwise."""

    rows: tuple[str, ...]
    actions: tuple[Action, ...]
    legend: dict[str, Tile] = field(default_factory=lambda: LETTERS)
    wind: tuple[int, ...] = ()  # upwards, by column
    fences: frozenset[tuple[int, int]] = frozenset()  # tiles with a wall on their right
    row_names: tuple[str, ...] = ()
    column_names: tuple[str, ...] = ()
    straight: int = 1  # which of a slippery move's outcomes is the one that was meant

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @cached_property
    def _numbers(self) -> Ints:
        return np.arange(self.shape[0] * self.shape[1]).reshape(self.shape)

    def page(self, state: int) -> Ints:
        """The state on each tile while the agent is in `state`; -1 for none."""
        return self._numbers

    def tile(self, row: int, column: int, state: int) -> Tile:
        """A tile as it looks while the agent is in `state`."""
        return self.legend[self.rows[row][column]]

    def caption(self, state: int) -> str:
        """What the board cannot show of `state`."""
        return ""


class TaxiLayout(Layout):
    """Taxi has 20 states on each tile: the page shown is that of the present passenger and destination."""

    STOPS = "RGYB"

    def page(self, state: int) -> Ints:
        return self._numbers * 20 + state % 20

    def tile(self, row: int, column: int, state: int) -> Tile:
        passenger, destination = divmod(state % 20, 4)
        stop = self.STOPS.find(letter := self.rows[row][column])
        if stop == destination:
            return Tile("prize", f"{letter}★")
        if stop == passenger:
            return Tile("prize", f"{letter}☺")
        return Tile("floor", letter if stop >= 0 else "")

    def caption(self, state: int) -> str:
        passenger, destination = divmod(state % 20, 4)
        where = "aboard" if passenger == 4 else f"at {self.STOPS[passenger]}"
        return f"☺ {where}, going to ★ {self.STOPS[destination]}"


class BlackjackLayout(Layout):
    """A strategy chart: a row for each total, a column for each dealer's card; hard hands, then soft."""

    TOTALS = range(21, 3, -1)
    DEALER = (*range(2, 11), 1)

    @cached_property
    def _numbers(self) -> Ints:
        hard = np.array([[(total * 11 + card) * 2 for card in self.DEALER] for total in self.TOTALS])
        numbers = np.hstack([hard, hard[:, :1], hard + 1])
        return np.where(np.array([list(row) for row in self.rows]) == "F", numbers, -1)

    def caption(self, state: int) -> str:
        return "hard | soft"


class PlainLayout(Layout):
    """For a world whose looks are unknown: its states in rows, in order."""

    @cached_property
    def _numbers(self) -> Ints:
        filled = np.array([list(row) for row in self.rows]) == "F"
        return np.where(filled, np.arange(filled.size).reshape(filled.shape), -1)


def taxi_layout(picture: list[str]) -> Layout:
    """From Gymnasium's picture of the town, in which tiles and walls alternate inside a frame."""
    lines = picture[1:-1]
    return TaxiLayout(
        rows=tuple(line[1::2] for line in lines),
        actions=(
            *(Action("south", "↓"), Action("north", "↑"), Action("east", "→"), Action("west", "←")),
            *(Action("pick up", "P"), Action("drop off", "D")),
        ),
        straight=0,
        fences=frozenset(
            (row, column) for row, line in enumerate(lines) for column, edge in enumerate(line[2:-1:2]) if edge == "|"
        ),
    )


def blackjack_layout() -> Layout:
    cards = tuple("23456789TA")
    return BlackjackLayout(
        rows=tuple("F" * 10 + " " + ("F" if total >= 12 else " ") * 10 for total in BlackjackLayout.TOTALS),
        actions=(Action("stick", "S"), Action("hit", "h")),
        row_names=tuple(map(str, BlackjackLayout.TOTALS)),
        column_names=(*cards, "", *cards),
    )


def plain_layout(sizes: tuple[int, ...], actions: range) -> Layout:
    states = int(np.prod(sizes))
    columns = sizes[-1] if len(sizes) == 2 else int(np.ceil(np.sqrt(states)))
    return PlainLayout(
        rows=tuple(("F" * min(columns, states - at)).ljust(columns) for at in range(0, states, columns)),
        actions=tuple(Action(f"action {action}", str(action)) for action in actions),
    )
