"""Run the Python file or module that a person named as a world. No file's content ever leads here."""

import importlib
import inspect
import re
import runpy
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import gymnasium

from qlterm.errors import QltermError, suggestion
from qlterm.worlds.text import as_text, read_bytes
from qlterm.worlds.wrapping import Env

IN_FILE = re.compile(r"(.+\.py):([\w/.-]+)", re.IGNORECASE)
IN_MODULE = re.compile(r"([A-Za-z_][\w.]+):([\w/.-]+)")  # Gymnasium's own form


def names_a_program(name: str) -> bool:
    return bool(IN_FILE.fullmatch(name) or (IN_MODULE.fullmatch(name) and not name.lower().startswith("random:")))


def located(error: BaseException) -> str:
    """An error in the user's code, with its innermost line there."""
    ours = re.compile(rf"site-packages|<frozen|^{re.escape(str(Path(__file__).parents[1]))}|contextlib|importlib")
    lines = [(at.filename, at.lineno) for at in traceback.extract_tb(error.__traceback__)]
    where = [f" ({Path(file).name}, line {line})" for file, line in lines if not ours.search(file)]
    cause = str(error) if isinstance(error, QltermError) else f"{type(error).__name__}: {error}"
    return f"{cause:.400}{where[-1] if where else ''}"


@contextmanager
def blamed(what: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:  # a program may raise anything
        raise QltermError(f"{what}. {located(error)}") from error


def is_named_by(name: str, saved: str) -> bool:
    """Whether a program's name is that of the world which a save calls `saved`."""
    return saved in (Path(name).name, name.rpartition(":")[2])


def run_program(name: str) -> tuple[Mapping[str, Any], str]:
    """All that the program defines, and the name after the colon. What lies beside it can be imported."""
    where, _, wanted = name.rpartition(":")
    if not IN_FILE.fullmatch(name):
        _search(Path.cwd())
        with blamed(f"Cannot import {where}"):
            return vars(importlib.import_module(where)), wanted
    if not (path := Path(where).expanduser()).is_file():
        raise QltermError(f"There is no file {where}.")
    _search(path.resolve().parent)
    with blamed(f"{path.name} failed"):
        return runpy.run_path(str(path), run_name=f"<{path.stem}>"), wanted


def _search(folder: Path) -> None:
    """Last, so that a file there cannot take the place of a library."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


def make_own(defined: Mapping[str, Any], name: str, args: dict[str, Any]) -> Env:
    """`name` is an environment, its class, or a function that makes one."""
    if name not in defined:
        own = [key for key, thing in defined.items() if _is_own_world(thing, defined)]
        hint = suggestion(name, own) if own else "It needs a gymnasium.Env, a function that makes one, or an MDP."
        raise QltermError(f"The program defines no {name}. {hint}")
    made = defined[name]
    if isinstance(made, gymnasium.Env):
        if args:
            raise QltermError(f"{name} is made already, so it takes no --env-arg. Name its class, or a function.")
    elif callable(made):
        with blamed(f"Cannot make {name}"):
            made = made(**_text_mode(made) | args)
    if not isinstance(made, gymnasium.Env):
        raise QltermError(
            f"{name} gives a {type(made).__name__}, which is no gymnasium.Env. Inherit from that, and set "
            "observation_space and action_space."
        )
    return made


def _is_own_world(thing: Any, defined: Mapping[str, Any]) -> bool:
    if inspect.isclass(thing) or inspect.isfunction(thing):
        return bool(thing.__module__ == defined["__name__"])
    return isinstance(thing, gymnasium.Env)


def _text_mode(maker: Any) -> dict[str, Any]:
    """The argument that makes its `render` give text, if there is one."""
    with suppress(TypeError, ValueError):
        modes = getattr(maker, "metadata", {}).get("render_modes", ())
        if "ansi" in modes and "render_mode" in inspect.signature(maker).parameters:
            return {"render_mode": "ansi"}
    return {}


def refuse_a_program(path: Path) -> None:
    """One that was given as if it were a map, which a Python list can be too. It is read, and not run."""
    if path.suffix.lower() != ".py":
        return
    text = as_text(read_bytes(path, 1 << 20))
    if names := re.findall(r"(?m)^class (\w+)\(.*(?:Env|Wrapper)|^(\w+) *= *(?:qlterm\.)?MDP\(", text):
        raise QltermError(f"To run a world from {path.name}, name it after a colon: {path}:{''.join(names[-1])}")
