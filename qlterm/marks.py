"""What a rule, a simulation or a kernel says to the compiler.

Here each is plain Python; `learning.compiler` gives it its compiled sense.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def inlined(function: Function) -> Function:
    """Compiled code may call it, and it becomes part of its caller. It may index arrays, but not make them."""
    vars(function)["compiled_as"] = "inlined"
    return function


def guarded(function: Function) -> Function:
    """A user's function: as `inlined`, but every index is checked, and it may make arrays."""
    vars(function)["compiled_as"] = "guarded"
    return function


def tabulated(rows: int, columns: int) -> Callable[[Function], Function]:
    """It gives a number below 256 for a row and a column. Compiled code looks that up in a table made beforehand."""

    def mark(function: Function) -> Function:
        vars(function)["compiled_as"] = (rows, columns)
        return function

    return mark


def unsigned(number: Any) -> Any:
    """In compiled code, a 64-bit number without a sign. As an index, it spares the test for a negative one."""
    return int(number) % 2**64


def signed(number: Any) -> int:
    """In compiled code, a 64-bit number with a sign. Numba makes a float of a sum of the two kinds."""
    return int(number)


def firsts(arrays: tuple[Any, ...], index: int) -> tuple[Any, ...]:
    """Each array's entry at an index of its first axis. Compiled code has no comprehension that makes a tuple."""
    return tuple(array[index] for array in arrays)
