"""Autosaves, and the list of everything there is to load."""

import secrets
import time
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from qlterm.errors import QltermError
from qlterm.storage import saves
from qlterm.storage.arrays import Archive
from qlterm.storage.files import examples, home
from qlterm.worlds.programs import is_named_by

KEPT = 50
KEPT_BYTES = 4 << 30  # which only large MDPs come near
TABLES = (".npz", ".npy", ".pkl", ".pickle", ".csv", ".tsv", ".json", ".txt", ".xlsx", ".joblib")


class Entry(NamedTuple):
    """One line of the load dialog."""

    path: Path
    shelf: str
    modified: float
    world: str = ""
    episodes: int | None = None
    score: str = ""


def new_autosave() -> Path:
    """A name that no other run, in this process or another, will have."""
    return home() / "autosaves" / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}.npz"


def _newest_first(folder: Path, suffixes: tuple[str, ...]) -> list[tuple[float, Path]]:
    found = []
    with suppress(OSError):
        for path in folder.iterdir():
            with suppress(OSError):  # another copy of qlterm may be pruning
                if path.suffix.lower() in suffixes and path.is_file():
                    found.append((path.stat().st_mtime, path))
    return sorted(found, reverse=True)


def autosaves() -> list[Path]:
    return [path for _, path in _newest_first(home() / "autosaves", (".npz",))]


def latest_autosave(program: str | None = None) -> Path:
    """With a `program` such as my_env.py:KeyDoor, the latest of that world."""
    for path in autosaves():
        with suppress(OSError, *saves.FAULTS), path.open("rb") as file:
            if program is None or is_named_by(program, saves.describe(Archive(file)).world.name):
                return path
    if program:
        raise QltermError(f"There is no autosave of {program} to continue.")
    raise QltermError("There is no autosave to continue yet. Start a run with `qlterm`.")


def prune() -> None:
    """Drop all but the latest autosaves, and the drafts that a killed process left an hour or more ago."""
    drafts = [path for age, path in _newest_first(home() / "autosaves", (".part",)) if age < time.time() - 3600]
    saved = autosaves()
    with suppress(OSError):
        sizes = accumulate(path.stat().st_size for path in saved[:KEPT])
        drafts += [path for path, size in zip(saved, sizes, strict=False) if size > KEPT_BYTES]
    for path in saved[KEPT:] + drafts:
        with suppress(OSError):
            path.unlink()


def entries(folder: Path) -> list[Entry]:
    shelves = {"saved": folder, "autosave": home() / "autosaves", "example": examples()}
    return [
        _describe(Entry(path, shelf, modified))
        for shelf, place in shelves.items()
        for modified, path in _newest_first(place, TABLES)
    ]


def is_saved_policy(path: Path) -> bool:
    return _describe(Entry(path, "", 0)).episodes is not None


def _describe(entry: Entry) -> Entry:
    try:
        with entry.path.open("rb") as file:
            if file.read(2) == b"PK" and saves.is_save(archive := Archive(file)):
                about = saves.describe(archive)
                return entry._replace(world=about.title, episodes=about.cursor.episode, score=about.score)
    except (OSError, *saves.FAULTS):
        return entry._replace(world="(cannot be read)")
    return entry._replace(world="(a table to import)")
