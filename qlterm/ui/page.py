"""What every full screen and dialog shares: keys that act in order, a footer, and a plea for room."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from qlterm.ui.lines import Line, centre, hints, length, span, wrap
from qlterm.ui.palette import Palette
from qlterm.ui.panel import Panel

if TYPE_CHECKING:
    from qlterm.ui.app import Qlterm

SMALLEST = (60, 20)
MOVES = ("up", "down", "pageup", "pagedown", "home", "end")
Hints = list[tuple[str, str]]


class Key(NamedTuple):
    key: str
    action: str  # the name of a method, after `do_`
    label: str
    help: str


class Footer(Panel):
    """The keys that matter now; those in the middle give way first. A click presses one."""

    def __init__(self, keys: Callable[[], Hints]) -> None:
        super().__init__()
        self.keys, self.shown = keys, Hints()

    def draw(self, width: int, height: int) -> list[Line]:
        self.shown = list(self.keys())
        while length(hints(self.shown, self.palette)) > width + 1 and len(self.shown) > 2:
            del self.shown[-3]
        line = hints(self.shown, self.palette)
        return [[*line[:-1], span(line[-1].text.rstrip(), line[-1].style)]] if line else []

    def on_click(self, event: events.Click) -> None:
        ends = [length(hints(self.shown[: count + 1], self.palette)) for count in range(len(self.shown))]
        key = next((key for (key, _), end in zip(self.shown, ends, strict=True) if event.x < end), "")
        if len(key) == 1 or key in ("space", "enter", "esc"):
            self.app.post_message(events.Key({"esc": "escape"}.get(key, key), key if len(key) == 1 else None))


class Page(Screen[Any]):
    """The app hands each key straight to `press`, so keys typed ahead reach the screen that they were meant for."""

    AUTO_FOCUS = ""
    app: "Qlterm"

    @property
    def palette(self) -> Palette:
        return self.app.palette

    def compose(self) -> ComposeResult:
        yield from self.parts()
        yield Panel(self._plea, id="plea")

    def parts(self) -> ComposeResult:
        yield from ()

    def press(self, key: str) -> bool:
        """Act on a key, named by its character if it has one. False leaves it to Textual."""
        return False

    def redraw(self) -> None:
        for panel in self.query(Panel):
            panel.redraw()

    def close(self) -> None:
        if self.app.screen is self:
            self.app.pop_screen()

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width < SMALLEST[0] or event.size.height < SMALLEST[1], "cramped")
        self.set_class(event.size.width >= 110 and event.size.height >= 34, "roomy")

    def _plea(self, width: int, height: int) -> list[Line]:
        text = f"qlterm needs {SMALLEST[0]}x{SMALLEST[1]}; this window is {width}x{height}."
        lines = [centre(line, width) for line in wrap(text, width, self.palette.text)]
        return [[]] * ((height - len(lines)) // 2) + lines
