"""What the screen is shown: one moment of the lab, which never changes afterwards."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from qlterm.analysis.exact import Exact
from qlterm.analysis.finding import Finding
from qlterm.learning.history import History
from qlterm.learning.run import Run
from qlterm.worlds.model import Bools, Floats

Mode = Literal["PAUSED", "TRAINING", "PLAYBACK", "DRIVING", "SOLVING"]


class Verdict(NamedTuple):
    """The judgement of a table, which may be a moment older than the one on screen."""

    run: Run
    exact: Exact | None
    best: Bools | None  # the optimal actions
    sampled: float | None  # the greedy policy's mean return, where there is no model
    finding: Finding | None
    edition: int = 0  # the lab's, when it was asked for
    solving: bool = False  # it is of value iteration's table
    trying: bool = False  # its finding's mend is being tried on a copy


class Notice(NamedTuple):
    text: str
    tone: Literal["good", "calm", "alarm"] = "calm"


@dataclass(frozen=True, eq=False)
class Scene:
    """The part of a snapshot that depends on the mode."""

    mode: Mode
    q: Floats
    known: Bools  # the states whose row means something
    state: int = -1  # of the agent
    trail: tuple[int, ...] = ()
    changed: tuple[int, int] | None = None  # the cell of the latest update
    lines: tuple[str, str] = ("", "")
    tally: str = ""
    mood: Literal["calm", "won", "lost"] = "calm"

    @classmethod
    def blank(cls, shape: tuple[int, int], state: int = -1) -> "Scene":
        """A world about which nothing is known."""
        return cls("PAUSED", np.zeros(shape), np.zeros(shape[0], bool), state)


@dataclass(frozen=True, eq=False)
class Snapshot:
    run: Run
    scene: Scene
    running: bool = False
    speed: float | None = None  # as asked for; None is auto
    rate: float = 0.0  # steps a second, as measured
    busy: str = ""  # what the worker is doing in place of answering
    notice: Notice | None = None
    verdict: Verdict | None = None
    ghost: History | None = None  # the curve that was left by going back
    rewinding: bool = False
    solving: bool = False  # the scene's table is value iteration's, not the run's
