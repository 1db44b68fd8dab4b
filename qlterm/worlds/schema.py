"""Checks for data that came from a file: known keys, right types, sane ranges."""

import ast
import difflib
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any, cast

from qlterm.errors import QltermError

NOUNS = {str: "text", float: "a number", int: "a whole number", bool: "true or false", list: "a list"}


def literal(text: str) -> Any:
    """A typed number, list, true or false as such; anything else as text."""
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false", "none") else text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def literals(text: str) -> list[Any]:
    return [literal(part.strip()) for part in text.split(",") if part.strip()]


def suggestion(word: str, known: Collection[str]) -> str:
    """A sentence that offers the nearest known word, or all of them."""
    close = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."


def check_keys(data: Mapping[str, Any], kinds: Mapping[str, type], required: Collection[str] = ()) -> None:
    """Refuse a missing or unknown key, or a value of the wrong type. A whole number is a float too."""
    for key, value in data.items():
        if key not in kinds:
            raise QltermError(f"{key} is not a known key. {suggestion(key, kinds)}")
        if type(value) is not kinds[key] and (type(value), kinds[key]) != (int, float):
            raise QltermError(f"{key} must be {NOUNS.get(kinds[key], 'a table')}, not {value!r:.40}.")
    if missing := [key for key in required if key not in data]:
        raise QltermError(f"{missing[0]} is missing.")


def check_range(name: str, value: Any, low: float, high: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= cast(float, value) <= high:
        raise QltermError(f"{name} must be between {low:,} and {high:,}, not {value}.")
