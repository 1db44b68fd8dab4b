"""The map of levels: a row of boards for each chapter."""

import datetime
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult

from qlterm.errors import QltermError
from qlterm.game import daily, progress
from qlterm.game.blind import Blind
from qlterm.game.census import Census
from qlterm.game.clinic import Clinic
from qlterm.game.files import campaign
from qlterm.game.kinds import KINDS
from qlterm.game.level import Level, Play
from qlterm.game.predict import Quiz
from qlterm.game.trail import Trail
from qlterm.game.workshop import Building
from qlterm.ui.keys import ARROWS, STEPS, Key, each, key
from qlterm.ui.lines import Line, pad, span, spread, wrap
from qlterm.ui.screens.game.clinic import Ward
from qlterm.ui.screens.game.crossing import Crossing
from qlterm.ui.screens.game.daily import DailyWorkshop
from qlterm.ui.screens.game.ending import Finale
from qlterm.ui.screens.game.leading import Leading
from qlterm.ui.screens.game.level import Visit, stars
from qlterm.ui.screens.game.quiz import Quizzing
from qlterm.ui.screens.game.workshop import Workshop
from qlterm.ui.screens.page import Page
from qlterm.ui.widgets.footer import Footer
from qlterm.ui.widgets.panel import Panel
from qlterm.ui.widgets.thumbnail import thumbnail

ACROSS = 5  # cards in a row
WORDS = 3  # lines of a row beside its pictures: the chapter, and each board's name and stars
SCREENS: dict[type[Play], Callable[[Visit], Page]] = {
    Building: Workshop,
    Blind: Crossing,
    Trail: Leading,
    Quiz: Quizzing,
    Clinic: Ward,
}


class Card(NamedTuple):
    """A place on the map. Today's lake has no level until it has been made."""

    key: str
    title: str
    about: str
    level: Level | None
    census: Census | None = None

    @classmethod
    def of(cls, level: Level, census: Census | None = None) -> "Card":
        return cls(level.key, level.title, level.brief, level, census)


class Shelf(NamedTuple):
    """Some of the cards, under a heading."""

    heading: str
    note: str
    cards: range


