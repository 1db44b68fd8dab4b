"""Keep a run on disk as it goes, in a file of its own."""

import tempfile
import threading
import time
import zlib
from pathlib import Path

from qlterm.api.policy import Policy
from qlterm.errors import QltermError
from qlterm.learning.run import Run
from qlterm.storage import files, library, saves

INTERVAL = 15.0  # seconds of training that a power cut can cost


class Autosave:
    """One run's place among the autosaves."""

    def __init__(self, run: Run, source: Path | None = None) -> None:
        """`source` is a file that holds `run` as it is now. It is trusted only for as long as it is there."""
        self.path: Path = library.new_autosave()
        self.precious = False  # its map exists nowhere else, so it is kept even before its first step
        self._holder, self._held = source, self._mark(run)
        self._taken = 0.0
        self._asked = time.monotonic()
        self._lock = threading.Lock()

    @staticmethod
    def _mark(run: Run) -> tuple[object, ...]:
        """Two runs of equal length differ if somebody went back and drove another way."""
        return (
            run.settings,
            run.world,
            *(zlib.crc32(array.tobytes()) for array in (run.q, run.visits, run.arrays.cursor)),
        )

    def holder(self, run: Run) -> Path | None:
        """The file that holds `run` as it is, unless another qlterm has pruned that since."""
        return self._holder if self._holder and self._holder.exists() and self._mark(run) == self._held else None

    def wait(self) -> float:
        """The seconds until the next one is due."""
        return self._asked + INTERVAL - time.monotonic()

    def due(self) -> bool:
        """True once in each interval."""
        if late := self.wait() <= 0:
            self._asked = time.monotonic()
        return late

    def write(self, run: Run, *, scored: bool = True, taken: float | None = None) -> bool:
        """Save `run` if no file holds it, and say whether it is now in this one.

        A copy `taken` at an earlier time never replaces a later one. Without `scored`, nothing is compiled.
        """
        taken = time.monotonic() if taken is None else taken
        with self._lock:
            wanted = (run.step and not self.holder(run)) or (self.precious and self.holder(run) != self.path)
            if wanted and taken >= self._taken:
                files.write(self.path, saves.encode(run, Policy(run).headline() if scored else ""))
                self._holder = self.path
                self._held = self._mark(run)
                self._taken = taken
                library.prune()
            return self._holder == self.path

    def rescue(self, run: Run) -> Path | None:
        """Write it here, or else among the system's temporary files. None if there is nothing to keep."""
        try:
            return self.path if self.write(run) else self.holder(run)
        except QltermError as error:
            try:
                spare = Path(tempfile.mkdtemp(prefix="qlterm-")) / self.path.name
                files.write(spare, saves.encode(run, ""))
            except (OSError, QltermError):
                raise QltermError(f"The run is lost, as no autosave could be written. {error}") from error
            return spare

    def whereabouts(self, run: Run) -> str:
        """Rescue a run whose training went wrong, and say what has become of it."""
        try:
            path = self.rescue(run)
        except QltermError as error:
            return str(error)
        return f"The run is in {path}; resume from that to go on." if path else "The run had taken no step."
