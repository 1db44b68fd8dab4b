"""The stars that a try earned, with a little celebration."""

import time
from collections.abc import Callable

from textual.app import ComposeResult

from qlterm.game.daily import share_line
from qlterm.game.judging import Outcome
from qlterm.game.level import Level
from qlterm.ui.dialogs.basic import Dialog
from qlterm.ui.lines import Line, centre, span, wrap
from qlterm.ui.page import Hints
from qlterm.ui.panel import Panel

FACES = (("~@~", "Brr. Not yet."), (" @ ", "Getting there!"), (" @/", "Nicely done!"), ("\\@/", "Perfect!"))
BEAT, BEATS = 0.25, 8  # a star lights on each


class Verdict(Dialog):
    NOTE_LINES = 0
    WIDTH = 72

    def __init__(self, level: Level, outcome: Outcome, news: str, then: Callable[[str], object], unasked: bool) -> None:
        """`then` gets n for the next level, r to try again, or h for that with a hint."""
        super().__init__(level.title)
        self.level, self.outcome, self.news, self.then = level, outcome, news, then
        self.opened, self.unasked, self.panel = time.monotonic(), unasked, Panel(lambda width, _: self._lines(width))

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
        sparks = [" ·~+"[(column * 7 + self.beat * 3) % 11 % 4 * (lit == 3)] for column in range(12)]
        confetti = [span(f"{spark} ", palette.series[at % len(palette.series)]) for at, spark in enumerate(sparks)]
        stars = [span(" ★ " * lit, palette.gold), span(" ☆ " * (3 - lit), palette.muted)]
        return [*confetti[:6], span(" "), *stars, span("  "), *confetti[6:]]

    def _lines(self, width: int) -> list[Line]:
        level, palette, (score, earned, remark) = self.level, self.palette, self.outcome
        (face, cheer), seeds = FACES[earned], ", the mean of 20 seeds" * (level.kind in ("tune", "rewards"))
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

    def keys(self) -> Hints:
        if self.outcome.stars == 3:
            return [("enter", "Onward"), ("r", "Play again"), ("esc", "Look around")]
        return [("enter", "Try again"), ("h", "Hint"), ("n", "Onward"), ("esc", "Look around")]

    def press(self, key: str) -> bool:
        if self.unasked and self.beat <= 3:
            return True
        key = {"enter": "n" if self.outcome.stars == 3 else "r", "q": "escape"}.get(key, key)
        if key == "c" and self.level.daily:
            self.app.copy_to_clipboard(share_line(self.level, self.outcome))
        elif key in ("n", "r", "h", "escape"):
            self.close()
            if key != "escape":
                self.then(key)
        return True
