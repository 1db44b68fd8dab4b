"""A run's episodes, in bounded memory."""

from dataclasses import dataclass

import numpy as np

from qlterm.worlds.model import Floats, Ints


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """Means over bins of equally many episodes (but for the last): one a bin until there are 1,024."""

    episodes: Ints  # finished by the end of each bin
    returns: Floats
    lengths: Floats
    wins: Floats  # NaN where it is not known what a win is
    recent: Floats  # the returns of the latest 100 episodes, in no order

    def __repr__(self) -> str:
        return (
            f"<History: {self.episodes[-1] if len(self.episodes) else 0:,} episodes in {len(self.episodes):,} points>"
        )

    @classmethod
    def of(cls, totals: Floats, recent: Floats, episodes: int, shift: int) -> "History":
        width = 1 << shift
        ends = np.minimum(np.arange(width, episodes + width, width), episodes)
        sizes = ends - np.arange(0, episodes, width)
        returns, lengths, wins = totals[: len(ends)].T / sizes
        return cls(ends, returns, lengths, wins, recent[:episodes].copy())
