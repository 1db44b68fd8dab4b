"""Stars and best scores, kept in one small file."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from qlterm.game import stored
from qlterm.game.level import Level, Outcome
from qlterm.storage import files

NAME = "progress.json"


class Record(Struct, frozen=True, omit_defaults=True):
    """A player's best at one level. Its stars stay even if the level changes."""

    stars: Annotated[int, Meta(ge=0, le=3)]
    best: float
    board: str = ""  # the level's, when that score was made

    def best_at(self, level: Level) -> float | None:
        return self.best if self.board == level.board else None


class Records(stored.Stamp):
    """Format 1."""

    levels: dict[str, Record]


def read(folder: Path | None = None) -> dict[str, Record]:
    return stored.read((folder or files.home()) / NAME, Records({}, format=stored.VERSION)).levels


def record(level: Level, outcome: Outcome) -> bool:
    """Keep an outcome that earned a star, and say whether it is the best yet: by its stars, and then by its score."""
    if not outcome.stars:
        return False
    path = files.home() / NAME
    records = stored.read_to_change(path, Records({}, format=stored.VERSION))
    old = records.levels.get(level.key)
    if old and outcome.stars <= old.stars:
        best, rank = old.best_at(level), level.decider.rank
        if outcome.stars < old.stars or (best is not None and rank(outcome.score) <= rank(best)):
            return False
    records.levels[level.key] = Record(outcome.stars, float(outcome.score), level.board)
    stored.write(path, records)
    return True
