"""A Q-table as delimited text: with or without title, header and index, with any usual separator."""

import csv
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from qlterm.errors import QltermError
from qlterm.storage.actions import columns_by_name
from qlterm.worlds.world import World

NUMBER = re.compile(r"(?i)[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf(inity)?)|true|false")
MAX_LINES, MAX_LINE = 300_000, 10_000


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[Line]

    def read(self, world: World) -> Any:
        """An array, or a dict of rows by state. Which columns are an index depends on the world."""
        header, rows, (states, actions) = self.header, self.rows, world.shape
        width = len(rows[0].cells)
        if rows[0].cells == [str(column) for column in range(width)] and len(rows) > 1:  # pandas' own header
            whole = all(cell.lstrip("-").isdecimal() for row in rows for cell in row.cells)
            rows = rows[1:] if len(rows) == states + 1 or not whole else rows
        header = [""] * (width - len(header)) + header if 0 < len(header) <= width else []
        if width >= 3 and header and header[-2].lower() in ("action", "a"):  # a line for each pair
            return _keyed(rows, width - 1, [width - 1], pairs=True)
        columns = columns_by_name(header, world.layout.actions) or list(range(max(0, width - actions), width))
        keys = min(columns)
        indexed = keys and all(re.search(r"\d|true|false", row.cells[0].lower()) for row in rows)
        if indexed and not any(re.search(r"\.\d*[1-9]|e-0*[1-9]", row.cells[0]) for row in rows):
            if keys > 1 and [row.cells[0] for row in rows] == [str(i) for i in range(len(rows))]:
                rows, columns, keys = ([Line(n, cells[1:]) for n, cells in rows], [c - 1 for c in columns], keys - 1)
            return _keyed(rows, keys, columns)
        return np.array([_numbers(row, list(range(width)) if keys else columns) for row in rows])


def _numbers(row: Line, columns: list[int]) -> list[float]:
    try:
        return [float(row.cells[column].replace(",", ".")) for column in columns]
    except ValueError:
        odd = next(row.cells[c] for c in columns if not NUMBER.fullmatch(row.cells[c]) or row.cells[c].isalpha())
        raise QltermError(f"Line {row.number} has {odd[:20] or 'an empty cell'} where a number should be.") from None


class Listed(dict[Any, Any]):
    """Rows by state from a file that is expected to list every state, so that a gap is a fault."""


def _keyed(rows: list[Line], keys: int, columns: list[int], pairs: bool = False) -> Listed:
    table = Listed()
    for row in rows:
        values, state = _numbers(row, columns), " ".join(row.cells[: keys - pairs])
        place, key = (table.setdefault(state, {}), row.cells[keys - 1]) if pairs else (table, state)
        if key in place:
            raise QltermError(f"Line {row.number} repeats state {state[:20]}.")
        place[key] = values[0] if pairs else values
    return table


def parse_sheet(text: str) -> Sheet:
    texts = text.replace("−", "-").split("\n")
    if len(texts) > MAX_LINES or max(map(len, texts)) > MAX_LINE:
        raise QltermError(f"Text may have {MAX_LINES:,} lines of {MAX_LINE:,} characters. Save the table with np.save.")
    # The separator is the one that finds the most numbers; the earlier one, where two find as many.
    probe = texts[:: max(1, len(texts) // 40)][:80]
    separator = max(";\t| ,", key=lambda mark: _numbers_found(probe, mark))
    split = (Line(number, _cells(line, separator)) for number, line in enumerate(texts, 1))
    lines = [line for line in split if re.search(r"[^-:=+\s]", "".join(line.cells))]
    data = [index for index, line in enumerate(lines) if _is_data(line.cells)]
    if not data:
        raise QltermError("There is no table of numbers in this file.")
    rows, above = lines[data[0] : data[-1] + 1], lines[: data[0]]
    width = len(rows[len(rows) // 2].cells)
    # pandas heads its columns with their numbers, and leaves the corner empty or out.
    counting = [str(column) for column in range(width - 1)]
    if len(rows) > 1 and (rows[0].cells == counting or (rows[0].cells[1:] == counting and not _is_key(rows[0]))):
        above, rows = rows[:1], rows[1:]
    for row in rows + [line for line in lines[data[-1] + 1 :][:1] if _is_key(line)]:
        if len(row.cells) != width:
            raise QltermError(f"Line {row.number} has {len(row.cells)} cells, the others {width}.")
    header = next((line.cells for line in reversed(above) if width - 1 <= len(line.cells) <= width), [])
    return Sheet(header, rows)


def _is_key(line: Line) -> bool:
    return bool(NUMBER.fullmatch(line.cells[0]))


def _is_data(cells: list[str]) -> bool:
    """Mostly numbers, unlike a title, a header or a note."""
    return not cells[0].startswith("#") and 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) > len(cells) - (
        len(cells) == 3 and cells[0].isdecimal()
    )


def _numbers_found(lines: list[str], separator: str) -> float:
    """A line that splits cleanly into several numbers counts for more than any that half does."""
    found = 0.0
    for cells in (_cells(line[:2000], separator) for line in lines):
        numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in cells)
        found += (numbers / len(cells)) ** 2 if numbers > 1 else 0
    return found


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip(" |" if separator == "|" else " ").removeprefix(
        "# " if re.search(r"[a-zA-Z]{2}", line) and not re.search(r"\d", line) else ""
    )
    try:
        cells = (
            line.split() if separator == " " else next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        )
    except csv.Error as error:
        raise QltermError("There is no table of numbers in this file.") from error
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
