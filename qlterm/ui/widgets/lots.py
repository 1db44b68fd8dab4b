"""Jack's car rental, as in the book's Figure 4.2: the cars to move, for each count in the two lots."""

import numpy as np

from qlterm.ui.canvas import Canvas
from qlterm.ui.lines import Line, compact, fixed, span, told
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.board import Board, Drawing, Scale

MARGIN = 3


class Lots(Drawing):
    """Where there is no room for every count, it shows every second or third."""

    def __init__(self, board: Board, width: int, height: int, palette: Palette) -> None:
        page = board.view.page(0)
        self.figures = board.overlay in ("values", "q", "visits") or board.scene.by_state
        least = 4 if self.figures else 3
        down = next((step for step in (1, 2, 4, 5) if len(page[::step]) <= height - 2), 10)
        across = next((step for step in (1, 2, 4, 5) if least * len(page[0, ::step]) <= width - MARGIN), 10)
        super().__init__(board, palette, page[::down, ::across])
        self.cell = min(5, max(least, (width - MARGIN) // self.states.shape[1]))
        self.counts = page.shape[1]
        if self.known.any() and not self.counting:  # all values are far from 0, so the scale leaves that out
            low, high = self.values[self.known].min(), self.values[self.known].max()
            self.scale = Scale(float(np.floor(low)), float(np.ceil(high)))
            self.levels = np.where(self.shaded, self.scale.levels(self.values), 0)

    def _text(self, row: int, column: int) -> str:
        scene, state = self.board.scene, self.states[row, column]
        if self.figures and self.known[row, column]:
            return (
                compact(self.values[row, column])
                if self.counting
                else fixed(self.values[row, column], self.cell - 1, 0)
            )
        glyph = self.board.view.actions[scene.policy[state]].glyph if self.arrows[row, column].any() else ""
        return "✗" if self.wrong[row, column] else "·" if glyph == "0" else glyph

    def lines(self) -> list[Line]:
        palette, (rows, columns) = self.palette, self.states.shape
        papers = np.array([[palette.warmth(level) for level in row] for row in self.levels.tolist()])
        canvas = Canvas(papers.repeat(2, axis=0).repeat(self.cell, axis=1))
        for row, column in np.ndindex(rows, columns):
            here = self.states[row, column] in (self.board.scene.focus, self.board.selected)
            text = self._text(row, column).rjust(self.cell - 1)
            canvas.write(column * self.cell, row, text, palette.agent if here else None)
        first, second = divmod(self.states, self.counts)
        names = [told(f"{cars:>2} ", "Cars in the first lot.", palette.muted) for cars in first[:, 0]]
        ruler = "".join(f"{cars:>{self.cell - 1}} " for cars in second[0])
        return [
            *([name, *line] for name, line in zip(names, canvas.lines(), strict=True)),
            [span(" " * MARGIN), told(ruler, "Cars in the second lot.", palette.muted)],
            [span("↑ cars in the first lot, → the second", palette.muted)],
        ]

    def state_at(self, x: int, y: int) -> int:
        row, column = y, (x - MARGIN) // self.cell
        return (
            int(self.states[row, column]) if 0 <= row < len(self.states) and 0 <= column < self.states.shape[1] else -1
        )

    def meaning(self, x: int, y: int, text: str) -> str:
        if self.figures:
            return "How often these counts were met." if self.counting else "What these counts of cars are worth."
        return "The cars to move from the first lot to the second overnight. Below 0, they go the other way."
