"""Lay a table that was found in a file onto a world's states and actions, or say why it does not fit."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.learning.standing import Holds
from qlterm.storage.actions import ARROWS, Columns, Names, action_named
from qlterm.storage.pickles import plain
from qlterm.storage.sheets import Listed, MisfitError, Sheet
from qlterm.storage.states import Key, are_states, blackjack_order, counted_from_0, integers, state_of
from qlterm.storage.tables import Table
from qlterm.words import dimensions
from qlterm.worlds.model import Bools, Floats
from qlterm.worlds.spaces import MAX_CELLS
from qlterm.worlds.views import BlackjackView
from qlterm.worlds.world import World

SINGLE = int | float | str | None
SEVERAL = "If the file holds several things, save them as a dict, under names such as q, V and policy."


@dataclass(frozen=True, eq=False)
class Fitted:
    """A table in a world's own numbering."""

    numbers: Floats  # (states, actions), with a 1 at each choice of a policy; state values are (states, 1)
    holds: Holds
    listed: Bools  # the states for which the file has something
    columns: Columns
    policy: "Fitted | None" = None  # one that the file holds beside its values


def fit(table: Table, world: World, actions: Names | None = None) -> Fitted:
    """`actions` names the file's columns, in their order."""
    content = table.content
    hint = table.hints.get("holds")
    columns = Columns(world.view.actions, actions)
    if isinstance(content, Sheet):
        content, hint = content.read(world, columns), hint or content.holds
    if isinstance(content, dict):
        entries, listed = _from_dict(content, world, columns)
    else:
        entries, listed = _from_array(_array(content), world), np.ones(world.shape[0], bool)
    holds: Holds
    numbers, holds = (entries, "q") if entries.ndim == 2 else _singles(entries, listed, hint, world, columns)
    if (
        isinstance(content, Listed)
        and world.numbering.scalar
        and world.model
        and (missing := world.model.live & ~listed).any()
    ):
        found, needed = f"{len(content)}x{numbers.shape[1]}", f"{world.shape[0]}x{numbers.shape[1]}"
        raise MisfitError(
            f"The table does not fit {world.title}: {found} found, {needed} needed "
            f"(state {int(missing.argmax())} is missing).", found,
        )  # fmt: skip
    _check_finite(numbers, world)
    if holds == "policy":
        listed = numbers.sum(axis=1) > 0
    beside = None if table.policy is None else fit(Table(table.policy, {"holds": "policy"}), world, actions)
    return Fitted(numbers if holds == "values" else columns.arranged(numbers), holds, listed, columns, beside)


def bins_of(table: Table, world: World) -> tuple[int, ...]:
    """Those that a table's shape or its keys give it; or else the world's own."""
    content, own = table.content, world.numbering.sizes
    if isinstance(content, Sheet):
        content = content.read(world, Columns(world.view.actions, None))
    if isinstance(content, dict):
        keys = [integers(key)[: len(own)] for key in content]
        if {len(key) for key in keys} != {len(own)}:
            return own
        if math.prod(bins := tuple(max(1, max(axis) + 1) for axis in zip(*keys, strict=True))) <= len(set(keys)):
            return bins
        raise MisfitError("The table leaves cells out, so it does not show how many bins it has. Give --bins.")
    shape: tuple[int, ...] = _array(content).shape
    if shape[len(own) :] == world.shape[1:] or (len(shape) == len(own) and shape[-1] != world.shape[1]):
        return shape[: len(own)] if 0 not in shape else own
    if 2 < len(shape) <= len(own):
        raise MisfitError(
            f"The table has fewer axes than the {len(own)} of an observation. Give --bins, with 1 for the rest."
        )
    if shape[1:] == world.shape[1:] and shape[0] != world.shape[0]:  # a row for each cell
        if (each := round(shape[0] ** (1 / len(own)))) ** len(own) == shape[0] > 0:
            return (each,) * len(own)
        raise MisfitError(
            f"The table has {shape[0]:,} rows, which does not show how many bins each axis has. Give --bins."
        )
    return own


