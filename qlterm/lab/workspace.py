"""Turn the names that a person types in the app into files and worlds."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

from qlterm.analysis.audit import open_audited
from qlterm.errors import QltermError
from qlterm.lab.draft import Draft
from qlterm.storage import files
from qlterm.worlds.maps import MAX_SIDE
from qlterm.worlds.options import WorldOptions
from qlterm.worlds.world import World

UNFINISHED = "unfinished-map"


@dataclass(frozen=True)
class Workspace:
    """Anything goes on one's own machine. `qlterm.serve` narrows this for visitors."""

    folder: Path = Path("saves")
    workers: int | None = None  # for comparisons; None is every core
    side: int = MAX_SIDE
    # The editor's drafts, for as long as the last of them is neither applied nor saved.
    unfinished: list[Draft] = field(default_factory=list, compare=False)

    def check_side(self, side: int) -> None:
        if side > self.side:
            raise QltermError(f"Sorry, maps here can be at most {self.side} by {self.side}.")

    def to_write(self, name: str, suffix: str = "") -> Path:
        """A bare name lies in the saves folder. `suffix` is added unless it is there."""
        if not (name := name.strip().strip("'\"")) or not name.isprintable() or name[-1] in "/\\":
            raise QltermError("Type a name for the file.")
        if len(name.encode()) > 1000 or len(Path(name).name.encode()) > 240:
            raise QltermError("That name is too long.")
        path = Path(name if name.lower().endswith(suffix) else name + suffix)
        return Path.home().joinpath(*path.parts[1:]) if path.parts[:1] == ("~",) else self.folder / path

    def to_read(self, name: str) -> Path:
        """In the saves folder if it is there, or else from the current one."""
        places = self.to_write(name), self.to_write(name, ".npz"), Path(name.strip().strip("'\""))
        return next((place for place in places if place.is_file()), places[0])

    def world(self, name: str, **options: Unpack[WorldOptions]) -> World:
        path = self.to_read(name)
        return open_audited(path if path.is_file() and path.suffix else name.strip(), **options)

    def keep_unfinished(self) -> str:
        """The app is ending and cannot ask. Returns what to tell the user: at worst, the map itself."""
        if not self.unfinished:
            return ""
        suffix, text = self.unfinished[-1].file()
        self.unfinished.clear()
        for folder in (self.folder, files.home()):
            with suppress(QltermError):
                path = files.write_new(folder / f"{UNFINISHED}{suffix}", text.encode())
                return f"The map that you were editing is in {path}."
        return f"The map that you were editing could not be saved. Here it is:\n{text}"

    @property
    def label(self) -> str:
        return f"{self.folder}/"

    def maps(self) -> list[Path]:
        """The worlds that the editor has saved here."""
        return sorted([*self.folder.glob("*.toml"), *self.folder.glob("*.map")])
