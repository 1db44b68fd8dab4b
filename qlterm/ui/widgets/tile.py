"""Paint one tile at any size, from two cells to all four Q-values at its edges."""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from qlterm.ui.lines import Line
from qlterm.ui.palette import Palette, Shade
from qlterm.worlds.views import Tile

TEXTURES = {"hole": "░", "cliff": "▒", "wall": "▓"}
SYMBOLS = {"hole": "○", "goal": "★", "prize": "$", "lure": "$", "start": "S"}
EDGES = {"↑": (0, "^"), "↓": (-1, "^"), "←": (None, "<"), "→": (None, ">")}
Edges = tuple[tuple[str, str, bool], ...]  # each action's glyph and value, and whether it is the best


class Face(NamedTuple):
    """All that a tile shows. Most repeat, from tile to tile or frame to frame, so their pictures are cached."""

    tile: Tile
    shade: Shade
    main: str = ""
    below: str = ""
    edges: Edges = ()
    number: str = ""
    fenced: bool = False
    agent: str = ""
    selected: bool = False


class Brush:
    """The cells of one tile, onto which texts are put."""

    def __init__(self, width: int, height: int, shade: Shade, texture: str) -> None:
        self.width = width
        self.height = height
        self.middle = height // 2
        self.shade = shade
        self.cells = [[(texture, shade.faint)] * width for _ in range(height)]

    def put(self, row: int, align: str, text: str, style: Style | None = None) -> None:
        text = text[: self.width]
        spare = self.width - len(text)
        inset = min(spare, self.width >= 12 or (self.width >= 7 and (row != 0 or align == ">")))
        start = {"<": inset, "^": spare // 2, ">": spare - inset}[align]
        self.cells[row][start : start + len(text)] = [(letter, style or self.shade.faint) for letter in text]


@lru_cache(maxsize=2048)
def paint(face: Face, width: int, height: int, palette: Palette) -> list[Line]:
    textured = palette.flat or face.tile.kind == "cliff"
    brush = Brush(width, height, face.shade, TEXTURES.get(face.tile.kind, " ") if textured else " ")
    if face.tile.kind not in palette.tiles:
        _floor(brush, face, dotted=palette.flat or width < 3)
    elif face.tile.kind == "void" and (link := face.tile.label):
        for row in range(height) if link == "│" else [brush.middle]:
            brush.put(row, "^", link * width if link == "─" else link)
    elif not face.agent and (symbol := SYMBOLS.get(face.tile.kind)):
        label = face.tile.label
        texts = (f"{symbol} {label}", symbol if label == face.tile.kind else label, symbol)
        brush.put(brush.middle, "^", next(text for text in texts if len(text) < width), face.shade.ink)
    brush.put(0, "<", face.number)
    brush.put(brush.middle, "^", face.agent, palette.agent)
    for line in brush.cells if face.fenced else ():
        line[-1] = ("┃", face.shade.ink)
    if face.selected:
        line = brush.cells[brush.middle]
        line[0], line[-1] = ("[" if width > 2 else line[0][0], palette.cursor), ("]", palette.cursor)
    return [
        [Segment("".join(letter for letter, _ in run), style) for style, run in groupby(line, lambda cell: cell[1])]
        for line in brush.cells
    ]


def _floor(brush: Brush, face: Face, dotted: bool) -> None:
    main = face.main
    badge = face.tile.label or SYMBOLS.get(face.tile.kind, "")
    ink = face.shade.ink
    if brush.height > 1 and brush.width > 2:
        badge = badge if len(badge) <= max(2, brush.width - 4) else "$"
        inset = (badge == "S" or face.fenced) and 3 < brush.width < 7
        brush.put(0, ">", f"{badge} " if inset else badge, ink)
    elif badge and (face.tile.kind == "prize" or not main):
        symbol = badge[-1] if badge[-1] in "★☺" else SYMBOLS.get(face.tile.kind, "")
        main = badge if len(badge) < brush.width else symbol
    # Each move's value lies at the edge that it leads to; other actions take what room is left.
    spare = [(0, "^"), (-1, "^")]
    if len(face.edges) > len(spare):
        spare = [(-1, "<"), (-1, ">")] if brush.width >= 19 else []
    for glyph, value, best in face.edges:
        if glyph in EDGES or spare:
            row, align = EDGES.get(glyph) or spare.pop(0)
            text = value if glyph in EDGES else glyph + value
            brush.put(brush.middle if row is None else row, align, text, ink if best else None)
    if face.below:
        brush.put(brush.middle + 1, "^", face.below)
    brush.put(brush.middle, "^", main or ("·" if dotted else ""), ink if main else None)
