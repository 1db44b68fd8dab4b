"""Play every answer to a level, or a sample of them, to learn where one answer stands among all."""

import random
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from qlterm.game import answers
from qlterm.game.goals import ROUNDING, Quantity, stars_earned
from qlterm.game.judging import Try
from qlterm.game.level import Level
from qlterm.game.pieces import Answer

FOLDER = Path(__file__).parent / "levels" / "census"
BARS = 24


class Played(NamedTuple):
    """An answer and its scores. Unless it does the level's job, those are only the ones that decide its stars."""

    answer: Answer
    values: dict[Quantity, float]

    def stars(self, level: Level) -> int:
        return stars_earned(level.stars, self.values.__getitem__)

    def is_done(self, level: Level) -> bool:
        return level.is_done(self.values.__getitem__)


class Spread(msgspec.Struct, frozen=True):
    """A histogram, with bars of equal width."""

    low: float
    high: float
    counts: list[int]
    best: float  # that is known, in the sample or not

    @classmethod
    def of(cls, values: list[float], best: float) -> "Spread":
        low, high = min([*values, best]), max([*values, best])
        whole = all(value % 1 == 0 for value in values) and high - low < BARS
        spread = cls(low, high, [0] * (int(high - low) + 1 if whole else BARS), best)
        counts = Counter(map(spread.bar_of, values))
        return cls(low, high, [counts[bar] for bar in range(len(spread.counts))], best)

    def bar_of(self, value: float) -> int:
        """A value beyond either end counts with the last bar there."""
        share = (value - self.low) / (self.high - self.low or 1)
        return max(0, min(int(share * len(self.counts)), len(self.counts) - 1))


class Census(msgspec.Struct, frozen=True):
    """What came of that. The level's aim is counted for every answer, and its costs for those that do its job."""

    board: str
    answers: int
    tried: int
    by_stars: list[int]
    spreads: dict[str, Spread]
    best: str  # the answer with most stars, and then the best score

    @property
    def complete(self) -> bool:
        """If so, its best scores are proved to be optimal."""
        return self.tried == self.answers

    def standing(self, quantity: Quantity, value: float) -> str:
        """What can truly be said of the score of an answer that does the job."""
        lead = quantity.rank(value) - quantity.rank(self.spreads[str(quantity)].best)
        if lead < -ROUNDING:
            return ""
        return "optimal" if self.complete else "a record" if lead > ROUNDING else "best known"


def take(level: Level, most: int) -> Census:
    """Of every answer, or else of `most` that are drawn at random."""
    few = answers.count(level) <= most
    chosen = answers.every(level) if few else islice(answers.drawn(level, random.Random(0)), most)
    return summary(level, [played(level, answer) for answer in chosen])


def played(level: Level, answer: Answer) -> Played:
    attempt = Try(level, answer)
    stars_earned(level.stars, attempt.value)  # which works out just the scores that decide them
    for quantity in level.quantities if level.is_done(attempt.value) else ():
        attempt.value(quantity)
    return Played(answer, attempt.values)


def summary(level: Level, plays: list[Played]) -> Census:
    """The level's own solution counts towards the best scores, but is in no histogram."""
    solution = played(level, level.start.read(level.solution))
    done = [play for play in plays if play.is_done(level)]
    known = [solution] * solution.is_done(level) + done
    spreads = {}
    for quantity in level.quantities:
        values = [play.values[quantity] for play in (plays if quantity == level.aim else done)]
        candidates = values * (quantity == level.aim) + [play.values[quantity] for play in known]
        if candidates and (quantity == level.aim or level.competes(quantity)):
            spreads[str(quantity)] = Spread.of(values, max(candidates, key=quantity.rank))
    winner = max(
        known, key=lambda it: (it.stars(level), level.decider.rank(it.values[level.decider])), default=solution
    )
    by_stars = np.bincount([play.stars(level) for play in plays], minlength=len(level.stars) + 1).tolist()
    return Census(level.board, answers.count(level), len(plays), by_stars, spreads, str(winner.answer))


def path_of(level: Level) -> Path:
    return FOLDER / f"{level.key}.json"


def shipped(level: Level) -> Census | None:
    """The campaign comes with its censuses, which take minutes. One that is out of date is not used."""
    if not level.chapter or not path_of(level).is_file():
        return None
    census = msgspec.json.decode(path_of(level).read_bytes(), type=Census)
    return census if census.board == level.board else None
