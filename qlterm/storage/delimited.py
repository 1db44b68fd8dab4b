"""A Q-table as delimited text: with or without title, header and index, with any usual separator."""

import csv
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from qlterm.errors import QltermError
from qlterm.storage.actions import columns_by_name
from qlterm.worlds.world import World

NUMBER = re.compile(r"(?i)[-+]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)|true|false")
SEPARATORS = ";\t| ,"  # where two find as many numbers, the earlier is taken: 0,5;0,2 has decimal commas
MAX_LINES, MAX_LINE = 300_000, 10_000
NO_TABLE = "There is no table of numbers in this file."


class Line(NamedTuple):
    number: int
    cells: list[str]


class Listed(dict[Any, Any]):
    """Rows by state from a file that is expected to list every state, so that a gap is a fault."""


@dataclass(frozen=True)
class Sheet:
    header: list[str]  # as wide as the rows, or empty
    rows: list[Line]

    def read(self, world: World) -> Any:
        """An array, or a dict of rows by state. Which columns are an index depends on the world."""
        rows, (states, actions), width = self.rows, world.shape, len(self.rows[0].cells)
        if _counts(rows[0].cells) and len(rows) > 1:  # pandas' own header, unless it can be a row of whole numbers
            whole = all(cell.lstrip("-").isdecimal() for row in rows for cell in row.cells)
            rows = rows[1:] if len(rows) == states + 1 or not whole else rows
        if width >= 3 and self.header and self.header[-2].lower() in ("action", "a"):
            return _by_pair(rows)
        columns = columns_by_name(self.header, world.layout.actions) or list(range(max(0, width - actions), width))
        first, keys = [row.cells[0] for row in rows], range(min(columns))
        if len(rows) == actions and states in (width, width - 1) and states > actions + 1:  # refused as transposed
            return np.array([_numbers(row, list(range(width - states, width))) for row in rows])
        if [name.lower() for name in self.header[: len(keys)]][-2:] in (["col", "row"], ["column", "row"], ["x", "y"]):
            return _by_state(rows, keys[:-3:-1], columns)
        if _counts(first) and len(rows) > 3:
            if not keys:
                raise QltermError(f"Beside the state numbers there are {width - 1} columns; {actions} are needed.")
            if len(keys) == 1 and len(rows) == states:
                return np.array([_numbers(row, columns) for row in rows])
            keys = keys[1:] or keys  # pandas numbers its rows even where other columns name the state
        if keys and all(re.search(r"\d", cell) and not _is_fraction(cell) for cell in first):
            return _by_state(rows, keys, columns)
        return np.array([_numbers(row, list(range(width)) if keys else columns) for row in rows])


def _counts(cells: list[str]) -> bool:
    return all(cell == str(number) for number, cell in enumerate(cells))


def _is_fraction(cell: str) -> bool:
    """A cell such as `14,10` may be a state, but `0,5` and `5.42e-01` are not."""
    try:
        return bool(float(cell.replace("0,", "0.", 1) if cell.lstrip("-").startswith("0,") else cell) % 1)
    except ValueError:
        return False


def _numbers(row: Line, columns: list[int]) -> list[float]:
    numbers = []
    for column in columns:
        try:
            numbers.append(float(row.cells[column].replace(",", ".")))
        except ValueError:
            odd = row.cells[column][:20] or "an empty cell"
            raise QltermError(f"Line {row.number} has {odd} where a number should be.") from None
    return numbers


def _by_state(rows: list[Line], keys: range, columns: list[int]) -> Listed:
    table = Listed()
    for row in rows:
        _enter(table, " ".join(row.cells[key] for key in keys), _numbers(row, columns), row)
    return table


def _by_pair(rows: list[Line]) -> Listed:
    """From a line for each state and action."""
    table = Listed()
    for row in rows:
        _enter(table.setdefault(" ".join(row.cells[:-2]), {}), row.cells[-2], _numbers(row, [-1])[0], row)
    return table


def _enter(table: dict[str, Any], key: str, value: Any, row: Line) -> None:
    if key in table:
        raise QltermError(f"Line {row.number} repeats an earlier line's {key[:20]}.")
    table[key] = value


def parse_sheet(text: str) -> Sheet:
    texts = text.replace("−", "-").split("\n")
    if len(texts) > MAX_LINES or max(map(len, texts)) > MAX_LINE:
        raise QltermError(f"Text may have {MAX_LINES:,} lines of {MAX_LINE:,} characters. Save the table with np.save.")
    if "[" in text:  # printed row by row: `State 0: [0.1 0.2 ]`
        texts = [_unbracketed(line) for line in texts]
    probe = texts[:: max(1, len(texts) // 40)][:80]
    separator = max(SEPARATORS, key=lambda mark: _numbers_found(probe, mark))
    filled = ((number, line) for number, line in enumerate(texts, 1) if line.strip(f'{SEPARATORS}-:=+"'))
    lines = [Line(number, cells) for number, line in filled if (cells := _cells(line, separator))]
    if (first := next((index for index, line in enumerate(lines) if _is_data(line)), None)) is None:
        raise QltermError(NO_TABLE)
    end = len(lines) - next(index for index, line in enumerate(reversed(lines)) if _is_data(line))
    above, rows, width = lines[:first], lines[first:end], len(lines[(first + end) // 2].cells)
    # pandas heads its columns with their numbers, and leaves the corner empty or out.
    corner, *numbered = [""] * (width - len(rows[0].cells)) + rows[0].cells
    if len(rows) > 1 and numbered and _counts(numbered) and not NUMBER.fullmatch(corner):
        above, rows = rows[:1], rows[1:]
    # A line below that begins with a number is a damaged row, not a note.
    for row in rows + [line for line in lines[end : end + 1] if NUMBER.fullmatch(line.cells[0])]:
        if len(row.cells) != width:
            raise QltermError(f"Line {row.number} has {len(row.cells)} cells, the others {width}.")
    header = next((line.cells for line in reversed(above) if width - 1 <= len(line.cells) <= width), [])
    return Sheet([""] * (width - len(header)) + header if header else [], rows)


def _unbracketed(line: str) -> str:
    label, bracket, row = line.partition("[")
    cells = row.replace(",", " ").rstrip(" ])").split()
    state = ",".join(re.findall(r"\d+|True|False", label))
    return "\t".join([state] * bool(state) + cells) if bracket and line.rstrip(" ,)").endswith("]") else line


def _is_data(line: Line) -> bool:
    """Mostly numbers, unlike a title, a header or a note."""
    return not line.cells[0].startswith("#") and 2 * _count_numbers(line.cells) > len(line.cells)


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)


def _numbers_found(lines: list[str], separator: str) -> float:
    """A line that splits cleanly into several numbers counts for more than any that half does."""
    split = [_cells(line[:2000], separator) for line in lines]
    return sum((_count_numbers(cells) / len(cells)) ** 2 for cells in split if _count_numbers(cells) > 1)


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip(" |")
    if line.startswith("# ") and not re.search(r"\d", line):  # np.savetxt's header
        line = line[2:]
    try:
        reader = csv.reader([line], delimiter=separator, skipinitialspace=True)
        cells = line.split() if separator == " " else [cell.strip() for cell in next(reader, [])]
    except csv.Error as error:
        raise QltermError(NO_TABLE) from error
    while cells and not cells[-1]:
        cells.pop()
    return cells
