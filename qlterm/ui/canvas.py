"""Pictures in half blocks, with text on top. A cell is two pixels, one above the other, so a pixel is about square."""

from functools import cache, lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

Pixels = NDArray[np.int64]  # colours: each is 0xRRGGBB, or `numbered`, or CLEAR
CLEAR = -1
NUMBERED = 1 << 24  # from here on, the terminal's 256 colours
HALF = "▀"
LIGHT = 140  # the brightness of a paper from which dark ink reads better than light


def numbered(number: int) -> int:
    return NUMBERED + number


@cache
def colour_of(pixel: int) -> Color | None:
    if pixel == CLEAR:
        return None
    return Color.from_ansi(pixel - NUMBERED) if pixel >= NUMBERED else Color.parse(f"#{pixel:06x}")


@cache
def brightness(pixel: int) -> float:
    """From 0 to 255, as the eye weighs red, green and blue."""
    colour = colour_of(pixel)
    red, green, blue = colour.get_truecolor() if colour else (0, 0, 0)
    return 0.3 * red + 0.59 * green + 0.11 * blue


@lru_cache(maxsize=4096)
def _block(upper: int, lower: int) -> tuple[str, Style]:
    if upper == lower:
        return " ", Style(bgcolor=colour_of(upper))
    if upper == CLEAR:
        return "▄", Style(color=colour_of(lower))
    return HALF, Style(color=colour_of(upper), bgcolor=colour_of(lower))


@lru_cache(maxsize=1024)
def lettering(paper: int, strong: bool) -> Style:
    """Legible on that colour."""
    if paper == CLEAR:
        return Style(bold=strong)
    dark_ink, light_ink = (233, 231) if strong else (237, 253)
    ink = dark_ink if brightness(paper) > LIGHT else light_ink
    return Style(color=Color.from_ansi(ink), bgcolor=colour_of(paper), bold=strong)


def stamp(pixels: Pixels, picture: Pixels, left: int, top: int) -> None:
    """Lay a picture on others, as far as it is on them and is not clear."""
    rows, columns = picture.shape
    y0, y1 = max(0, top), min(pixels.shape[0], top + rows)
    x0, x1 = max(0, left), min(pixels.shape[1], left + columns)
    if y0 < y1 and x0 < x1:
        part = picture[y0 - top : y1 - top, x0 - left : x1 - left]
        np.copyto(pixels[y0:y1, x0:x1], part, where=part != CLEAR)


class Canvas:
    """Cells that begin as a picture, and can be written on."""

    def __init__(self, ground: Pixels, marks: Pixels | None = None, figures: Pixels | None = None) -> None:
        """Text lies on the ground, covers the marks on that, and gives way to the figures in front."""
        pixels = ground.copy()
        for layer in (marks, figures):
            if layer is not None:
                stamp(pixels, layer, 0, 0)
        rows = pixels.tolist()
        self.height, self.width = len(rows) // 2, len(rows[0])
        self.cells = [list(map(_block, *rows[2 * y : 2 * y + 2])) for y in range(self.height)]
        self._ground = ground[::2].tolist()
        self._covered = None if figures is None else (np.maximum(figures[::2], figures[1::2]) != CLEAR).tolist()

    def copy(self) -> "Canvas":
        twin = object.__new__(Canvas)
        vars(twin).update(vars(self), cells=[row.copy() for row in self.cells])
        return twin

    def write(self, x: int, y: int, text: str, style: Style | None = None, *, strong: bool = False) -> None:
        """Without a style of its own, on the colour that lies under its middle, and not at all behind a figure."""
        text = text[: self.width - x]
        hidden = style is None and self._covered and any(self._covered[y][x : x + len(text)])
        if text and not hidden:
            style = style or lettering(self._ground[y][x + len(text) // 2], strong)
            self.cells[y][x : x + len(text)] = [(letter, style) for letter in text]

    def lines(self) -> list[list[Segment]]:
        return [
            [
                Segment("".join([letter for letter, _ in run]), style)
                for style, run in groupby(row, lambda cell: cell[1])
            ]
            for row in self.cells
        ]
