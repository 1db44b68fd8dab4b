"""A level, and the type of a kind of level."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from qlterm.errors import QltermError
from qlterm.game.goals import Measure, Quantity, Star, stars_earned
from qlterm.game.pieces import Answer
from qlterm.lab.draft import Draft
from qlterm.worlds.model import Model
from qlterm.worlds.world import GRID, World

MOST_STEPS = 1_000_000  # of one learner in a level
COSTS = ("pieces", "turns", "steps", "falls")


class Outcome(NamedTuple):
    """What came of one try at a level."""

    score: float  # its `Level.decider`
    stars: int
    remark: str = ""


class Team(NamedTuple):
    """A way of learning, on a map. A level with several asks for one answer that suits them all."""

    name: str
    world: World
    draft: Draft  # that world, as pieces and knobs change it
    settings: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Level:
    """As read from its file. docs/levels.md says what each key means."""

    key: str  # under which progress is kept
    board: str  # changes with its rules, after which an earlier score no longer compares; empty if the key does
    title: str
    idea: str
    kind: str
    brief: str
    debrief: str
    stars: list[Star]
    teams: list[Team]
    chapter: str = ""
    scores: list[Quantity] = field(default_factory=list)  # that compete, beside what the stars ask for
    hints: list[str] = field(default_factory=list)
    nudges: list[dict[str, Any]] = field(default_factory=list)  # what to `say` after a try with these knob values
    knobs: dict[str, list[Any]] = field(default_factory=dict)  # the values on offer; the first is the start
    pieces: dict[str, int] = field(default_factory=dict)  # how many of each may be placed
    start: Answer = field(default_factory=Answer)
    shows: str = "walkers"
    clumsy: bool = False
    shuffle: bool = False
    sign_hope: float = 1.0
    dream_cost: float = 0.0
    tries: int | None = None  # that count
    solution: str = ""

    @property
    def world(self) -> World:
        return self.teams[0].world

    @property
    def aim(self) -> Quantity:
        """What the first star asks for first."""
        return self.stars[0][0].quantity

    @property
    def decider(self) -> Quantity:
        """What tells two tries with as many stars apart."""
        return self.stars[-1][-1].quantity

    @cached_property
    def quantities(self) -> list[Quantity]:
        """All that it counts."""
        asked = [demand.quantity for star in self.stars for demand in star]
        return list(dict.fromkeys([*asked, *(score for score in self.scores if str(score) not in map(str, asked))]))

    @cached_property
    def job(self) -> Star:
        """All that the stars ask for, whatever it costs. Scores compete among the answers that do this."""
        return tuple(demand for star in self.stars for demand in star if not self.competes(demand.quantity))

    def competes(self, quantity: Quantity) -> bool:
        return quantity.name in (*COSTS, *(score.name for score in self.scores))

    def is_done(self, value_of: Callable[[Quantity], float]) -> bool:
        return stars_earned([self.stars[0], self.job], value_of) == 2

    def ladder(self, knob: str) -> list[Any]:
        """Its values, in the order in which it turns."""
        values = self.knobs[knob]
        return values if isinstance(values[0], str) else sorted(values)

    def nudge(self, values: dict[str, Any]) -> str:
        fitting = (
            nudge for nudge in self.nudges if all(values[name] in nudge[name] for name in nudge.keys() - {"say"})
        )
        return next((" ".join(nudge["say"].split()) for nudge in fitting), "")

    def outcome(self, score: float, remark: str = "") -> Outcome:
        """In a level that counts only one thing."""
        return Outcome(score, stars_earned(self.stars, lambda _: score), remark)


def model_of(world: World) -> Model:
    assert world.model is not None  # a level is refused without one
    return world.model


class Play:
    """A subclass is a kind of level, and an instance is one player's go at a level of that kind."""

    measures: ClassVar[dict[str, Measure]]  # by their names in a level file; the first is the default

    def __init__(self, level: Level) -> None:
        self.level = level

    @classmethod
    def measures_in(cls, worlds: list[World]) -> dict[str, Measure]:
        """Some worlds have more that can be counted."""
        return cls.measures

    @classmethod
    def check(cls, level: Level) -> None:
        """Refuse a level that cannot be played in this way."""
        if level.world.recipe.env_id != GRID:
            raise QltermError(f"A {level.kind} level needs a map of its own under [world].")
        if level.pieces or len(level.teams) > 1:
            raise QltermError(f"A {level.kind} level has no pieces and no teams.")
