"""What every level shares: its brief, its hints, its goal and its verdict."""

from collections.abc import Callable
from functools import partial

from qlterm.errors import QltermError
from qlterm.game import progress
from qlterm.game.daily import share_line
from qlterm.game.judging import Outcome
from qlterm.game.level import MEASURES, Level
from qlterm.ui.dialogs.basic import Reader
from qlterm.ui.game.verdict import Verdict
from qlterm.ui.lines import Line, span, spread, wrap
from qlterm.ui.page import Hints, Page
from qlterm.ui.palette import Palette

COACH_KEYS = ("escape", "g", "q", "h", "?", "n")


def stars(earned: int, palette: Palette) -> Line:
    return [span("★" * earned, palette.gold), span("☆" * (3 - earned), palette.muted)]


def goal(level: Level, palette: Palette) -> Line:
    bound = "most" if level.less_is_better else "least"
    line = [span(f"{MEASURES[level.measure][0].capitalize()}, at {bound}:", palette.muted)]
    for count, bar in enumerate(level.stars, 1):
        line += [span(f"  {'★' * count} ", palette.gold), span(level.figure(bar), palette.text)]
    return line


class Coach:
    def __init__(self, page: Page, level: Level, onward: Callable[[], object]) -> None:
        """`onward` opens the next level."""
        self.page, self.level, self.onward = page, level, onward
        self.hints = self.earned = 0
        self.latest: Outcome | None = None

    def status(self, width: int, right: str) -> list[Line]:
        palette = self.page.palette
        left = [
            span(" GAME ", palette.cursor),
            span(f" {self.level.title} ", palette.bold),
            *stars(self.earned, palette),
        ]
        return [spread(left, [span(f"{right} ", palette.text)], width)]

    def keys(self) -> Hints:
        return [*[("n", "Next")] * (self.earned == 3), ("h", "Hint"), ("?", "Brief"), ("esc", "Levels")]

    def press(self, key: str) -> None:
        if key in ("h", "?"):
            self.hints = min(self.hints + (key == "h"), len(self.level.hints))
            self.brief()
        elif key in ("escape", "g", "n"):
            self.page.close()
            if key == "n":
                self.onward()
        elif key == "q":
            self.page.app.leave()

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
        self.page.app.push_screen(Verdict(self.level, outcome, news, partial(self._after, retry), unasked))

    def _after(self, retry: Callable[[], object], key: str) -> None:
        if key != "n":
            retry()
        self.press(key)
