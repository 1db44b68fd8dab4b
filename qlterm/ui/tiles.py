"""Draw a board of tiles at any size, from one cell a tile to all four Q-values at its edges."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from rich.style import Style

from qlterm.lab.snapshot import Scene
from qlterm.ui.lines import Line, compact, fixed, span
from qlterm.ui.palette import Palette, Shade
from qlterm.worlds.layout import Layout, Tile
from qlterm.worlds.model import Bools, Floats, Ints

VIEWS = {"arrows": "arrows", "values": "values", "q": "Q-values", "visits": "visits", "wrong": "wrong arrows"}
TEXTURES = {"hole": "░", "cliff": "▒", "wall": "▓"}
SYMBOLS = {"hole": "○", "goal": "★", "prize": "$", "start": "S"}
AGENT = {"calm": " @ ", "won": "\\@/", "lost": "~@~"}
EDGES = {"↑": (0, "^"), "↓": (-1, "^"), "←": (None, "<"), "→": (None, ">")}


@dataclass(frozen=True, eq=False)
class Board:
    layout: Layout
    scene: Scene
    view: str = "arrows"
    page: int = 0  # the state whose page of the layout is shown
    selected: int | None = None
    visits: Ints | None = None
    best: Bools | None = None  # the optimal actions, once known
    numbered: bool = True
    figures: bool = True  # whether the table holds values worth printing


class Window(NamedTuple):
    """The part of a board that is on screen, and the size of a tile in cells."""

    top: int
    left: int
    rows: int
    columns: int
    width: int
    height: int


def tile_size(board: Board, width: int, height: int) -> tuple[int, int]:
    """As large as fits and stays about square; but no smaller than the view's numbers need."""
    rows, columns = board.layout.shape
    across, down = min(width // columns, 19), min(height // rows, 7)
    across = min(across, 3 * max(down, 1) + 2)
    down = min(down, (across + 1) // 2)
    least = {"q": (9, 3), "values": (5, 1), "visits": (5, 1)}.get(board.view, (2, 1))
    return max(across, least[0]), max(down, least[1])


class Brush:
    """One tile's cells."""

    def __init__(self, window: Window, shade: Shade, texture: str = " ") -> None:
        self.width, self.middle, self.shade = window.width, window.height // 2, shade
        self.cells = [[(texture, shade.faint)] * window.width for _ in range(window.height)]

    def put(self, row: int, align: str, text: str, style: Style | None = None) -> None:
        text = text[: self.width]
        spare = self.width - len(text)
        inset = min(spare, self.width >= 12 or (self.width >= 7 and (row != 0 or align == ">")))
        start = {"<": inset, "^": spare // 2, ">": spare - inset}[align]
        self.cells[row][start : start + len(text)] = [(letter, style or self.shade.faint) for letter in text]


class Drawing:
    def __init__(self, board: Board, window: Window, palette: Palette) -> None:
        self.board, self.window, self.palette, self.trail = board, window, palette, set(board.scene.trail)
        rows, columns = (slice(window.top, window.top + window.rows), slice(window.left, window.left + window.columns))
        self.states = board.layout.page(board.page)[rows, columns]
        self.known = board.scene.known[self.states] & (self.states >= 0)
        self.q, digits = board.scene.q[self.states], len(str(len(board.scene.q) - 1))
        self.number_room = 2 * digits + 5 if board.view == "q" else digits + 3
        self.choices, self.decided = self.q.argmax(axis=2), self.known & (np.ptp(self.q, axis=2) > 0)
        self.counts = None if board.visits is None or board.view != "visits" else board.visits[self.states].sum(axis=2)
        self.values: Floats = self.q.max(axis=2) if self.counts is None else self.counts.astype(np.float64)
        seen = self.values[self.known]
        self.low, self.high = (float(seen.min()), float(seen.max())) if seen.size else (0.0, 0.0)
        if self.low == self.high or self.counts is not None:
            self.low, self.high = min(self.low, 0.0), max(self.high, 0.0)

    def share(self, value: float) -> float:
        """Where a value lies on the colour ramp."""
        if self.counts is not None:
            return float(np.log1p(value) / np.log1p(max(self.high, 1)))
        if value > 0:
            floor = max(self.low, 0.0)
            return (0.3 if floor else 0.12) + (0.7 if floor else 0.88) * (value - floor) / (self.high - floor or 1)
        ceiling = min(self.high, 0.0)
        return 0.0 if value == 0 else -(value - ceiling) / (self.low - ceiling or 1)

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        for row in range(self.window.rows):
            tiles = [self._tile(row, column).cells for column in range(self.window.columns)]
            for strip in zip(*tiles, strict=True):
                line, text, held = [], "", strip[0][0][1]
                for letter, style in (cell for tile in strip for cell in tile):
                    if style is not held:
                        line.append(Segment(text, held))
                        text, held = "", style
                    text += letter
                lines.append([*line, span(text, held)])
        return lines

    def _tile(self, row: int, column: int) -> Brush:
        board, window = self.board, self.window
        state, place = int(self.states[row, column]), (window.top + row, window.left + column)
        tile = board.layout.tile(*place, board.page)
        brush = (
            self._landmark(tile, state != board.scene.state)
            if tile.kind in self.palette.tiles
            else self._floor(tile, row, column)
        )
        if (
            board.numbered
            and window.height >= 2
            and window.width >= self.number_room
            and tile.kind not in ("wall", "void")
        ):
            brush.put(0, "<", str(state))
        if place in board.layout.fences:
            for line in brush.cells:
                line[-1] = ("┃", brush.shade.ink)
        if state == board.scene.state >= 0:
            roomy = window.width >= (13 if board.view == "q" else 5)
            brush.put(brush.middle, "^", AGENT[board.scene.mood] if roomy else "@", self.palette.agent)
        if state == board.selected:
            line, cursor = brush.cells[brush.middle], self.palette.cursor
            line[0], line[-1] = ("[" if window.width > 2 else line[0][0], cursor), ("]", cursor)
        return brush

    def _landmark(self, tile: Tile, labelled: bool) -> Brush:
        """A tile on which the agent never acts."""
        textured = self.palette.flat or tile.kind == "cliff"
        brush = Brush(self.window, self.palette.tiles[tile.kind], TEXTURES.get(tile.kind, " ") if textured else " ")
        if labelled and (symbol := SYMBOLS.get(tile.kind)):
            plain = tile.label == tile.kind
            texts = (f"{symbol} {tile.label}", symbol if plain else tile.label, symbol)
            brush.put(brush.middle, "^", next(text for text in texts if len(text) < brush.width), brush.shade.ink)
        return brush

    def _floor(self, tile: Tile, row: int, column: int) -> Brush:
        board, (top, left, _, _, width, height), view = self.board, self.window, self.board.view
        state, known = int(self.states[row, column]), self.known[row, column] and board.figures
        choice, value = self.choices[row, column], self.values[row, column]
        main = board.layout.actions[choice].glyph if self.decided[row, column] else ""
        below = "" if not known else compact(value) if view == "visits" else fixed(value, min(width - 1, 6), 2)
        dark_square = width > 2 and (top + row + left + column) % 2 == 1
        shade = self.palette.shade(self.share(value) if known and view != "wrong" else 0, dark_square)
        if view == "wrong":
            below = ""
            if main and board.best is not None and not board.best[state, choice]:
                below = "best " * (width > 6) + board.layout.actions[int(board.best[state].argmax())].glyph
                main, shade = f"{main}✗", self.palette.tiles["wrong"]
        elif view in ("values", "visits"):
            main, below = below, main * (view == "values")
        elif state in self.trail and view == "arrows":
            main = f"•{main or '•'}•" if width >= 5 else f"{main}•"
        brush, badge = Brush(self.window, shade), tile.label or SYMBOLS.get(tile.kind, "")
        if height > 1 and width > 2:
            brush.put(0, ">", badge[: max(2, width - 4)], shade.ink)
        elif badge and (tile.kind == "prize" or not main):
            main = badge if len(badge) < width else badge[-1] if badge[-1] in "★☺" else SYMBOLS.get(tile.kind, "")
        if known and (view == "q" or (view == "arrows" and width >= 13 and height >= 5)):
            self._edges(brush, row, column)
        elif height > 2:
            brush.put(brush.middle + 1, "^", below)
        brush.put(brush.middle, "^", main or "·" * (self.palette.flat or width < 3), shade.ink if main else None)
        return brush

    def _edges(self, brush: Brush, row: int, column: int) -> None:
        """Each move's value at the edge that it leads to; other actions take what room is left."""
        actions, digits = self.board.layout.actions, 3 + (brush.width >= 11) + (brush.width >= 15)
        spare = [(0, "^"), (-1, "^")] if len(actions) <= 2 else [(-1, "<"), (-1, ">")] * (brush.width >= 19)
        for action, (_, glyph) in enumerate(actions):
            text = fixed(self.q[row, column, action], digits, 2)
            if glyph in EDGES or spare:
                line, align = EDGES.get(glyph) or spare.pop(0)
                best = action == self.choices[row, column] and self.decided[row, column]
                text = text if glyph in EDGES else glyph + text
                brush.put(brush.middle if line is None else line, align, text, brush.shade.ink if best else None)
