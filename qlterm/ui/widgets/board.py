"""A board of tiles, with one of its overlays."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from rich.segment import Segment

from qlterm.lab.frame import Scene
from qlterm.learning.policies import prefers, wrong_arrows
from qlterm.ui.lines import Line, compact, fixed
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.tile import Edges, Face, paint
from qlterm.worlds.model import Bools, Floats, Ints
from qlterm.worlds.views import View

# What can be laid over a board, each with its title. The key v calls them views.
OVERLAYS = {"arrows": "arrows", "values": "values", "q": "Q-values", "visits": "visits", "wrong": "wrong arrows"}
WIDEST, TALLEST = 19, 7  # of a tile, in cells
AGENT = {"calm": " @ ", "won": "\\@/", "lost": "~@~"}


@dataclass(frozen=True, eq=False)
class Board:
    """All that it takes to draw a world with a table on it."""

    view: View
    scene: Scene
    overlay: str = "arrows"
    page: int = 0  # the state whose page of the view is shown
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

    def of(self, page: Ints) -> Ints:
        return page[self.top : self.top + self.rows, self.left : self.left + self.columns]


def tile_size(board: Board, width: int, height: int) -> tuple[int, int]:
    """As large as fits and stays about square; but no smaller than the view's numbers need."""
    rows, columns = board.view.shape
    across, down = min(width // columns, WIDEST), min(height // rows, TALLEST)
    across = min(across, 3 * max(down, 1) + 2)
    down = min(down, (across + 1) // 2)
    least_across, least_down = {"q": (9, 3), "values": (5, 1), "visits": (5, 1)}.get(board.overlay, (2, 1))
    return max(across, least_across), max(down, least_down)


class Drawing:
    """What each tile in a window shows. The colour ramp spans the values in view."""

    def __init__(self, board: Board, window: Window, palette: Palette) -> None:
        self.board = board
        self.window = window
        self.palette = palette
        self.trail = set(board.scene.trail)
        states = window.of(board.view.page(board.page))
        q, policy = board.scene.q[states], board.scene.policy[states]
        known = board.scene.known[states] & (states >= 0)
        self.counting = board.visits is not None and board.overlay == "visits"
        values = board.visits[states].sum(axis=2) if board.visits is not None and self.counting else q.max(axis=2)
        self.low, self.high = (float(values[known].min()), float(values[known].max())) if known.any() else (0.0, 0.0)
        if self.low == self.high or self.counting:
            self.low, self.high = min(self.low, 0.0), max(self.high, 0.0)
        choices = np.where(known & prefers(q), policy, -1)
        shares = np.where(known & board.figures & (board.overlay != "wrong"), self.shares(values), 0)
        self.wrong = set()
        if board.overlay == "wrong" and board.best is not None:
            self.wrong = set(states[known & wrong_arrows(q, policy, board.best[states])].tolist())
        self.facts = [array.tolist() for array in (states, known & board.figures, choices, values, shares)]
        digits = len(str(len(board.scene.q) - 1))
        wide = window.width >= 15 and window.height >= 3 and len(board.view.actions) <= 4
        self.edged = board.overlay == "q" or (board.overlay == "arrows" and wide)
        room = digits + 3  # the width that a state's number needs, with a badge opposite
        if self.edged:  # and with a value between the two
            room = 2 * digits + (8 if window.width >= 11 else 5)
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
        tile, agent = board.view.tile(row, column, board.page), ""
        if state == board.scene.state >= 0:
            agent = AGENT[board.scene.mood] if width >= (13 if board.overlay == "q" else 5) else "@"
        number = str(state) if self.numbered and tile.kind not in ("wall", "void") else ""
        marks = number, (row, column) in board.view.fences, agent, state == board.selected
        if landmark := self.palette.tiles.get(tile.kind):
            return Face(tile, landmark, "", "", (), *marks)
        shade = self.palette.shade(share, width > 2 and (row + column) % 2 == 1)
        arrow = board.view.actions[choice].glyph if choice >= 0 else ""
        if board.overlay == "wrong":
            if board.best is None or state not in self.wrong:
                return Face(tile, shade, arrow, "", (), *marks)
            return Face(tile, self.palette.tiles["wrong"], f"{arrow}✗", self._better(board.best[state]), (), *marks)
        if state in self.trail and board.overlay == "arrows":
            arrow = f"•{arrow or '•'}•" if width >= 5 else f"{arrow}•"
            shade = shade if width >= 5 else self.palette.tiles["trail"]
        if not known or (board.overlay == "arrows" and self.window.height <= 2):
            return Face(tile, shade, arrow, "", (), *marks)
        main, below, edges = self._figures(state, choice, value, arrow)
        return Face(tile, shade, main, below, edges, *marks)

    def _better(self, best: Bools) -> str:
        """The first optimal action, where there is room for it."""
        if self.window.height <= 2:
            return ""
        glyph = self.board.view.actions[best.tolist().index(True)].glyph
        return f"best {glyph}" if self.window.width > 6 else glyph

    def _figures(self, state: int, choice: int, value: float, arrow: str) -> tuple[str, str, Edges]:
        board = self.board
        width = self.window.width
        height = self.window.height
        if self.edged:
            digits, row = 3 + (width >= 11) + (width >= 15), board.scene.q[state].tolist()
            glyphs = [action.glyph for action in board.view.actions[:6]]
            texts = [fixed(value, digits, 2) if value else "0" for value in row[:6]]
            return arrow, "", tuple((glyph, texts[at], at == choice) for at, glyph in enumerate(glyphs))
        figure = compact(value) if self.counting else fixed(value, min(width - 1, 6), 2)
        if board.overlay == "arrows":
            return arrow, figure, ()
        return figure, arrow if height > 2 and not self.counting else "", ()
