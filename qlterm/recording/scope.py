"""Look around in a running program: its own frames, its numbers, and whatever might be its table."""

import sys
import sysconfig
import traceback
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from inspect import currentframe
from itertools import islice
from pathlib import Path
from types import FrameType, FunctionType, MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from qlterm.recording.events import Numbers, Place
from qlterm.recording.mirrors import may_be_a_table

LIBRARIES = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]))
NUMBER_TYPES = {int, float, np.float64, np.float32, np.int64, np.int32}
DEEPEST = 4  # attributes within attributes
FEW = 12  # members of a list or dict that may be agents, or settings
MOST_NAMES = 300  # in one namespace
Named = tuple[str, Any, Callable[[], Any]]  # a name, what it stands for, and how to read it again


@cache
def is_own(file: str) -> bool:
    """Whether that is one of the program's files, and no library's."""
    installed = file.startswith((*LIBRARIES, "<frozen")) or "site-packages" in file or "dist-packages" in file
    return not (installed or file.endswith((".pyx", ".pxi", ".pxd")))  # a compiled library gives no folder


def own_frames(frame: FrameType | None) -> list[FrameType]:
    """The innermost first."""
    frames = []
    while frame:
        if is_own(frame.f_code.co_filename):
            frames.append(frame)
        frame = frame.f_back
    return frames


def place_of(frame: FrameType) -> Place:
    return Place(frame.f_code.co_filename, frame.f_lineno)


def here() -> Place | None:
    """The program's line that led to this call."""
    return next(map(place_of, own_frames(currentframe())), None)


def called_by_the_program(depth: int = 1) -> bool:
    """Whether the caller's caller, or one further out, is the program's own. The import system is passed over."""
    frames = traceback.walk_stack(currentframe())
    files = (frame.f_code.co_filename for frame, _ in frames)
    return is_own(next(islice((file for file in files if not file.startswith("<frozen")), depth + 1, None), "<frozen"))


@cache
def _has_attributes(kind: type) -> bool:
    """Whether it is a class of the program's own, or a plain bag of settings."""
    if kind in (Namespace, SimpleNamespace):
        return True
    module = sys.modules.get(kind.__module__)
    own = kind.__module__ == "__main__" or is_own(getattr(module, "__file__", None) or "<frozen")
    return own and not issubclass(kind, type)


def _attributes(thing: Any) -> dict[str, Any]:
    """Empty unless it is the program's own object, class, closure or module. No property is ever called."""
    kind: type = type(thing)
    if kind is ModuleType:
        return vars(thing) if is_own(vars(thing).get("__file__") or "<frozen") else {}
    if kind is type:
        return dict(vars(thing)) if _has_attributes(thing) else {}
    if kind is FunctionType:
        return _enclosed(thing) if thing.__closure__ and is_own(thing.__code__.co_filename) else {}
    if not _has_attributes(kind):
        return {}
    slots = [name for name, member in vars(kind).items() if type(member) is MemberDescriptorType]
    return {name: getattr(thing, name, None) for name in slots} if slots else getattr(thing, "__dict__", {})


def _enclosed(function: FunctionType) -> dict[str, Any]:
    with suppress(ValueError):  # one of them has no value yet
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        return {name: cell.cell_contents for name, cell in cells}
    return {}


def numbers_in(frames: list[FrameType]) -> Numbers:
    """Variables, and those within settings and agents. Of two with one name, the innermost."""
    numbers: Numbers = {}
    spaces = [space for frame in reversed(frames) for space in (frame.f_globals, frame.f_locals)]
    for space in {id(space): space for space in spaces}.values():
        _gather(space, "", numbers)
    return numbers


def _gather(space: dict[Any, Any], prefix: str, numbers: Numbers) -> None:
    for name, value in islice(space.items(), MOST_NAMES):
        kind = type(value)
        if kind in NUMBER_TYPES:
            if type(name) is str and -1e300 < value < 1e300:
                numbers[prefix + name] = float(value)
        elif prefix.count(".") < 2 and type(name) is str and not name.startswith("__"):
            inner = value if kind is dict and len(value) <= 2 * FEW else _attributes(value)
            if inner and kind is not FunctionType and not (prefix and kind is ModuleType):
                _gather(inner, f"{prefix}{name}.", numbers)


class Candidate(NamedTuple):
    """Something with the form of a table."""

    thing: Any
    names: list[str]
    fetch: Callable[[], Any]  # what its first name stands for now


def candidates(frames: list[FrameType]) -> list[Candidate]:
    """All that can be reached from those frames, by the shortest names first."""
    found: dict[int, Candidate] = {}
    visited: set[int] = set()
    level = [entry for frame in reversed(frames) for entry in _variables(frame)]
    for _ in range(DEEPEST):
        deeper: list[Named] = []
        for name, thing, fetch in level:
            if may_be_a_table(thing) and (len(thing) or not name.endswith("info")):
                names = found.setdefault(id(thing), Candidate(thing, [], fetch)).names
                names += [name] * (name not in names)
            elif id(thing) not in visited:
                visited.add(id(thing))
                deeper += _members(name, thing)
        level = deeper
    return [one for one in found.values() if not (isinstance(one.thing, np.ndarray) and id(one.thing.base) in found)]


def _variables(frame: FrameType) -> Iterator[Named]:
    yield from _entries(frame.f_globals, "")
    if frame.f_locals is not frame.f_globals:
        for name, value in frame.f_locals.items():
            yield name, value, partial(_local, frame, name)


def _local(frame: FrameType, name: str) -> Any:
    return frame.f_locals.get(name)


def _entries(space: dict[str, Any], prefix: str) -> Iterator[Named]:
    for name, value in list(space.items()):
        # A notebook keeps its own history under In, Out and names that begin with _.
        if type(value) not in NUMBER_TYPES and not name.startswith("__" if prefix else "_") and name != "Out":
            yield prefix + name, value, partial(space.get, name)


def _members(name: str, thing: Any) -> Iterator[Named]:
    if isinstance(thing, list | tuple | dict):
        for key, member in thing.items() if isinstance(thing, dict) else enumerate(thing):
            if len(thing) > FEW:
                break
            if isinstance(key, int | str):
                yield f"{name}[{key!r}]", member, partial(_same, member)
    else:
        yield from _entries(_attributes(thing), f"{name}.")


def _same(thing: Any) -> Any:
    return thing
