"""Train in slices of about equal time, so that whoever is waiting gets a turn between them."""

import time

from qlterm.learning.run import Run
from qlterm.learning.settings import MOST


class Slicer:
    """Learns how many steps fit into a slice of time."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.size = seconds, 1

    def train(self, run: Run, steps: int = MOST, episodes: int = MOST, *, past_end: bool = False) -> float:
        """Advance `run` by one slice, within the limits given. Returns the seconds that it took."""
        before, start = run.step, time.perf_counter()
        run.advance(min(steps, self.size), episodes, past_end=past_end)
        took = time.perf_counter() - start
        if run.step - before == self.size or took > self.seconds:
            self.size = max(1, int((run.step - before) * min(4, self.seconds / max(took, 1e-6))))
        return took
