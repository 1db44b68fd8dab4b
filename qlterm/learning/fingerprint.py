"""Tell whether anything that goes into a compiled function has changed, in whichever file.

Numba's cache looks only at the file of the outermost function, so by itself it would go on running an old rule.
"""

import hashlib
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


class Ingredients:
    """All that a function is made of: its code, and whatever that names, and so on."""

    def __init__(self, function: Any) -> None:
        self.marked: list[Any] = []  # the functions with one of the `marks`
        self._digest = hashlib.blake2b(digest_size=8)
        self._add_function(function)

    @property
    def fingerprint(self) -> str:
        return self._digest.hexdigest()

    def _note(self, *facts: object) -> None:
        self._digest.update(repr(facts).encode())

    def _add_function(self, function: FunctionType) -> None:
        names: list[str] = []
        for code in _with_nested(function.__code__):
            constants = [value for value in code.co_consts if not inspect.iscode(value)]
            self._note(code.co_code, code.co_names, constants)
            names += code.co_names
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        for value in (function.__defaults__, *enclosed, *_named(function.__globals__, names)):
            self._add(value, names, modules=())

    def _add(self, value: Any, names: list[str], modules: tuple[ModuleType, ...]) -> None:
        """`names` are those in the function that uses `value`; `modules` are those through which it was reached."""
        if inspect.isfunction(value) and hasattr(value, "compiled_as"):
            if value not in self.marked:
                self.marked.append(value)
                self._add_function(value)
            self._note(self.marked.index(value), value.compiled_as)
        elif hasattr(value, "py_func"):  # somebody's own `numba.njit`
            self._add_function(value.py_func)
        elif inspect.ismodule(value):  # as in `helpers.BONUS`
            for member in _named(vars(value), names) if value not in modules else ():
                self._add(member, names, (*modules, value))
        elif isinstance(value, tuple):
            self._note(len(value), getattr(value, "_fields", ()))
            for item in value:
                self._add(item, names, modules)
        elif isinstance(value, np.ndarray):
            self._note(value.dtype, value.shape, value.tobytes())
        elif isinstance(value, int | float | complex | str | np.generic | None):
            self._note(value)
        else:  # a library's function, or the class of a named tuple
            self._note(getattr(value, "__name__", ""), getattr(value, "_fields", ()))


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _with_nested(inner)


def _named(space: dict[str, Any], names: list[str]) -> list[Any]:
    return [space[name] for name in names if name in space]
