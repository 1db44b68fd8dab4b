"""Choose a world, with a preview."""

import secrets
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from qlterm.errors import QltermError
from qlterm.lab.errands import Choose
from qlterm.lab.frame import Scene
from qlterm.ui.keys import Key, key
from qlterm.ui.screens.dialogs.basic import Choice, Menu, Prompt
from qlterm.ui.screens.lab import LabScreen
from qlterm.ui.widgets.board import Board
from qlterm.ui.widgets.grid import Grid
from qlterm.worlds.catalog import described
from qlterm.worlds.names import FROM_COURSES
from qlterm.worlds.programs import names_a_program

NEVER_SLIPPERY = ("blackjack", "mountain-car", "cart-pole", *FROM_COURSES)  # or else by their own rules
PREVIEWED_BYTES = 3000  # a larger map takes too long to build while the cursor passes over it


class WorldMenu(Menu):
    """The built-in worlds, three new lakes, and the user's own maps."""

    def __init__(self, lab_screen: LabScreen, courses: bool = False) -> None:
        """With `courses`, it has the worlds of the textbook and of CS188 in their place."""
        self.lab_screen = lab_screen
        self.workspace = lab_screen.app.setup.workspace
        world = lab_screen.world
        self.slippery = bool(world.model and world.model.slippery and world.family.slip)
        lakes = {f"random:{size}:{secrets.randbelow(1000)}": f"A new lake of {size} by {size}." for size in (6, 12, 24)}
        self.maps = {path.name: path for path in self.workspace.maps()}
        names = {name: about for name, about in described().items() if (name in FROM_COURSES) == courses}
        names |= {} if courses else lakes | dict.fromkeys(self.maps, "One of your own maps.")
        self.names = names
        other = Prompt("World", "A Gymnasium id, random:SIZE:SEED, a map or world file, or FILE.py:NAME.", self._choose)
        choices = [Choice(name, partial(self._choose, name), about) for name, about in names.items()]
        if not courses:
            more = "The worlds of Sutton and Barto's book, and of Berkeley's CS188."
            choices.append(
                Choice("from courses…", lambda: lab_screen.app.push_screen(WorldMenu(lab_screen, True)), more)
            )
        choices.append(Choice("another…", partial(lab_screen.app.push_screen, other), "Type an id or a path."))
        here = world.name
        super().__init__("Choose a world", choices, start=list(names).index(here) if here in names else 0)
        self.preview = Grid()

    def body(self) -> ComposeResult:
        self.rows.styles.width, self.preview.styles.width = 22, "1fr"
        with Horizontal() as self.pair:
            yield self.rows
            yield self.preview
        self._size_up()

    def _size_up(self) -> None:
        self.fit(self.rows)
        self.pair.styles.height = self.rows.styles.height
        self.preview.styles.height = "100%"

    def on_resize(self, event: events.Resize) -> None:
        self._size_up()

    def on_mount(self) -> None:
        self.redraw()

    def _choose(self, name: str) -> None:
        self.lab_screen.send(
            Choose(
                name,
                slippery=True if self.slippery and name not in NEVER_SLIPPERY and not names_a_program(name) else None,
            )
        )

    def _toggle_slip(self) -> None:
        self.slippery = not self.slippery

    def keys(self) -> list[Key]:
        move, *rest = super().keys()
        return [move, key("s left right", self._toggle_slip, f"Slippery: {'on' if self.slippery else 'off'}"), *rest]

    def redraw(self) -> None:
        try:
            self.preview.board = None
            self.preview.board = self._board(self.choice.label)
        except (QltermError, OSError) as error:
            self.trouble = str(error)
        super().redraw()

    def _board(self, name: str) -> Board | None:
        if name not in self.names or (name in self.maps and self.maps[name].stat().st_size >= PREVIEWED_BYTES):
            return None
        world = self.workspace.world(name)
        start = world.model.likeliest_start if world.model else -1
        return Board(world.view, Scene.blank(world.shape, start), page=max(start, 0), numbered=False)
