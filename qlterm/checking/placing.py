"""Put a program's table into a world of qlterm's, so that it can be drawn, scored and saved."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from qlterm.checking.ledger import Ledger
from qlterm.checking.samples import Worksheet
from qlterm.errors import QltermError
from qlterm.recording.events import Atoms, EnvMove, Made
from qlterm.worlds.catalog import open_world
from qlterm.worlds.layouts import AxesView, PlainView
from qlterm.worlds.looks import named_actions
from qlterm.worlds.model import Floats
from qlterm.worlds.spaces import MAX_CELLS, Numbering
from qlterm.worlds.world import UNSEEN_LIMIT, Recipe, World, absent

LONGEST_ROW = 20  # of states that lie in a line
SAMPLE = 200  # moves that must agree with a world


@dataclass(frozen=True)
class Placement:
    """A world, and which of the program's rows and columns its states and actions are."""

    world: World
    sheet: Worksheet | None
    states: dict[Atoms, list[int]]  # by row
    actions: dict[Atoms, int]  # by column
    true: bool = False  # it is the program's very environment, and not only a picture of its table

    def state(self, observation: Atoms | None) -> int:
        """-1 if that is not known."""
        if self.true and observation is not None:
            with suppress(QltermError):
                return self.world.numbering.state(observation)
        row = self.sheet.layout.row(observation) if self.sheet else None
        return self.states.get(row or (), [-1])[0]

    def action(self, action: Atoms) -> int:
        column = self.sheet.layout.column(action) if self.sheet else action
        return self.actions.get(column, -1)

    @cached_property
    def _cells(self) -> dict[Atoms, list[tuple[int, int]]]:
        return {}

    def places(self, cell: Atoms) -> list[tuple[int, int]]:
        """The states and actions that a cell of the program's table stands for."""
        if cell not in self._cells and self.sheet:
            row, column = self.sheet.layout.split.apart(cell)
            known = column in self.actions
            self._cells[cell] = [(state, self.actions[column]) for state in self.states.get(row, ()) if known]
        return self._cells.get(cell, [])

    def table(self, clock: float = math.inf) -> Floats:
        """As it was at that moment; of Double Q-learning, the mean of both."""
        if self.sheet is None:
            return np.zeros(self.world.shape)
        tables = []
        for book in (self.sheet.book, *self.sheet.partners):
            q = np.full(self.world.shape, np.nan_to_num(book.blank))
            if book.start is not None and not book.uniform:
                rows = np.moveaxis(book.start, 0, -1) if self.sheet.layout.split.actions_first else book.start
                columns = [self.sheet.layout.columns.index(column) for column in self.actions]
                for row, states in self.states.items():
                    with suppress(IndexError):
                        q[np.ix_(states, list(self.actions.values()))] = rows[row].ravel()[columns]  # type: ignore[index]
            for cell in book.cells:
                for place in self.places(cell) if math.isfinite(value := book.value(cell, clock)) else ():
                    q[place] = value
            tables.append(q)
        mean: Floats = np.nan_to_num(np.mean(tables, axis=0), posinf=0, neginf=0)
        return mean


def place(ledger: Ledger, sheet: Worksheet | None, name: str) -> Placement:
    """`name` is for a world that is the program's own."""
    first = sheet.book.entries[0].move if sheet and sheet.book.entries else 0
    made = ledger.made_at(first)
    moves = [move for move in ledger.moves[first : first + SAMPLE] if move.observation is not None]
    if made.env_id:
        with suppress(QltermError):
            if placed := _in_gymnasium(made, sheet, moves):
                return placed
    if sheet and sheet.layout.columns:
        return _named_as(made, _by_its_table(sheet, made.env_id or name))
    nowhere = Numbering((1,), (0,), scalar=True, actions=1, first_action=0)
    return Placement(absent(Recipe(name, None), nowhere, UNSEEN_LIMIT), None, {}, {})


def _named_as(made: Made, placed: Placement) -> Placement:
    """Behind the program's own bins, one of Gymnasium's worlds still gives its names to the actions and the axes."""
    view = placed.world.view
    with suppress(QltermError):
        real = open_world(made.env_id).view if made.env_id else view
        if len(real.actions) == len(view.actions):
            view = replace(view, actions=real.actions)
        if isinstance(view, AxesView) and isinstance(real, AxesView) and len(real.names) == len(view.names):
            view = replace(view, names=real.names).along(real.down, real.across, real.flipped)
    return replace(placed, world=replace(placed.world, view=view))


def _row_sizes(sheet: Worksheet | None) -> tuple[int, ...]:
    if sheet is None or sheet.book.start is None:
        return ()
    return sheet.layout.split.apart(sheet.book.start.shape)[0]  # type: ignore[return-value]


