"""Read and write the game's small JSON files. One that is damaged, or from a newer qlterm, is never written over."""

import json
from pathlib import Path
from typing import TypeVar

from msgspec import Struct, ValidationError, convert, to_builtins

from qlterm.errors import QltermError
from qlterm.storage import files
from qlterm.worlds.text import read_bytes

VERSION = 1
MAX_BYTES = 16 << 20


class Stamp(Struct, kw_only=True):
    """What every format of every such file has."""

    format: float


class DamagedError(QltermError):
    """The file is of no format that qlterm ever wrote."""


Stored = TypeVar("Stored", bound=Stamp)


def read(path: Path, empty: Stored) -> Stored:
    """In the form of `empty`, which also stands in for a file that is not there."""
    if not path.is_file():
        return empty
    text = read_bytes(path, MAX_BYTES)
    try:
        data = json.loads(text)
        if convert(data, Stamp, strict=False).format <= VERSION:
            return convert(data, type(empty), strict=False)
    except (ValueError, ValidationError, RecursionError) as error:
        raise DamagedError(f"{path.name} is damaged; it will be set aside when there is more to keep.") from error
    raise QltermError(f"A newer qlterm wrote {path.name}, so this one leaves it alone. Upgrade qlterm.")


def read_to_change(path: Path, empty: Stored) -> Stored:
    """Afresh, because another qlterm may have added to it."""
    try:
        return read(path, empty)
    except DamagedError:
        files.write_new(path.with_suffix(".damaged"), path.read_bytes())
        return empty


def write(path: Path, content: Stamp) -> None:
    files.write(path, json.dumps(to_builtins(content) | {"format": VERSION}, indent=1).encode())
