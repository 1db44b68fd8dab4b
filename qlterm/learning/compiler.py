"""Every use of Numba, its private parts included: the option `_nrt`, its runtime, and a dispatcher's cache."""

import operator
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit, typeof, types
from numba.core.caching import FunctionCache
from numba.core.errors import NumbaError
from numba.core.runtime import rtsys
from numba.extending import lower_builtin, overload, register_jitable, type_callable

from qlterm.errors import QltermError
from qlterm.learning.fingerprint import Ingredients
from qlterm.marks import firsts, signed, unsigned

INSIDE = r"numba[/\\]|learning[/\\]\w+\.py"  # the files in which a user's mistake does not lie
HINTS = {
    "Untyped global name": "Mark each function that it calls @inlined.",
    "of type none": "Does it return its update?",
    "returning of array": "It may not make an array: declare one in `memory`.",
}
_introduced: set[Callable[..., Any]] = set()
_lock = threading.Lock()


class ForgivingCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache raises on a file that is empty, cut short or cannot be written. That may only cost time."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that it needs to compile, which takes half as long again as the rest."""
        try:
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)

    def _index_key(self, signature: Any, machine: Any) -> Any:
        """The file's name tells the code apart. Numba would add a pickle of the closure, which differs by process."""
        return signature, machine.magic_tuple()


def dispatcher(function: Callable[..., Any]) -> Any:
    """What compiles `function` on its first call. It keeps no reference counts, so it may not make arrays."""
    ingredients = Ingredients(function)
    with _lock:
        for marked in set(ingredients.marked) - _introduced:
            _introduce(marked)
    # Each variant gets its own cache files: two processes that add to one index can mix up its entries.
    function.__qualname__ = f"{function.__name__}_{ingredients.fingerprint}"
    made = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function)
    with suppress(RuntimeError):  # neither the install nor the home folder can be written
        made._cache = ForgivingCache(function)  # what `cache=True` does, with our class
    made.compile = _telling_why(made.compile)
    return made


def spliced(function: Callable[..., Any]) -> Any:
    """It becomes part of its caller before anything is compiled, and so is not compiled by itself as well."""
    return njit(inline="always")(function)


def objection(function: Callable[..., Any], examples: tuple[Any, ...]) -> str:
    """Why a marked function cannot be compiled for such arguments; nothing if it can."""

    def probe(arguments: Any) -> None:
        function(*arguments)

    try:
        dispatcher(probe).compile((typeof(examples),))
    except QltermError as error:
        return _cause(error.__cause__ or error, hints={})
    except Exception as error:  # Numba has many ways to refuse
        return f"{type(error).__name__}."
    return ""


def _telling_why(compile_for: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def attempt(signature: Any) -> Any:
        try:
            return compile_for(signature)
        except (NumbaError, KeyError) as error:  # the second is for a field that a record does not have
            raise QltermError(f"Numba cannot compile a rule or a way of acting: {_cause(error)}") from error

    return attempt


def _cause(error: BaseException, hints: dict[str, str] = HINTS) -> str:
    """Numba reports a fault once for each function that it lies within, a hundred lines or more in all."""
    if isinstance(error, KeyError):
        return f"a knob or a record has no field {error}."
    *_, innermost = re.split(r"Failed in nopython mode pipeline.*\n", str(error))
    cause = innermost.strip().partition("\n")[0].removesuffix(" found for signature:")
    hint = next((hint for sign, hint in hints.items() if sign in cause), "")
    places = re.findall(r'File "(.*?)", line (\d+)', innermost)
    where = next((f" ({Path(file).name}, line {line})" for file, line in places if not re.search(INSIDE, file)), "")
    return f"{cause:.200}{where}. {hint}".strip()


def _introduce(function: Any) -> None:
    """Tell Numba of a function with one of the marks."""
    _introduced.add(function)
    if function.compiled_as == "inlined":
        register_jitable(forceinline=True, error_model="numpy")(function)
        return
    if function.compiled_as == "guarded":
        register_jitable(forceinline=True, error_model="numpy", boundscheck=True, _nrt=True)(function)
        return
    rows, columns = function.compiled_as
    table = np.array([[function(row, column) for column in range(columns)] for row in range(rows)], np.uint8)

    def look_up(row: Any, column: Any) -> Any:
        return table[row, column]

    overload(function, jit_options={"forceinline": True}, strict=False)(lambda row, column: look_up)


def _introduce_cast(function: Callable[[Any], Any], kind: Any) -> None:
    """Make a call of `function` a conversion to `kind`."""
    type_callable(function)(lambda context: lambda number: kind)

    def convert(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], signature.args[0], kind)

    lower_builtin(function, types.Any)(convert)


def _type_of_firsts(context: Any) -> Any:
    return lambda arrays, index: types.Tuple([array.copy(ndim=array.ndim - 1) for array in arrays])


def _code_of_firsts(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The indexing of each array, written out."""
    (kinds, index_kind), (arrays, index) = signature.args, arguments
    entries = []
    for place, (kind, entry_kind) in enumerate(zip(kinds, signature.return_type, strict=True)):
        index_into = context.get_function(operator.getitem, entry_kind(kind, index_kind))
        entries.append(index_into(builder, (builder.extract_value(arrays, place), index)))
    return context.make_tuple(builder, signature.return_type, entries)


_introduce_cast(unsigned, types.uint64)
_introduce_cast(signed, types.int64)
type_callable(firsts)(_type_of_firsts)
lower_builtin(firsts, types.BaseTuple, types.Integer)(_code_of_firsts)
