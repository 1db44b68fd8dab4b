"""Play every answer to a level, or a sample of them, to learn where one answer stands among all."""

import random
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np

from qlterm.game import answers
from qlterm.game.goals import ROUNDING, Quantity
from qlterm.game.judging import SEEDS, Try
from qlterm.game.level import Level

FOLDER = Path(__file__).parent / "levels" / "census"
BARS = 24


class Spread(msgspec.Struct, frozen=True):
    """A histogram, with bars of equal width."""

    low: float
    high: float
    counts: list[int]
    best: float  # that is known, in the sample or not

    @classmethod
    def of(cls, values: list[float], best: float) -> "Spread":
        low, high = min(*values, best), max(*values, best)
        whole = all(value % 1 == 0 for value in values) and high - low < BARS
        spread = cls(low, high, [0] * (int(high - low) + 1 if whole else BARS), best)
        counts = np.bincount([spread.bar_of(value) for value in values], minlength=len(spread.counts))
        return cls(low, high, counts.tolist(), best)

    def bar_of(self, value: float) -> int:
        """A value beyond either end counts with the last bar there."""
        share = (value - self.low) / (self.high - self.low or 1)
        return max(0, min(int(share * len(self.counts)), len(self.counts) - 1))


class Census(msgspec.Struct, frozen=True):
    """What came of that. The level's aim is counted for every answer, and the rest for those that earn a star."""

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
        """What can truly be said of the score of an answer that has earned a star."""
        lead = quantity.rank(value) - quantity.rank(self.spreads[str(quantity)].best)
        if lead < -ROUNDING:
            return ""
        return "optimal" if self.complete else "a record" if lead > ROUNDING else "best known"


def take(level: Level, most: int, seeds: range = SEEDS) -> Census:
    """Of every answer, or else of `most` that are drawn at random. The level's solution counts only for the best."""
    total = answers.count(level)
    chosen = answers.every(level) if total <= most else islice(answers.drawn(level, random.Random(0)), most)
    by_stars, best = [0] * (len(level.stars) + 1), Try(level, level.start.read(level.solution), seeds)
    known = {quantity: [best.value(quantity)] if best.stars else [] for quantity in level.quantities}
    values: dict[Quantity, list[float]] = {quantity: [] for quantity in level.quantities}
    for answer in chosen:
        attempt = Try(level, answer, seeds)
        by_stars[attempt.stars] += 1
        best = max(best, attempt, key=_merit) if attempt.stars >= best.stars else best
        for quantity in level.quantities if attempt.stars else [level.aim]:
            values[quantity].append(attempt.value(quantity))
            known[quantity] += [attempt.value(quantity)] if attempt.stars else []
    spreads = {
        str(quantity): Spread.of(these, max(known[quantity] or these, key=quantity.rank))
        for quantity, these in values.items()
        if these
    }
    return Census(level.board, total, min(total, most), by_stars, spreads, str(best.answer))


def _merit(attempt: Try) -> tuple[int, float]:
    quantity = attempt.level.decider if attempt.stars else attempt.level.aim
    return attempt.stars, quantity.rank(attempt.value(quantity))


def path_of(level: Level) -> Path:
    return FOLDER / f"{level.key}.json"


def shipped(level: Level) -> Census | None:
    """The campaign comes with its censuses, which take minutes. One that is out of date is not used."""
    if not level.chapter or not path_of(level).is_file():
        return None
    census = msgspec.json.decode(path_of(level).read_bytes(), type=Census)
    return census if census.board == level.board else None
