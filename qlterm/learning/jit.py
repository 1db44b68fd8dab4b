"""Compile a function. Numba is slow to import, so it loads only when there is something to run."""

from functools import cache, wraps
from typing import Any, cast

import numpy as np

from qlterm.marks import Function


def compile_now(function: Function) -> Function:
    """Cached on disk, and free of the interpreter lock."""
    from qlterm.learning.compiler import dispatcher

    return cast(Function, dispatcher(function))


def splice(function: Function) -> Function:
    """For a large function with a single caller, in place of the mark `inlined`, which would take longer."""
    from qlterm.learning.compiler import spliced

    return cast(Function, spliced(function))


class Fields:
    """A record in plain Python, with its fields as attributes, as compiled code has them."""

    def __init__(self, record: Any) -> None:
        vars(self)["record"] = record

    def __getattr__(self, name: str) -> Any:
        return self.record[name].item()

    def __setattr__(self, name: str, value: Any) -> None:
        self.record[name] = value


class RecordArray:
    """An array of those."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        part = self.array[index]
        return part if isinstance(index, str) else Fields(part)


def interpreted(function: Function) -> Function:
    """As plain Python, with the same results."""

    def opened(thing: Any) -> Any:
        if isinstance(thing, tuple):
            return tuple(map(opened, thing))
        return RecordArray(thing) if isinstance(thing, np.ndarray) and thing.dtype.names else thing

    return cast(Function, lambda *arguments: function(*opened(arguments)))


def compiled(function: Function) -> Function:
    """As `compile_now`, but not until its first call."""
    ready = cache(lambda: compile_now(function))

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return ready()(*arguments)

    return cast(Function, call)
