"""Lines of styled text. What goes in stays text: there is no markup here."""

import math
import re
import textwrap

from rich.cells import cached_cell_len
from rich.segment import Segment
from rich.style import Style

from qlterm.errors import printable
from qlterm.ui.palette import Palette

Line = list[Segment]


def span(text: str, style: Style | None = None) -> Segment:
    return Segment(text if text.isprintable() else printable(" ".join(text.split("\n"))), style)


class Told(str):
    """Text with a number in it, which can say what that means when it is pointed at."""

    meaning: str


def told(text: str, meaning: str, style: Style | None = None) -> Segment:
    marked = Told(span(text).text)
    marked.meaning = meaning
    return Segment(marked, style)


def length(line: Line) -> int:
    return sum([cached_cell_len(segment.text) for segment in line])


def clip(line: Line, width: int) -> Line:
    """No wider than `width`, with an ellipsis where it was."""
    if length(line) <= width:
        return line
    kept = Segment.adjust_line_length(line, max(0, width - 1))
    if kept and isinstance(cut := line[len(kept) - 1].text, Told):
        kept[-1] = told(kept[-1].text, cut.meaning, kept[-1].style)
    return [*kept, span("…", kept[-1].style if kept else None)] if width > 0 else []


def pad(line: Line, width: int, style: Style | None = None) -> Line:
    if (spare := width - length(line)) < 0:
        spare = width - length(line := clip(line, width))
    return [*line, span(" " * spare, style)]


def spread(left: Line, right: Line, width: int) -> Line:
    """`right` at the right edge, and as much of `left` as fits."""
    return [*pad(left, max(0, width - length(right) - 1)), span(" "), *right]


def centre(line: Line, width: int) -> Line:
    return [span(" " * max(0, (width - length(line)) // 2)), *line]


def wrap(text: str, width: int, style: Style | None = None, meaning: str = "") -> list[Line]:
    rows = [row for part in text.split("\n") for row in textwrap.wrap(part, max(width, 1)) or [""]]
    return [[told(row, meaning, style) if meaning else span(row, style)] for row in rows]


def gauge(share: float, width: int, style: Style, palette: Palette) -> Line:
    filled = round(max(0, min(1, share)) * width)
    return [span("█" * filled, style), span("░" * (width - filled), palette.track)]


def hints(pairs: list[tuple[str, str]], palette: Palette) -> Line:
    """Keys, each with what it does."""
    return [
        part
        for key, does in pairs
        for part in (span(f" {key}", palette.accent + palette.bold.without_color), span(f" {does} ", palette.muted))
    ]


def compact(count: float) -> str:
    """In at most four characters."""
    for size, letter in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= size * 0.9995:
            return f"{count / size:.{int(count < 9.95 * size)}f}{letter}"
    return f"{count:.0f}" if count >= 1 or count == 0 else f"{count:.1f}"


def short(number: str) -> str:
    """Without the 0 before its point."""
    return re.sub(r"\b0\.", ".", number)


def _tiny(value: float, width: int) -> str:
    """As 3e-5, where that fits and its exponent has one digit."""
    text = f"{value:.0e}".replace("e-0", "e-")
    return text if len(text) <= width and len(text.lstrip("-")) <= len("3e-5") else "≈0"[-width:]


def fixed(value: float, width: int, decimals: int = 3) -> str:
    """In at most `width` characters, giving up decimals first; a small value is never shown as 0."""
    if (value := float(value)) == -math.inf:  # a move that is ruled out
        return "–"
    for places in range(decimals, -1, -1):
        text = f"{value + 0.0:.{places}f}"
        if len(text) > width and abs(value) < 1:
            text = text.replace("0.", ".")
        if len(text) <= width:
            return text if not value or float(text) else _tiny(value, width)
    text = f"-{compact(-value)}" if value < 0 else compact(value)
    return text if len(text) <= width else "#" * width
