"""Stars and best scores, kept in one small file."""

import json
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, ValidationError, convert, to_builtins

from qlterm.errors import QltermError
from qlterm.game.level import Level, Outcome
from qlterm.storage import files
from qlterm.worlds.text import read_bytes

VERSION = 1
NAME = "progress.json"


class Record(Struct, frozen=True):
    """A player's best at one level."""

    stars: Annotated[int, Meta(ge=0, le=3)]
    best: float


class Stamp(Struct):
    """What every format of the file has."""

    format: float


class Records(Stamp):
    """Format 1."""

    levels: dict[str, Record]


class DamagedError(QltermError):
    """The file is of no format that qlterm ever wrote."""


def read(folder: Path | None = None) -> dict[str, Record]:
    path = (folder or files.home()) / NAME
    if not path.is_file():
        return {}
    text = read_bytes(path, 4 << 20)
    try:
        data = json.loads(text)
        if convert(data, Stamp, strict=False).format <= VERSION:
            return convert(data, Records, strict=False).levels
    except (ValueError, ValidationError, RecursionError) as error:
        raise DamagedError(f"{NAME} is damaged; it will be set aside when you next earn a star.") from error
    raise QltermError(f"A newer qlterm wrote {NAME}, so this one leaves it alone. Upgrade qlterm.")


def record(level: Level, outcome: Outcome) -> bool:
    """Keep an outcome that earned a star, and say whether it is the best yet."""
    if not outcome.stars:
        return False
    path = files.home() / NAME
    try:
        records = read()  # afresh, because another qlterm may have added to it
    except DamagedError:
        files.write_new(path.with_suffix(".damaged"), path.read_bytes())
        records = {}
    old = records.get(level.key)
    if old and (outcome.score >= old.best if level.less_is_better else outcome.score <= old.best):
        return False
    records[level.key] = Record(max(outcome.stars, old.stars if old else 0), float(outcome.score))
    files.write(path, json.dumps(to_builtins(Records(VERSION, records)), indent=1).encode())
    return True
