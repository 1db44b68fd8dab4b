"""How fast things move on screen."""

import math
from enum import Enum, auto

import numpy as np

from qlterm.learning.run import Run

SLICE = 0.008  # seconds of work between looks at the keys
LADDER = (1, 2, 4, 8, 15, 30, 100, 300, 1e3, 1e4, 1e5, 1e6, 1e7, math.inf)


class Gait(Enum):
    """Whether the lab is moving, and how."""

    STILL = auto()
    PACED = auto()
    FLAT_OUT = auto()  # to an end or a goal, whatever the pace


class Pace:
    """Steps a second: a number, `inf` for all there is, or None to leave it to the activity."""

    def __init__(self, speed: float | None = None) -> None:
        self.speed = speed
        self.elapsed = 0.0
        self.owed = 1.0

    def shift(self, usual: float, faster: bool) -> None:
        now = self.speed or usual
        rungs = [rung for rung in LADDER if (rung > now if faster else rung < now)]
        self.speed = now if not rungs else rungs[0] if faster else rungs[-1]

    def due(self, seconds: float, speed: float) -> float:
        """The whole steps that have come due, now that `seconds` more have passed at `speed`."""
        self.elapsed += seconds
        self.owed = math.inf if speed == math.inf else min(self.owed + speed * seconds, 1 + speed / 4)
        return self.owed // 1 if self.owed < math.inf else math.inf

    def paid(self, steps: int) -> None:
        self.owed = 0.0 if self.owed == math.inf else max(0.0, self.owed - steps)

    def wait(self, speed: float) -> float:
        """Seconds until it is worth waking."""
        return 0.0 if speed == math.inf or self.owed >= 1 else max((1 - self.owed) / speed, 0.02)


def expected_steps(run: Run) -> int:
    """Roughly how many its training takes."""
    settings = run.settings
    steps = min(settings.last_step, 10 * settings.last_episode)
    return steps if settings.tolerance is None else min(steps, 2 * settings.patience)


def demo_speed(run: Run, elapsed: float) -> float:
    """Where no story is told: slow enough to follow at first, and through the whole run in about half a minute."""
    steps = expected_steps(run)
    scale = max(steps / 1e5, 0.01)
    seconds = [0, 4, 10, 22, 30, 35]
    speeds = [4, 8, 150 * scale**0.4, 600 * scale**0.8, 60_000 * scale, 1e10]
    return math.inf if elapsed > seconds[-1] else math.exp(np.interp(elapsed, seconds, np.log(speeds)))
