"""What the screen of every level has: its name and stars above, and below the board a strip for all that is said."""

from collections.abc import Callable
from typing import NamedTuple

from rich.style import Style

from qlterm.errors import QltermError
from qlterm.game import progress
from qlterm.game.level import Level, Outcome, Play
from qlterm.ui.keys import Key, key
from qlterm.ui.lines import Line, span, spread, wrap
from qlterm.ui.palette import Palette
from qlterm.ui.screens.game.rules import rules
from qlterm.ui.screens.page import Page
from qlterm.ui.widgets.panel import Panel

CHEERS = ("Not yet.", "That works.", "Nicely done.", "Perfect.")


class Visit(NamedTuple):
    """All that the screen of a level is given."""

    level: Level
    earned: int  # stars so far
    onward: Callable[[], object]  # opens whatever comes next
    plays: dict[str, Play]  # by level, so that one is found as it was left


class Said(NamedTuple):
    """Something for the strip."""

    text: str
    tone: str = "text"  # the name of a style of the palette
    stars: int | None = None  # if it is a verdict


def stars(earned: int, palette: Palette) -> Line:
    return [span("★" * earned, palette.gold), span("☆" * (3 - earned), palette.muted)]


class LevelScreen(Page):
    """Nothing is ever laid over the board."""

    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self.visit, self.level = visit, visit.level
        self.earned = visit.earned
        self.hints = 0  # given so far
        self.brief = [Said(self.level.brief)]
        self.said = self.brief
        self.first_line = 0  # of what is said, that is on screen
        self._next_line = 0  # the first that is not; 0 if all are
        self.status = Panel(self._status, id="status")
        self.strip = Panel(self._strip, id="strip")

    def counts(self) -> str:
        """For the right of the status line."""
        return ""

    def above_the_words(self, width: int) -> list[Line]:
        """Lines of its own at the top of the strip."""
        return []

    def _status(self, width: int, _: int) -> list[Line]:
        palette, level = self.palette, self.level
        left = [span(" GAME ", palette.cursor), span(f" {level.title} ", palette.bold), *stars(self.earned, palette)]
        return [
            spread([*left, span(f"  {level.idea}", palette.muted)], [span(f"{self.counts()} ", palette.text)], width)
        ]

    def _strip(self, width: int, height: int) -> list[Line]:
        own, said = self.above_the_words(width), [Said(f"! {self.trouble}", "alarm")] if self.trouble else self.said
        lines = [line for part in said for line in self._lines(part, width - 2)][
            0 if self.trouble else self.first_line :
        ]
        room = max(1, height - len(own))
        if self.has_class("roomy") and said is not self.brief:
            brief = self._lines(Said(self.level.brief, "muted"), width)
            lines = [*brief, *lines] if len(brief) + len(lines) <= room else lines
        self._next_line = self.first_line + room if len(lines) > room else 0
        if self._next_line:
            lines = [*lines[: room - 1], [*lines[room - 1], span(" …", self.palette.accent)]]
        return [*own, *lines]

    def _lines(self, said: Said, width: int) -> list[Line]:
        style: Style = getattr(self.palette, said.tone)
        if said.stars is None:
            return wrap(said.text, width, style)
        first, *others = wrap(f"*** {said.text}", width, style)
        return [[*stars(said.stars, self.palette), span(first[0].text[3:], style)], *others]

    def goal(self) -> Line:
        """In one line, for a level that counts one thing."""
        line = []
        for count, star in enumerate(self.level.stars, 1):
            line += [
                span(f"{'★' * count} ", self.palette.gold),
                span(f"{', '.join(map(str, star))}   ", self.palette.text),
            ]
        return line

    def say(self, *said: Said) -> None:
        self.said, self.first_line = list(said), 0

    def say_the_brief(self) -> None:
        self.said, self.first_line = self.brief, 0

    def level_keys(self) -> list[Key]:
        return [
            key("n", self._next, "Next" if self.earned else ""),
            key("h", self._hint, "Hint" if self.level.hints else ""),
            key("?", self._more, "More…" if self._next_line else "Rules" if self.said is self.brief else "Brief"),
            key("escape g", self.close, "Map"),
            key("q", self.app.leave),
        ]

    def _next(self) -> None:
        self.close()
        self.visit.onward()

    def _hint(self) -> None:
        if not self.level.hints:
            raise QltermError("This level has no hints.")
        number = self.hints % len(self.level.hints)
        self.hints += 1
        self.say(Said(f"Hint {number + 1} of {len(self.level.hints)}: {self.level.hints[number]}", "accent"))

    def _more(self) -> None:
        """The rest of what is being said; then the brief, and after that the rules and the keys."""
        if self._next_line:
            self.first_line = self._next_line
        elif self.said is self.brief:
            keys = [f"{line.shown} {line.help}" for line in self.keys() if line.help]
            self.say(*map(Said, rules(self.level)), *([Said(f"Keys: {'; '.join(keys)}.")] if keys else []))
        else:
            self.say_the_brief()

    def keep(self, outcome: Outcome) -> str:
        """Record it. Returns what to say of that."""
        try:
            return "A new best." if progress.record(self.level, outcome) and outcome.stars <= self.earned else ""
        except QltermError as error:
            return f"Your stars could not be kept. {error}"

    def announce(self, outcome: Outcome, *news: str) -> None:
        """The debrief waits for the last star, as it would give the trick away."""
        self.earned = max(self.earned, outcome.stars)
        words = " ".join(filter(None, [CHEERS[outcome.stars], *news, outcome.remark]))
        debrief = [Said(self.level.debrief, "accent")] if outcome.stars == len(self.level.stars) else []
        self.say(Said(words, "bold" if outcome.stars else "text", outcome.stars), *debrief)
