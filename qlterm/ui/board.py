"""A board of tiles, in one of its views."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from rich.segment import Segment

from qlterm.lab.snapshot import Scene
from qlterm.ui.lines import Line, compact, fixed
from qlterm.ui.palette import Palette
from qlterm.ui.tile import Edges, Face, paint
from qlterm.worlds.layout import Layout
from qlterm.worlds.model import Bools, Floats, Ints

VIEWS = {"arrows": "arrows", "values": "values", "q": "Q-values", "visits": "visits", "wrong": "wrong arrows"}
AGENT = {"calm": " @ ", "won": "\\@/", "lost": "~@~"}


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


class Drawing:
    """What each tile in a window shows. The colour ramp spans the values in view."""

    def __init__(self, board: Board, window: Window, palette: Palette) -> None:
        self.board, self.window, self.palette, self.trail = board, window, palette, set(board.scene.trail)
        states = board.layout.page(board.page)[window.top :, window.left :][: window.rows, : window.columns]
        q, known = board.scene.q[states], board.scene.known[states] & (states >= 0)
        self.counting = board.visits is not None and board.view == "visits"
        values = board.visits[states].sum(axis=2) if board.visits is not None and self.counting else q.max(axis=2)
        self.low, self.high = (float(values[known].min()), float(values[known].max())) if known.any() else (0.0, 0.0)
        if self.low == self.high or self.counting:
            self.low, self.high = min(self.low, 0.0), max(self.high, 0.0)
        choices = np.where(known & (np.ptp(q, axis=2) > 0), q.argmax(axis=2), -1)
        shares = np.where(known & board.figures & (board.view != "wrong"), self.shares(values), 0)
        self.facts = [array.tolist() for array in (states, known & board.figures, choices, values, shares)]
        digits = len(str(len(board.scene.q) - 1))
        wide = window.width >= 15 and window.height >= 3 and len(board.layout.actions) <= 4
        self.edged = board.view == "q" or (board.view == "arrows" and wide)
        room = 2 * digits + 5 + 3 * (window.width >= 11) if self.edged else digits + 3
        self.numbered = board.numbered and window.height >= 2 and window.width >= room

    def shares(self, values: Floats) -> Floats:
        """Where values lie on the colour ramp."""
        if self.counting:
            return np.log1p(values) / math.log1p(max(self.high, 1))
        floor, ceiling = max(self.low, 0.0), min(self.high, 0.0)
        palest = 0.3 if floor else 0.12
        positive = palest + (1 - palest) * (values - floor) / (self.high - floor or 1)
        return np.where(values > 0, positive, (values < 0) * (ceiling - values) / (self.low - ceiling or 1))

    def lines(self) -> list[Line]:
        window, lines = self.window, list[Line]()
        for row, facts in enumerate(zip(*self.facts, strict=True), window.top):
            faces = (self._face(row, x, *fact) for x, fact in enumerate(zip(*facts, strict=True), window.left))
            pictures = [paint(face, window.width, window.height, self.palette) for face in faces]
            lines += [list(Segment.simplify(chain(*strip))) for strip in zip(*pictures, strict=True)]
        return lines

    def _face(self, row: int, column: int, state: int, known: bool, choice: int, value: float, share: float) -> Face:
        board, width = self.board, self.window.width
        tile, agent = board.layout.tile(row, column, board.page), ""
        if state == board.scene.state >= 0:
            agent = AGENT[board.scene.mood] if width >= (13 if board.view == "q" else 5) else "@"
        number = str(state) if self.numbered and tile.kind not in ("wall", "void") else ""
        marks = number, (row, column) in board.layout.fences, agent, state == board.selected
        if landmark := self.palette.tiles.get(tile.kind):
            return Face(tile, landmark, "", "", (), *marks)
        shade = self.palette.shade(share, width > 2 and (row + column) % 2 == 1)
        arrow = board.layout.actions[choice].glyph if choice >= 0 else ""
        if board.view == "wrong":
            if not arrow or board.best is None or board.best[state, choice]:
                return Face(tile, shade, arrow, "", (), *marks)
            better = "best " * (width > 6) + board.layout.actions[int(board.best[state].argmax())].glyph
            return Face(tile, self.palette.tiles["wrong"], f"{arrow}✗", better * (self.window.height > 2), (), *marks)
        if state in self.trail and board.view == "arrows":
            arrow = f"•{arrow or '•'}•" if width >= 5 else f"{arrow}•"
            shade = shade if width >= 5 else self.palette.tiles["trail"]
        if not known or (board.view == "arrows" and self.window.height <= 2):
            return Face(tile, shade, arrow, "", (), *marks)
        main, below, edges = self._figures(state, choice, value, arrow)
        return Face(tile, shade, main, below, edges, *marks)

    def _figures(self, state: int, choice: int, value: float, arrow: str) -> tuple[str, str, Edges]:
        board, width, height = self.board, self.window.width, self.window.height
        if self.edged:
            digits, row = 3 + (width >= 11) + (width >= 15), board.scene.q[state].tolist()
            glyphs = [action.glyph for action in board.layout.actions[:6]]
            texts = [fixed(value, digits, 2) if value else "0" for value in row[:6]]
            return arrow, "", tuple((glyph, texts[at], at == choice) for at, glyph in enumerate(glyphs))
        figure = compact(value) if self.counting else fixed(value, min(width - 1, 6), 2)
        if board.view == "arrows":
            return arrow, figure, ()
        return figure, arrow * (height > 2 and not self.counting), ()
