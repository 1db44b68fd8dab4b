"""What narrows the app for a visitor: their own folder, under a quota, and only the worlds that we ship."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from qlterm.errors import QltermError
from qlterm.lab.workspace import UNFINISHED, Workspace
from qlterm.serve.limits import Limits
from qlterm.storage import library
from qlterm.worlds.catalog import open_world
from qlterm.worlds.names import BUILT_IN
from qlterm.worlds.options import WorldOptions
from qlterm.worlds.world import World

KNOWN_IDS = re.compile(r"(?i)(FrozenLake(8x8)?|CliffWalking(Slippery)?|Taxi|Blackjack|MountainCar|CartPole)(-v\d)?")


@dataclass(frozen=True)
class VisitorWorkspace(Workspace):
    """Takes no path and no module: only plain names, in the visitor's own folder."""

    def to_write(self, name: str, suffix: str = "") -> Path:
        if not re.fullmatch(r"\w[\w .+-]{0,79}", name.strip()):
            raise QltermError("On this shared machine a name is letters, digits, spaces, - and _, with no folder.")
        return super().to_write(name, suffix)

    def to_read(self, name: str) -> Path:
        return next((path for path in (self.to_write(name, ".npz"),) if path.is_file()), self.to_write(name))

    def world(self, name: str, **options: Unpack[WorldOptions]) -> World:
        name = name.strip()
        if lake := re.fullmatch(r"random:([0-9]{1,9})(:[0-9]+)?", name):
            self.check_side(int(lake[1]))
        elif name not in BUILT_IN and not KNOWN_IDS.fullmatch(name):
            if ":" in name or not (path := self.to_read(name)).is_file():
                raise QltermError("On this shared machine there are the built-in worlds, random lakes and your maps.")
            return open_world(path, **options)
        return open_world(name, **options)


def guard_write(limits: Limits, path: Path, size: int) -> None:
    """Every write passes here. The visitor's folder is the current one.

    Saves may fill three quarters of it, so that an autosave always fits once older ones have made way.
    A map that was still being edited as the app ended may go a little beyond that.
    """
    room, target = Path.cwd(), path.resolve()
    if not target.is_relative_to(room):
        raise QltermError("On this shared machine you can write only in your own folder.")

    def sizes(folder: Path) -> list[int]:
        return [file.stat().st_size for file in folder.rglob("*") if file.is_file() and file != target] + [size]

    full = QltermError(
        f"Sorry, your folder is full ({limits.megabytes:g} MB or {limits.files} saves). Save over an old file."
    )
    saved = sizes(room / VisitorWorkspace.folder)
    unasked = target.name.startswith(UNFINISHED) and target.suffix in (".map", ".toml")
    share, count = (0.8, 2 * limits.files) if unasked else (0.75, limits.files)
    if target.parent == room / VisitorWorkspace.folder and (
        sum(saved) > share * limits.megabytes * 1e6 or len(saved) > count
    ):
        raise full
    spare = [old for old in library.autosaves() if old.resolve() != target]
    while sum(sizes(room)) > limits.megabytes * 1e6:
        if not spare or size > limits.megabytes * 1e6:
            raise full
        spare.pop().unlink(missing_ok=True)
