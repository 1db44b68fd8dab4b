"""The widget that shows a board."""

from typing import Any

from textual import events
from textual.message import Message

from qlterm.ui.lines import Line, length, span
from qlterm.ui.widgets.board import Board, Drawing, Window
from qlterm.ui.widgets.drawings import drawing_of
from qlterm.ui.widgets.panel import Panel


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
        self.drawing: Drawing | None = None
        self.title = ""
        self.window = Window()
        self.left = self.top = 0  # of the drawing
        self.kept_in_view = -1

    def show(self, board: Board, title: str, keep_in_view: int = -1) -> None:
        self.board, self.title = board, title
        self.kept_in_view = keep_in_view
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        if self.board is None:
            return []
        self.drawing = drawing_of(self.board, width, height, self.palette, self.window, self.kept_in_view)
        self.window = self.drawing.window
        lines = self.drawing.lines()
        self.left, self.top = max(0, (width - length(lines[0])) // 2), max(0, (height - len(lines)) // 2)
        self.caption(self.title, self.drawing.legend(width))
        return [[]] * self.top + [[span(" " * self.left), *line] for line in lines]

    def meaning(self, x: int, y: int, text: str) -> str:
        return self.drawing.meaning(x - self.left, y - self.top, text) if self.drawing else ""

    def state_at(self, x: int, y: int) -> int:
        return self.drawing.state_at(x - self.left, y - self.top) if self.drawing else -1

    def _pick(self, event: events.MouseEvent) -> None:
        if (spot := event.get_content_offset(self)) is not None and (state := self.state_at(spot.x, spot.y)) >= 0:
            self.post_message(self.Picked(state, isinstance(event, events.MouseMove)))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pick(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._pick(event)