class Campaign(Page):
    """No board is locked."""

    def __init__(self, first: Level | str | None = None) -> None:
        """`first` is a level, or "daily", and is opened at once. A teacher's own joins the map."""
        super().__init__()
        self.today, self.course = datetime.date.today(), campaign()
        about = "Place three walls in five tries, on the same lake as everyone else today. Its par is proved."
        self.cards = [*map(Card.of, self.course), Card(daily.key_of(self.today), "Daily lake", about, None)]
        if isinstance(first, Level) and first.key not in [card.key for card in self.cards]:
            self.cards.append(Card.of(first))
        self.rows = self._rows()
        self.plays: dict[str, Play] = {}
        self.records: dict[str, progress.Record] = {}
        self.news = ""  # in place of the brief
        self._read()
        keys = [card.key for card in self.cards]
        self.first = first
        self.cursor = next((index for index, name in enumerate(keys) if name not in self.records), 0)
        if first:
            self.cursor = keys.index(first.key) if isinstance(first, Level) else len(self.course)
        self._making = False  # today's lake
        self.top = 0  # the first row on screen
        self.trail = Panel(self._trail, id="trail")

    def _rows(self) -> list[Shelf]:
        """The cards that are in no chapter share the last one's row."""
        rows, known = list[Shelf](), set[str]()
        at = 0
        for number, (chapter, levels) in enumerate(groupby(self.course, lambda level: level.chapter), 1):
            tools = [list(level.pieces) for level in levels]
            new = [name for name in dict.fromkeys(name for names in tools for name in names) if name not in known]
            end = at + len(tools) if at + len(tools) < len(self.course) else len(self.cards)
            note = f"new: {', '.join(new)}" if new else ""
            rows += [
                Shelf(f"{number}  {chapter}", note, range(first, min(first + ACROSS, end)))
                for first in range(at, end, ACROSS)
            ]
            known, at = known | set(new), end
        return rows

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

    def _earned(self, key: str) -> int:
        return self.records[key].stars if key in self.records else 0

    @property
    def crossed(self) -> bool:
        """Whether the last board has been won, which ends the campaign."""
        return self._earned(self.course[-1].key) > 0

    @property
    def row(self) -> int:
        return next(number for number, row in enumerate(self.rows) if self.cursor in row.cards)

    # Drawing

    def _status(self, width: int, _: int) -> list[Line]:
        palette, earned = self.palette, sum(self._earned(level.key) for level in self.course)
        title = "You have crossed the ice" if self.crossed else "Across the ice"
        left = [span(" GAME ", palette.cursor), span(f" {title}", palette.bold)]
        left.append(span("  You cannot steer the penguin. ", palette.muted))
        return [
            spread(left, [span("★ ", palette.gold), span(f"{earned} of {3 * len(self.course)} ", palette.text)], width)
        ]

    def _layout(self, width: int, height: int) -> tuple[int, int, range]:
        """The width and height of a picture, and the rows on screen, among which is the cursor's."""
        tall = 10 if self.has_class("roomy") else 5
        count = max(1, min(len(self.rows), height // (tall + WORDS)))
        self.top = max(min(self.top, self.row, len(self.rows) - count), self.row - count + 1)
        return (width - 1) // ACROSS - 1, tall, range(self.top, self.top + count)

    def _trail(self, width: int, height: int) -> list[Line]:
        (wide, tall, shown), palette = self._layout(width, height), self.palette
        lines: list[Line] = []
        for number in shown:
            row = self.rows[number]
            more = (
                "▲ more " if number == shown[0] > 0 else "▼ more " if number == shown[-1] < len(self.rows) - 1 else ""
            )
            heading = [span(f" {row.heading}  ", palette.bold), span(row.note, palette.muted)]
            lines.append(spread(heading, [span(more, palette.muted)], width))
            cards = [self._card(index, wide, tall) for index in row.cards]
            lines += [
                [part for line in strip for part in (span(" "), *pad(line, wide))] for strip in zip(*cards, strict=True)
            ]
        return lines

    def _card(self, index: int, width: int, height: int) -> list[Line]:
        card, palette = self.cards[index], self.palette
        here = index == self.cursor
        number = str(index + 1) if index < len(self.course) else "today" if index == len(self.course) else "yours"
        title = pad(
            [span("Daily lake" if number == "today" else card.title, palette.cursor if here else palette.text)],
            width,
            palette.cursor if here else None,
        )
        marks = [*stars(self._earned(card.key), palette), span(f" {number}", palette.muted)]
        return [*thumbnail(card.level, width, height, palette), title, marks]

    def _about(self, width: int, height: int) -> list[Line]:
        card, palette = self.cards[self.cursor], self.palette
        level, record = card.level, self.records.get(card.key)
        best = record.best_at(level) if record and level else None
        note = [span(f"your best: {level.decider.spell(best)}", palette.good)] if level and best is not None else []
        self.query_one("#about", Panel).caption(f"{card.title}: {level.idea}" if level else card.title, note)
        return wrap(f"! {self.news}" if self.news else card.about, width, palette.alarm if self.news else palette.text)

    # Keys

    def on_click(self, event: events.Click) -> None:
        if (spot := event.get_content_offset(self.trail)) is None:
            return
        wide, tall, shown = self._layout(*self.trail.size)
        down, across = spot.y // (tall + WORDS), spot.x // (wide + 1)
        if down < len(shown) and across < len(cards := self.rows[shown[down]].cards):
            again, self.cursor = cards[across] == self.cursor, cards[across]
            self.do(self.open if again and self.app.screen is self else self.redraw)

    def on_mouse_scroll_down(self) -> None:
        self.press("down")

    def on_mouse_scroll_up(self) -> None:
        self.press("up")

    def keys(self) -> list[Key]:
        firsts = {row.heading.partition(" ")[0]: row.cards[0] for row in reversed(self.rows)}
        return [
            each(ARROWS, self._move, "←↓↑→", "Move"),
            key("enter space", self.open, "Play"),
            key("d", lambda: self._open_at(len(self.course)), "Daily lake"),
            each(firsts, lambda digit: setattr(self, "cursor", firsts[digit]), f"1-{len(firsts)}", "Chapter"),
            *([key("e", self._end, "Ending")] if self.crossed else []),
            key("escape g", self.close, "Lab"),
            key("q", self.app.leave, "Quit"),
        ]

    def _move(self, name: str) -> None:
        (down, right), column = STEPS[name], self.cursor - self.rows[self.row].cards[0]
        cards = self.rows[max(0, min(self.row + down, len(self.rows) - 1))].cards
        self.cursor = max(0, min(cards[min(column, len(cards) - 1)] + right, len(self.cards) - 1))

    def _open_at(self, index: int) -> None:
        self.cursor = index
        self.open()

    def _onward(self) -> None:
        self._read()
        if self.cursor + 1 < len(self.course):
            self._open_at(self.cursor + 1)
        elif self.cursor + 1 == len(self.course) and self.crossed:
            self._end()

    def _end(self) -> None:
        self.app.push_screen(Finale(self.course, self.records))

    def open(self) -> None:
        card = self.cards[self.cursor]
        if card.level and self.app.screen is self:
            visit = Visit(card.level, self._earned(card.key), self._onward, self.plays)
            screen = next(SCREENS[kind] for kind in KINDS[card.level.kind].__mro__ if kind in SCREENS)
            self.app.push_screen(DailyWorkshop(visit, card.census) if card.census else screen(visit))
        elif not card.level and not self._making:
            self.cards[self.cursor] = card._replace(about="Playing every answer to today's lake, to prove its par…")
            self._making = True
            self.run_worker(lambda: self.call_later(self._made, daily.daily_lake(self.today)), thread=True)

    def _made(self, today: daily.Daily) -> None:
        self.cards[len(self.course)] = Card.of(*today)
        self.do(self.open if self.cursor == len(self.course) else self.redraw)
