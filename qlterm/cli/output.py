"""How the commands print."""

import csv
import io
import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TextIO

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from qlterm.errors import QltermError, printable
from qlterm.storage import files
from qlterm.storage.files import TakenError, unused
from qlterm.words import inert

console = Console(markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str = "") -> None:
    console.print(printable(text), style=style, soft_wrap=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


@cache
def reserve_output() -> TextIO:
    """Standard output, for the document alone: whatever a user's environment prints goes to standard error."""
    reserved = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    return reserved


def emit(document: Any) -> None:
    """Strict JSON: a mean of nothing is null."""

    def finite(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: finite(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [finite(item) for item in value]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    print(json.dumps(finite(document)), file=reserve_output(), flush=True)


def write_out(out: Path, write: Callable[[Path, bool], None], force: bool, quiet: bool) -> None:
    """`write` takes a path, and whether it may replace it. If a file has appeared at `out`, this goes beside it."""
    try:
        write(out, force)
    except TakenError as error:
        write(beside := unused(out), False)
        raise TakenError(f"{error} The results are in {beside}.") from error
    if not quiet:
        say(f"Wrote {out}", "dim")


def check_marks(out: Path | None, force: bool) -> None:
    """Before any work is done."""
    if out:
        if out.suffix.lower() != ".csv":
            raise QltermError("Marks are written as CSV: end the name with .csv.")
        files.check_writable(out, replace=force)


def write_marks(out: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], force: bool, quiet: bool) -> None:
    writer = csv.DictWriter(text := io.StringIO(), columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: inert(cell) for name, cell in row.items()} for row in rows)
    data = text.getvalue().encode("utf-8-sig", "replace")  # the mark tells Excel that γ is no ANSI letter
    write_out(out, lambda path, replace: files.write(path, data, replace=replace), force, quiet)


def progress_bar() -> Progress:
    """On standard error, and only where that is a terminal."""
    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    quiet = not sys.stderr.isatty()
    return Progress(*columns, console=Console(stderr=True), transient=True, disable=quiet, refresh_per_second=5)
