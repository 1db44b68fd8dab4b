"""From an MDP's dense or sparse matrices to a model. SciPy is not needed: its matrices bring their own methods."""

from typing import Any, NamedTuple

import numpy as np

from qlterm.errors import QltermError
from qlterm.words import dimensions
from qlterm.worlds.checking import check_count
from qlterm.worlds.listing import plain_model, with_mask
from qlterm.worlds.model import Model

BY_STATE, BY_ACTION = "sas", "ass"  # the orders of three axes: states, actions, next states; or actions first


class Entries(NamedTuple):
    """What is not 0 in a matrix with a row for each move, row by row."""

    shape: tuple[int, int]  # states and actions
    move: Any
    next_state: Any
    values: Any


def is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def numbers(given: Any, name: str) -> Any:
    try:
        if np.iscomplexobj(array := np.asarray(given)):
            raise TypeError
        return array if array.dtype.kind in "fiub" else array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise QltermError(f"{name} must hold plain numbers, in rows of one length.") from error


def _nonzero(matrix: Any, name: str) -> tuple[Any, Any, Any]:
    """Rows, columns and values, row by row."""
    if not is_sparse(matrix):
        check_count(np.count_nonzero(matrix))
        rows, columns = np.nonzero(matrix)
        return rows, columns, matrix[rows, columns]
    check_count(matrix.nnz)
    matrix = matrix.tocsr()
    rows = np.arange(matrix.shape[0], dtype=np.int32).repeat(np.diff(matrix.indptr))
    values = numbers(matrix.data, name)
    kept = slice(None) if values.all() else values != 0
    return rows[kept], matrix.indices[kept], values[kept]


def _is_list(given: Any) -> bool:
    return isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.dtype == object)


def _order_of(cube: Any, name: str, axes: str | None) -> str:
    rows, middle, columns = cube.shape
    fits = [
        order for order, size in ((BY_STATE, rows), (BY_ACTION, middle)) if size == columns and axes in (None, order)
    ]
    if not fits:
        hint = f" If it is (states, states, actions), pass {name}.transpose(0, 2, 1)." if rows == middle else ""
        raise QltermError(f"{name} is {dimensions(cube.shape)}, and must be (states, actions, states).{hint}")
    if len(fits) > 1 and not np.array_equal(cube, cube.swapaxes(0, 1), equal_nan=True):
        raise QltermError(
            f"{name} is {dimensions(cube.shape)}, so the order of its axes is ambiguous. "
            f"Add axes='{BY_STATE}' if it is (states, actions, states), "
            f"or axes='{BY_ACTION}' if it has a matrix for each action, as toolboxes do."
        )
    return fits[0]


