"""Take in a rule that the user names or passes. Only the command line and Python lead here: no file, and no visitor."""

import inspect
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from qlterm.errors import QltermError, suggestion
from qlterm.learning.method import Method
from qlterm.learning.methods import METHODS
from qlterm.worlds.programs import IN_FILE, blamed, run_program

_files: dict[str, tuple[str, bytes]] = {}  # by a method's name: how the user named it, and its file as it was read
_functions: WeakKeyDictionary[Any, str] = WeakKeyDictionary()  # by a function: its name among the methods


def named(algorithm: Any) -> Any:
    """`FILE.py:NAME` or a function becomes a method, and this gives its name. Anything else stays as it is."""
    if isinstance(algorithm, str) and IN_FILE.fullmatch(algorithm.strip()):
        return _from_file(algorithm.strip())
    if isinstance(algorithm, Method) or callable(algorithm):
        title = getattr(algorithm, "__name__", type(algorithm).__name__)
        _functions.setdefault(algorithm, _unused(f"python:{title}", _functions.values()))
        return _add(_functions[algorithm], algorithm)
    return algorithm


def with_rules(options: Any) -> Any:
    """Options, a dict of their values or a list of configurations, with each `algorithm` in them named."""
    if options is None or isinstance(options, str):
        return options
    if not isinstance(options, Mapping):
        return (with_rules(one) if isinstance(one, Mapping) else one for one in options)
    if (given := options.get("algorithm")) is None:
        return options
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return {**options, "algorithm": list(map(named, given)) if several else named(given)}


def reread(name: str) -> None:
    """If that is a rule from a file, and the file has been edited."""
    if name in _files:
        given, before = _files[name]
        with blamed(f"Cannot read {given}"):
            edited = _path_in(given).read_bytes() != before
        if edited:
            _from_file(given)


def _path_in(given: str) -> Path:
    return Path(given.rpartition(":")[0]).expanduser().resolve()


def _unused(name: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    return next(one for one in (name, *(f"{name}-{n}" for n in range(2, len(taken) + 3))) if one not in taken)


def _from_file(given: str) -> str:
    defined, wanted = run_program(given)
    path = _path_in(given)
    if wanted not in defined:
        own = [key for key, one in defined.items() if inspect.isfunction(one) and one.__module__ == defined["__name__"]]
        raise QltermError(f"{path.name} defines no {wanted}. {suggestion(wanted, own) if own else ''}".strip())
    others = [name for name, (other, _) in _files.items() if _path_in(other) != path]
    name = _add(_unused(f"{path.name}:{wanted}", others), defined[wanted])
    _files[name] = f"{path}:{wanted}", path.read_bytes()
    return name


def _add(name: str, thing: Any) -> str:
    from qlterm.learning.own import OwnRule

    if inspect.isclass(thing) and issubclass(thing, Method):
        thing = thing()
    title = name.rpartition(":")[2]
    titles = [method.title for other, method in METHODS.items() if other != name]
    METHODS[name] = thing if isinstance(thing, Method) else OwnRule(thing, name if title in titles else title)
    return name
