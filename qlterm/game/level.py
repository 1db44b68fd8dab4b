"""A level, and the type of a kind of level."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from qlterm.errors import QltermError
from qlterm.learning.run import Run
from qlterm.worlds.world import GRID, World

MOST_STEPS = 1_000_000  # of one learner in a level
COINS = "A rewards level, and no other, has `coins` to place and a knob called coin."


class Measure(NamedTuple):
    """What a level's score counts."""

    label: str
    less_is_better: bool = False
    most: float | None = None  # that can be scored; a score of at most 1 is shown as a percentage
    of: Callable[[Run], float] | None = None  # for a measure of a learner: trains it, and scores it


class Outcome(NamedTuple):
    """What came of one try at a level."""

    score: float
    stars: int
    remark: str = ""


@dataclass(frozen=True, eq=False)
class Level:
    """As read from its file. docs/game.md says what each key means."""

    key: str  # under which progress is kept
    title: str
    idea: str
    kind: str
    brief: str
    debrief: str
    stars: list[float]  # the scores that earn one, two and three
    world: World
    measure: Measure
    hints: list[str] = field(default_factory=list)
    nudges: list[dict[str, Any]] = field(default_factory=list)  # what to `say` after a try with these knob values
    settings: dict[str, Any] = field(default_factory=dict)
    knobs: dict[str, list[Any]] = field(default_factory=dict)  # the values on offer; the first is the start
    coins: int = 0  # how many may be placed
    solution: dict[str, Any] = field(default_factory=dict)  # for tests; the game never reads it

    @property
    def less_is_better(self) -> bool:
        return self.measure.less_is_better

    @property
    def daily(self) -> bool:
        return bool(re.fullmatch(r"daily-\d+-\d+-\d+", self.key))

    def nudge(self, values: dict[str, Any]) -> str:
        fitting = (
            nudge for nudge in self.nudges if all(values[name] in nudge[name] for name in nudge.keys() - {"say"})
        )
        return next((" ".join(nudge["say"].split()) for nudge in fitting), "")

    def stars_for(self, score: float) -> int:
        return sum(score <= bar + 1e-9 if self.less_is_better else score >= bar - 1e-9 for bar in self.stars)

    def figure(self, score: float) -> str:
        if self.measure.most == 1:
            return f"{score:.0%}"
        return f"{score:,.0f}" if abs(score) >= 100 else f"{score:.3g}"

    def spell(self, score: float) -> str:
        return f"{self.figure(score)} {self.measure.label}"


class Play:
    """A subclass is a kind of level, and an instance is one player's go at a level of that kind."""

    measures: ClassVar[dict[str, Measure]]  # by their names in a level file; the first is the default
    over_seeds: ClassVar[bool] = False  # its score is a mean over `judging.SEEDS`

    def __init__(self, level: Level) -> None:
        self.level = level

    @classmethod
    def check(cls, level: Level) -> None:
        """Refuse a level that cannot be played in this way."""
        cls.require_own_map(level)
        cls.refuse_coins(level)

    @staticmethod
    def require_own_map(level: Level) -> None:
        if level.world.recipe.env_id != GRID:
            raise QltermError(f"A {level.kind} level needs a map of its own under [world].")

    @staticmethod
    def refuse_coins(level: Level) -> None:
        if "coin" in level.knobs:
            raise QltermError(COINS)
