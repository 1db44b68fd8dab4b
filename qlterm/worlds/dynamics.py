"""How a world moves, and which of three things that allows: to compile it, to solve it, and to replay it."""

from dataclasses import dataclass

from qlterm.worlds.model import Model


@dataclass(frozen=True, eq=False)
class Dynamics:
    """By default only `env.step` is known. Each field allows one thing more, whatever the others say."""

    # Compiled: the loop looks each move up in this table, and does not call the environment.
    compiled: Model | None = None
    # Solvable: exact scores, findings and `auto` read this table.
    model: Model | None = None
    # Replayable: a copy of a run goes on just as the run would, so that one can go back.
    replayable: bool = False

    @classmethod
    def from_table(cls, model: Model) -> "Dynamics":
        """A table that `step` is known to follow allows all three."""
        return cls(compiled=model, model=model, replayable=True)
