"""See to it that the lab never drops a run without a word."""

from pathlib import Path

from qlterm.api.autosave import Autosave
from qlterm.errors import QltermError
from qlterm.learning.run import Run


class Keeper:
    """Gives each run of a lab its own autosave, and remembers when that failed."""

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled  # a watched program's table is its own to keep
        self.keeps_all = False  # whether to autosave at the end even a run that has not moved
        self.scored = False  # whether an autosave can be scored without waiting for the compiler

    def adopt(self, run: Run, source: Path | None) -> None:
        """`source` is the save that `run` was loaded from."""
        self.autosave = Autosave(run, source)
        self.failure = ""  # why the latest autosave failed
        self._warned = False

    def branch(self, run: Run) -> None:
        """The run is about to take another course. What it is now keeps its file."""
        self.autosave = Autosave(run, self.autosave.holder(run))

    def keep(self, run: Run) -> str:
        """Autosave. Returns a warning if the run is not safe to drop; after one warning, it is taken to be."""
        try:
            if self.enabled:
                self.autosave.write(run, scored=self.scored)
            self.failure = ""
        except QltermError as error:
            self.failure = f"The run could not be autosaved. {error}"
            if not self._warned:
                self._warned = True
                return f"No autosave: press s to save, or the same key to go on. {error}"
        return ""
