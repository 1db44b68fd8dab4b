"""From a declared memory to arrays: new ones, or those of a save once they are checked."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qlterm.learning.memory import Array, Content, Count, Index, Number
from qlterm.learning.settings import MOST
from qlterm.worlds.model import Floats

CODES = {Number: "f8", Count: "i8", Index: "u4"}


@cache
def record(*fields: tuple[str, str]) -> np.dtype[Any]:
    """Always the same object for the same fields: Numba is slow to look at one that it has not seen."""
    return np.dtype(list(fields), align=True)


def _dtype(declared: Array) -> np.dtype[Any]:
    if isinstance(declared.holds, dict):
        return record(*((name, CODES[type(content)]) for name, content in declared.holds.items()))
    return np.dtype(CODES[type(declared.holds)])


def allocate(declared: Array, table: Floats) -> NDArray[Any]:
    array = np.zeros(declared.shape, _dtype(declared))
    if declared.starts_as_table:
        array[...] = table
    return array


def restore(declared: Array, stored: NDArray[Any]) -> NDArray[Any] | None:
    """A copy of a stored array; None unless it has the shape, and holds only what was declared."""
    depth = stored.shape[-1:] if declared.any_depth else declared.shape[-1:]
    if stored.shape != (*declared.shape[:-1], *depth) or (declared.any_depth and not stored.size):
        return None
    if not isinstance(declared.holds, dict):
        values = stored[stored != -np.inf] if declared.starts_as_table else stored  # a table may rule moves out
        return stored.astype(_dtype(declared), order="C") if _holds(values, declared.holds) else None
    if set(stored.dtype.names or ()) != declared.holds.keys():
        return None
    array = np.zeros(stored.shape, _dtype(declared))
    for name, content in declared.holds.items():
        if not _holds(stored[name], content):
            return None
        array[name] = stored[name]
    return array


def _holds(values: NDArray[Any], content: Content) -> bool:
    if isinstance(content, Number):
        return values.dtype == np.float64 and bool(np.isfinite(values).all())
    below = content.below if isinstance(content, Index) else MOST
    return values.dtype.kind in "iu" and bool(((values >= 0) & (values < below)).all())
