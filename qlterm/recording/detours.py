"""Give every path outside the scratch folder a twin within, which takes all that a program would do to it."""

import builtins
import io
import os
import shutil
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from qlterm.recording.events import Job
from qlterm.recording.scope import is_own

TABLES = (".npy", ".npz", ".pkl", ".pickle", ".csv")
# By function, how many of its first arguments are paths that it changes.
CHANGING = {"remove": 1, "unlink": 1, "rmdir": 1, "mkdir": 1, "chmod": 1, "utime": 1, "rename": 2, "replace": 2}


class Detours:
    """Python's own functions for files take them. A library that opens files in C does not, nor does a shell."""

    def __init__(self, job: Job) -> None:
        self.scratch, self.origin = Path(job.scratch), Path(job.origin)
        self.copy = Path(job.script).parent
        self.read_files = False  # it may have loaded a table
        self._open, self._mkdir = io.open, os.mkdir
        self._changed: set[Path] = set()  # from then on their twins are the truth, even if those are gone

    def install(self) -> None:
        builtins.open = io.open = self.open
        for name, paths in CHANGING.items():
            setattr(os, name, self._detouring(getattr(os, name), paths, self._to_change))
        shutil.rmtree = self._detouring(shutil.rmtree, 1, self._to_change)  # type: ignore[assignment]
        for name in ("stat", "listdir"):
            setattr(os, name, self._detouring(getattr(os, name), 1, self._to_read))

    def open(self, file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        if isinstance(file, str | os.PathLike):
            path, writing = _absolute(file), bool(set(mode) & set("wax+"))
            near = path.is_relative_to(self.scratch) or path.suffix in TABLES
            self.read_files |= near and not writing and is_own(str(path)) and path.suffix != ".py"
            file = self._to_change(file) if writing else self._to_read(file)
        return self._open(file, mode, *arguments, **options)

    def _detouring(self, function: Callable[..., Any], paths: int, detour: Callable[[Any], Any]) -> Callable[..., Any]:
        @wraps(function)
        def detouring(*arguments: Any, **options: Any) -> Any:
            if any(value is not None for name, value in options.items() if name.endswith("dir_fd")):
                return function(*arguments, **options)
            given = (detour(one) if isinstance(one, str | os.PathLike) else one for one in arguments[:paths])
            return function(*given, *arguments[paths:], **options)

        return detouring

    def _to_read(self, file: Any) -> Any:
        return self._twin(path) or file if self._changed and (path := _absolute(file)) in self._changed else file

    def _to_change(self, file: Any) -> Any:
        """The first time, its twin is made like it."""
        if (twin := self._twin(path := _absolute(file))) is None:
            return file
        for real, folder in reversed(list(zip((path, *path.parents), (twin, *twin.parents), strict=False))):
            if real not in self._changed and not os.path.lexists(folder) and os.path.isdir(real):  # noqa: PTH112
                self._mkdir(folder)
        if path not in self._changed and not os.path.lexists(twin) and os.path.isfile(path):  # noqa: PTH113
            with self._open(path, "rb") as source, self._open(twin, "wb") as copy:
                shutil.copyfileobj(source, copy)
        self._changed.add(path)
        return twin

    def _twin(self, path: Path) -> Path | None:
        """None for a path that needs none: one in the scratch folder, a device, or a library's own."""
        device = path.parts[1:2] in (("dev",), ("proc",)) or path.name == "nul"
        if path.is_relative_to(self.scratch) or device or not is_own(str(path)) or "matplotlib" in path.parts[-2:]:
            return None
        if path.is_relative_to(self.origin):
            return self.copy / path.relative_to(self.origin)
        return self.scratch / "elsewhere" / path.relative_to(path.anchor)


def _absolute(file: Any) -> Path:
    return Path(os.path.abspath(file))  # noqa: PTH100 (a link is not to be followed)
