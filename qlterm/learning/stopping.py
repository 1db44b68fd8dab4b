"""Tell from the table alone whether learning has settled. The exact solution plays no part."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from qlterm.learning.policies import is_allowed
from qlterm.learning.settings import MOST, Settings
from qlterm.worlds.model import Floats

FIRST_MARK = 8192  # the step of the first estimate; one follows at each doubling
LOOKS = 4  # at the table, within the steps of `patience`
SETTLED = 0.03  # the share by which an estimate may still move


class Mark(NamedTuple):
    """The agent's own estimate of what it can earn, at some step. Step 0 is no estimate."""

    step: int = 0
    estimate: float = 0.0


def _interval(settings: Settings) -> int:
    return MOST if settings.tolerance is None else max(1, settings.patience // LOOKS)


def latest_look(settings: Settings, step: int) -> int:
    """The table is looked at on fixed steps, so that how a run is sliced cannot change when it stops."""
    return step - step % _interval(settings)


def next_look(settings: Settings, step: int) -> int:
    next_mark = max(FIRST_MARK, 1 << step.bit_length())
    return min(latest_look(settings, step) + _interval(settings), next_mark)


def is_mark(step: int) -> bool:
    return step >= FIRST_MARK and step.bit_count() == 1


@dataclass(frozen=True, eq=False)
class Watch:
    """What has been seen of a table over time."""

    anchor: Floats  # the table when it last moved by more than the tolerance
    calm_since: int = 0  # the step of that
    earlier: Mark = Mark()  # noqa: RUF009 (a tuple)
    later: Mark = Mark()  # noqa: RUF009

    def marked(self, mark: Mark) -> "Watch":
        return replace(self, earlier=self.later, later=mark)

    def anchored(self, q: Floats, step: int) -> "Watch":
        return replace(self, anchor=q.copy(), calm_since=step)

    def has_moved(self, q: Floats, tolerance: float) -> bool:
        with np.errstate(invalid="ignore"):  # a move that is ruled out gives NaN, which is above no tolerance
            return bool((np.abs(q - self.anchor) > tolerance).any())

    def stands_still(self, settings: Settings, step: int) -> bool:
        return settings.tolerance is not None and latest_look(settings, step) - self.calm_since >= settings.patience

    def is_steady(self, q: Floats, estimate: float) -> bool:
        """Whether the estimate is about where it was, half of the run ago or more."""
        scale = max(abs(estimate), 0.1 * float(np.abs(q[is_allowed(q)]).max()))
        return abs(estimate - self.earlier.estimate) <= SETTLED * scale