def _in_gymnasium(made: Made, sheet: Worksheet | None, moves: list[EnvMove]) -> Placement | None:
    """None if a wrapper or the program's bins make another world of it."""
    args: dict[str, Any] = {name: value for name, value in made.args.items() if value is not None}
    options: Any = {"env_args": args or None, "max_steps": made.limit}
    world = open_world(str(made.env_id), **options)
    if world.numbering.ranges and sheet:
        world = open_world(str(made.env_id), **options, bins=_row_sizes(sheet) or None)
    numbering = world.numbering
    if sheet is None:
        return Placement(world, None, {}, {(action,): action for action in range(numbering.actions)}, true=True)
    layout = sheet.layout
    if numbering.ranges:
        agree = [layout.row(move.observation) == numbering.key(numbering.state(move.observation)) for move in moves]
        if np.mean(agree or [False]) < 0.97:
            return None
    elif not all(_is_possible(world, move) for move in moves):
        return None
    states: dict[Atoms, list[int]] = {}
    for state, key in enumerate(np.ndindex(numbering.sizes)):
        observation = tuple(digit + start for digit, start in zip(key, numbering.starts, strict=True))
        if (row := observation if numbering.ranges else layout.row(observation)) is not None:
            states.setdefault(row, []).append(state)
    actions = {layout.column((action + numbering.first_action,)): action for action in range(numbering.actions)}
    if len(actions) < numbering.actions or not actions.keys() <= set(layout.columns):
        return None
    return Placement(world, sheet, states, actions, true=True)


def _is_possible(world: World, move: EnvMove) -> bool:
    state, arrival = world.numbering.state(move.observation), move.arrival
    if (model := world.model) is None or model.hidden or move.terminated:
        return True
    if move.action[0] not in range(world.shape[1]):
        return False
    pair = state * world.shape[1] + int(move.action[0])  # type: ignore[call-overload]
    outcomes = model.next_state[model.first[pair] : model.first[pair + 1]]
    return not model.live[state] or world.numbering.state(arrival) in outcomes


def _by_its_table(sheet: Worksheet, name: str) -> Placement:
    """A world without rules, whose states are the table's rows."""
    layout = sheet.layout
    rows = list(dict.fromkeys(layout.split.apart(cell)[0] for cell in sheet.book.cells))
    sizes = _row_sizes(sheet)
    starts = (0,) * len(sizes)
    whole = all(isinstance(atom, int | float) and not atom % 1 for row in rows for atom in row)
    if not sizes and whole and len(set(map(len, rows))) == 1:
        starts = tuple(np.min(np.array(rows, int), axis=0).tolist())
        sizes = tuple((np.ptp(np.array(rows, int), axis=0) + 1).tolist())
    count = min(len(layout.columns), 256)
    if sizes and math.prod(sizes) * count <= MAX_CELLS:
        numbering = Numbering(sizes, starts, len(sizes) == 1, count, first_action=0)
        keys = (tuple(map(sum, zip(key, starts, strict=True))) for key in np.ndindex(sizes))
        states = {key: [state] for state, key in enumerate(keys)}
    else:
        states = {row: [state] for state, row in enumerate(rows[: MAX_CELLS // count])}
        numbering = Numbering((max(1, len(states)),), (0,), scalar=True, actions=count, first_action=0)
    world = absent(Recipe(name, None), numbering, UNSEEN_LIMIT)
    taken = {column: action for action, column in layout.actions.items()}
    names = [" ".join(map(str, taken.get(column, column))) for column in layout.columns[:count]]
    actions = None if all(name.isdecimal() for name in names) else named_actions(names, numbering)
    view = replace(world.view, actions=actions or world.view.actions)
    if sizes and numbering.scalar:
        view = PlainView.of(numbering, view.actions, _width(sheet, numbering.states))
    world = replace(world, view=view)
    return Placement(world, sheet, states, {column: action for action, column in enumerate(layout.columns[:count])})


def _width(sheet: Worksheet, states: int) -> int | None:
    """Of a grid, by how far its moves lead: by one along a row, and by its width across."""
    ends = (
        (sheet.layout.row(move.observation), sheet.layout.row(move.arrival)) for move in sheet.ledger.moves[:SAMPLE]
    )
    leaps = Counter(abs(there[0] - here[0]) for here, there in ends if here and there)  # type: ignore[operator]
    across = [leap for leap, _ in leaps.most_common() if leap > 1]
    if not across:
        return states if states <= LONGEST_ROW else None
    return int(across[0]) if not states % across[0] else None
