"""See which line writes to a table, by looking at the tables after each line that can store."""

import dis
import sys
from collections import Counter
from collections.abc import Callable
from functools import cache
from types import CodeType, FrameType
from typing import Any

from qlterm.recording.scope import is_own
from qlterm.recording.tracks import Track, Tracks

TRIES = 12  # looks after a line such as `total += reward`, before it is taken to be of no interest
MOST_LINES = 200_000  # and calls without a step: the program has gone on to other things
Line = tuple[CodeType, int]


@cache
def _storing_lines(code: CodeType) -> dict[int, bool]:
    """Each with whether it stores by an index. The others change something in place, or set an attribute."""
    lines: dict[int, bool] = {}
    for step in dis.get_instructions(code):
        indexed = step.opname in ("STORE_SUBSCR", "STORE_SLICE")
        in_place = step.opname == "STORE_ATTR" or (step.opname == "BINARY_OP" and step.argrepr.endswith("="))
        if (indexed or in_place) and step.positions and (line := step.positions.lineno):
            lines[line] = indexed or lines.get(line, False)
    return lines


class Tracer:
    """A trace function, which is on only while steps are being recorded. It gives way to a debugger."""

    def __init__(self, tracks: Tracks, on_idle: Callable[[], object]) -> None:
        """`on_idle` is called when it switches itself off."""
        self.tracks, self.on_idle = tracks, on_idle
        self.on = False
        self._pending: dict[FrameType, int] = {}  # the storing line that each frame is on
        self._writes_to: dict[Line, list[Track]] = {}
        self._quiet = Counter[Line]()
        self._left = 0

    def start(self, frames: list[FrameType]) -> None:
        if sys.gettrace() is None:
            for frame in frames:
                frame.f_trace = self._on_line
            self.on, self._left = True, MOST_LINES
            sys.settrace(self._on_call)

    def stop(self) -> None:
        if self.on:
            sys.settrace(None)
            self.on = False
            self._pending.clear()

    def forget(self) -> None:
        """There is a new table, to which any line might write."""
        self._writes_to.clear()
        self._quiet.clear()

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._count()
        return self._on_line if self.on and is_own(frame.f_code.co_filename) and _storing_lines(frame.f_code) else None

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if line := self._pending.pop(frame, 0):
            self._after(frame, line)
        if event == "line":
            if frame.f_lineno in _storing_lines(frame.f_code):
                self._pending[frame] = frame.f_lineno
            self._count()
        return self._on_line

    def _count(self) -> None:
        self._left -= 1
        if not self._left:
            self.stop()
            self.on_idle()

    def _after(self, frame: FrameType, number: int) -> None:
        line = frame.f_code, number
        if known := self._writes_to.get(line):
            if self.tracks.look([track for track in known if track in self.tracks.all], frame, number):
                return
            if self._quiet[line] > TRIES:  # one line may serve two tables, as in Double Q-learning
                return
        elif self._quiet[line] > TRIES and not _storing_lines(frame.f_code)[number]:
            return
        others = [track for track in self.tracks.all if track not in (known or ())]
        changed = self.tracks.look(others, frame, number)
        self._writes_to[line] = [*(known or ()), *changed]
        self._quiet[line] += not changed
