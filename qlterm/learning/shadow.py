"""A run that takes no step of its own, but shows the progress of a learner that is elsewhere."""

from collections.abc import Sequence

from qlterm.learning.records import RETURNS
from qlterm.learning.run import Run


def follow(run: Run, steps: int, episodes: int, earned: float, recent: Sequence[float]) -> None:
    """`earned` is the sum of those episodes' returns, and `recent` has the latest."""
    run.cursor[["step", "episode"]] = steps, episodes
    run.totals[0, RETURNS] = earned
    run.recent[:] = sum(recent) / max(1, len(recent))
