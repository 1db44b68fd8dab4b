"""What every level shares: its brief, its hints, its goal and its verdict."""

from collections.abc import Callable
from typing import NamedTuple

from qlterm.errors import QltermError
from qlterm.game import progress
from qlterm.game.daily import share_line
from qlterm.game.level import Level, Outcome, Play
from qlterm.ui.keys import Deed, Key, key
from qlterm.ui.lines import Line, span, spread, wrap
from qlterm.ui.palette import Palette
from qlterm.ui.screens.dialogs.basic import Reader
from qlterm.ui.screens.game.verdict import VerdictDialog, Ways
from qlterm.ui.screens.page import Page
from qlterm.ui.setup import Setup


class Visit(NamedTuple):
    """All that the screen of a level is given."""

    level: Level
    setup: Setup
    earned: int  # stars so far
    onward: Deed  # opens the next level
    plays: dict[str, Play]  # by level, so that one is found as it was left


def stars(earned: int, palette: Palette) -> Line:
    return [span("★" * earned, palette.gold), span("☆" * (3 - earned), palette.muted)]


def goal(level: Level, palette: Palette) -> Line:
    bound = "most" if level.less_is_better else "least"
    line = [span(f"{level.measure.label.capitalize()}, at {bound}:", palette.muted)]
    for count, bar in enumerate(level.stars, 1):
        line += [span(f"  {'★' * count} ", palette.gold), span(level.figure(bar), palette.text)]
    return line


class Coach:
    """Does those things for a level's screen."""

    def __init__(self, page: Page, visit: Visit) -> None:
        self.page = page
        self.level = visit.level
        self.onward = visit.onward
        self.earned = visit.earned
        self.hints = 0  # given so far
        self.latest: Outcome | None = None

    def status(self, width: int, right: str) -> list[Line]:
        palette = self.page.palette
        left = [
            span(" GAME ", palette.cursor),
            span(f" {self.level.title} ", palette.bold),
            *stars(self.earned, palette),
        ]
        return [spread(left, [span(f"{right} ", palette.text)], width)]

    def keys(self) -> list[Key]:
        return [
            key("n", self._next, "Next" if self.earned == 3 else ""),
            key("h", self._hint, "Hint"),
            key("?", self.brief, "Brief"),
            key("escape g", self.page.close, "Levels"),
            key("q", self.page.app.leave),
        ]

    def _next(self) -> None:
        self.page.close()
        self.onward()

    def _hint(self) -> None:
        self.hints = min(self.hints + 1, len(self.level.hints))
        self.brief()

    def brief(self) -> None:
        level, palette = self.level, self.page.palette

        def text(width: int) -> list[Line]:
            lines = [*wrap(level.brief, width, palette.text), [], goal(level, palette)]
            for number, hint in enumerate(level.hints[: self.hints], 1):
                lines += [[], *wrap(f"Hint {number} of {len(level.hints)}: {hint}", width, palette.accent)]
            return lines

        self.page.app.push_screen(Reader(f"{level.title}: {level.idea}", text, leave=("enter", "Play")))

    def keep(self, outcome: Outcome) -> str:
        """Record it at once, whatever becomes of the animation. Returns what to say of that."""
        try:
            return "A new best!" if progress.record(self.level, outcome) else ""
        except QltermError as error:
            return f"Your stars could not be kept. {error}"

    def announce(self, outcome: Outcome, news: str, retry: Callable[[], object], unasked: bool = False) -> None:
        """An `unasked` verdict came by itself, so a key that is already on its way is not meant for it."""
        self.earned, self.latest = max(self.earned, outcome.stars), outcome
        if self.level.daily:
            self.page.app.souvenir = share_line(self.level, outcome)

        def retry_with_a_hint() -> None:
            retry()
            self._hint()

        ways = Ways(self._next, retry, retry_with_a_hint)
        self.page.app.push_screen(VerdictDialog(self.level, outcome, news, ways, unasked))
