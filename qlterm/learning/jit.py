"""How qlterm has Numba compile."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Cached on disk, free of the interpreter lock, and without reference counts: it may not make arrays."""
    options = {"nogil": True, "error_model": "numpy", "_nrt": False}
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # neither the install nor the home folder can be written
        return cast(Function, njit(**options)(function))


def inlined(function: Function) -> Function:
    """Becomes part of the compiled function that calls it."""
    return cast(Function, register_jitable(forceinline=True, error_model="numpy")(function))
