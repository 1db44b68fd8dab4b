"""What a check finds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from qlterm.checking.fitting import RuleReading
from qlterm.checking.samples import Worksheet
from qlterm.recording.events import Place

TITLES = {
    "q-learning": "Q-learning",
    "sarsa": "SARSA",
    "expected-sarsa": "Expected SARSA",
    "double-q": "Double Q-learning",
    "monte-carlo": "Monte Carlo",
    "n-step-sarsa": "n-step SARSA",
    "n-step-q": "n-step Q-learning",
    "sarsa-lambda": "SARSA(λ)",
    "q-lambda": "Q(λ)",
    "dyna-q": "Dyna-Q",
}
# What causes others comes before them.
KINDS = ("table", "no-update", "wrong-cell", "wrong-target", "wrong-formula", "terminal", "acting", "crash")


def rule_in_words(method: str | None, alpha: float | None, gamma: float | None) -> str:
    numbers = [f"{name} {value:g}" for name, value in (("α", alpha), ("γ", gamma)) if value is not None]
    return ", ".join([TITLES[method], *numbers]) if method else ""


class Flaw(NamedTuple):
    """A fault, before it is put into the words of a report."""

    kind: str
    what: str  # what the line does, or else the program, as in "uses argmax where max belongs"
    evidence: str
    fix: str
    place: Place | None = None
    step: int | None = None  # the first at which it shows


@dataclass
class Study:
    """What was made of a program, or of one of its tables."""

    method: str | None = None
    meant: str | None = None  # the method that it should be, if that is another
    alpha: float | None = None  # if it is constant
    gamma: float | None = None
    flaws: list[Flaw] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # what was not understood
    sheet: Worksheet | None = None
    reading: RuleReading | None = None  # of its one-step updates
    blanks: dict[str, float] = field(default_factory=dict)  # tables in which planted values would tell more
    may_be_sound: bool = False  # a sound reading fits, though so does a faulty one
    others: list["Study"] = field(default_factory=list)  # of the tables that it trains beside the one described
    wants_more: bool = False  # steps, which may yet show a fault
    stalled: tuple[Place, float] | None = None  # where it had been, for how many seconds, when it was stopped

    @property
    def verdict(self) -> str:
        return "faulty" if self.flaws else "unsure" if self.doubts or self.stalled or not self.method else "sound"

    @property
    def title(self) -> str:
        return TITLES.get(self.method or "", "the textbook")

    @property
    def rule(self) -> str:
        return rule_in_words(self.method, self.alpha, self.gamma)
