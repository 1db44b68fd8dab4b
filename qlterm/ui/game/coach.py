"""What every level shares: its brief, its hints, its goal and its verdict."""

import time
from collections.abc import Callable

from textual.app import ComposeResult

from qlterm.errors import QltermError
from qlterm.game import progress
from qlterm.game.daily import share_line
from qlterm.game.judging import Outcome
from qlterm.game.level import MEASURES, Level
from qlterm.ui.dialogs.basic import Dialog, Reader
from qlterm.ui.lines import Line, centre, span, spread, wrap
from qlterm.ui.page import Hints, Page
from qlterm.ui.palette import Palette
from qlterm.ui.panel import Panel

FACES = ("~@~  Brr. Not yet.", " @   Getting there!", " @/  Nicely done!", "\\@/  Perfect!")
BEAT = 0.25  # seconds between stars


def stars(earned: int, palette: Palette) -> Line:
    return [span("★" * earned, palette.gold), span("☆" * (3 - earned), palette.muted)]


def goal(level: Level, palette: Palette) -> Line:
    line = [
        span(
            f"{MEASURES[level.measure][0].capitalize()}, at {'most' if level.less_is_better else 'least'}:",
            palette.muted,
        )
    ]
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
        return [("h", "Hint"), ("?", "Brief"), ("esc", "Levels")]

    def press(self, key: str) -> None:
        if key in ("h", "?"):
            self.hints = min(self.hints + (key == "h"), len(self.level.hints))
            self.brief()
        elif key in ("escape", "g"):
            self.page.close()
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

    def announce(self, outcome: Outcome, news: str, retry: Callable[[], object]) -> None:
        self.earned, self.latest = max(self.earned, outcome.stars), outcome
        if self.level.key.startswith("daily-"):
            self.page.app.souvenir = share_line(self.level, outcome)
        self.page.app.push_screen(Verdict(self, outcome, news, retry))


class Verdict(Dialog):
    NOTE_LINES = 0
    WIDTH = 72

    def __init__(self, coach: Coach, outcome: Outcome, news: str, retry: Callable[[], object]) -> None:
        super().__init__(coach.level.title)
        self.coach, self.outcome, self.news, self.retry = coach, outcome, news, retry
        self.opened, self.panel = time.monotonic(), Panel(lambda width, _: self._lines(width))

    def body(self) -> ComposeResult:
        self.panel.styles.height = len(self._lines(min(self.WIDTH, self.app.size.width) - 4))
        yield self.panel

    def on_mount(self) -> None:
        self.set_interval(BEAT, self.redraw, repeat=8 if self.outcome.stars else 1)

    def _lines(self, width: int) -> list[Line]:
        level, palette, (score, earned, remark) = self.coach.level, self.palette, self.outcome
        beat = min(8, int((time.monotonic() - self.opened) / BEAT) + 1)
        lit = [
            span(" ★ ", palette.gold) if star < min(beat, earned) else span(" ☆ ", palette.muted) for star in range(3)
        ]
        sparks = [" ·*+"[(column * 7 + beat * 3) % 11 % 4] * (earned == 3 and beat > 2) or " " for column in range(12)]
        confetti = [
            span(f"{spark} ", palette.series[index % len(palette.series)]) for index, spark in enumerate(sparks)
        ]
        face, cheer = FACES[earned][:3], FACES[earned][3:]
        lines = [
            centre([*confetti[:6], *lit, span(" "), *confetti[6:]], width),
            centre([span(face, palette.agent), span(cheer, palette.bold)], width),
            [],
            *wrap(" ".join(filter(None, [f"{level.spell(score)}.", self.news, remark])), width, palette.text),
        ]
        if earned < 3:
            lines.append([span(f"{'★' * (earned + 1)} takes {level.spell(level.stars[earned])}.", palette.muted)])
        if earned:
            lines += [[], *wrap(level.debrief, width, palette.accent)]
        if level.key.startswith("daily-"):
            lines += [
                [],
                [span("To share (c copies it):", palette.muted)],
                [span(share_line(level, self.outcome), palette.bold)],
            ]
        return [*lines, []]

    def keys(self) -> Hints:
        if self.outcome.stars == 3:
            return [("enter", "Next level"), ("r", "Play again"), ("esc", "Look around")]
        return [("enter", "Try again"), ("h", "Hint"), ("n", "Next level"), ("esc", "Look around")]

    def press(self, key: str) -> bool:
        key = {"enter": "n" if self.outcome.stars == 3 else "r", "q": "escape"}.get(key, key)
        if key == "c":
            self.app.copy_to_clipboard(self.app.souvenir)
        elif key in ("n", "r", "h", "escape"):
            self.close()
            if key == "n":
                self.coach.page.close()
                self.coach.onward()
            elif key != "escape":
                self.retry()
                self.coach.press(key)
        return True
