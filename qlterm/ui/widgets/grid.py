"""The world, as a board that scrolls when it must."""

from typing import Any

import numpy as np
from textual import events
from textual.message import Message

from qlterm.learning.policies import prefers, wrong_arrows
from qlterm.ui.lines import Line, compact, fixed, span
from qlterm.ui.widgets.board import Board, Drawing, Window, tile_size
from qlterm.ui.widgets.panel import Panel

RAMP_ROOM = 24  # cells that the legend of colours takes


class Grid(Panel):
    """Shows as much of a board as fits, with its legend in the frame."""

    class Picked(Message):
        """A tile was clicked, or dragged over."""

        def __init__(self, state: int, dragged: bool) -> None:
            super().__init__()
            self.state, self.dragged = state, dragged

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.board: Board | None = None
        self.title = ""
        self.window = Window(0, 0, 0, 0, 1, 1)
        self.corner = (0, 0)
        self.kept_in_view = -1

    def show(self, board: Board, title: str, keep_in_view: int = -1) -> None:
        self.board = board
        self.title = title
        self.kept_in_view = keep_in_view
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        if (board := self.board) is None:
            return []
        view, muted = board.view, self.palette.muted
        names = view.column_names or tuple(("↑" if wind > 0 else "↓") * min(abs(wind), 3) for wind in view.wind)
        margin = 3 if view.row_names else 0
        self.window = window = self._window(board, width - margin, height - bool(names))
        drawing = Drawing(board, window, self.palette)
        lines = drawing.lines()
        if margin:
            for y, line in enumerate(lines):
                name = (
                    view.row_names[window.top + y // window.height] if y % window.height == window.height // 2 else ""
                )
                line.insert(0, span(f"{name:>2} ", muted))
        if names:
            shown = names[window.left : window.left + window.columns]
            heading = "".join(f"{name[: window.width]:^{window.width}}" for name in shown)
            lines.insert(0, [span(" " * margin + heading, muted)])
        left, top = (width - margin - window.columns * window.width) // 2, (height - len(lines)) // 2
        self.corner = left + margin, top + bool(names)
        self.caption(self.title, self._legend(board, drawing, width))
        return [[]] * top + [[span(" " * left), *line] for line in lines]

    def _window(self, board: Board, width: int, height: int) -> Window:
        """Scrolls by half a screen, and only when what it follows would leave it."""
        (rows, columns), (across, down) = board.view.shape, tile_size(board, width, height)
        seen_rows, seen_columns = max(1, min(rows, height // down)), max(1, min(columns, width // across))
        top, left = self.window.top, self.window.left
        if self.kept_in_view >= 0 and (seen_rows, seen_columns) != (rows, columns):
            for row, column in np.argwhere(board.view.page(board.page) == self.kept_in_view).tolist():
                top = top if top <= row < top + seen_rows else row - seen_rows // 2
                left = left if left <= column < left + seen_columns else column - seen_columns // 2
        top, left = max(0, min(top, rows - seen_rows)), max(0, min(left, columns - seen_columns))
        return Window(top, left, seen_rows, seen_columns, across, down)

    def _legend(self, board: Board, drawing: Drawing, width: int) -> Line:
        palette = self.palette
        window = self.window
        (rows, columns) = board.view.shape
        more = [
            window.left > 0,
            window.top > 0,
            window.top + window.rows < rows,
            window.left + window.columns < columns,
        ]
        scroll = "".join(arrow for arrow, beyond in zip("◀▲▼▶", more, strict=True) if beyond)
        line = [span(f"{scroll} ", palette.accent)] if scroll else []
        if board.overlay == "wrong":
            if board.best is None:
                return [*line, span("the optimum is not known", palette.muted)]
            scene = board.scene
            wrong = wrong_arrows(scene.q, scene.policy, board.best).sum()
            arrows = (scene.known & prefers(scene.q)).sum()
            return [*line, span(f"✗ {wrong:,} of {arrows:,} arrows", palette.alarm if wrong else palette.good)]
        caption = board.view.caption(board.page)
        if (
            board.figures
            and not palette.flat
            and drawing.low < drawing.high
            and width > (len(caption) + RAMP_ROOM if caption else 0)
        ):
            low, high = (
                compact(v) if board.overlay == "visits" else fixed(v, 5, 2) for v in (drawing.low, drawing.high)
            )
            shades = [palette.shade(v).faint for v in drawing.shares(np.linspace(drawing.low, drawing.high, 8))]
            line += [
                span(f"{caption}  {low} " if caption else f"{low} ", palette.muted),
                *(span(" ", s) for s in shades),
            ]
            return [*line, span(f" {high}", palette.muted)]
        return [*line, span(caption, palette.muted)] if caption else line

    def _pick(self, event: events.MouseEvent) -> None:
        if self.board is None or (spot := event.get_content_offset(self)) is None:
            return
        window = self.window
        row, column = (spot.y - self.corner[1]) // window.height, (spot.x - self.corner[0]) // window.width
        page = window.of(self.board.view.page(self.board.page))
        if 0 <= row < page.shape[0] and 0 <= column < page.shape[1] and page[row, column] >= 0:
            self.post_message(self.Picked(int(page[row, column]), isinstance(event, events.MouseMove)))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pick(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._pick(event)