def _check_finite(numbers: Floats, world: World) -> None:
    """-inf passes beside finite values: it is how people rule a move out."""
    for faulty, what in (
        (np.isnan(numbers).any(axis=1), "a value that is not a number in state {}."),
        (np.isinf(numbers.max(axis=1)), "an infinite value in state {}: whatever trained it has diverged."),
    ):
        if faulty.any():
            raise QltermError("There is " + what.format(world.numbering.label(int(faulty.argmax()))))
    if np.abs(numbers[np.isfinite(numbers)]).max() > 1e100:
        raise QltermError("The table holds values above 1e100: whatever trained it has diverged.")


def _array(thing: Any) -> Any:
    """Nested lists or an array, level by level, so that a list that holds itself cannot run away.

    It holds floats; or text, if some cell is no number.
    """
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
        if not all(isinstance(item, SINGLE) or item.dtype.kind in "fiuU" for item in level):
            raise TypeError
        array = _floats_or_text([item.replace(",", ".")[:40] if isinstance(item, str) else item for item in level])
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise QltermError(f"The table must be rows of plain numbers, all of one length. {SEVERAL}") from error
    return array.reshape((*shape, *array.shape[1:]))


def _floats_or_text(cells: list[Any]) -> Any:
    with suppress(ValueError), np.errstate(all="ignore"):
        return np.array(cells, np.float64)
    return np.array(cells, "U40")


def _numbers(array: Any) -> Floats:
    """Refuse text where only numbers will do."""
    for cell in array.ravel().tolist() if array.dtype.kind == "U" else ():
        if _floats_or_text([cell]).dtype.kind == "U":
            raise QltermError(f"The table has {cell[:20] or 'an empty cell'} where a number should be.")
    return np.asarray(array, np.float64)


def _from_array(array: Any, world: World) -> Any:
    """(states, actions); or (states,) if there is one entry for each state."""
    (states, actions), flat = world.shape, isinstance(world.view, BlackjackView)
    by_parts = [
        shape
        for shape in (world.numbering.sizes, world.view.shape)[: 1 + world.numbering.scalar]
        if np.prod(shape) == states
    ]
    if array.shape == world.shape:
        return blackjack_order(_numbers(array), world) if flat else _numbers(array)
    if array.shape in [(*shape, actions) for shape in by_parts]:
        return _numbers(array).reshape(world.shape)
    if array.shape == (
        *(size for size in world.numbering.sizes if size > 1),
        actions,
    ):  # an axis of one bin is left out
        return _numbers(array).reshape(world.shape)
    if array.shape in by_parts:
        return array.ravel()
    if array.shape in ((states,), (states, 1), (1, states)):
        return blackjack_order(_numbers(array).ravel(), world) if flat else array.ravel()
    found = dimensions(array.shape)
    hint = "" if world.numbering.scalar else f" Or {'x'.join(map(str, (*world.numbering.sizes, actions)))}."
    if array.shape == (actions, states):
        hint = " It looks transposed: states go down, actions across."
    elif array.shape == (2, states):
        hint = f" {SEVERAL}"
    raise MisfitError(f"The table does not fit {world.title}: {found} found, {states}x{actions} needed.{hint}", found)


def _singles(entries: Any, listed: Bools, hint: str | None, world: World, columns: Columns) -> tuple[Floats, Holds]:
    """One entry for each state is a policy if all are actions, and otherwise the states' values."""
    actions, matter = world.shape[1], listed & (world.model.live if world.model else True)
    if entries.dtype.kind == "U":
        choices = _choices(entries.tolist(), columns)
        if 2 * (choices[matter] >= 0).sum() <= matter.sum():
            return _numbers(np.where(matter, entries, "0"))[:, None], "values"
        picture = np.isin(entries, list(ARROWS)).any()
        if (unknown := matter & (choices < 0) & (np.char.str_len(entries) > picture)).any():
            raise QltermError(f"{entries[unknown][0]} is none of the actions, which are {_names(world)}.")
    else:
        if hint != "values" and set(entries[matter].tolist()) == set(range(1, actions + 1)):
            raise QltermError(f"These look like actions counted from 1 to {actions}. Count them from 0, or name them.")
        if hint != "values" and len(entries) > actions and (entries == np.arange(len(entries))).all():
            raise QltermError("The file holds the states' numbers, and nothing beside them.")
        possible = np.isin(entries[matter], range(actions)).all()
        # All 0 and 1 could be either: the chances of a win at γ 1, or a policy with few kinds of move.
        if not possible or hint == "values" or (hint is None and actions > 2 and entries[matter].max(initial=0) < 2):
            return np.where(np.isnan(entries) & ~matter, 0.0, entries)[:, None], "values"
        choices = np.where(matter, entries, -1)
    return (choices[:, None] == np.arange(actions)) * matter[:, None].astype(np.float64), "policy"


