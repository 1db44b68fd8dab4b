"""Lay a table that was found in a file onto a world's states and actions, or say why it does not fit."""

import re
from functools import cache, partial
from itertools import permutations
from typing import Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.storage.actions import action_of, is_named
from qlterm.storage.delimited import Listed, Sheet
from qlterm.storage.pickles import plain
from qlterm.storage.tables import Table
from qlterm.worlds.layout import BlackjackLayout, Layout
from qlterm.worlds.model import Floats
from qlterm.worlds.spaces import MAX_CELLS
from qlterm.worlds.world import World


class MisfitError(QltermError):
    """The table may be sound, but not for this world."""


def fit(table: Table, world: World) -> Floats:
    content = table.content.read(world) if isinstance(table.content, Sheet) else table.content
    q = _from_rows(content, world) if isinstance(content, dict) else _from_array(_numbers(content), world)
    if not (sound := np.isfinite(q).all(axis=1)).all():
        raise QltermError(
            f"There is a value that is not a number in state {world.numbering.label(int(sound.argmin()))}."
        )
    if np.abs(q).max() > 1e100:
        raise QltermError("The table holds values above 1e100: whatever trained it has diverged.")
    return q


def _numbers(thing: Any) -> Floats:
    """Nested lists or an array, level by level, so that a list that holds itself cannot run away."""
    level, shape = [plain(thing)], list[int]()
    while level and isinstance(level[0], list | tuple) and len(shape) < 6:
        sizes = [len(item) if isinstance(item, list | tuple) else -1 for item in level]
        if odd := [index for index, size in enumerate(sizes) if size != sizes[0]]:
            raise QltermError(f"The rows differ in length: row {odd[0]} is not like row 0.")
        if sizes[0] * len(level) > MAX_CELLS:
            raise QltermError(f"The table has over {MAX_CELLS:,} cells.")
        level, shape = [plain(part) for item in level for part in item], [*shape, sizes[0]]
    if sum(item.size for item in level if isinstance(item, np.ndarray)) > MAX_CELLS:
        raise QltermError(f"The table has over {MAX_CELLS:,} cells.")
    try:
        if not all(item is None or isinstance(item, int | float) or item.dtype.kind in "fiu" for item in level):
            raise TypeError
        with np.errstate(all="ignore"):
            array = np.array(level, np.float64)
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise QltermError("The table must be rows of plain numbers, all of one length.") from error
    return array.reshape((*shape, *array.shape[1:]))


def _from_array(array: Floats, world: World) -> Floats:
    (states, actions), numbering = world.shape, world.numbering
    if array.shape == world.shape:
        return _blackjack_order(array, world) if isinstance(world.layout, BlackjackLayout) else array
    if array.shape in ((*numbering.sizes, actions), (*world.layout.shape, actions)) and array.size == states * actions:
        return array.reshape(world.shape)
    found = "x".join(map(str, array.shape)) or "one number"
    hint = " It looks transposed: states go down, actions across." if array.shape == (actions, states) else ""
    raise MisfitError(f"The table does not fit {world.title}: {found} found, {states}x{actions} needed.{hint}")


def _blackjack_order(flat: Floats, world: World) -> Floats:
    """People flatten (sum, dealer, ace) in any order: take the one in which no impossible hand has values."""
    sizes, impossible = world.numbering.sizes, np.ones(len(flat), bool)
    hands = world.layout.page(0)
    impossible[hands[hands >= 0]] = False
    fits: list[Floats] = []
    for order in permutations(range(3)):
        q = flat.reshape(*(sizes[axis] for axis in order), 2).transpose(*np.argsort(order), 3).reshape(flat.shape)
        if len(np.unique(q[impossible])) == 1 and not any(np.array_equal(q, other) for other in fits):
            fits.append(q)
    if len(fits) != 1:
        raise QltermError(
            f"The order of this Blackjack table's 704 rows cannot be told: {len(fits) or 'none'} of the usual orders "
            "leave all impossible hands empty. Save it with the shape (32, 11, 2, 2), or as a dict."
        )
    return fits[0]


