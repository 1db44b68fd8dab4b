"""How a world moves, and which of three things that allows: to compile it, to solve it, and to replay it."""

from collections.abc import Callable
from dataclasses import dataclass

from qlterm.worlds.model import Floats, Model


@dataclass(frozen=True, eq=False)
class Simulation:
    """The laws of a continuous world, written for the compiler. Its state is what the agent observes."""

    # step(constants, now, action, then) fills in `then`, and gives the reward and two flags: ended, and won.
    step: Callable[..., tuple[float, bool, bool]]
    constants: Floats
    starts: tuple[tuple[float, float], ...]  # for each number of the state, the range from which it is first drawn
    income: float  # what a step pays, unless it ends the episode


@dataclass(frozen=True)
class Arms:
    """A bandit. The means of its arms lie with each run, so that many runs can have their own in one loop."""

    means: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Dynamics:
    """By default only `env.step` is known. Each field allows one thing more, whatever the others say."""

    # Compiled: the loop looks each move up in this table, or works it out, and does not call the environment.
    compiled: Model | Simulation | Arms | None = None
    # Solvable: exact scores, findings and `auto` read this table.
    model: Model | None = None
    # Replayable: a copy of a run goes on just as the run would, so that one can go back.
    replayable: bool = False

    @classmethod
    def from_table(cls, model: Model) -> "Dynamics":
        """A table that `step` is known to follow allows all three."""
        return cls(compiled=model, model=model, replayable=True)

    @classmethod
    def from_laws(cls, simulation: Simulation) -> "Dynamics":
        return cls(compiled=simulation, replayable=True)
