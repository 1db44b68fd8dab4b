"""Read a script or a notebook as one text of Python."""

import ast
import importlib.util
import json
import re
from pathlib import Path
from typing import NamedTuple

from qlterm.errors import QltermError

MOST_BYTES = 100 << 20  # a notebook keeps its pictures
TIMERS = re.compile(r"%%?(time|timeit|capture|prun)\b ?")  # magics whose code is meant to run
SHELL_LINE = re.compile(r"(\s*)(?:[!%?]|\w+ *= *[!%]|(?:pip|conda) install )")


class Program(NamedTuple):
    """The text to run. A notebook's cells stand one after the other."""

    text: str
    cells: tuple[tuple[int, int], ...] = ()  # the first line of each cell of code, and its number among all cells
    skipped: int = 0  # shell lines and magics

    def where(self, line: int) -> tuple[int | None, int]:
        """The cell that has a line, if this is a notebook, and the line within that."""
        first, cell = max(((first, cell) for first, cell in self.cells if first <= line), default=(1, None))
        return cell, line - first + 1


def read_program(path: Path) -> Program:
    if path.suffix.lower() not in (".py", ".ipynb"):
        raise QltermError(f"{path} is no program: qlterm runs .py and .ipynb files. `qlterm eval` grades a table.")
    if not path.is_file():
        raise QltermError(f"{path} is not a file." if path.exists() else f"There is no file {path}.")
    try:
        if path.stat().st_size > MOST_BYTES:
            raise QltermError(f"{path} is too large: the limit for a program is {MOST_BYTES >> 20} MB.")
        data = path.read_bytes()
    except OSError as error:
        raise QltermError(f"Cannot read {path}: {error.strerror}.") from error
    if path.suffix.lower() == ".ipynb":
        return _notebook(path, data)
    try:
        return Program(importlib.util.decode_source(data))
    except (SyntaxError, UnicodeError) as error:
        raise QltermError(f"Python cannot read {path.name}: save it as UTF-8.") from error


def _notebook(path: Path, data: bytes) -> Program:
    lines: list[str] = []
    cells, skipped = [], 0
    try:
        for number, cell in enumerate(json.loads(data)["cells"], 1):
            if cell["cell_type"] == "code":
                own = "".join(cell["source"]).splitlines()
                kept = _python_in(own)
                cells.append((len(lines) + 1, number))
                skipped += sum(old != new for old, new in zip(own, kept, strict=True))
                lines += kept
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise QltermError(f"{path.name} is not a Jupyter notebook, or is damaged.") from error
    return Program("\n".join(lines) + "\n", tuple(cells), skipped)


def _python_in(cell: list[str]) -> list[str]:
    """Line for line, so that their numbers stay."""
    if tree_of("\n".join(cell)):
        return cell
    if cell[0].startswith("%%"):
        return ["", *_python_in(cell[1:])] if TIMERS.match(cell[0]) else [""] * len(cell)
    timed = [TIMERS.sub("", line, count=1) if line.lstrip().startswith("%") else line for line in cell]
    return [f"{shell[1]}pass" if (shell := SHELL_LINE.match(line)) else line for line in timed]


def tree_of(text: str) -> ast.Module | None:
    """None if it is not Python."""
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
