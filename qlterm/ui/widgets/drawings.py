"""Which drawing a view gets."""

from collections.abc import Callable

from qlterm.ui.palette import Palette
from qlterm.ui.widgets.arms import ArmBars
from qlterm.ui.widgets.beside import Beside
from qlterm.ui.widgets.board import Board, Drawing, Window
from qlterm.ui.widgets.cards import Cards
from qlterm.ui.widgets.landscape import Landscape
from qlterm.ui.widgets.lots import Lots
from qlterm.ui.widgets.network import Network
from qlterm.ui.widgets.profile import Profile
from qlterm.ui.widgets.tiles import Tiles, window_on
from qlterm.worlds.layouts import BinnedView, GraphView
from qlterm.worlds.views import ArmsView, BlackjackView, LineView, LotsView, View

# Any other view is drawn as tiles.
DRAWINGS: dict[type[View], Callable[[Board, int, int, Palette], Drawing]] = {
    BlackjackView: Cards,
    BinnedView: Landscape,
    GraphView: Network,
    ArmsView: ArmBars,
    LineView: Profile,
    LotsView: Lots,
}


def drawing_of(
    board: Board, width: int, height: int, palette: Palette, before: Window | None = None, follow: int = -1
) -> Drawing:
    """A board that does not fit is scrolled from where it was `before`, to keep the state to `follow` in view."""

    def draw(width: int, height: int) -> Drawing:
        if own := DRAWINGS.get(type(board.view)):
            return own(board, width, height, palette)
        return Tiles(board, window_on(board, width, height, before or Window(), follow), palette)

    return Beside(board, width, height, palette, draw) if board.scene.text else draw(width, height)
