"""What every full screen and dialog shares: a table of keys, which act in order, and a plea for room."""

from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.geometry import Size
from textual.screen import Screen

from qlterm.errors import QltermError
from qlterm.ui.keys import Deed, Key, deed_of
from qlterm.ui.lines import Line, centre, wrap
from qlterm.ui.palette import Palette
from qlterm.ui.screens.shell import Shell
from qlterm.ui.widgets.panel import Panel

SMALLEST = Size(60, 20)
ROOMY = Size(110, 34)


class Page(Screen[Any]):
    """The app hands each key straight to `press`, so keys typed ahead reach the screen that they were meant for."""

    AUTO_FOCUS = ""
    app: Shell
    trouble = ""  # why the latest key was refused

    @property
    def palette(self) -> Palette:
        return self.app.palette

    def compose(self) -> ComposeResult:
        yield from self.parts()
        yield Panel(self._plea, id="plea")

    def parts(self) -> ComposeResult:
        yield from ()

    def keys(self) -> list[Key]:
        """Its table of keys, as things stand now."""
        return []

    def press(self, name: str) -> bool:
        """Act on a key. False leaves it to Textual."""
        if deed := deed_of(self.keys(), name):
            self.do(deed)
            return True
        if self.trouble:  # any key clears it
            self.do(lambda: None)
        return self.unlisted(name)

    def do(self, deed: Deed) -> None:
        """Carry out a key's deed, or a click's, and show what came of it."""
        self.trouble = ""
        try:
            deed()
        except QltermError as error:
            self.trouble = str(error)
        self.redraw()

    def unlisted(self, name: str) -> bool:
        """A key that is not in the table does nothing, unless the page takes text."""
        return True

    def redraw(self) -> None:
        for panel in self.query(Panel):
            panel.redraw()

    def close(self) -> None:
        if self.app.screen is self:
            self.app.pop_screen()

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width < SMALLEST.width or event.size.height < SMALLEST.height, "cramped")
        self.set_class(event.size.width >= ROOMY.width and event.size.height >= ROOMY.height, "roomy")

    def _plea(self, width: int, height: int) -> list[Line]:
        text = f"qlterm needs {SMALLEST.width}x{SMALLEST.height}; this window is {width}x{height}."
        lines = [centre(line, width) for line in wrap(text, width, self.palette.text)]
        return [[]] * ((height - len(lines)) // 2) + lines
