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
    """Keep an outcome that earned a star, and say whether it has more stars or a better score than any before."""
    if not outcome.stars:
        return False
    path = files.home() / NAME
    records = stored.read_to_change(path, Records({}, format=stored.VERSION))
    old = records.levels.get(level.key)
    scores = [float(outcome.score)] if not old or old.best_at(level) is None else [old.best, float(outcome.score)]
    new = Record(max(outcome.stars, old.stars if old else 0), max(scores, key=level.decider.rank), level.board)
    if new == old:
        return False
    records.levels[level.key] = new
    stored.write(path, records)
    return True
