"""Which drawing a view gets."""

from qlterm.ui.palette import Palette
from qlterm.ui.widgets.board import Board, Drawing
from qlterm.ui.widgets.cards import Cards
from qlterm.ui.widgets.tiles import Tiles, Window, window_on
from qlterm.worlds.views import BlackjackView


def drawing_of(
    board: Board, width: int, height: int, palette: Palette, before: Window | None = None, follow: int = -1
) -> Drawing:
    """A board that does not fit is scrolled from where it was `before`, to keep the state to `follow` in view."""
    if isinstance(board.view, BlackjackView):
        return Cards(board, width, height, palette)
    return Tiles(board, window_on(board, width, height, before or Window(), follow), palette)
