"""The map of levels."""

import datetime
from contextlib import suppress

from textual import events
from textual.app import ComposeResult

from qlterm.errors import QltermError
from qlterm.game import progress
from qlterm.game.daily import daily_level, with_par
from qlterm.game.level import Level, level_files, read_level
from qlterm.game.workshop import WORKSHOPS, Tuning
from qlterm.ui.game.coach import stars
from qlterm.ui.game.crossing import Crossing
from qlterm.ui.game.on_map import Arrows, Coins
from qlterm.ui.game.quiz import Quizzing
from qlterm.ui.game.workshop import Workshop
from qlterm.ui.lines import Line, centre, pad, span, spread, wrap
from qlterm.ui.page import Footer, Page
from qlterm.ui.panel import Panel

ACROSS = 4


class Campaign(Page):
    def __init__(self, first: Level | None = None) -> None:
        """`first` is opened at once; if it is a teacher's own, it joins the map."""
        super().__init__()
        self.levels = [*map(read_level, level_files().values()), daily_level(datetime.date.today())]
        self.first, self.trouble, self.records = first, "", dict[str, progress.Record]()
        if first and first.key not in [level.key for level in self.levels]:
            self.levels.append(first)
        self.plays: dict[str, Tuning] = {}  # so that a level is found as it was left
        self._read()
        wanted = (
            i
            for i, level in enumerate(self.levels)
            if (level.key == first.key if first else level.key not in self.records)
        )
        self.cursor, self.trail = next(wanted, 0), Panel(self._trail, id="trail")

    def _read(self) -> None:
        try:
            self.records, self.trouble = progress.read(), ""
        except QltermError as error:
            self.trouble = str(error)

    def parts(self) -> ComposeResult:
        yield Panel(self._status, id="status")
        yield self.trail
        yield Panel(self._about, id="about", classes="frame")
        yield Footer(
            lambda: [
                ("←↓↑→", "Move"),
                ("enter", "Play"),
                ("d", "Daily lake"),
                ("esc", "Back to the lab"),
                ("q", "Quit"),
            ]
        )

    def on_mount(self) -> None:
        if self.first:
            self.open()

    def on_screen_resume(self) -> None:
        self._read()
        self.redraw()

    def _earned(self, level: Level) -> int:
        return self.records[level.key].stars if level.key in self.records else 0

    def _status(self, width: int, _: int) -> list[Line]:
        palette, course = self.palette, self.levels[: len(level_files())]
        done = all(self._earned(level) == 3 for level in course)
        title = "\\@/ Every star! You have crossed the ice." if done else "Across the ice"
        total = [
            span("★ ", palette.gold),
            span(f"{sum(map(self._earned, course))} of {3 * len(course)} ", palette.text),
        ]
        return [spread([span(" GAME ", palette.cursor), span(f" {title}", palette.bold)], total, width)]

    def _place(self, index: int) -> tuple[int, int]:
        """The trail winds: every other row runs backwards."""
        row, along = divmod(index, ACROSS)
        return row, along if row % 2 == 0 else ACROSS - 1 - along

    def _trail(self, width: int, height: int) -> list[Line]:
        rows, palette = -(-len(self.levels) // ACROSS), self.palette
        cell, tall = min((width - 2) // ACROSS, 30), max(4, min(height // rows, 9))
        places = {self._place(index): index for index in range(len(self.levels))}
        lines: list[Line] = []
        for row in range(rows):
            cards = [
                self._card(places.get((row, column)), cell, tall, (row, column + 1) in places)
                for column in range(ACROSS)
            ]
            lines += [
                [span(" " * ((width - cell * ACROSS) // 2 + 1)), *(part for card in cards for part in card[y])]
                for y in range(len(cards[0]))
            ]
            turn = (width - cell * ACROSS) // 2 + self._place(row * ACROSS + ACROSS - 1)[1] * cell + cell // 2
            lines += [[span(" " * turn + "│", palette.muted)]] * (tall - len(cards[0])) * (row + 1 < rows)
        return [[]] * ((height - len(lines)) // 2) + lines

    def _card(self, index: int | None, cell: int, tall: int, joined: bool) -> list[Line]:
        palette, inner, roomy = self.palette, cell - 4, tall >= 7
        if index is None:
            return [[span(" " * cell)]] * (6 if roomy else 4)
        level, here = self.levels[index], index == self.cursor
        frame = palette.accent if here else palette.muted if self._earned(level) else palette.track
        daily = level.daily
        number = " today " if daily else f" {index + 1} " if index < len(level_files()) else " yours "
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
        return wrap(
            f"! {self.trouble}" if self.trouble else level.brief, width, palette.alarm if self.trouble else palette.text
        )

    def on_click(self, event: events.Click) -> None:
        if (spot := event.get_content_offset(self.trail)) is None:
            return
        (width, height), rows = self.trail.size, -(-len(self.levels) // ACROSS)
        cell = min((width - 2) // ACROSS, 30)
        place = spot.y * rows // height, (spot.x - (width - cell * ACROSS) // 2) // max(cell, 1)
        with suppress(ValueError):
            index = [self._place(index) for index in range(len(self.levels))].index(place)
            again, self.cursor = index == self.cursor, index
            self.press("enter" if again and self.app.screen is self else "")

    def press(self, key: str) -> bool:
        row, column = self._place(self.cursor)
        down, right = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}.get(key, (0, 0))
        places = [self._place(index) for index in range(len(self.levels))]
        if (row + down, column + right) in places:
            self.cursor = places.index((row + down, column + right))
        elif down > 0:
            self.cursor = len(places) - 1
        if key in tuple("1234567890d"):
            self.cursor = "1234567890d".index(key)
        if key in ("enter", "space", "d"):
            self.open()
        elif key in ("escape", "g"):
            self.close()
        elif key == "q":
            self.app.leave()
        self.redraw()
        return True

    def _onward(self) -> None:
        if self.cursor + 1 < len(level_files()):
            self.cursor += 1
            self.open()

    def open(self) -> None:
        level = self.levels[self.cursor]
        if not level.daily:
            self._enter(level)
            return
        self.trouble = "Measuring today's lake…"
        self.run_worker(lambda: self.call_later(self._enter, with_par(level)), thread=True)

    def _enter(self, level: Level) -> None:
        if self.app.screen is not self:
            return
        page: Crossing | Quizzing | Workshop
        if level.kind in ("blind", "predict"):
            page = (Crossing if level.kind == "blind" else Quizzing)(level, self._onward)
        else:
            play = self.plays.setdefault(level.key, WORKSHOPS[level.kind](level))
            page = {"rewards": Coins, "paint": Arrows}.get(level.kind, Workshop)(play, self.app.setup, self._onward)
        page.coach.earned = self._earned(level)
        self.app.push_screen(page)
