"""Tell what has changed in a table, be it an array, a DataFrame, or dicts and lists. Reading one never changes it."""

import enum
import math
import random
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from qlterm.recording.events import Atoms, Change

NUMBER = (int, float, np.integer, np.floating)
CONTAINERS = (dict, list, np.ndarray)
MOST_ATOMS = 64  # of an observation; a larger one is known only by its hash
MOST_COLUMNS = 512
MOST_CELLS = 50_000_000
PLAIN = {int, float, bool}
SPELLED = re.compile(r"[-\d.,;:|_()\[\]\s]*\d[-\d.,;:|_()\[\]\s]*")  # numbers as text, such as str(state)


def atoms(thing: Any, depth: int = 4) -> Atoms:
    """Its numbers and words in a row, so that (1, 2), [1, 2], "(1, 2)" and an array of them are all alike."""
    if type(thing) in PLAIN:
        return (thing,)
    if isinstance(thing, np.generic):
        return atoms(thing.item())
    if isinstance(thing, enum.Enum):
        return (int(thing),) if isinstance(thing, int) else (thing.name,)
    if isinstance(thing, str):
        return _in_text(str(thing))
    if isinstance(thing, np.ndarray) and thing.dtype != object:
        return tuple(thing.ravel().tolist()) if thing.size <= MOST_ATOMS else (hash(thing.tobytes()),)
    if isinstance(thing, Mapping):
        parts = list(thing.values())
    elif isinstance(thing, tuple | list | np.ndarray):
        parts = list(thing)
    elif hasattr(thing, "__dict__"):
        parts = list(vars(thing).values())
    else:
        return (repr(thing),)
    return tuple(atom for part in parts[:MOST_ATOMS] for atom in atoms(part, depth - 1)) if depth else ()


@lru_cache(maxsize=4096)
def _in_text(text: str) -> Atoms:
    bare = re.sub(r"np\.\w+", "", text)
    if SPELLED.fullmatch(bare) and not re.search(r"(?<![\d.])0\d|\d{16}", bare):  # "007" is not "7"
        return tuple(float(part) if "." in part else int(part) for part in re.findall(r"-?\d+(?:\.\d*)?", bare))
    return (text,)


def is_frame(thing: Any) -> bool:
    return type(thing).__name__ == "DataFrame"


def _items(container: Any) -> Any:
    return container.items() if isinstance(container, dict) else enumerate(container)


def _first(container: Any) -> tuple[Any, Any]:
    return next(iter(_items(container)), (None, None))


def _is_row(thing: Any) -> bool:
    if isinstance(thing, np.ndarray):
        return thing.ndim == 1 and thing.dtype.kind in "fi" and thing.size <= MOST_COLUMNS
    if not isinstance(thing, dict | list) or len(thing) > MOST_COLUMNS:
        return False
    return isinstance(_first(thing)[1], NUMBER) if thing else isinstance(thing, dict)


def may_be_a_table(thing: Any, depth: int = 6) -> bool:
    """By its form alone. An empty dict may yet become one."""
    if isinstance(thing, np.ndarray):
        return thing.ndim >= 2 and thing.dtype.kind in "fi" and thing.size <= MOST_CELLS
    if not isinstance(thing, dict | list):
        return is_frame(thing)
    if not thing:
        return isinstance(thing, dict)
    key, first = _first(thing)
    if isinstance(first, NUMBER):
        return not isinstance(key, int) and len(atoms(key)) > 1
    return _is_row(first) or (depth > 0 and isinstance(first, dict | list) and may_be_a_table(first, depth - 1))


def _rows(table: Any) -> Mapping[Any, Any]:
    """Its innermost rows, or its cells if it has no rows."""
    if is_frame(table):
        columns = table.columns.tolist()
        rows = zip(table.index.tolist(), table.to_numpy(float).tolist(), strict=True)
        return {key: dict(zip(columns, row, strict=True)) for key, row in rows}
    first = _first(table)[1]
    if isinstance(first, dict | list) and isinstance(_first(first)[1], CONTAINERS):
        return {(key, inner): row for key, part in _items(table) for inner, row in _rows(part).items()}
    return table if isinstance(table, dict) else dict(enumerate(table))


