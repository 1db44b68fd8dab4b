"""Compile a function. Numba is slow to import, so it loads only when there is something to run."""

from functools import cache, wraps
from typing import Any, cast

from qlterm.marks import Function


def compile_now(function: Function) -> Function:
    """Cached on disk, and free of the interpreter lock."""
    from qlterm.learning.compiler import dispatcher

    return cast(Function, dispatcher(function))


def compiled(function: Function) -> Function:
    """As `compile_now`, but not until its first call."""
    ready = cache(lambda: compile_now(function))

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return ready()(*arguments)

    return cast(Function, call)
