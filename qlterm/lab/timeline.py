"""Go back to any earlier step, exactly as it was, by replaying from a checkpoint."""

from collections.abc import Callable
from typing import NamedTuple

from qlterm.learning.run import Run

MEMORY = 64 << 20
MOST_CHECKPOINTS = 256


class Checkpoint(NamedTuple):
    run: Run
    pinned: bool  # a person changed something here, so no replay may pass over it


class Timeline:
    def __init__(self, run: Run) -> None:
        self.points = [Checkpoint(run.copy(), True)]
        self.spacing = 20_000
        if run.step and not run.steered:  # a loaded run that nobody steered can be replayed from its start
            start = Run(run.world, {name: getattr(run.settings, name) for name in vars(run.settings)})
            start.options, start.settings = run.options, run.settings
            self.points.insert(0, Checkpoint(start, True))

    def note(self, run: Run, *, pinned: bool = False) -> None:
        """Call this after training, and with `pinned` after any other change. It forgets what lay ahead."""
        while self.points and self.points[-1].run.step >= run.step + (not pinned):
            self.points.pop()
        if run.world.model and (pinned or run.step >= self.points[-1].run.step + self.spacing):
            self.points.append(Checkpoint(run.copy(), pinned))
            size = run.nbytes
            self._thin(max(4, min(MOST_CHECKPOINTS, MEMORY // size)), MEMORY // size)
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
        run = self._latest(lambda run: run.step <= step)
        run.advance(max(0, step - run.step), past_end=True)
        return run

    def at_episode(self, episode: int) -> Run:
        """Just as that many episodes were over."""
        run = self._latest(lambda run: (run.episode, run.cursor["time"]) <= (episode, 0))
        run.advance(episodes=max(0, episode - run.episode), past_end=True)
        return run

    def _latest(self, early_enough: Callable[[Run], bool]) -> Run:
        runs = [point.run for point in self.points]
        return next((run for run in reversed(runs) if early_enough(run)), runs[0]).copy()
