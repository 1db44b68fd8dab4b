"""Widgets that draw themselves as lines, through Textual's Line API."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from qlterm.errors import printable
from qlterm.ui.lines import Line, Told, clip, length, pad, span
from qlterm.ui.palette import Palette

NUMBER = re.compile(r"[-−+≈]?\.?\d(?:[\d.,]*\d)?(?:e[-−]\d+|[%kMGT]\b|%)?")


class Spot(NamedTuple):
    """A number on the screen."""

    x: int
    y: int
    text: str
    meaning: str


@lru_cache(maxsize=16)
def _dresser(base: Style) -> Callable[[Segment], Segment]:
    """Lays segments over a widget's own style. Most repeat, from tile to tile or frame to frame."""
    return lru_cache(maxsize=2048)(lambda segment: Segment(segment.text, base + segment.style))


class Panel(Widget):
    """Give it a function from its width and height to lines, or override `draw`."""

    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int, int], list[Line]] | None = None, title: str = "", **options: Any) -> None:
        super().__init__(**options)
        self._draw, self._lines = draw, list[Line]()
        self._drawn_for: object = None
        self._captions: tuple[str, Line] = ("", [])
        self.caption(title)

    @property
    def palette(self) -> Palette:
        palette: Palette = self.app.palette  # type: ignore[attr-defined]
        return palette

    def draw(self, width: int, height: int) -> list[Line]:
        return self._draw(width, height) if self._draw else []

    def meaning(self, x: int, y: int, text: str) -> str:
        """What a number means that does not say so itself."""
        return ""

    def spots(self) -> list[Spot]:
        """Every number that it shows and can explain, in its lines or in the frame."""
        inside, (title, footnote) = self.content_region, self._captions
        rows = [
            (inside.x, inside.y + y, clip(line, inside.width))
            for y, line in enumerate(self._current()[: inside.height])
        ]
        rows.append((self.region.right - 3 - length(footnote), self.region.bottom - 1, footnote))
        if isinstance(title, Told):
            rows.append((self.region.x + 3, self.region.y, [Segment(title)]))
        found = []
        for x, y, line in rows:
            for text, _, _ in line:
                for number in NUMBER.finditer(text):
                    at = x + cell_len(text[: number.start()])
                    meaning = (
                        text.meaning if isinstance(text, Told) else self.meaning(at - inside.x, y - inside.y, number[0])
                    )
                    found += [Spot(at, y, number[0], meaning)] if meaning else []
                x += cell_len(text)
        return found

    def caption(self, title: str, footnote: Line | None = None) -> None:
        """Put text in the frame."""
        if (captions := (title, footnote or [])) != self._captions:
            self._captions = captions
            self.border_title = Text(printable(title.replace("\n", " "))) if title else None
            self.border_subtitle = (
                Text.assemble(*((part.text, part.style or "") for part in footnote)) if footnote else None
            )

    def redraw(self) -> None:
        """Draw again, and repaint the rows that changed."""
        before, self._drawn_for = self._lines, None
        if self.is_mounted and self.size.area:
            pairs = enumerate(zip_longest(before, self._current()))
            if changed := [Region(0, y, self.size.width, 1) for y, (old, new) in pairs if old != new]:
                self.refresh(*changed)

    def _current(self) -> list[Line]:
        if self._drawn_for != (now := (self.size, self.palette)):
            self._drawn_for, self._lines = now, self.draw(*self.size)
        return self._lines

    def get_line_filters(self) -> tuple[()]:
        """Textual would pass over every segment to convert its colours, which the painter does anyway."""
        return ()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._dress, self._width = _dresser(self.rich_style), self.size.width  # too slow to look up for each line
        self._current()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line = pad(self._lines[y] if y < len(self._lines) else [], self._width)
        return Strip(map(self._dress, line), self._width)


class Rows(Panel):
    """A list of any length under a fixed heading, with a cursor that keys and the mouse move."""

    class Clicked(Message):
        """A row was clicked."""

        def __init__(self, again: bool) -> None:
            super().__init__()
            self.again = again  # on the row that had the cursor

    def __init__(self, row: Callable[[int, int], Line] | None = None, count: int = 0, **options: Any) -> None:
        super().__init__(**options)
        self._row = row
        self.count = count
        self.top = 0
        self.cursor: int | None = 0
        self.heading: Callable[[int], Line] | None = None

    @property
    def room(self) -> int:
        return max(1, self.size.height - bool(self.heading))

    def row(self, index: int, width: int) -> Line:
        assert self._row is not None
        line = [span("▶ " if index == self.cursor else "  ", self.palette.accent), *self._row(index, width - 3)]
        return [span(part.text, self.palette.cursor) for part in pad(line, width - 1)] if index == self.cursor else line

    def draw(self, width: int, height: int) -> list[Line]:
        room, self.top = self.room, max(0, min(self.top, self.count - self.room))
        lines = [self.row(index, width) for index in range(self.top, min(self.count, self.top + room))]
        if self.count > room:
            thumb = round(self.top / (self.count - room) * (room - 1))
            marks = [
                span("┃", self.palette.muted) if y == thumb else span("│", self.palette.track) for y in range(room)
            ]
            lines = [[*pad(line, width - 1), mark] for line, mark in zip(lines, marks, strict=True)]
        return [self.heading(width), *lines] if self.heading else lines

    def reveal(self, index: int) -> None:
        self.top = max(min(self.top, index), index - self.room + 1)

    def move(self, key: str) -> None:
        """Without a cursor, the keys scroll."""
        leaps = {
            "up": -1,
            "down": 1,
            "pageup": -self.room,
            "pagedown": self.room,
            "home": -self.count,
            "end": self.count,
        }
        if self.cursor is None:
            self.top += leaps.get(key, 0)
        else:
            self.cursor = max(0, min(self.cursor + leaps.get(key, 0), self.count - 1))
            self.reveal(self.cursor)
        self.redraw()

    def roll(self, rows: int) -> None:
        self.top += rows
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.roll(3)

    def on_mouse_scroll_up(self) -> None:
        self.roll(-3)

    def clicked(self, index: int) -> None:
        if self.cursor is not None:
            again, self.cursor = index == self.cursor, index
            self.post_message(self.Clicked(again))

    def on_click(self, event: events.Click) -> None:
        spot = event.get_content_offset(self)
        if (
            spot is not None
            and spot.y >= bool(self.heading)
            and (index := self.top + spot.y - bool(self.heading)) < self.count
        ):
            self.clicked(index)
            self.redraw()
