"""A board as an SVG or PNG file. It is the terminal's own drawing, with large tiles and on white."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from xml.sax.saxutils import escape

from rich.color import Color
from rich.style import Style

from qlterm.errors import QltermError, printable
from qlterm.ui.glyphs import BRAILLE, DOTS
from qlterm.ui.lines import Line, length, span
from qlterm.ui.palette import palette_for
from qlterm.ui.setup import TRUE_COLOUR
from qlterm.ui.widgets.board import Board
from qlterm.ui.widgets.drawings import drawing_of
from qlterm.worlds.layouts import BinnedView, GraphView
from qlterm.worlds.maps import MAX_SIDE
from qlterm.worlds.views import ArmsView, BlackjackView, LineView, LotsView

PAPER, INK = "#ffffff", "#262626"
WIDEST = 4200  # pixels
CELL = 18  # pixels across, where that keeps within it; a cell is twice as high
LETTER_WIDTH = 0.602  # of the font's size
DRAWN = re.compile("[▀▄\u2800-\u28ff]")  # half blocks and Braille, which become patches


class Patch(NamedTuple):
    """A rectangle of colour, in cells across and half cells down."""

    x: float
    y: float
    width: float
    height: float
    colour: str


class Words(NamedTuple):
    """Text, with a cell for each letter."""

    x: int
    y: int
    text: str
    colour: str
    bold: bool


def slide(board: Board, title: str, suffix: str) -> bytes:
    rows, columns = board.view.shape
    if max(rows, columns) > MAX_SIDE and not isinstance(board.view, BinnedView | LineView):
        raise QltermError(f"This board is {rows:,} by {columns:,}; a picture can be at most {MAX_SIDE} by {MAX_SIDE}.")
    lines = _lines(replace(board, selected=None, moment=None, earlier_visits=()), title)
    width = max(map(length, lines)) + 2
    shapes = list(_shapes(lines))
    return (_svg if suffix == ".svg" else _png)(
        shapes, width, len(lines), min(CELL, WIDEST // max(width, 2 * len(lines)))
    )


def _lines(board: Board, title: str) -> list[Line]:
    palette = palette_for("light", TRUE_COLOUR)
    rows, columns = board.view.shape
    if isinstance(board.view, BlackjackView):
        board = replace(board, scene=replace(board.scene, state=-1))
        width, height = (102, 26) if board.overlay == "arrows" else (192, 36)
    elif isinstance(board.view, ArmsView | LineView | LotsView):
        width, height = 90, 24
    elif isinstance(board.view, BinnedView | GraphView):
        width, height = 90, 36 if isinstance(board.view, BinnedView) else 20
    else:
        longest = max(rows, columns)
        down = 9 if longest <= 5 else 7 if longest <= 12 else 5 if longest <= 24 else 3 if longest <= 48 else 1
        width, height = columns * (2 * down + (3 if down == 5 else down > 1)), rows * down + bool(board.view.wind)
    drawing = drawing_of(board, width, height, palette)
    return [[], [span(printable(title), palette.bold)], [], *drawing.lines(), [], drawing.legend(200), []]


def _hex(colour: Color | None, otherwise: str) -> str:
    return colour.get_truecolor().hex if colour else otherwise


def _shapes(lines: list[Line]) -> Iterator[Patch | Words]:
    for y, line in enumerate(lines):
        x = 1
        for segment in line:
            text, style = segment.text, segment.style or Style()
            ink, paper = _hex(style.color, INK), _hex(style.bgcolor, PAPER)
            if paper != PAPER:
                yield Patch(x, 2 * y, segment.cell_length, 2, paper)
            for glyph in DRAWN.finditer(text):
                yield from _patches(glyph[0], x + glyph.start(), 2 * y, ink)
            if (words := DRAWN.sub(" ", text)).strip():
                yield Words(x, 2 * y, words, ink, bool(style.bold))
            x += segment.cell_length


def _patches(glyph: str, x: int, y: int, ink: str) -> list[Patch]:
    if glyph in "▀▄":
        return [Patch(x, y + (glyph == "▄"), 1, 1, ink)]
    return [
        Patch(x + column / 2 + 0.125, y + row / 2 + 0.125, 0.25, 0.25, ink)
        for row, bits in enumerate(DOTS)
        for column, bit in enumerate(bits)
        if (ord(glyph) - BRAILLE) & bit
    ]


def _svg(shapes: list[Patch | Words], width: int, height: int, cell: int) -> bytes:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * cell}" height="{2 * height * cell}" '
        f'viewBox="0 0 {width * 10} {height * 20}" shape-rendering="crispEdges" '
        'font-family="monospace" font-size="16">',
        f'<rect width="100%" height="100%" fill="{PAPER}"/>',
    ]
    for shape in shapes:
        if isinstance(shape, Patch):
            x, y, across, down = (10 * number for number in shape[:4])
            parts.append(f'<rect x="{x}" y="{y}" width="{across}" height="{down}" fill="{shape.colour}"/>')
        else:
            text, weight = shape.text.strip(), "bold" if shape.bold else "normal"
            place = (
                f'x="{10 * (shape.x + shape.text.index(text))}" y="{10 * shape.y + 15}" textLength="{10 * len(text)}"'
            )
            parts.append(
                f'<text {place} xml:space="preserve" fill="{shape.colour}" font-weight="{weight}">{escape(text)}</text>'
            )
    return "\n".join([*parts, "</svg>", ""]).encode()


def _png(shapes: list[Patch | Words], width: int, height: int, cell: int) -> bytes:
    """Pillow's own font has no arrows, so this takes the one that comes with matplotlib."""
    from matplotlib import get_data_path
    from PIL import Image, ImageDraw, ImageFont

    image = Image.new("RGB", (width * cell, 2 * height * cell), PAPER)
    files = (f"{get_data_path()}/fonts/ttf/DejaVuSansMono{weight}.ttf" for weight in ("", "-Bold"))
    draw, fonts = ImageDraw.Draw(image), [ImageFont.truetype(file, cell / LETTER_WIDTH) for file in files]
    for shape in shapes:
        left, top = shape.x * cell, shape.y * cell
        if isinstance(shape, Patch):
            draw.rectangle((left, top, left + shape.width * cell - 1, top + shape.height * cell - 1), shape.colour)
            continue
        for word in re.finditer(r"\S+", shape.text):
            draw.text((left + word.start() * cell, top + cell), word[0], shape.colour, fonts[shape.bold], "lm")
    image.save(file := io.BytesIO(), "png")
    return file.getvalue()
