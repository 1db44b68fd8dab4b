"""The stars that a try earned, with a little celebration."""

import time
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult

from qlterm.game.daily import share_line
from qlterm.game.judging import SEEDS
from qlterm.game.kinds import KINDS
from qlterm.game.level import Level, Outcome
from qlterm.ui.keys import Deed, Key, key
from qlterm.ui.lines import Line, centre, span, wrap
from qlterm.ui.screens.dialogs.basic import Choice, Dialog
from qlterm.ui.widgets.panel import Panel

FACES = (("~@~", "Brr. Not yet."), (" @ ", "Getting there!"), (" @/", "Nicely done!"), ("\\@/", "Perfect!"))
BEAT = 0.25  # seconds; a star lights on each
BEATS = 8
DEAF_BEATS = 3  # of a verdict that came by itself, during which a key is taken to be meant for the screen before


class Ways(NamedTuple):
    """Where a player can go from a verdict."""

    onward: Deed
    retry: Deed
    hint: Deed


class VerdictDialog(Dialog):
    """The score, the stars, and what the next star takes."""

    NOTE_LINES = 0
    WIDTH = 72

    def __init__(self, level: Level, outcome: Outcome, news: str, ways: Ways, unasked: bool) -> None:
        super().__init__(level.title)
        self.level = level
        self.outcome = outcome
        self.news = news
        self.ways = ways
        self.opened = time.monotonic()
        self.unasked = unasked
        self.panel = Panel(lambda width, _: self._lines(width))

    def body(self) -> ComposeResult:
        self.panel.styles.height = len(self._lines(min(self.WIDTH, self.app.size.width) - 4))
        yield self.panel

    def on_mount(self) -> None:
        self.set_interval(BEAT, self.redraw, repeat=BEATS if self.outcome.stars else 1)

    @property
    def beat(self) -> int:
        return min(BEATS, int((time.monotonic() - self.opened) / BEAT) + 1)

    def _stars(self) -> Line:
        palette, lit = self.palette, min(self.beat, self.outcome.stars)
        sparks = [" "] * 12
        if lit == 3:  # the numbers only scramble
            sparks = [" ·~+"[(column * 7 + self.beat * 3) % 11 % 4] for column in range(12)]
        confetti = [span(f"{spark} ", palette.series[at % len(palette.series)]) for at, spark in enumerate(sparks)]
        stars = [span(" ★ " * lit, palette.gold), span(" ☆ " * (3 - lit), palette.muted)]
        return [*confetti[:6], span(" "), *stars, span("  "), *confetti[6:]]

    def _lines(self, width: int) -> list[Line]:
        level, palette = self.level, self.palette
        score, earned, remark = self.outcome
        face, cheer = FACES[earned]
        seeds = f", the mean of {len(SEEDS)} seeds" if KINDS[level.kind].over_seeds else ""
        lines = [
            centre(self._stars(), width),
            centre([span(face, palette.agent), span(f"  {cheer}", palette.bold)], width),
            [],
            *wrap(" ".join(filter(None, [f"{level.spell(score)}{seeds}.", self.news, remark])), width, palette.text),
        ]
        if earned < 3:
            lines.append([span(f"{'★' * (earned + 1)} takes {level.spell(level.stars[earned])}.", palette.muted)])
        if earned == 3 or (earned and not level.knobs):  # a debrief would give the knobs away
            lines += [[], *wrap(level.debrief, width, palette.accent)]
        if level.daily:
            share = [span(share_line(level, self.outcome), palette.bold)]
            lines += [[], [span("To share (c copies it):", palette.muted)], share]
        return [*lines, []]

    def keys(self) -> list[Key]:
        onward, retry, hint = (partial(self.choose, Choice("", way)) for way in self.ways)
        if self.outcome.stars == 3:
            keys = [key("enter n", onward, "Onward"), key("r", retry, "Play again"), key("h", hint)]
        else:
            keys = [key("enter r", retry, "Try again"), key("h", hint, "Hint"), key("n", onward, "Onward")]
        if self.level.daily:
            keys.append(key("c", partial(self.app.copy_to_clipboard, share_line(self.level, self.outcome))))
        return [*keys, key("escape q", self.close, "Look around")]

    def do(self, deed: Deed) -> None:
        if not self.unasked or self.beat > DEAF_BEATS:
            super().do(deed)
