"""Paint one tile at any size: its picture if there is room for one, and the glyphs and numbers on it."""

from functools import lru_cache
from typing import NamedTuple

from rich.style import Style

from qlterm.ui.canvas import Canvas
from qlterm.ui.lines import Line
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.scenery import SEAMED, WALKABLE, Scenery, backdrop, has_room

TEXTURES = {"hole": "░", "cliff": "▒", "wall": "▓"}
SYMBOLS = {"hole": "○", "goal": "★", "prize": "$", "lure": "♦", "start": "S"}
WALKERS = "ox+"  # by team
TOP, BOTTOM = 0, -1
EDGES = {"↑": (TOP, "^"), "↓": (BOTTOM, "^"), "←": (None, "<"), "→": (None, ">")}  # None is the middle line


class Edge(NamedTuple):
    """One move's value, written at the edge that the move leads to."""

    glyph: str
    text: str
    best: bool
    term: str = ""  # its part in the latest update


class Tag(NamedTuple):
    """A line of a tile, in colours of its own."""

    row: int | None
    parts: tuple[tuple[str, Style | None], ...]
    align: str = "^"


class Face(NamedTuple):
    """All that a tile shows. Most repeat, from tile to tile or frame to frame, so their pictures are cached."""

    scenery: Scenery
    main: str = ""
    below: str = ""
    edges: tuple[Edge, ...] = ()
    number: str = ""
    agent: str = ""  # its glyph, where it is not a sprite
    chip: tuple[str, str] = ("", "")  # a number of the latest update, and its term
    selected: bool = False
    tags: tuple[Tag, ...] = ()


