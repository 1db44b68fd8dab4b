"""Values as a person types them, and numbers as a formula shows them."""

import ast
from collections.abc import Iterable
from typing import Any

from qlterm.errors import printable


def literal(text: str) -> Any:
    """A typed number, list, true or false as such; anything else as text."""
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false", "none") else text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def literals(text: str) -> list[Any]:
    return [literal(part.strip()) for part in text.split(",") if part.strip()]


def inert(cell: Any) -> Any:
    """Text that a spreadsheet will not take for a formula: a student chooses a file's name."""
    if not isinstance(cell, str):
        return cell
    text = " ".join(printable(cell).split("\n"))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def tries(count: float) -> str:
    return "1 try" if count == 1 else f"{count:g} tries"


def dimensions(sizes: Iterable[int]) -> str:
    """An array's shape, or a number of bins for each axis, as in 6x10x12."""
    return "x".join(map(str, sizes)) or "one number"


def figure(value: float) -> str:
    """Three significant decimals, with a true minus sign."""
    value = float(f"{value:.12g}")  # 0.30000000000000004 is 0.3
    size, short = abs(value), value == round(value, 3)
    if short and size < 1e6:
        text = f"{value + 0.0:g}"
    elif size < 0.005:
        text = f"{value:.2e}"
    else:
        text = f"{value:.3f}" if size < 100 else f"{value:.1f}"
    return text.replace("-", "−")


def term(value: float) -> str:
    """A figure that follows a sign: in brackets if it is negative."""
    return f"({figure(value)})" if value < 0 else figure(value)
