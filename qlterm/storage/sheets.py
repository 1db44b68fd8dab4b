"""What the columns of a sheet mean: which name the state, and which hold values or actions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from qlterm.errors import QltermError
from qlterm.storage.actions import Columns, action_named, action_numbered
from qlterm.worlds.world import World

ACTION_HEADING = re.compile(r"(?i)a|(best|greedy)?[\s_]*(action|move)|policy|pi|π")
STATE_HEADING = re.compile(r"(?i)s|state|cell|tile|row|col|column|x|y")
NUMBER_HEADING = re.compile(r"(?i)[qv]|(q|state)?[\s_-]*(values?|worth)")
VALUE_HEADING = re.compile(r"(?i)v|(state)?[\s_]*values?")


class MisfitError(QltermError):
    """The table may be sound, but not for this world. `found` is its shape, where it has one."""

    def __init__(self, message: str, found: str = "") -> None:
        super().__init__(message)
        self.found = found


class SheetRow(NamedTuple):
    """A row's cells, and where in the file it is."""

    number: int
    cells: list[str]


class Listed(dict[Any, Any]):
    """Rows by state from a file that is expected to list every state, so that a gap is a fault."""


@dataclass(frozen=True)
class Sheet:
    """Rows of text cells, all of one width."""

    header: list[str]  # as wide as the rows, or empty
    rows: list[SheetRow]

    def read(self, world: World, columns: Columns) -> Any:
        """An array, or a dict by state. Which columns are an index depends on the world."""
        if (places := columns.in_header(self.header)) is None:
            sheet = self._by_headings()
            rows = sheet._without_numbering(world)
            for form in (sheet._by_action_column, sheet._one_for_each_state):
                if (content := form(rows, world)) is not None:
                    columns.strange = []
                    return content
        return self._a_row_for_each_state(self._without_numbering(world), world, places)

    def _by_headings(self) -> "Sheet":
        """Where the header names the state with an action or a value, just those columns, in that order."""
        states, actions, values = (
            [place for place, name in enumerate(self.header) if heading.fullmatch(name)]
            for heading in (STATE_HEADING, ACTION_HEADING, NUMBER_HEADING)
        )
        if not states or not (actions or values) or len(actions) > 1 or len(values) > 1:
            return self
        places = states + actions + values
        rows = [SheetRow(row.number, [row.cells[place] for place in places]) for row in self.rows]
        return Sheet([self.header[place] for place in places], rows) if len(self.header) <= len(places) + 1 else self

    @property
    def holds(self) -> str | None:
        """What a last column is headed as, for when it is the only one beside the states."""
        heading = self._by_headings().header[-1] if self.header else ""
        return "policy" if ACTION_HEADING.fullmatch(heading) else "values" if VALUE_HEADING.fullmatch(heading) else None

    def _without_numbering(self, world: World) -> list[SheetRow]:
        """pandas' own header goes, unless it can be a row of whole numbers."""
        rows = self.rows
        if len(rows) > 1 and counts(rows[0].cells):
            whole = all(cell.lstrip("-").isdecimal() for row in rows for cell in row.cells)
            one_too_many = len(rows) == world.shape[0] + 1 or (len(rows) - 1, len(rows[0].cells)) == world.view.shape
            if one_too_many or not (whole or len(rows) == world.shape[0]):
                return rows[1:]
        return rows

    def _by_action_column(self, rows: list[SheetRow], world: World) -> Listed | None:
        """A line for each state and action, with its value; or, with one line for each state, a policy."""
        place = self._action_column(rows, world)
        if place is None:
            return None
        indexed = place > 1 and self.header[:1] == [""] and counts([row.cells[0] for row in rows])
        keys, table = self._in_order(range(indexed, place)), Listed()
        states = [_state(row, keys) for row in rows]
        for state, row in zip(states, rows, strict=True):
            if place == len(row.cells) - 1:
                _enter(table, state, row.cells[place], row)
            else:
                _enter(table.setdefault(state, {}), row.cells[place], _numbers(row, [-1])[0], row)
        if place < len(rows[0].cells) - 1 and len(table) == len(rows):
            return Listed({state: _as_choice(*row) for state, row in table.items()})
        return table

    def _action_column(self, rows: list[SheetRow], world: World) -> int | None:
        actions, width = world.view.actions, len(rows[0].cells)
        for place in range(max(1, width - 2), width):
            cells = [row.cells[place] for row in rows]
            if not all(_is_key(cell) for row in rows for cell in row.cells[:place]):
                return None
            headed = bool(self.header and ACTION_HEADING.fullmatch(self.header[place]))
            if headed or 2 * sum(action_named(cell, actions) is not None for cell in cells) > len(cells):
                return place
            numbered = place == width - 2 and all(action_numbered(cell, actions) is not None for cell in cells)
            if numbered and len(rows) > world.shape[0] >= len({tuple(row.cells[:place]) for row in rows}):
                return place
        return None

    def _one_for_each_state(self, rows: list[SheetRow], world: World) -> Any:
        """State values or a policy: in a column, in a row, laid out as the map is, or after each state's name."""
        height, width = len(rows), len(rows[0].cells)
        first = [row.cells[0] for row in rows]
        if (height, width - 1) == world.view.shape and counts(first) and (self.header or height < world.shape[0]):
            return [row.cells[1:] for row in rows]
        if (height, width) == world.view.shape or (1 in (height, width) and height * width == world.shape[0]):
            return [row.cells for row in rows]
        keys = self._in_order(range(width - 1))
        if len(keys) not in (1, 2 if world.numbering.scalar else len(world.numbering.sizes)):
            return None
        named = all(_is_key(row.cells[key]) for row in rows for key in keys)
        if not named or len({_state(row, keys) for row in rows}) < height:
            return None
        if width == world.shape[1] and not counts(first):  # two or three actions, with whole values
            return None
        return Listed({_state(row, keys): row.cells[-1] for row in rows})

    def _a_row_for_each_state(self, rows: list[SheetRow], world: World, places: list[int] | None) -> Any:
        (states, actions), width = world.shape, len(rows[0].cells)
        first = [row.cells[0] for row in rows]
        values = places or list(range(max(0, width - actions), width))
        keys = range(min(values))
        if len(rows) == actions and states in (width, width - 1) and states > actions + 1:  # refused as transposed
            return np.array([_numbers(row, list(range(width - states, width))) for row in rows])
        if self._in_order(keys) != keys:
            return _by_state(rows, self._in_order(keys), values)
        if counts(first) and len(rows) > 3:
            if not keys:
                message = f"Beside the state numbers there are {width - 1} columns; {actions} are needed."
                raise MisfitError(message, f"{len(rows)}x{width - 1}")
            if len(keys) == 1:
                return (
                    np.array([_numbers(row, values) for row in rows])
                    if len(rows) >= states
                    else _by_state(rows, keys, values)
                )
            keys = keys[1:]  # pandas numbers its rows even where other columns name the state
        points = any("." in cell for row in rows for cell in row.cells[1:])  # then a comma is no decimal mark
        if keys and all(_is_key(cell) and (points or bool(places) or not _has_decimal_comma(cell)) for cell in first):
            return _by_state(rows, keys, values)
        return np.array([_numbers(row, list(range(width)) if keys else values) for row in rows])

    def _in_order(self, keys: range) -> Sequence[int]:
        """The columns that name a state, with the row or the player first, whichever the header puts first."""
        names = [self.header[key].lower() for key in keys] if self.header else []
        if len(names) >= 3 and "dealer" in names[-3] and "ace" in names[-1]:
            return [keys[-2], keys[-3], keys[-1]]
        return keys[:-3:-1] if names[-2:] in (["col", "row"], ["column", "row"], ["x", "y"]) else keys


