"""Point at any number on the screen below, and read what it means."""

from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.screen import ModalScreen

from qlterm.ui.keys import ARROWS, STEPS, Key, each, key
from qlterm.ui.lines import Line, span, wrap
from qlterm.ui.screens.lab import FrameScreen
from qlterm.ui.screens.page import Page
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.panel import Panel, Spot

LINES = 2  # of the explanation. It lies over the caption, so the board and the formula stay in sight.


class Pointer(Page, ModalScreen[Any]):
    """A mark that the arrow keys and the mouse move from number to number."""

    def __init__(self, below: FrameScreen) -> None:
        super().__init__()
        self.below = below
        self.mark = Panel(lambda width, _: [[span(self.spot.text, self.palette.agent)]])
        self.words, self.footer = Panel(self._meaning), Footer(self.keys)
        in_table = [spot for spot in below.table.spots() if spot.y < below.table.content_region.bottom]
        valued = [spot for spot in in_table if "." in spot.text and spot.text.strip("0.")]
        self.spot = next(iter(valued or in_table or self.spots()), Spot(0, 0, "", ""))

    def spots(self) -> list[Spot]:
        """They are found afresh, as the screen below may have changed."""
        panels = [panel for panel in self.below.query(Panel) if panel.region.area and not isinstance(panel, Footer)]
        hidden = range(self.app.size.height - 1 - LINES, self.app.size.height)
        spots = [spot for panel in panels for spot in panel.spots()]
        return sorted(spots, key=lambda spot: (spot.y in hidden, spot.y, spot.x))

    def parts(self) -> ComposeResult:
        yield from (self.words, self.mark, self.footer)

    def on_mount(self) -> None:
        self.redraw()

    def on_resize(self, event: events.Resize) -> None:
        self.call_later(self.redraw)

    def _meaning(self, width: int, height: int) -> list[Line]:
        lines = wrap(
            f"{self.spot.text}: {self.spot.meaning}", width - 2, self.palette.gold + self.palette.bold.without_color
        )
        return [[span(" "), *line] for line in lines]

    def redraw(self) -> None:
        width, height = self.app.size
        self.spot = self._nearest(self.spot.x, self.spot.y)
        lines = max(LINES, len(self._meaning(width, 0)))
        top = height - 1 - lines
        places = {
            self.mark: (self.spot.x, self.spot.y, len(self.spot.text), 1),
            self.words: (0, top if self.spot.y < top else self.spot.y - lines, width, lines),
            self.footer: (0, height - 1, width, 1),
        }
        for panel, (x, y, across, down) in places.items():
            panel.styles.offset = (x, y)
            panel.styles.width, panel.styles.height = across, down
        super().redraw()

    def _nearest(self, x: int, y: int) -> Spot:
        def distance(spot: Spot) -> int:
            return 2 * abs(spot.y - y) + max(spot.x - x, x - spot.x - len(spot.text) + 1, 0)

        return min(self.spots(), key=distance, default=self.spot)

    def keys(self) -> list[Key]:
        return [
            each(ARROWS, self._move, "←↓↑→", "Another number, or click one"),
            key("tab", self._next, "Next"),
            key("escape ? q enter", self.close, "Close"),
        ]

    def _move(self, name: str) -> None:
        """To the nearest in that direction, and by preference straight ahead."""
        down, right = STEPS[name]
        ahead = {}
        for spot in self.spots():
            rows, columns = 2 * (spot.y - self.spot.y), spot.x + len(spot.text) - self.spot.x - len(self.spot.text)
            if (forward := rows * down + columns * right) > 0:
                ahead[spot] = forward + 4 * abs(rows * right + columns * down)
        self.spot = min(ahead, key=ahead.__getitem__, default=self.spot)

    def _next(self) -> None:
        spots = self.spots()
        if self.spot in spots:
            self.spot = spots[(spots.index(self.spot) + 1) % len(spots)]

    def on_click(self, event: events.Click) -> None:
        if event.screen_y < self.app.size.height - 1:
            self.spot = self._nearest(event.screen_x, event.screen_y)
            self.redraw()
