"""Choose a world, with a preview."""

import secrets
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from qlterm.errors import QltermError
from qlterm.lab.snapshot import Scene
from qlterm.lab.worker import Command
from qlterm.ui.bench import Bench
from qlterm.ui.board import Board
from qlterm.ui.dialogs.basic import Choice, Menu, Prompt
from qlterm.ui.grid import Grid
from qlterm.ui.page import Hints
from qlterm.worlds.names import BUILT_IN
from qlterm.worlds.world import GRID

PREVIEWED_BYTES = 3000  # a larger map takes too long to build while the cursor passes over it


class WorldMenu(Menu):
    def __init__(self, bench: Bench) -> None:
        self.bench, self.desk, world = bench, bench.app.setup.desk, bench.shot.run.world
        self.slippery = bool(world.model and world.model.slippery and world.recipe.env_id != GRID)
        lakes = {f"random:{size}:{secrets.randbelow(1000)}": f"A new lake of {size} by {size}." for size in (6, 12, 24)}
        self.maps = {path.name: path for path in self.desk.maps()}
        names = BUILT_IN | lakes | dict.fromkeys(self.maps, "One of your own maps.")
        other = Prompt("World", "A Gymnasium id, random:SIZE:SEED, or the path of a map or world file.", self._choose)
        choices = [Choice(name, partial(self._choose, name), about) for name, about in names.items()]
        choices.append(Choice("another…", partial(bench.app.push_screen, other), "Type an id or a path."))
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
        self.moved()

    def _slip(self, name: str) -> bool | None:
        return True if self.slippery and name != "blackjack" else None

    def _choose(self, name: str) -> None:
        def make() -> Command:
            world = self.desk.world(name, slippery=self._slip(name))
            return lambda lab: lab.choose(world)

        self.bench.worker.prepare("building the world", make)

    def keys(self) -> Hints:
        return [("↑↓", "Move"), ("s", f"Slippery: {'on' if self.slippery else 'off'}"), *super().keys()[1:]]

    def press(self, key: str) -> bool:
        self.slippery ^= key in ("s", "left", "right")
        return super().press(key)

    def moved(self) -> None:
        name, self.preview.board = self.choice.label, None
        try:
            if self.choice is not self.choices[-1] and (
                name not in self.maps or self.maps[name].stat().st_size < PREVIEWED_BYTES
            ):
                world = self.desk.world(name)
                start = int(world.model.start.argmax()) if world.model else -1
                self.preview.board = Board(
                    world.layout, Scene.blank(world.shape, start), page=max(start, 0), numbered=False
                )
        except (QltermError, OSError) as error:
            self.error = str(error)
        self.redraw()
