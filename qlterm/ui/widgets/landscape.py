"""A continuous world: its picture, over a map of values along two of its axes, with the agent's path on that."""

import numpy as np

from qlterm.ui.canvas import CLEAR, Canvas, Pixels, lettering, numbered
from qlterm.ui.lines import Line, length, pad, span, spread, told
from qlterm.ui.palette import COLDEST, WARMEST, Palette
from qlterm.ui.widgets.board import Board, Drawing
from qlterm.ui.widgets.stages import stage
from qlterm.worlds.layouts import BinnedView
from qlterm.worlds.model import Floats, Ints

LEAST_FOR_A_STAGE = 11  # lines
LABEL = 8  # cells for the upright axis
SHADES = "..::-=+*#%%"  # by level, where there are no colours
CHOICES = tuple(map(numbered, (31, 250, 208, 71, 134, 220, 167, 94)))  # a colour for each action
UNKNOWN, PATH = numbered(235), numbered(199)
LATTICE = (2, 4)  # lines and cells from one arrow to the next


def _busiest(board: Board, view: BinnedView, rows: int, columns: int) -> Ints:
    """For each pixel, the most visited of the states that lie there."""
    count = len(board.scene.q)
    weights = board.scene.known + (0 if board.visits is None else np.einsum("sa->s", board.visits))
    ranked = (np.minimum(weights, 2**40) * count + np.arange(count))[view.layers].max(axis=0)
    for axis, pixels in enumerate((rows, columns)):
        ranked = np.maximum.reduceat(ranked, np.arange(pixels) * ranked.shape[axis] // pixels, axis)
    states: Ints = ranked % count
    return states


class Landscape(Drawing):
    """The map is in half blocks, or where there are none, in whole cells."""

    def __init__(self, board: Board, width: int, height: int, palette: Palette) -> None:
        assert isinstance(board.view, BinnedView)
        self.view = view = board.view
        self.left = LABEL + 1 if width > 4 * LABEL else 0
        self.columns = max(1, width - self.left - 1)
        self.top = height * 3 // 8 if view.stage and height >= LEAST_FOR_A_STAGE else 0
        self.rows = max(1, min(height - self.top - 1, self.columns if view.down >= 0 else 3))
        states = _busiest(board, view, self.rows * (1 + palette.pictures), self.columns)
        super().__init__(board, palette, states if palette.pictures else states.repeat(2, axis=0))

    def lines(self) -> list[Line]:
        path, lines = self.board.scene.path, list[Line]()
        if self.top:
            now = path[-1].tolist() if path is not None and len(path) else None
            picture = stage(self.view.stage, self.columns, self.top, now, self.palette).lines()
            lines += [[span(" " * self.left), *line] for line in picture]
        labels = self._upright_labels()
        lines += [[*labels.get(y, [span(" " * self.left)]), *line] for y, line in enumerate(self._map().lines())]
        return [*lines, [span(" " * self.left), *self._ruler()]]

    def _pixels(self) -> Pixels:
        if self.palette.flat:
            return np.full(self.states.shape, CLEAR)
        if self.board.overlay == "q":
            colours = np.take(CHOICES, self.board.scene.policy[self.states], mode="wrap")
            return np.where(self.arrows.any(axis=-1), colours, UNKNOWN)
        return np.where(self.known, np.take(self.palette.ramp, COLDEST + self.levels), UNKNOWN)

    def _map(self) -> Canvas:
        board, palette = self.board, self.palette
        pixels, points = self._pixels(), self._path()
        trodden = np.zeros(pixels.shape, bool)
        trodden[tuple(points.T)] = True
        canvas = Canvas(pixels, figures=np.where(trodden, PATH, CLEAR) if palette.pictures else None)
        down, across = (1, 1) if palette.flat else LATTICE
        lattice = slice(down // 2 * 2, None, 2 * down), slice(across // 2, None, across)
        signed = self.known if palette.flat else self.arrows.any(axis=-1) & np.roll(self.known, -1, axis=0)
        if palette.flat or board.overlay == "arrows":
            for y, x in np.argwhere(signed[lattice]).tolist():
                y, x = down // 2 + y * down, across // 2 + x * across
                canvas.write(x, y, self._sign(2 * y, x))
        if not palette.pictures:
            for y, x in points.tolist():
                canvas.write(x, y // 2, "•", palette.gold if palette.flat else lettering(PATH, True))
        if board.selected is not None:
            row, column = self.view.spot(board.selected)
            rows, columns = self.view.shape
            canvas.write(column * self.columns // columns, row * self.rows // rows, "+", palette.cursor)
        if len(points):
            canvas.write(points[-1, 1], points[-1, 0] // 2, "@", palette.agent)
        return canvas

    def _sign(self, y: int, x: int) -> str:
        if self.board.overlay in ("values", "visits"):
            return SHADES[min(max(self.levels[y, x], 0), WARMEST)]
        return (
            self.view.actions[self.board.scene.policy[self.states[y, x]]].glyph[0] if self.arrows[y, x].any() else "·"
        )

    def _path(self) -> Ints:
        """The pixels that the episode has passed, in order, without gaps."""
        path = self.board.scene.path
        if path is None or not len(path):
            return np.zeros((0, 2), int)
        size = np.array(self.states.shape)
        points = np.column_stack([1 - self._along(path, self.view.down), self._along(path, self.view.across)])
        points = np.nan_to_num(points * size).clip(0, size - 1)
        way = np.r_[0, np.abs(np.diff(points, axis=0)).max(axis=1).cumsum()]
        marks = np.r_[np.arange(0, way[-1], max(1, way[-1] / 5000)), way[-1]]
        return np.column_stack([np.interp(marks, way, part) for part in points.T]).astype(int)

    def _along(self, path: Floats, axis: int) -> Floats:
        if axis < 0:
            return np.full(len(path), 0.5)
        low, high, _ = self.view.numbering.axes[axis]
        return (path[:, axis] - low) / (high - low)

    def _ends(self, axis: int) -> tuple[Line, Line, Line]:
        """Its low end, its name and its high end."""
        name, (low, high, bins) = self.view.names[axis], self.view.numbering.axes[axis]
        meaning = f"The map cuts {name} into {bins} bins from {low:.3g} to {high:.3g}. The outer ones take all beyond."
        muted = self.palette.muted
        return (
            [told(f"{low:.3g}", meaning, muted)],
            [told(name, meaning, self.palette.text)],
            [told(f"{high:.3g}", meaning, muted)],
        )

    def _upright_labels(self) -> dict[int, Line]:
        if not self.left or self.view.down < 0:
            return {}
        labels = zip((self.rows - 1, self.rows // 2, 0), self._ends(self.view.down), strict=True)
        return {y: [*pad([span(" " * (LABEL - length(text))), *text], LABEL), span(" ")] for y, text in labels}

    def _ruler(self) -> Line:
        low, name, high = self._ends(self.view.across)
        gap = span(" " * max(1, (self.columns - length(name)) // 2 - length(low)))
        return spread([*low, gap, *name], high, self.columns)

    def state_at(self, x: int, y: int) -> int:
        inside = 0 <= y - self.top < self.rows and 0 <= x - self.left < self.columns
        return int(self.states[2 * (y - self.top), x - self.left]) if inside else -1

    def meaning(self, x: int, y: int, text: str) -> str:
        if y < self.top:
            return "The pole falls at only 12°, so it is drawn leaning further than it does."
        return "The action that the agent takes here. Each spot shows the most visited of the states that lie there."

    def legend(self, width: int) -> Line:
        if self.board.overlay != "q" or self.palette.flat:
            return super().legend(width)
        actions = zip(self.view.actions, CHOICES, strict=False)
        return [span(f" {action.name} ", lettering(colour, False)) for action, colour in actions]
