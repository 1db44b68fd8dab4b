"""What can be found out about the looks of somebody's own environment: its actions' names, its axes and its text."""

import enum
import inspect
import io
import re
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import gymnasium
import numpy as np

from qlterm.errors import printable
from qlterm.worlds.layouts import AxesView, BinnedView, GraphView, PlainView, marked_tiles
from qlterm.worlds.model import Model
from qlterm.worlds.programs import located
from qlterm.worlds.spaces import Numbering, spans_of
from qlterm.worlds.views import WAYS, Action, View
from qlterm.worlds.wandering import wander
from qlterm.worlds.wrapping import Env

NAMES = (
    "action_names",
    "get_action_meanings",
    "action_meanings",
    "ACTION_NAMES",
    "ACTIONS",
    "actions",
    "Actions",
    "Action",
)
ARROWS = {"left": "←", "west": "←", "down": "↓", "south": "↓", "right": "→", "east": "→", "up": "↑", "north": "↑"}
WIDTHS = ("ncol", "ncols", "n_cols", "cols", "columns", "width", "size", "grid_size")
LONGEST_NAME = 14
LOOK = 600  # steps of a random walk, from which it is seen which way each action leads
MOST_TEXT = 20_000  # letters of a picture


def short(name: object) -> str:
    return " ".join(printable(str(name)).split())[:LONGEST_NAME] or "?"


def _names_in(thing: Any, first: int) -> list[Any]:
    if isinstance(thing, enum.EnumType):
        thing = {member.value: member.name for member in thing}  # type: ignore[var-annotated]
    elif inspect.ismethod(thing):
        thing = thing()
    if isinstance(thing, Mapping):
        by_number = {number: name for name, number in thing.items() if isinstance(number, int)} or thing
        return [by_number.get(first + place, key) for place, key in enumerate(thing)]
    return list(thing) if isinstance(thing, list | tuple) else []


def _places(env: Env) -> Iterator[Any]:
    """Where names may be: on the environment, in its metadata, or beside its class."""
    inner = env.unwrapped
    beside = getattr(type(inner).step, "__globals__", {})
    yield from (getattr(inner, name, None) for name in NAMES)
    yield from (space.get(name) for space in (inner.metadata, beside) for name in NAMES)


def _numbered(numbering: Numbering) -> tuple[Action, ...]:
    numbers = range(numbering.first_action, numbering.first_action + numbering.actions)
    return tuple(Action(f"action {number}", str(number)) for number in numbers)


def actions_of(env: Env | None, numbering: Numbering) -> tuple[Action, ...]:
    """By their names, where the environment has one for each. A direction gets its arrow."""
    for place in _places(env) if env and env.action_space == env.unwrapped.action_space else ():
        with suppress(Exception):  # an attribute of such a name may be anything
            if actions := named_actions(_names_in(place, numbering.first_action), numbering):
                return actions
    return _numbered(numbering)


def named_actions(names: list[Any], numbering: Numbering) -> tuple[Action, ...] | None:
    """None unless those are a different word for each."""
    if (
        all(isinstance(name, str) for name in names)
        and len({short(name).lower() for name in names}) == numbering.actions
    ):
        return _signed([short(name.replace("_", " ").lower()) for name in names], _numbered(numbering))
    return None


def _signed(names: list[str], numbered: tuple[Action, ...]) -> tuple[Action, ...]:
    """Each with its arrow, or else its initial, or else its number: the first that no other has."""
    arrows = [ARROWS.get(re.sub(r"^(go|move|step|walk) ", "", name), "") for name in names]
    initials = [name[0].upper() * (name[0].isascii() and name[0].isalpha()) for name in names]
    initials = ["" if arrow else initial for arrow, initial in zip(arrows, initials, strict=True)]
    signs = [[sign if kind.count(sign) == 1 else "" for sign in kind] for kind in (arrows, initials)]
    rows = zip(names, *signs, numbered, strict=True)
    return tuple(Action(name, arrow or initial or plain.glyph) for name, arrow, initial, plain in rows)


def plain_view(env: Env | None, numbering: Numbering, model: Model | None = None) -> View:
    """For a world whose family has no picture of its own."""
    actions = actions_of(env, numbering)
    if not numbering.scalar:
        parts = len(numbering.sizes)
        own = [span.name for span in spans_of(env.observation_space)] if env else [""] * parts
        names = _state_names(env, parts) or tuple(short(name or f"part {axis}") for axis, name in enumerate(own))
        if numbering.ranges:
            return BinnedView.over(numbering, actions, names)
        return replace(AxesView.over(numbering, actions, names), tiles=marked_tiles(model))
    columns = _width(env, numbering.states)
    if model and not columns and GraphView.suits(model):
        labels = _state_names(env, numbering.states) or tuple(map(numbering.label, range(numbering.states)))
        return GraphView.of(model, actions, labels)
    return replace(PlainView.of(numbering, actions, columns), tiles=marked_tiles(model if columns else None))


def _state_names(env: Env | None, count: int) -> tuple[str, ...]:
    """Of its states; or if a state has several parts, of those."""
    given = getattr(env and env.unwrapped, "state_names", None)
    return tuple(map(short, given)) if isinstance(given, list | tuple) and len(given) == count else ()


def _width(env: Env | None, states: int) -> int | None:
    """Of a grid that says how wide it is."""
    for name in WIDTHS if env else ():
        width = getattr(env and env.unwrapped, name, None)
        if (
            type(width) is int
            and 1 < width < states
            and not states % width
            and ("size" not in name or width**2 == states)
        ):
            return width
    return None


def oriented(view: View, env: Env) -> View:
    """Turned so that the actions which name directions lead that way."""
    if not isinstance(view, AxesView) or isinstance(view, BinnedView):
        return view
    numbering = view.numbering
    shifts = np.zeros((numbering.actions, len(numbering.sizes)))
    with suppress(Exception):  # training will meet the same error, and report it
        for (_, before), (action, after) in pairwise(wander(env, LOOK)):
            if action is not None:
                shifts[action] += np.clip(np.subtract(numbering.parts(after), numbering.parts(before)), -1, 1)
    ways = np.array([WAYS.get(action.glyph, (0, 0)) for action in view.actions])
    fit = ways.T @ shifts  # for down and for right, how far each part of the state goes with it
    down, across = (int(np.abs(row).argmax()) for row in fit)
    if down == across or not (fit[0, down] and fit[1, across]):
        return view
    return view.along(down, across, frozenset(axis for way, axis in enumerate((down, across)) if fit[way, axis] < 0))


def draws_text(env: Env) -> bool:
    """Whether its `render` can be called without the risk of a window."""
    inner = env.unwrapped
    if type(inner).render is gymnasium.Env.render or inner.render_mode not in (None, "ansi", "text"):
        return False
    names = set(getattr(getattr(type(inner).render, "__code__", None), "co_names", ()))
    modes = set(inner.metadata.get("render_modes", ()))
    windows = names & {"pygame", "plt", "cv2", "tkinter", "input"}
    return inner.render_mode is not None or (not windows and ("print" in names or modes <= {"ansi", "text"}))


def text_of(env: Env) -> str:
    """What its `render` returns or prints; or why it failed."""
    try:
        with redirect_stdout(io.StringIO()) as printed:
            picture = env.unwrapped.render()
    except Exception as error:  # a picture is no reason to stop training
        return textwrap.fill(f"render() failed. {located(error)}", 20, max_lines=8)
    text = picture.getvalue() if isinstance(picture, io.StringIO) else picture
    return (text if isinstance(text, str) else printed.getvalue())[:MOST_TEXT].strip("\n")
