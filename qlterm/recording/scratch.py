"""The copy of a program's folder in which it works, so that it can damage nothing that it saved before."""

import os
import shutil
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MOST_FILES = 2000
MOST_BYTES = 200 << 20
LEFT_OUT = {"__pycache__", "node_modules", "site-packages"}


class Scratch:
    """A temporary folder. The copy lies one level down, so that `..` is within it too."""

    def __init__(self, script: Path) -> None:
        self.origin = script.resolve().parent
        self._folder = tempfile.TemporaryDirectory(prefix="qlterm-", ignore_cleanup_errors=True)
        self.root = Path(self._folder.name).resolve()
        self.copy = self.root / "work" / (self.origin.name or "root")
        self.script = self.copy / script.resolve().name
        self.temporary = self.root / "tmp"
        self.temporary.mkdir()
        self.copy.mkdir(parents=True)
        shutil.copyfile(script, self.script)
        self.complete = self._fill()
        self._stamps = dict(self._files())

    def _fill(self) -> bool:
        """What is nearest and smallest comes first. False if not all of it fitted."""
        folders, complete = deque([self.origin]), True
        files, room = MOST_FILES, MOST_BYTES
        while folders and files > 0:
            folder = folders.popleft()
            twin = self.copy / folder.relative_to(self.origin)
            twin.mkdir(exist_ok=True)
            sized = []
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_file():
                        sized.append((not entry.name.endswith(".py"), entry.stat().st_size, entry.name))
                    elif entry.is_dir(follow_symlinks=False) and self._is_wanted(Path(entry.path)):
                        folders.append(Path(entry.path))
            for _, size, name in sorted(sized):
                if size > room or files <= 0:
                    complete = False
                    continue
                files, room = files - 1, room - size
                with suppress(OSError):
                    shutil.copyfile(folder / name, twin / name)
            files -= 1
        return complete and not folders

    def _is_wanted(self, folder: Path) -> bool:
        hidden = folder.name.startswith((".", "qlterm-")) or folder.name in LEFT_OUT
        return not (hidden or (folder / "pyvenv.cfg").exists())

    def _files(self) -> Iterator[tuple[Path, tuple[int, int]]]:
        for folder, _, names in os.walk(self.root):
            for path in (Path(folder, name) for name in names):
                with suppress(OSError):
                    if not path.is_symlink() and path.is_file():
                        yield path, (path.stat().st_mtime_ns, path.stat().st_size)

    def growth(self) -> int:
        """The bytes that the program has added."""
        return sum(size - self._stamps.get(path, (0, 0))[1] for path, (_, size) in self._files())

    def written(self) -> dict[str, Path]:
        """The files that the program has made or changed, by their names within its folder."""
        changed = [path for path, stamp in self._files() if self._stamps.get(path) != stamp]
        return {
            path.relative_to(self.copy).as_posix() if path.is_relative_to(self.copy) else path.name: path
            for path in sorted(changed)
            if not path.is_relative_to(self.temporary)
        }

    def remove(self) -> None:
        self._folder.cleanup()
