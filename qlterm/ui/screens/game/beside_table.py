"""The levels that show a small lake beside its Q-table."""

from textual.app import ComposeResult
from textual.containers import Horizontal

from qlterm.lab.frame import Portrait, Scene
from qlterm.ui.lines import Line, span
from qlterm.ui.screens.game.by_hand import ByHand, Played
from qlterm.ui.screens.game.level import Visit
from qlterm.ui.widgets.board import Board
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.panel import Panel
from qlterm.ui.widgets.table import QTable
from qlterm.worlds.world import World


class BesideTable(ByHand[Played]):
    """A subclass fills the panel under the two."""

    PANEL = ""  # its title

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.portrait = Portrait.of(visit.level.world)
        self.table = QTable(id="table", classes="frame")

    def parts(self) -> ComposeResult:
        yield self.status
        yield Horizontal(self.grid, self.table, id="middle")
        yield Panel(self.panel, self.PANEL, id="question", classes="frame")
        yield self.strip
        yield Footer(self.keys)

    def panel(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def above_the_words(self, width: int) -> list[Line]:
        return [self.goal()]

    def show(self, world: World, scene: Scene) -> None:
        if self.portrait.view is not world.view:
            self.portrait = Portrait.of(world)
        self.table.caption("Q-table", [span("* best", self.palette.muted)])
        self.table.show(self.portrait, scene, scene.move.state if scene.changed and scene.move else scene.state)
        self.grid.show(Board(world.view, scene, prize=self.portrait.prize), "Lake", scene.state)