class Brush:
    """Writes on a tile by line and alignment."""

    def __init__(self, canvas: Canvas, pictured: bool, ink: Style | None) -> None:
        self.canvas, self.ink = canvas, ink
        seamed = pictured and canvas.height >= SEAMED
        self.width, self.height = canvas.width - seamed, canvas.height
        self.middle = (self.height - 1) // 2 if pictured and self.height > 2 else self.height // 2
        self.bottom = self.height - 2 if seamed and self.height > 6 else self.height - 1

    def put(self, row: int | None, align: str, text: str, style: Style | None = None, *, strong: bool = False) -> None:
        text = text[: self.width]
        spare = self.width - len(text)
        inset = min(spare, 1) if self.width >= 16 else 0
        x = {"<": inset, "^": spare // 2, ">": spare - inset}[align]
        if style is None and self.ink:
            style = self.ink + Style(bold=strong)
        self.canvas.write(x, self._line(row), text, style, strong=strong)

    def tag(self, tag: Tag) -> None:
        x = max(0, (self.width - sum(len(text) for text, _ in tag.parts)) // 2) if tag.align == "^" else 0
        for text, style in tag.parts:
            if x + len(text) <= self.width:
                self.canvas.write(x, self._line(tag.row), text, style)
            x += len(text)

    def _line(self, row: int | None) -> int:
        return self.middle if row is None else self.bottom if row == BOTTOM else row


@lru_cache(maxsize=2048)
def paint(face: Face, width: int, height: int, palette: Palette) -> list[Line]:
    scenery, pictured = face.scenery, has_room(palette, width, height)
    tile = scenery.tile
    canvas = backdrop(scenery, width, height, palette).copy()
    brush = Brush(canvas, pictured, palette.inks.get(scenery.marked or tile.colour or tile.kind))
    if tile.kind == "void":
        _link(brush, tile.label, palette)
    elif tile.kind in WALKABLE:
        _floor(brush, face, pictured, palette)
    elif not pictured:
        _landmark(brush, face, palette)
    elif tile.label not in ("", tile.kind) and len(tile.label) <= width and height > 2:
        brush.put(BOTTOM, "^", tile.label, strong=True)
    brush.put(TOP, "<", face.number)
    brush.put(None, "^", face.agent, palette.agent)
    text, term = face.chip
    if text and len(text) <= width and (height > 1 or not face.agent):
        row = brush.middle + 1 if face.below else BOTTOM if brush.middle < brush.bottom else TOP
        brush.put(row, "^", text, palette.terms[term])
    for tag in face.tags:
        brush.tag(tag)
    for y, x, team in scenery.walkers if not pictured else ():
        canvas.write(x, y // 2, WALKERS[team], palette.team(team))
    if scenery.fenced and not pictured:
        for y in range(height):
            canvas.write(width - 1, y, "┃", strong=True)
    if face.selected:
        canvas.write(0, brush.middle, "[" if width > 2 else "", palette.cursor)
        canvas.write(brush.width - 1, brush.middle, "]", palette.cursor)
    return canvas.lines()


def _link(brush: Brush, link: str, palette: Palette) -> None:
    for row in range(brush.height) if link == "│" else [brush.middle]:
        brush.put(row, "^", link * brush.canvas.width if link == "─" else link, palette.muted)


def _landmark(brush: Brush, face: Face, palette: Palette) -> None:
    """As glyphs."""
    kind, label = face.scenery.tile.kind, face.scenery.tile.label
    if kind in TEXTURES and (palette.flat or kind == "cliff"):
        gap = 1 if palette.flat and brush.width > 3 and kind == "hole" else 0  # so that two holes are seen to be two
        for row in range(brush.height):
            brush.put(row, "^", TEXTURES[kind] * (brush.width - gap))
    if not face.agent and (symbol := SYMBOLS.get(kind)):
        signed = [symbol + label] if label.startswith(("+", "-")) else []
        texts = (f"{symbol} {label}", *signed, symbol if label == kind else label, symbol)
        brush.put(
            None,
            "^",
            next(text for text in texts if len(text) < brush.width + (text in signed) or text == symbol),
            strong=True,
        )


def _wind(brush: Brush, face: Face) -> None:
    """Its arrows fill the tile, unless the agent can stand there and so has an arrow of its own."""
    arrow = face.scenery.tile.blows
    text = f"≈{arrow * max(1, brush.width - 4)}≈" if brush.width > 1 else arrow
    for row in [TOP] if face.main or face.edges else range(brush.height):
        brush.put(row, "^", text, strong=True)


def _floor(brush: Brush, face: Face, pictured: bool, palette: Palette) -> None:
    tile, main = face.scenery.tile, face.main
    badge = tile.label or SYMBOLS.get(tile.kind, "")
    if tile.blows and not (pictured and brush.height >= SEAMED):
        _wind(brush, face)
        if not main:
            return
    elif pictured and tile.colour:
        brush.put(BOTTOM if face.number else TOP, "<", tile.colour, strong=True)
    elif pictured and tile.kind == "prize":  # its picture is in the corner where the badge would be
        brush.put(BOTTOM, "<", badge if not face.edges and len(badge) + 6 < brush.width else "", strong=True)
    elif pictured and tile.sprite:  # its picture says it
        pass
    elif brush.height > 1 and brush.width > 2:
        badge = badge if len(badge) <= max(2, brush.width - 4) else "$"
        brush.put(
            TOP, ">", f"{badge} " if badge and (face.scenery.fenced or 7 <= brush.width < 16) else badge, strong=True
        )
    elif badge and (tile.kind == "prize" or not main):
        symbol = badge[-1] if badge[-1] in "★☺" else SYMBOLS.get(tile.kind, badge[-brush.width :])
        main = badge if len(badge) < brush.width else symbol
    # Each move's value lies at the edge that it leads to; other actions take what room is left.
    spare = [(TOP, "^"), (BOTTOM, "^")]
    if len(face.edges) > len(spare):
        spare = [(BOTTOM, "<"), (BOTTOM, ">")] if brush.width >= 19 else []
    for edge in face.edges:
        if edge.glyph in EDGES or spare:
            row, align = EDGES.get(edge.glyph) or spare.pop(0)
            text = edge.text if edge.glyph in EDGES else edge.glyph + edge.text
            if edge.glyph == "→" and brush.width < 13 and brush.middle + 1 < brush.bottom:  # clear of its neighbour's ←
                row = brush.middle + 1
            brush.put(row, align, text, palette.terms.get(edge.term), strong=edge.best)
    if face.below:
        brush.put(brush.middle + 1, "^", face.below)
    if main:
        brush.put(None, "^", main, strong=True)
    elif palette.flat or brush.width < 3:
        brush.put(None, "^", "·")
