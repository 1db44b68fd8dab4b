"""How qlterm has Numba compile."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


class ForgivingCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache raises on a file that is empty, cut short or cannot be written. That may only cost time."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)


def compiled(function: Function) -> Function:
    """Cached on disk, free of the interpreter lock, and without reference counts: it may not make arrays."""
    dispatcher = njit(nogil=True, error_model="numpy", _nrt=False)(function)
    with suppress(RuntimeError):  # neither the install nor the home folder can be written
        dispatcher._cache = ForgivingCache(function)  # what `cache=True` does, with Numba's class
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Becomes part of the compiled function that calls it."""
    return cast(Function, register_jitable(forceinline=True, error_model="numpy")(function))
