"""`check`: the verdict on one program in full, or on many in a table."""

import math
import signal
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.padding import Padding
from rich.text import Text

from qlterm.api.checking import check_all
from qlterm.checking.examination import known_method
from qlterm.checking.report import Checked
from qlterm.checking.trial import Trial
from qlterm.cli.output import check_marks, console, emit, progress_bar, say, write_marks
from qlterm.errors import QltermError, printable

STYLES = {"fault": "bold red", "code": "cyan", "doubt": "yellow", "advice": "yellow", "remark": "dim"}
VERDICTS = {"sound": "green", "faulty": "red", "unsure": "yellow"}
MARKS = (
    "file",
    "verdict",
    "method",
    "alpha",
    "gamma",
    "kind",
    "line",
    "says",
    "success",
    "return",
    "optimal_return",
    "notes",
)


def run_check(
    scripts: Sequence[Path], arguments: Sequence[str], method: str | None, table: str | None, seconds: float | None,
    out: Path | None, keep: Path | None, force: bool, as_json: bool,
) -> None:  # fmt: skip
    check_marks(out, force)
    if seconds is not None and math.isnan(seconds):
        raise QltermError("--seconds takes a number.")
    if keep and keep.exists() and not keep.is_dir():
        raise QltermError(f"--keep takes a folder, and {keep} is a file.")
    for name in ("SIGTERM", "SIGHUP"):  # so that the programs and their scratch folders go too
        if number := getattr(signal, name, None):
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    trials = [Trial(script, arguments, known_method(method), table, seconds) for script in scripts]
    with progress_bar() as bar:
        results = list(bar.track(check_all(trials, keep), len(trials), description="checking"))
    if as_json:
        emit({"scripts": [result.document() for result in results]})
    elif len(results) == 1:
        _show_one(results[0])
    else:
        _show_table(results)
    if out:
        write_marks(out, MARKS, map(_marks, results), force, as_json)
    sys.exit(any(result.verdict != "sound" for result in results))


def _indented(text: str, style: str, indent: int) -> None:
    """Wrapped for a person, and in one line for a pipe."""
    if console.is_terminal:
        console.print(Padding(Text(printable(text), style), (0, 0, 0, indent), expand=False))
    else:
        say(" " * indent + text)


def _show_one(result: Checked) -> None:
    styles = STYLES | {"head": f"bold {VERDICTS[result.verdict]}"}
    for gap, role, text in result.spaced():
        if gap:
            say()
        _indented(text, styles.get(role, ""), 4 * (role == "code"))


def _show_table(results: list[Checked]) -> None:
    """A line for each program, and its fault or its doubt below."""
    names = [printable(result.file).replace("\n", "?") for result in results]
    width = min(40, max(map(len, names)))
    say(f"{'file':<{width}}  verdict  method", "dim")
    for name, result in zip(names, results, strict=True):
        verdict = Text(f"{result.verdict:<9}", VERDICTS[result.verdict])
        console.print(Text.assemble(f"{name:<{width}}  ", verdict, result.rule), soft_wrap=True)
        first = [fault.what for fault in result.faults] or result.doubts or [result.advice]
        if first[0]:
            _indented(first[0], "red" if result.faults else "yellow", 2)
    counts = Counter(result.verdict for result in results)
    say(
        "\n"
        + ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS)
        + ". Check one alone for all its notes."
    )


def _marks(result: Checked) -> dict[str, Any]:
    marks = {name: getattr(result, name) for name in MARKS[:5]} | {"notes": " ".join(result.notes)}
    if result.faults:
        first = result.faults[0]
        marks |= {"kind": first.kind, "line": first.line, "says": " ".join(fault.says for fault in result.faults)}
    if scores := result.exact:
        marks |= {"success": scores.success, "return": scores.expected_return, "optimal_return": scores.optimal_return}
    return marks