def _choices(words: list[str], columns: Columns) -> Any:
    """The action that each word means, or -1. Among arrows, a letter marks a tile, except for v."""
    if any(word[:1] in ARROWS for word in words if word):
        words = ["↓" if word in ("v", "V") else word if word[:1] in ARROWS else "" for word in words]
    action_of = cache(columns.of)
    return np.array([-1 if action_of(word) is None else action_of(word) for word in words])


def _names(world: World) -> str:
    return ", ".join(action.name for action in world.view.actions)


def _from_dict(rows: dict[Any, Any], world: World, columns: Columns) -> tuple[Any, Bools]:
    """Rows or single entries by state, or single values by (state, action). States that it leaves out are zero."""
    (states, count), rows = world.shape, {key: plain(row) for key, row in rows.items()}
    if not rows:
        raise QltermError("The table is empty.")
    if len(rows) == count and all(isinstance(row, dict | list) and len(row) > count for row in rows.values()):
        named = all(action_named(key, world.view.actions) is not None for key in rows)
        if named or all(len(row) == states for row in rows.values()):
            rows = _transposed(rows)  # as pandas writes JSON
    keys = counted_from_0([integers(key[0] if _names_action(key) else key) for key in rows], world)
    if not world.numbering.scalar and keys == [(state,) for state in range(states)]:
        rows = {key: list(row.values()) if isinstance(row, dict) else row for key, row in rows.items()}
        return _from_array(_array(list(rows.values())), world), np.ones(states, bool)
    singles = all(isinstance(row, SINGLE) for row in rows.values())
    if singles and not any(map(_names_action, rows)) and are_states(keys, world):
        return _single_entries(keys, _array(list(rows.values())), world)
    q = np.zeros(world.shape)
    given = np.zeros(world.shape, bool)
    column_of = cache(columns.of)
    for key, (whole_key, row) in zip(keys, rows.items(), strict=True):
        if isinstance(row, SINGLE):
            key, row = (key, {whole_key[1]: row}) if _names_action(whole_key) else (key[:-1], {key[-1]: row})
        state, values = state_of(key, world), _numbers(_array(list(row.values()) if isinstance(row, dict) else row))
        places: list[Any] = [column_of(label) for label in row] if isinstance(row, dict) else list(range(count))
        if None in places and columns.given is not None:
            places, columns.named = list(range(count)), False
        if None in places or values.shape != (len(places),):
            raise MisfitError(
                f"The table does not fit {world.title}, which needs a number for each of {_names(world)}."
            )
        if given[state, places].any() or len(set(places)) < len(places):
            raise QltermError(f"State {world.numbering.label(state)} is in the table twice.")
        q[state, places], given[state, places] = values, True
    return q, given.sum(axis=1) > 0


def _names_action(key: Any) -> bool:
    """Whether a key is a state with an action's name, such as (3, "left")."""
    return isinstance(key, tuple) and len(key) == 2 and isinstance(key[1], str)


def _single_entries(keys: list[Key], entries: Any, world: World) -> tuple[Any, Bools]:
    states = [state_of(key, world) for key in keys]
    if len(set(states)) < len(states):
        raise QltermError("A state is in the table twice.")
    laid, listed = np.zeros(world.shape[0], entries.dtype), np.zeros(world.shape[0], bool)
    laid[states], listed[states] = entries, True
    return laid, listed


def _transposed(columns: dict[Any, Any]) -> dict[Any, Any]:
    rows: dict[Any, Any] = {}
    for action, column in columns.items():
        for state, value in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(state, {})[action] = value
    return rows