def _integers(key: Any) -> tuple[int, ...]:
    """The numbers in a key such as 14, "s14", (14, 10, False) or "(14, 10, np.True_)"."""
    text = re.sub(r"np\.[a-z]+\d*", "", str(key)[:200]).lower().replace("true", "1").replace("false", "0")
    numbers = [float(found) for found in re.findall(r"-?\d{1,15}(?:\.\d*(?:e[-+]?\d{1,2})?)?", text)]
    if not numbers or any(number % 1 for number in numbers):
        raise QltermError(
            f"{str(key)[:30]} is not a state. A table's keys are states; a table beside other things is called q."
        )
    return tuple(map(int, numbers))


def _state(key: tuple[int, ...], world: World) -> int:
    numbering = world.numbering
    try:
        if len(key) == len(numbering.sizes):
            return numbering.state(key[0] if numbering.scalar else key)
        if len(key) == 2 and type(world.layout) is Layout:
            return int(np.ravel_multi_index(key, world.layout.shape))
    except ValueError:
        pass
    raise MisfitError(f"The table does not fit {world.title}, which has no state {','.join(map(str, key))}.")


def _from_rows(rows: dict[Any, Any], world: World) -> Floats:
    """Rows by state, or single values by (state, action). States that a dict leaves out are zero."""
    (states, count), actions, listed = world.shape, world.layout.actions, isinstance(rows, Listed)
    rows = {key: plain(row) for key, row in rows.items()}
    if not rows:
        raise QltermError("The table is empty.")
    by_action = len(rows) == count and all(isinstance(row, dict | list) and len(row) > count for row in rows.values())
    if by_action and (all(is_named(key, actions) for key in rows) or all(len(r) == states for r in rows.values())):
        rows = _transposed(rows)  # as pandas writes JSON
    keys = [key if isinstance(row, int | float) else _integers(key) for key, row in rows.items()]
    if keys == [(state + 1,) for state in range(states)] and world.numbering.starts == (0,):
        keys = [(state,) for state in range(states)]  # counted from 1, as R and MATLAB do
    if not world.numbering.scalar and keys == [(state,) for state in range(states)]:
        return _from_array(_numbers(list(rows.values())), world)
    q, given, column_of = np.zeros(world.shape), np.zeros(world.shape, bool), cache(partial(action_of, actions=actions))
    for key, row in zip(keys, rows.values(), strict=True):
        if isinstance(row, int | float):
            key, row = _pair(key, row, world)
        state, values = _state(key, world), _numbers(list(row.values()) if isinstance(row, dict) else row)
        columns: list[Any] = [column_of(label) for label in row] if isinstance(row, dict) else list(range(count))
        if None in columns or values.shape != (len(columns),):
            names = ", ".join(action.name for action in actions)
            raise MisfitError(f"The table does not fit {world.title}, which needs a number for each of {names}.")
        if given[state, columns].any() or len(set(columns)) < len(columns):
            raise QltermError(f"State {world.numbering.label(state)} is in the table twice.")
        q[state, columns], given[state, columns] = values, True
    if listed and world.model and (missing := world.model.live & ~given.any(axis=1)).any():
        raise MisfitError(
            f"The table does not fit {world.title}: {len(rows)}x{count} found, {states}x{count} needed "
            f"(state {int(missing.argmax())} is missing)."
        )
    return q


def _transposed(columns: dict[Any, Any]) -> dict[Any, Any]:
    rows: dict[Any, Any] = {}
    for action, column in columns.items():
        for state, value in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(state, {})[action] = value
    return rows


def _pair(key: Any, value: float, world: World) -> tuple[tuple[int, ...], dict[Any, float]]:
    """A (state, action) key and its value, as a state and a row."""
    if isinstance(key, tuple) and len(key) == 2 and isinstance(key[1], str):
        return _integers(key[0]), {key[1]: value}
    *state, action = _integers(key)
    if not state:
        raise QltermError("The file holds one number for each state: state values or a policy, not a Q-table.")
    return tuple(state), {action: value}
