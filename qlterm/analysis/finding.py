"""What a diagnosis is made from, and what it says."""

from dataclasses import dataclass, field
from typing import Any, Literal

from qlterm.analysis.exact import Score, Solution
from qlterm.learning.run import Run
from qlterm.learning.settings import Settings
from qlterm.worlds.model import Model


@dataclass(frozen=True)
class Mend:
    label: str
    changes: dict[str, Any] = field(default_factory=dict)  # to the options
    max_steps: int | None = None
    afresh: bool = False  # start again with `auto`, because nothing in the table is worth keeping


@dataclass(frozen=True)
class Finding:
    cause: str
    tone: Literal["good", "calm", "alarm"]
    line: str
    detail: str
    mend: Mend | None = None


@dataclass(frozen=True, eq=False)
class Evidence:
    run: Run
    model: Model
    own: Score
    solution: Solution
    auto: Settings  # what `auto` would choose here
    mature: bool  # it has had time enough to be judged
    over: bool  # no more learning is coming


def percent(share: float) -> str:
    """Never rounded to 0% or 100% unless it is that."""
    if share <= 0 or share >= 1 - 1e-9 or 0.095 <= share < 0.995:
        return f"{share:.0%}"
    return ">99%" if share > 0.5 else f"{share * 100:.2g}%" if share >= 1e-4 else "<0.01%"


def scored(model: Model, result: Score) -> str:
    return percent(result.success) if model.judged_by_wins else f"{result.expected_return:.3g}"
