"""What a diagnosis says, and how it spells its numbers."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from qlterm.analysis.scoring import Score
from qlterm.worlds.model import Model

Tone = Literal["good", "calm", "alarm"]


@dataclass(frozen=True)
class Mend:
    """A change to a run, after which it trains on."""

    label: str
    changes: dict[str, Any] = field(default_factory=dict, hash=False)  # to the options
    max_steps: int | None = None
    afresh: bool = False  # start again, with no options but `changes`
    tried: bool = False  # it was carried out on a copy, and helped
    gives: str = ""  # what the copy then scored
    bins: str | None = None  # these two go with `afresh`, as the table cannot stay
    ranges: str | None = None

    @property
    def for_world(self) -> dict[str, Any]:
        """The world options that it changes."""
        options = {"max_steps": self.max_steps, "bins": self.bins, "ranges": self.ranges}
        return {name: value for name, value in options.items() if value}

    @property
    def proof(self) -> str:
        return f"tried on a copy: {self.gives}" if self.tried else "untried"


@dataclass(frozen=True)
class Finding:
    """One claim about a run or a table. `line` fits on the screen, and `detail` gives the reasons."""

    cause: str
    tone: Tone
    line: str
    detail: str
    mend: Mend | None = None


def percent(share: float) -> str:
    """Never rounded to 0% or 100% unless it is that."""
    if share <= 0 or share >= 1 - 1e-9 or 0.095 <= share < 0.995:
        return f"{share:.0%}"
    return ">99%" if share > 0.5 else f"{share * 100:.2g}%" if share >= 1e-4 else "<0.01%"


def amount(value: float, digits: int = 3) -> str:
    if math.isinf(value):
        return "unbounded" if value > 0 else "an unbounded loss"
    return f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e9 else f"{value + 0.0:.{digits}g}"


def scored(model: Model, result: Score) -> str:
    return percent(result.success) if model.judged_by_wins else amount(result.expected_return)


def headline(model: Model, result: Score) -> str:
    """A score in two words."""
    return f"wins {percent(result.success)}" if model.judged_by_wins else f"return {result.expected_return:.4g}"
