"""Go back to any earlier step, exactly as it was, by replaying from a checkpoint."""

from collections.abc import Callable
from typing import NamedTuple

from qlterm.effort import breathe
from qlterm.learning.run import Run
from qlterm.learning.settings import MOST

MEMORY = 64 << 20
MOST_CHECKPOINTS = 256


class Checkpoint(NamedTuple):
    """A copy of the run, from which a replay can start."""

    run: Run
    pinned: bool  # a person changed something here, so no replay may pass over it


class Timeline:
    """The checkpoints of one run, thinned to fit in memory."""

    def __init__(self, run: Run) -> None:
        self.points = [Checkpoint(run.copy(), True)]
        self.spacing = 20_000
        if run.step and not run.steered:  # a loaded run that nobody steered can be replayed from its start
            start = Run(run.world, vars(run.settings))
            start.options = run.options
            start.use(run.settings)
            self.points.insert(0, Checkpoint(start, True))
            self.spacing = max(self.spacing, 2 * run.step // self._room(run))

    @staticmethod
    def _room(run: Run) -> int:
        return max(4, min(MOST_CHECKPOINTS, MEMORY // run.nbytes))

    def note(self, run: Run, *, pinned: bool = False) -> None:
        """Call this after training, and with `pinned` after any other change. It forgets what lay ahead."""
        while self.points and self.points[-1].run.step >= run.step + (not pinned):
            self.points.pop()
        if run.world.dynamics.replayable and (pinned or run.step >= self.points[-1].run.step + self.spacing):
            self.points.append(Checkpoint(run.copy(), pinned))
            self._thin(self._room(run), MEMORY // run.nbytes)
        elif not self.points:
            self.points.append(Checkpoint(run.copy(), True))

    def _thin(self, most_loose: int, most: int) -> None:
        loose = [index for index, point in enumerate(self.points) if not point.pinned]
        if len(loose) > most_loose:
            for index in reversed(loose[::2]):
                del self.points[index]
            self.spacing = (self.points[-1].run.step - self.points[0].run.step) // most_loose
        # Past the memory limit, the earliest point that can be reached moves forward.
        del self.points[: max(0, len(self.points) - max(8, most + 2))]

    def at_step(self, step: int) -> Run:
        return self._replay(max(step, 0), MOST, lambda run: run.step <= step)

    def at_episode(self, episode: int) -> Run:
        """Just as that many episodes were over."""
        return self._replay(MOST, max(episode, 0), lambda run: (run.episode, run.time) <= (episode, 0))

    def _replay(self, step: int, episode: int, early_enough: Callable[[Run], bool]) -> Run:
        """A long replay, the first of a loaded run, leaves checkpoints behind for the next."""
        index = max((index for index, point in enumerate(self.points) if early_enough(point.run)), default=0)
        run = self.points[index].run.copy()
        sparse = index + 1 < len(self.points) and self.points[index + 1].run.step - run.step > 8 * self.spacing
        while run.step < step and run.episode < episode:
            breathe()
            run.advance(min(step - run.step, self.spacing, run.slice), episode - run.episode, past_end=True)
            if sparse and run.step >= self.points[index].run.step + self.spacing and len(self.points) < self._room(run):
                self.points.insert(index := index + 1, Checkpoint(run.copy(), False))
        return run
