"""Keep a run on disk as it goes, in a file of its own."""

import threading
import time
from pathlib import Path

from qlterm.api.policy import Policy
from qlterm.learning.run import Run
from qlterm.storage import files, library, saves

INTERVAL = 15.0  # seconds of training that a power cut can cost


class Autosave:
    def __init__(self, run: Run) -> None:
        """`run` is taken to be safe as it is: new, or just loaded."""
        self.path: Path = library.new_autosave()
        self._kept, self._written, self._lock = self._mark(run), 0.0, threading.Lock()
        self._asked = time.monotonic()
        self.precious = False  # its map exists nowhere else, so it is kept even before its first step

    @staticmethod
    def _mark(run: Run) -> tuple[object, ...]:
        return run.step, run.settings, run.world

    def due(self) -> bool:
        """True once in each interval."""
        if late := time.monotonic() - self._asked > INTERVAL:
            self._asked = time.monotonic()
        return late

    def write(self, run: Run, *, scored: bool = True, taken: float | None = None) -> bool:
        """Save `run` if there is anything new in it, and say whether it is now in this file.

        A copy `taken` at an earlier time never replaces a later one. Without `scored`, nothing is compiled.
        """
        taken = time.monotonic() if taken is None else taken
        with self._lock:
            pruned = self._written and not self.path.exists()  # by another qlterm, while this one sat idle
            new = pruned or self._mark(run) != self._kept or (self.precious and not self._written)
            if new and (run.step or self.precious) and taken >= self._written:
                files.write(self.path, saves.encode(run, Policy(run).headline() if scored else ""))
                self._kept, self._written = self._mark(run), taken
                library.prune()
            return self._written > 0