def entries_of(given: Any, name: str, axes: str | None) -> Entries:
    """Of P in any of its forms, or of an R with a reward for each outcome."""
    if _is_list(given) and len(given) and any(map(is_sparse, given)):
        return _of_each_action([part if is_sparse(part) else numbers(part, name) for part in given], name)
    matrix = given if is_sparse(given) else numbers(list(given) if _is_list(given) else given, name)
    if matrix.ndim == 3 and matrix.size:
        listed = _is_list(given) and isinstance(given[0], np.ndarray) and matrix.shape[1] == matrix.shape[2]
        if _order_of(matrix, name, axes or (BY_ACTION if listed else None)) == BY_ACTION:
            return _of_each_action(list(matrix), name)
        matrix, axes = matrix.reshape(-1, matrix.shape[2]), None
    if matrix.ndim != 2 or 0 in matrix.shape or matrix.shape[0] % matrix.shape[1]:
        raise QltermError(
            f"{name} is {dimensions(matrix.shape)}, and must be (states, actions, states), (states × actions, states), "
            "or a list of one (states, states) matrix for each action."
        )
    check_count(matrix.shape[0])
    if axes == BY_ACTION:  # each action's matrix lies below the one before
        matrix, states = matrix.tocsr() if is_sparse(matrix) else matrix, matrix.shape[1]
        return _of_each_action([matrix[top : top + states] for top in range(0, matrix.shape[0], states)], name)
    return Entries((matrix.shape[1], matrix.shape[0] // matrix.shape[1]), *_nonzero(matrix, name))


def _of_each_action(matrices: list[Any], name: str) -> Entries:
    states, actions = matrices[0].shape[-1], len(matrices)
    if odd := [action for action, matrix in enumerate(matrices) if matrix.shape != (states, states)]:
        raise QltermError(f"{name}[{odd[0]}] is {dimensions(matrices[odd[0]].shape)}, and must be {states}x{states}.")
    check_count(
        max(states * actions, sum(part.nnz if is_sparse(part) else np.count_nonzero(part) for part in matrices))
    )
    rows, columns, values = zip(*(_nonzero(matrix, name) for matrix in matrices), strict=True)
    move = np.concatenate([row * actions + action for action, row in enumerate(rows)])
    order = np.argsort(move, kind="stable")
    return Entries((states, actions), move[order], np.concatenate(columns)[order], np.concatenate(values)[order])


def read_matrices(transitions: Any, rewards: Any, axes: str | None) -> Model:
    """It is not checked yet. A move whose reward is -inf is ruled out; one whose row is empty gets a chance of 0."""
    if axes not in (None, BY_STATE, BY_ACTION):
        raise QltermError(f"axes is '{BY_STATE}' or '{BY_ACTION}', not {axes!r:.20}.")
    if rewards is None:
        raise QltermError("R is missing: only a P that lists (chance, next state, reward, terminated) needs none.")
    shape, move, next_state, chance = entries_of(transitions, "P", axes)
    ways = np.bincount(move, minlength=shape[0] * shape[1])
    if (empty := np.flatnonzero(ways == 0)).size:
        places = np.searchsorted(move, empty)
        move, next_state = np.insert(move, places, empty), np.insert(next_state, places, 0)
        chance, ways[empty] = np.insert(chance, places, 0), 1
    reward = _rewards(rewards, Entries(shape, move, next_state, chance), axes)
    start, never = np.full(shape[0], 1 / shape[0]), np.zeros(len(move), bool)
    model = plain_model(np.r_[0, ways.cumsum()], start, chance, next_state, reward, never)
    return with_mask(model, model.by_move(model.reward != -np.inf))


def _rewards(given: Any, outcomes: Entries, axes: str | None) -> Any:
    """One for each outcome."""
    (states, actions), move = outcomes.shape, outcomes.move
    if not (_is_list(given) and any(map(is_sparse, given))):
        small = is_sparse(given) and given.shape == outcomes.shape
        table = given if is_sparse(given) and not small else numbers(given.toarray() if small else given, "R")
        if table.shape in (outcomes.shape, (states * actions,)):
            return table.ravel()[move]
        if table.shape == (states,):
            return table[move // actions]
        if table.ndim != 3 and table.shape != (states * actions, states):
            hint = " It looks transposed." if table.shape == (actions, states) else ""
            raise QltermError(
                f"R is {dimensions(table.shape)}, and must be {states}x{actions}, or have P's shape.{hint}"
            )
    paid = entries_of(given, "R", axes)
    if paid.shape != outcomes.shape:
        raise QltermError(
            f"R is for {dimensions(paid.shape)} states and actions, and P for {dimensions(outcomes.shape)}."
        )
    # Each outcome is looked up among the rewards that are not 0, by its place in the whole matrix.
    listed, wanted = (one.move.astype(np.int64) * states + one.next_state for one in (paid, outcomes))
    places, which = np.unique(listed, return_inverse=True)
    values = np.r_[np.bincount(which, paid.values), 0.0]
    found = np.searchsorted(places, wanted)
    return np.where(np.r_[places, -1][found] == wanted, values[found], 0.0)
