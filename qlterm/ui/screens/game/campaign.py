"""The map of levels."""

import datetime
import math
from collections.abc import Callable
from contextlib import suppress

from textual import events
from textual.app import ComposeResult

from qlterm.errors import QltermError
from qlterm.game import progress
from qlterm.game.blind import Blind
from qlterm.game.daily import daily_level, with_par
from qlterm.game.files import level_files, read_level
from qlterm.game.kinds import KINDS
from qlterm.game.level import Level, Play
from qlterm.game.predict import Quiz
from qlterm.game.workshop import Painting, Rewards, Tuning
from qlterm.ui.keys import ARROWS, STEPS, Key, each, key
from qlterm.ui.lines import Line, centre, pad, span, spread, wrap
from qlterm.ui.screens.game.coach import Visit, stars
from qlterm.ui.screens.game.crossing import Crossing
from qlterm.ui.screens.game.on_map import Arrows, Coins
from qlterm.ui.screens.game.quiz import Quizzing
from qlterm.ui.screens.game.workshop import Workshop
from qlterm.ui.screens.page import Page
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.panel import Panel

ACROSS = 4  # cards in a row
CARD = 4  # lines of the smallest card
DIGITS = "1234567890"  # the keys of the first levels
SCREENS: dict[type[Play], Callable[[Visit], Page]] = {
    Tuning: Workshop,
    Rewards: Coins,
    Painting: Arrows,
    Blind: Crossing,
    Quiz: Quizzing,
}


