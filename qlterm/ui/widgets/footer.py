"""The line of keys at the foot of a screen or a dialog."""

from collections.abc import Callable
from itertools import accumulate

from rich.cells import cached_cell_len
from textual import events

from qlterm.ui.keys import Key
from qlterm.ui.lines import Line, hints, span
from qlterm.ui.widgets.panel import Panel

ALWAYS = 2  # the last keys, which lead out and so never give way


class Footer(Panel):
    """The keys that have a label now; the later ones give way first. A click presses one."""

    def __init__(self, keys: Callable[[], list[Key]]) -> None:
        super().__init__()
        self.keys = keys
        self.shown: list[Key] = []

    def draw(self, width: int, height: int) -> list[Line]:
        self.shown = [key for key in self.keys() if key.label]
        while sum(map(_room, self.shown)) > width + 1 and len(self.shown) > ALWAYS:
            del self.shown[-ALWAYS - 1]
        line = hints([(key.shown, key.label) for key in self.shown], self.palette)
        return [[*line[:-1], span(line[-1].text.rstrip(), line[-1].style)]] if line else []

    def on_click(self, event: events.Click) -> None:
        ends = accumulate(map(_room, self.shown))
        clicked = next((key for key, end in zip(self.shown, ends, strict=True) if event.x < end), None)
        if clicked and (name := clicked.only_key):
            self.app.post_message(events.Key(name, name if len(name) == 1 else None))


def _room(key: Key) -> int:
    return cached_cell_len(f" {key.shown} {key.label} ")
