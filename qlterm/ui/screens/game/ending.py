"""The end of the campaign: everyone who ever set out comes ashore."""

import time

import numpy as np
from textual.app import ComposeResult

from qlterm.errors import QltermError
from qlterm.game.judging import SEEDS
from qlterm.game.kinds import KINDS
from qlterm.game.level import Level
from qlterm.game.logbook import Logbook
from qlterm.game.progress import Record
from qlterm.game.workshop import Building
from qlterm.ui.canvas import Canvas, stamp
from qlterm.ui.keys import Key, key
from qlterm.ui.lines import Line, centre, span, wrap
from qlterm.ui.palette import WARMEST
from qlterm.ui.screens.page import Page
from qlterm.ui.widgets.board import AGENT
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.panel import Panel
from qlterm.ui.widgets.sprites import sprite
from qlterm.words import counted

SECONDS = 5  # that the parade takes
PICTURES = 6  # a second
SIZE = 8  # pixels for each penguin


class Finale(Page):
    """A penguin for each board that has a star, walking from the ice into the warmth."""

    def __init__(self, course: list[Level], records: dict[str, Record]) -> None:
        super().__init__()
        self.stars = [records[level.key].stars if level.key in records else 0 for level in course]
        self.trained = 0
        for level in filter(lambda level: issubclass(KINDS[level.kind], Building), course):
            logbook = Logbook(level)
            try:
                logbook.open()
            except QltermError:  # its own screen says what is wrong with it
                continue

            self.trained += len(logbook.tries) * len(level.teams) * len(SEEDS) * (level.kind != "paint")
        self.began = time.monotonic()

    def parts(self) -> ComposeResult:
        yield Panel(
            lambda *_: [[span(" GAME ", self.palette.cursor), span(" The end", self.palette.bold)]], id="status"
        )
        yield Panel(self._parade, id="trail")
        yield Panel(self._words, id="farewell")
        yield Footer(self.keys)

    def on_mount(self) -> None:
        if self.app.setup.animated:
            self.set_interval(1 / PICTURES, self.redraw, repeat=SECONDS * PICTURES)

    def keys(self) -> list[Key]:
        return [key("enter escape g", self.close, "Map"), key("q", self.app.leave, "Quit")]

    def _parade(self, width: int, height: int) -> list[Line]:
        palette, rows = self.palette, max(1, 2 * height // SIZE)
        share = min(1.0, (time.monotonic() - self.began) / SECONDS) if self.app.setup.animated else 1.0
        warmth = [palette.warmth(round(WARMEST * x / width)) for x in range(width)]
        pixels, marchers = np.tile(warmth, (2 * height, 1)), []
        for number, earned in enumerate(stars for stars in self.stars if stars):
            behind, row = divmod(number, rows)
            x = round(share * (width - 2 * SIZE - 3)) - behind * (SIZE - 1) - 3 * (row % 2)
            marchers.append((x, row * SIZE + (2 * height - rows * SIZE) // 2, earned == 3 and share == 1))
        for row in range(rows) if palette.pictures else ():
            stamp(
                pixels, sprite("fish", SIZE, SIZE), width - SIZE - 1, row * SIZE + (2 * height - rows * SIZE) // 2 + 1
            )
        for x, y, cheering in marchers if palette.pictures else ():
            stamp(pixels, sprite("penguin-won" if cheering else "penguin", SIZE, SIZE), x, y)
        canvas = Canvas(pixels)
        for x, y, cheering in marchers if not palette.pictures else ():
            if x >= 0:
                canvas.write(x, min(height - 1, y // 2 + 1), AGENT["won" if cheering else "calm"], palette.agent)
        return canvas.lines()

    def _words(self, width: int, _: int) -> list[Line]:
        palette, most = self.palette, 3 * len(self.stars)
        left = "There is a new lake every day, and the clinic never closes."
        left = (
            f"{counted(most - sum(self.stars), 'star')} still out on the ice. {left}"
            if sum(self.stars) < most
            else left
        )
        said = [
            ("You have crossed the ice, and never once steered the penguin.", palette.bold),
            (
                f"You earned {sum(self.stars)} of {most} stars, and {self.trained:,} penguins trained for your tries.",
                palette.text,
            ),
            (left, palette.accent),
        ]
        return [[], *(centre(line, width) for text, style in said for line in wrap(text, width - 4, style))]
