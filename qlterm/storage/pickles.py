"""Read a pickle as inert data. Nothing that it names is imported or called: `pickle` is not even used."""

import io
import math
import pickletools
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from qlterm.errors import QltermError

MAX_OPCODES = 600_000
LITERAL = re.compile(r"(SHORT_)?(BIN)?(INT|LONG|FLOAT|STRING|UNICODE|BYTES)[1248]?|BYTEARRAY8")
PANDAS = "This is a pickled pandas table. Save it with to_csv instead."
CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}


@dataclass(eq=False)
class Inert:
    """Stands in for a class or function, or for the result of calling one."""

    name: str
    args: Any = ()
    state: Any = None
    items: list[Any] = field(default_factory=list)  # keys and values by turns: a hostile key is never hashed


class _Machine:
    """Pickle's stack machine, with nothing but data on its stack."""

    def __init__(self, file: io.BytesIO) -> None:
        self.file = file
        self.stack: list[Any] = []
        self.marks: list[int] = []
        self.memo: dict[int, Any] = {}

    def take(self, count: int | None = None) -> list[Any]:
        """The top `count` objects, or all since the last mark."""
        start = self.marks.pop() if count is None else len(self.stack) - count
        taken, self.stack[start:] = self.stack[start:], []
        return taken

    def joblib_array(self, about: dict[str, Any]) -> Any:
        """joblib writes an array's bytes straight after the object that describes them, behind some padding."""
        if about.get("numpy_array_alignment_bytes"):
            self.file.read(self.file.read(1)[0])
        if not all(type(side) is int and 0 <= side < 2**32 for side in about["shape"][:40]):
            raise ValueError
        size = math.prod(about["shape"][:40]) * _dtype(about["dtype"]).itemsize
        return _array(self.file.read(size), about["dtype"], about["shape"], about["order"])

    def run(self, opcode: str, argument: Any) -> None:
        stack = self.stack
        match opcode:
            case "MEMOIZE" | "PUT" | "BINPUT" | "LONG_BINPUT":
                self.memo[len(self.memo) if argument is None else argument] = stack[-1]
            case "GET" | "BINGET" | "LONG_BINGET":
                stack.append(self.memo[argument])
            case "MARK":
                self.marks.append(len(stack))
            case "EMPTY_LIST" | "EMPTY_TUPLE" | "EMPTY_SET":
                stack.append([])
            case "TUPLE" | "LIST" | "FROZENSET" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(self.take(int(opcode[-1]) if opcode[-1].isdigit() else None))
            case "EMPTY_DICT" | "DICT":
                stack.append(Inert("dict", items=self.take() if opcode == "DICT" else []))
            case "APPEND" | "APPENDS" | "ADDITEMS" | "SETITEM" | "SETITEMS":
                added = self.take({"APPEND": 1, "SETITEM": 2}.get(opcode))
                (stack[-1].items if isinstance(stack[-1], Inert) else stack[-1]).extend(added)
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(Inert(".".join(self.take(2) if argument is None else argument.split(" "))[:200]))
            case "REDUCE" | "NEWOBJ":
                callee, args = self.take(2)
                stack.append(Inert(callee.name, args))
            case "BUILD":
                stack[-1].state = stack.pop()
                if stack[-1].name.endswith(".NumpyArrayWrapper"):
                    stack[-1] = self.joblib_array(plain(stack[-1]))
            case "PROTO" | "FRAME" | "STOP" | "READONLY_BUFFER":
                pass
            case _ if opcode in CONSTANTS or LITERAL.fullmatch(opcode):
                stack.append(CONSTANTS.get(opcode, argument))
            case _:
                raise QltermError(f"This pickle uses {opcode}, which no table needs. Save the table with np.save.")


def unpickle(data: bytes) -> Any:
    """Numbers, text, lists (for tuples too) and `Inert`s."""
    file = io.BytesIO(data)
    machine, too_long = _Machine(file), f"This pickle has over {MAX_OPCODES:,} parts. Save the table with np.save."
    try:
        with warnings.catch_warnings(action="ignore"):
            if _has_too_many_parts(data):
                raise QltermError(too_long)
            for count, (opcode, argument, _) in enumerate(pickletools.genops(file)):
                if count == MAX_OPCODES:
                    raise QltermError(too_long)
                machine.run(opcode.name, argument)
        if file.read().strip():
            raise QltermError(
                "The file holds more than one pickle, as after opening it with 'ab'. Save just one table."
            )
        return machine.stack[-1]
    except QltermError:
        raise
    except (ValueError, LookupError, AttributeError, TypeError, OverflowError) as error:
        if b"pandas" in data[:100]:  # joblib nests a pickle for each array of names
            raise QltermError(PANDAS) from error
        raise QltermError("This pickle is damaged. Save the table with np.save.") from error


def _has_too_many_parts(data: bytes) -> bool:
    """Counting is far cheaper than running, and keeps nothing in memory. It ends at one of joblib's arrays."""
    with suppress(ValueError):
        return next(islice(pickletools.genops(data), MAX_OPCODES, None), None) is not None
    return False


def plain(thing: Any) -> Any:
    """The top level of `thing` as an array, a number or a dict, if it stands for one."""
    if not isinstance(thing, Inert):
        return thing
    try:
        match thing.name.rpartition(".")[2], thing.args, thing.state:
            case "_reconstruct", _, [_, shape, dtype, fortran, data]:
                return _array(data, dtype, shape, "F" if fortran else "C")
            case "_frombuffer", [data, dtype, shape, "K", axes], _:  # stored in the order of its memory
                return _array(data, dtype, shape, "C").transpose(axes)
            case "_frombuffer", [data, dtype, shape, order, *_], _:
                return _array(data, dtype, shape, order)
            case "scalar", [dtype, data], _:
                return _array(data, dtype, (), "C").item()
    except (ValueError, LookupError, AttributeError, TypeError, OverflowError) as error:
        raise QltermError("An array in this pickle is damaged, or does not hold plain numbers.") from error
    if thing.name.startswith("pandas."):
        raise QltermError(PANDAS)
    # An agent object is read as the dict of its attributes.
    items = thing.items or (thing.state.items if isinstance(thing.state, Inert) else [])
    if items or thing.name.lower().endswith("dict"):
        return {_key(key): value for key, value in zip(items[::2], items[1::2], strict=False)}
    return thing


def _key(key: Any, depth: int = 0) -> Any:
    if isinstance(key, list) and depth < 2 and len(key) <= 8:
        return tuple(_key(part, depth + 1) for part in key)
    if isinstance(key, Inert) and key.name.endswith(".scalar"):
        key = plain(key)
    if not isinstance(key, int | float | str) or (isinstance(key, int) and abs(key) > 2**53):
        raise QltermError("A key in this pickle is not a state, an action or a name.")
    return key


def _array(data: Any, dtype: Inert, shape: Any, order: Any) -> Any:
    if isinstance(data, list):  # of Python objects: np.save wraps a dict in one of no dimensions
        return data if shape else plain(data[0] if getattr(data[0], "name", "").lower().endswith("dict") else None)
    if isinstance(data, Inert):  # old protocols write bytes as a call that encodes text
        data = data.args[0]
    buffer = data.encode("latin-1") if isinstance(data, str) else data
    return np.frombuffer(buffer, _dtype(dtype)).reshape(shape, order=order)


def _dtype(dtype: Inert) -> np.dtype[Any]:
    code = dtype.state[1] + dtype.args[0]
    if not re.fullmatch(r"[<>|=]([fiub]\d|U[1-9]\d?)", code):
        raise ValueError(code)
    found: np.dtype[Any] = np.dtype(code)
    return found
