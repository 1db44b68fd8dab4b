"""One line of progress for a long call, in a terminal or a notebook."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from qlterm.effort import stoppable

PATIENCE = 1.5  # seconds before it shows
INTERVAL = 0.25
WIDTH = 20


class ProgressLine:
    """It draws itself again, on standard error, each time that it is told something."""

    def __init__(self, doing: str, wanted: bool) -> None:
        self.doing, self.wanted = doing, wanted
        self.began = time.monotonic()
        self.due = self.began + PATIENCE
        self.shown = 0  # letters
        self.share: float | None = None

    def reach(self, share: float) -> None:
        self.share = share
        self.draw()

    def draw(self) -> None:
        if not self.wanted or (now := time.monotonic()) < self.due:
            return
        self.due = now + INTERVAL
        bar = "" if self.share is None else f" [{'#' * round(self.share * WIDTH):.<{WIDTH}}] {self.share:.0%}"
        self.write(f"{self.doing}{bar} {now - self.began:.0f} s")

    def write(self, text: str) -> None:
        print(f"\r{text.ljust(self.shown)}", end="" if text else "\r", file=sys.stderr, flush=True)
        self.shown = len(text)


@contextmanager
def progress_line(doing: str, wanted: bool | None) -> Iterator[ProgressLine]:
    """Unless it is `wanted` or not, it shows only where somebody is watching. It is rubbed out at the end."""
    watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    line = ProgressLine(doing, watched if wanted is None else wanted)
    try:
        with stoppable(line.draw):  # which is called at every breath, and never says stop
            yield line
    finally:
        if line.shown:
            line.write("")
