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
CHANGING = {"remove": 1, "unlink": 1, "rmdir": 1, "mkdir": 1, "rename": 2, "replace": 2}


class Detours:
    """Python's own functions for files take them. A library that opens files in C does not."""

    def __init__(self, job: Job) -> None:
        self.scratch, self.origin = Path(job.scratch), Path(job.origin)
        self.copy = Path(job.script).parent
        self.read_files = False  # it may have loaded a table
        self._open, self._mkdir = io.open, os.mkdir

    def install(self) -> None:
        builtins.open = io.open = self.open  # type: ignore[assignment]
        for name, paths in CHANGING.items():
            setattr(os, name, self._changing(getattr(os, name), paths))
        shutil.rmtree = self._changing(shutil.rmtree, 1)  # type: ignore[assignment]

    def open(self, file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        if isinstance(file, str | os.PathLike):
            path, writing = _absolute(file), bool(set(mode) & set("wax+"))
            near = path.is_relative_to(self.scratch) or path.suffix in TABLES
            self.read_files |= near and not writing and is_own(str(path)) and path.suffix != ".py"
            if (twin := self._twin(path)) and (writing or twin.exists()):
                file = self._prepared(path, twin, whole="w" not in mode) if writing else twin
        return self._open(file, mode, *arguments, **options)

    def _changing(self, function: Callable[..., Any], paths: int) -> Callable[..., Any]:
        @wraps(function)
        def changing(*arguments: Any, **options: Any) -> Any:
            if any(value is not None for name, value in options.items() if name.endswith("dir_fd")):
                return function(*arguments, **options)
            return function(*map(self._detour, arguments[:paths]), *arguments[paths:], **options)

        return changing

    def _detour(self, file: Any) -> Any:
        twin = self._twin(_absolute(file)) if isinstance(file, str | os.PathLike) else None
        return self._prepared(_absolute(file), twin, whole=True) if twin else file

    def _twin(self, path: Path) -> Path | None:
        """None for a path that needs none: one in the scratch folder, a device, or a library's own."""
        device = path.parts[1:2] in (("dev",), ("proc",)) or path.name == "nul"
        if path.is_relative_to(self.scratch) or device or not is_own(str(path)) or "matplotlib" in path.parent.name:
            return None
        if path.is_relative_to(self.origin):
            return self.copy / path.relative_to(self.origin)
        return self.scratch / "elsewhere" / path.relative_to(path.anchor)

    def _prepared(self, path: Path, twin: Path, whole: bool) -> Path:
        """With the folders that the real one has; and if it is to be `whole`, with its content."""
        for depth, folder in reversed(list(enumerate(twin.parents))):
            if not folder.exists() and (depth >= len(path.parents) or path.parents[depth].is_dir()):
                self._mkdir(folder)
        if not twin.exists() and path.is_dir():
            self._mkdir(twin)
        elif whole and not twin.exists() and path.is_file():
            with self._open(path, "rb") as real, self._open(twin, "wb") as copy:
                shutil.copyfileobj(real, copy)
        return twin


def _absolute(file: Any) -> Path:
    return Path(os.path.abspath(file))  # noqa: PTH100 (a link is not to be followed)