def _cells(key: Any, row: Any) -> dict[Atoms, float]:
    path = atoms(key, depth=8)
    if not isinstance(row, CONTAINERS):
        return {path: float(row)}
    row = row.tolist() if isinstance(row, np.ndarray) else row
    return {path + atoms(column): float(value) for column, value in _items(row)}


class ArrayMirror:
    """A copy of an array."""

    shared_rows = False

    def __init__(self, table: Any) -> None:
        self.start = np.array(table)
        self.integers = table.dtype.kind == "i"
        self._copy = self.start.ravel().copy()

    def suits(self, table: Any) -> bool:
        return isinstance(table, np.ndarray) and (table.shape, table.dtype) == (self.start.shape, self.start.dtype)

    def changes(self, table: Any) -> list[Change]:
        """Since the last call."""
        now = np.asarray(table).ravel()
        (places,) = (now != self._copy).nonzero()
        if not places.size:
            return []
        old, new = self._copy[places], now[places]
        self._copy[places] = new
        cells = zip(*(axis.tolist() for axis in np.unravel_index(places, self.start.shape)), strict=True)
        changes = zip(cells, old.tolist(), new.tolist(), strict=True)
        return [change for change in changes if not (math.isnan(change[1]) and math.isnan(change[2]))]


class RowMirror:
    """A copy of any other table, row by row."""

    start = None

    def __init__(self, table: Any) -> None:
        self.shared_rows = False
        first = next(iter(_rows(table).values()), None)
        self.integers = isinstance(first, np.ndarray) and first.dtype.kind == "i"
        self._seen: dict[Any, Any] = {}  # each row, in a form that is quick to compare
        self._cells: dict[Any, dict[Atoms, float]] = {}

    def suits(self, table: Any) -> bool:
        return not isinstance(table, np.ndarray) and may_be_a_table(table)

    def changes(self, table: Any) -> list[Change]:
        """Since the last call; at the first, every cell is new."""
        rows, seen = _rows(table), self._seen
        first = next(iter(rows.values()), None)
        now = rows
        if isinstance(first, np.ndarray):
            now = dict(zip(rows, map(np.ndarray.tobytes, rows.values()), strict=True))
            self.integers = first.dtype.kind == "i"
        if now == seen:
            return []
        stale = [key for key, row in now.items() if seen.get(key) != row]
        if len(stale) > 1 and isinstance(first, CONTAINERS):
            self.shared_rows = len({id(rows[key]) for key in stale}) < len(stale)
        changes: list[Change] = []
        for key in stale:
            seen[key] = now[key].copy() if isinstance(now[key], dict | list) else now[key]
            changes += self._set(key, _cells(key, rows[key]))
        if len(seen) > len(now):
            for key in seen.keys() - now.keys():
                changes += self._set(key, {})
                del seen[key]
        return changes

    def _set(self, key: Any, cells: dict[Atoms, float]) -> Iterator[Change]:
        before, self._cells[key] = self._cells.get(key, {}), cells
        if len(cells) > MOST_COLUMNS:
            raise ValueError("This is a log, and no table.")
        for cell in cells | before:
            old, new = before.get(cell, math.nan), cells.get(cell, math.nan)
            if old != new:
                yield cell, old, new


Mirror = ArrayMirror | RowMirror


def mirror_of(table: Any) -> Mirror:
    return ArrayMirror(table) if isinstance(table, np.ndarray) else RowMirror(table)


def plant(table: Any, blank: float, dice: random.Random) -> None:
    """Give every cell that holds `blank` a value of its own, so that an update shows where its numbers come from."""
    if is_frame(table):
        for row, column in np.argwhere(table.to_numpy() == blank):
            table.iat[row, column] = dice.uniform(1, 2)
    elif isinstance(table, np.ndarray):
        if count := np.count_nonzero(blanks := table == blank):
            values = np.random.default_rng(dice.getrandbits(32)).uniform(1, 2, count)
            table[blanks] = values if table.dtype.kind == "f" else values * 10
    else:
        for key, part in list(_items(table)):
            if isinstance(part, CONTAINERS):
                plant(part, blank, dice)
            elif part == blank:
                table[key] = dice.uniform(1, 2)