class Campaign(Page):
    """A winding trail of cards: the course, then the daily lake, then any level of the player's own."""

    def __init__(self, first: Level | None = None) -> None:
        """`first` is opened at once; if it is a teacher's own, it joins the map."""
        super().__init__()
        self.first = first
        self.course = [read_level(path) for path in level_files().values()]
        self.levels = [*self.course, daily_level(datetime.date.today())]
        if first and first.key not in [level.key for level in self.levels]:
            self.levels.append(first)
        self.plays: dict[str, Play] = {}
        self.records: dict[str, progress.Record] = {}
        self.news = ""  # in place of the brief
        self._read()
        keys = [level.key for level in self.levels]
        unplayed = (index for index, name in enumerate(keys) if name not in self.records)
        self.cursor = keys.index(first.key) if first else next(unplayed, 0)
        self.top = 0  # the first row of cards on screen
        self.trail = Panel(self._trail, id="trail")

    def _read(self) -> None:
        try:
            self.records, self.news = progress.read(), ""
        except QltermError as error:
            self.news = str(error)

    def parts(self) -> ComposeResult:
        yield Panel(self._status, id="status")
        yield self.trail
        yield Panel(self._about, id="about", classes="frame")
        yield Footer(self.keys)

    def on_mount(self) -> None:
        if self.first:
            self.open()

    def on_screen_resume(self) -> None:
        self._read()
        self.redraw()

    def _earned(self, level: Level) -> int:
        return self.records[level.key].stars if level.key in self.records else 0

    def _status(self, width: int, _: int) -> list[Line]:
        palette, course = self.palette, self.course
        done = all(self._earned(level) == 3 for level in course)
        title = "\\@/ Every star! You have crossed the ice." if done else "Across the ice"
        total = [
            span("★ ", palette.gold),
            span(f"{sum(map(self._earned, course))} of {3 * len(course)} ", palette.text),
        ]
        left = [span(" GAME ", palette.cursor), span(f" {title}", palette.bold)]
        if self._rows(self.trail.size.height or self.app.size.height).stop * ACROSS < len(self.levels):
            left.append(span("  ▼ more levels", palette.muted))
        return [spread(left, total, width)]

    def _place(self, index: int) -> tuple[int, int]:
        """The trail winds: every other row runs backwards."""
        row, along = divmod(index, ACROSS)
        return row, along if row % 2 == 0 else ACROSS - 1 - along

    def _rows(self, height: int) -> range:
        """The rows of cards that are on screen: as many as fit, with the cursor's among them."""
        total, (here, _) = math.ceil(len(self.levels) / ACROSS), self._place(self.cursor)
        count = max(1, min(total, (height + 1) // CARD))  # the last card can do without its bottom edge
        self.top = max(min(self.top, here, total - count), here - count + 1)
        return range(self.top, self.top + count)

    def _trail(self, width: int, height: int) -> list[Line]:
        rows, palette = self._rows(height), self.palette
        cell, tall = min((width - 2) // ACROSS, 30), max(CARD, min(height // len(rows), 9))
        places = {self._place(index): index for index in range(len(self.levels))}
        lines: list[Line] = []
        for row in rows:
            cards = [
                self._card(places.get((row, column)), cell, tall, (row, column + 1) in places)
                for column in range(ACROSS)
            ]
            lines += [
                [span(" " * ((width - cell * ACROSS) // 2 + 1)), *(part for card in cards for part in card[y])]
                for y in range(len(cards[0]))
            ]
            turn = (width - cell * ACROSS) // 2 + self._place(row * ACROSS + ACROSS - 1)[1] * cell + cell // 2
            if row != rows[-1]:
                lines += [[span(" " * turn + "│", palette.muted)]] * (tall - len(cards[0]))
        return [[]] * ((height - len(lines)) // 2) + lines

    def _card(self, index: int | None, cell: int, tall: int, joined: bool) -> list[Line]:
        palette = self.palette
        inner = cell - 4
        roomy = tall >= 7
        if index is None:
            return [[span(" " * cell)]] * (CARD + 2 if roomy else CARD)
        level, here = self.levels[index], index == self.cursor
        frame = palette.accent if here else palette.muted if self._earned(level) else palette.track
        daily = level.daily
        number = " today " if daily else f" {index + 1} " if index < len(self.course) else " yours "
        body = [
            [span("Daily lake" if daily else level.title, palette.bold if here else palette.text)],
            *([[span(level.idea, palette.muted)], []] if roomy else []),
            [*([span(" @ ", palette.agent), span(" ")] if here else []), *stars(self._earned(level), palette)],
        ]
        links = [span("──" if joined and y == len(body) // 2 else "  ", palette.muted) for y in range(len(body))]
        return [
            [
                span("╭─", frame),
                span(number, palette.accent if here else palette.muted),
                span("─" * (inner - 1 - len(number)) + "╮  ", frame),
            ],
            *(
                [span("│", frame), *pad(centre(line, inner), inner), span("│", frame), link]
                for line, link in zip(body, links, strict=True)
            ),
            [span("╰" + "─" * inner + "╯  ", frame)],
        ]

    def _about(self, width: int, _: int) -> list[Line]:
        level, palette = self.levels[self.cursor], self.palette
        best = (
            [span(f"your best: {level.spell(self.records[level.key].best)}", palette.good)]
            if level.key in self.records
            else []
        )
        self.query_one("#about", Panel).caption(f"{level.title}: {level.idea}", best)
        return wrap(f"! {self.news}" if self.news else level.brief, width, palette.alarm if self.news else palette.text)

    def on_click(self, event: events.Click) -> None:
        if (spot := event.get_content_offset(self.trail)) is None:
            return
        width, height = self.trail.size
        rows = self._rows(height)
        cell = min((width - 2) // ACROSS, 30)
        place = rows.start + spot.y * len(rows) // height, (spot.x - (width - cell * ACROSS) // 2) // max(cell, 1)
        with suppress(ValueError):
            index = [self._place(index) for index in range(len(self.levels))].index(place)
            again, self.cursor = index == self.cursor, index
            self.do(self.open if again and self.app.screen is self else self.redraw)

    def keys(self) -> list[Key]:
        return [
            each(ARROWS, self._move, "←↓↑→", "Move"),
            key("enter space", self.open, "Play"),
            key("d", self._open_daily, "Daily lake"),
            key("escape g", self.close, "Back to the lab"),
            key("q", self.app.leave, "Quit"),
            each(DIGITS[: len(self.course)], self._jump),
        ]

    def _move(self, name: str) -> None:
        (row, column), (down, right) = self._place(self.cursor), STEPS[name]
        places = [self._place(index) for index in range(len(self.levels))]
        if (row + down, column + right) in places:
            self.cursor = places.index((row + down, column + right))
        elif down > 0:
            self.cursor = len(places) - 1

    def _jump(self, digit: str) -> None:
        self.cursor = DIGITS.index(digit)

    def _open_daily(self) -> None:
        self.cursor = len(self.course)
        self.open()

    def _onward(self) -> None:
        if self.cursor + 1 < len(self.course):
            self.cursor += 1
            self.open()

    def open(self) -> None:
        level = self.levels[self.cursor]
        if not level.daily:
            self._enter(level)
            return
        self.news = "Measuring today's lake…"
        self.run_worker(lambda: self.call_later(self._enter, with_par(level)), thread=True)

    def _enter(self, level: Level) -> None:
        if self.app.screen is self:
            screen = next(SCREENS[kind] for kind in KINDS[level.kind].__mro__ if kind in SCREENS)
            self.app.push_screen(screen(Visit(level, self.app.setup, self._earned(level), self._onward, self.plays)))
