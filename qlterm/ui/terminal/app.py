"""An app whose pictures go through the painter, at a rate that the line can carry."""

import asyncio
import sys
import time
from typing import Any

from rich.console import RenderableType
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.driver import Driver
from textual.screen import Screen

from qlterm.ui.setup import Setup
from qlterm.ui.terminal.painter import Painter

RATE = 12_000  # bytes a second on a slow link: 128 kbit/s, less SSH's own overhead
BURST = 2_400  # the most that is saved up
CREDIT = 4_000  # what the answer to a key may borrow
URGENT = 0.1  # seconds after a key in which a picture counts as its answer


class TerminalApp(App[None]):
    """Takes Textual's pictures away from it just before they would be written."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(ansi_color=setup.colours < 256)
        self.setup, self.painter = setup, Painter(setup.colours, setup.ascii_only)
        self.animation_level = "none"
        self._balance = float(BURST)
        self._reckoned = time.monotonic()
        self._touched = time.monotonic() + 1
        self._retry: asyncio.TimerHandle | None = None

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from qlterm.ui.terminal.driver import SturdyDriver

        return SturdyDriver

    def touched(self) -> None:
        """A person did something, so the next pictures are urgent."""
        self._touched = time.monotonic()

    @staticmethod
    async def until_mounted(screen: Screen[Any]) -> None:
        """A screen is the current one as soon as it is pushed, but its widgets come a moment later."""
        await screen._mounted_event.wait()

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if self._batch_count or not self._running or self._closed or self.is_headless:
            return
        if isinstance(renderable, LayoutUpdate):
            if self.painter.size != renderable.region.size:
                self.painter.resize(*renderable.region.size)
            for y, strips in enumerate(renderable.strips):
                self.painter.put(0, y, (segment for strip in strips for segment in strip))
        elif isinstance(renderable, ChopsUpdate):
            for y, start, end in renderable.spans:
                for (x, strip), stop in zip(renderable.chops[y].items(), renderable.chop_ends[y], strict=False):
                    if strip is not None and x < end and stop > start:
                        self.painter.put(x, y, strip)
        self._send()

    def _send(self) -> None:
        if self._retry:
            self._retry.cancel()
        if self._driver is None or not self._running:
            return
        now, wait = time.monotonic(), 0.02
        self._balance = min(BURST, self._balance + RATE * (now - self._reckoned))
        self._reckoned = now
        if not getattr(self._driver, "congested", False):
            credit = CREDIT if now - self._touched < URGENT else 0
            allowance = self._balance + credit if self.setup.slow else float("inf")
            if data := self.painter.flush(allowance):
                self._balance -= len(data.encode()) if self.setup.slow else 0
                self._begin_update()
                self._driver.write(data)
                self._end_update()
            wait = self.setup.interval
        if self.painter.stale:
            self._retry = asyncio.get_running_loop().call_later(wait, self._send)