def counts(cells: list[str]) -> bool:
    return all(cell == str(number) for number, cell in enumerate(cells))


def _is_key(cell: str) -> bool:
    """Whether a cell can be part of a state's name: `14`, `s14` and `(3, 2)` can, but `5.42e-01` cannot."""
    try:
        return float(cell) % 1 == 0
    except ValueError:
        return bool(re.search(r"\d|True|False", cell))


def _has_decimal_comma(cell: str) -> bool:
    return bool(re.fullmatch(r"-?0,\d*[1-9]\d*(e[-+]?\d+)?", cell))


def _as_choice(label: str) -> str:
    """An action's number must not be taken for a state's value."""
    return f"action {label}" if label.isdecimal() else label


def _state(row: SheetRow, keys: Sequence[int]) -> str:
    return " ".join(row.cells[key] for key in keys)


def _numbers(row: SheetRow, places: list[int]) -> list[float]:
    numbers = []
    for place in places:
        try:
            numbers.append(float(row.cells[place].replace(",", ".")))
        except ValueError:
            odd = row.cells[place][:20] or "an empty cell"
            raise QltermError(f"Line {row.number} has {odd} where a number should be.") from None
    return numbers


def _by_state(rows: list[SheetRow], keys: Sequence[int], places: list[int]) -> Listed:
    table = Listed()
    for row in rows:
        _enter(table, _state(row, keys), _numbers(row, places), row)
    return table


def _enter(table: dict[str, Any], key: str, value: Any, row: SheetRow) -> None:
    if key in table:
        raise QltermError(f"Line {row.number} repeats an earlier line's {key[:20]}.")
    table[key] = value
