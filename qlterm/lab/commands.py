"""What a screen can ask of the lab, and what the lab may ask back. Both are plain data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from qlterm.analysis.audit import open_audited
from qlterm.analysis.finding import Mend
from qlterm.lab import until
from qlterm.lab.frame import Mode, Notice
from qlterm.lab.lab import Lab
from qlterm.lab.workspace import Workspace
from qlterm.learning.run import Run
from qlterm.learning.settings import MOST
from qlterm.worlds.views import COMPASS, Action


class Reply:
    """A command's answer to whoever sent it. What every viewer should see goes into the frame instead."""


Deed = Callable[[Lab], Reply | None]


class Command:
    """A quick command overrides `carry_out`. A slow one says what it is `waiting` for, and overrides `prepare`."""

    waiting: ClassVar[str] = ""
    insists: ClassVar[bool] = False  # it is carried out even if the app is closed before its turn

    def prepare(self, workspace: Workspace) -> Deed:
        """Do the slow part, which leaves the run alone so that quitting need not wait. Returns the rest."""
        return self.carry_out

    def carry_out(self, lab: Lab) -> Reply | None:
        raise NotImplementedError


@dataclass(frozen=True)
class Do(Command):
    """One of the lab's methods that take nothing."""

    what: Literal["pause", "toggle", "step", "episode", "finish", "playback", "sweeps", "drive", "leave", "restart"]

    def carry_out(self, lab: Lab) -> None:
        getattr(lab, self.what)()


@dataclass(frozen=True)
class Tell(Command):
    """Show a notice."""

    notice: Notice
    pause: bool = False

    def carry_out(self, lab: Lab) -> None:
        if self.pause:
            lab.pause()
        lab.notice = self.notice


@dataclass(frozen=True)
class ChangeSpeed(Command):
    """One rung up or down."""

    faster: bool

    def carry_out(self, lab: Lab) -> None:
        lab.change_speed(self.faster)


@dataclass(frozen=True)
class GoBack(Command):
    """See `Lab.go_back`."""

    steps: int = 0
    episodes: int = 0
    share: float = 0.0
    to: float | None = None

    def carry_out(self, lab: Lab) -> None:
        lab.go_back(self.steps, self.episodes, self.share, self.to)


REWINDING_KEYS = {
    "left": GoBack(steps=1),
    "right": GoBack(steps=-1),
    "up": GoBack(episodes=1),
    "down": GoBack(episodes=-1),
    "pageup": GoBack(share=0.05),
    "pagedown": GoBack(share=-0.05),
    "home": GoBack(to=0),
    "end": GoBack(to=MOST),
}


def driving_keys(actions: tuple[Action, ...]) -> dict[str, int]:
    """Arrow keys for moves, and digits for every other action."""
    arrows = {move.glyph: move.name for move in COMPASS}
    keys = {arrows[action.glyph]: index for index, action in enumerate(actions) if action.glyph in arrows}
    others = [index for index, action in enumerate(actions) if action.glyph not in arrows]
    for digit, index in enumerate(others[:10], 1):
        keys[actions[index].glyph if actions[index].glyph.isdecimal() else str(digit)] = index
    return keys


@dataclass(frozen=True)
class Unused(Reply):
    """The lab had no use for an arrow key, so it is the screen's."""

    key: str


@dataclass(frozen=True)
class Arrow(Command):
    """An arrow key or a digit. What it means depends on the mode, which only the lab knows for sure."""

    key: str

    def carry_out(self, lab: Lab) -> Reply | None:
        if lab.mode is Mode.DRIVING:
            if (action := driving_keys(lab.run.world.view.actions).get(self.key)) is not None:
                lab.steer(action)
        elif lab.mode is Mode.REWINDING and self.key in REWINDING_KEYS:
            REWINDING_KEYS[self.key].carry_out(lab)
        elif lab.mode is Mode.SOLVING and lab.planner and self.key in ("up", "down"):
            lab.planner.chosen = (lab.planner.chosen + (1 if self.key == "down" else -1)) % len(lab.planner.dials)
        elif lab.mode is Mode.SOLVING and (planner := lab.planner) and self.key in ("left", "right"):
            with lab.patiently("building the world"):
                problem = planner.problem.turned(planner.dials[planner.chosen], up=self.key == "right")
            lab.plan(problem, like=planner)
        else:
            return Unused(self.key)
        return None


@dataclass(frozen=True)
class RunUntil(Command):
    """`goal` is a function of `until`. A visit takes the `number` of a state, and an episode its own."""

    goal: Literal["reward", "policy_change", "visit", "episode", "optimal"]
    number: int | None = None

    def carry_out(self, lab: Lab) -> None:
        numbers = () if self.number is None else (self.number,)
        lab.run_until(getattr(until, self.goal)(lab.run, *numbers))


@dataclass(frozen=True)
class Retune(Command):
    """Go on with other settings, or another step limit. Other bins need a new table, so they start a new run."""

    changes: dict[str, Any]
    max_steps: int | None = None
    bins: tuple[int, ...] | None = None

    def carry_out(self, lab: Lab) -> None:
        with lab.patiently("building the world"):
            world = open_audited(lab.run.world, max_steps=self.max_steps, bins=self.bins)
        if self.bins:
            lab.replace(Run(world, lab.run.options | self.changes), "New bins, so a new table.")
        else:
            lab.retune(self.changes, world if self.max_steps else None)


@dataclass(frozen=True)
class ApplyMend(Command):
    """Carry out what a finding offered, and train on."""

    mend: Mend

    def carry_out(self, lab: Lab) -> None:
        lab.mend(self.mend)
