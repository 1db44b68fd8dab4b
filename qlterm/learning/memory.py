"""How a method or a way of acting declares what it keeps beside the table.

Allocation, copying, saving and the checks on a save all derive from this. The loop checks no index, so whatever
a rule uses as one must be declared as an `Index`.
"""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Number:
    """Any finite number."""


@dataclass(frozen=True)
class Count:
    """A whole number from 0 up."""


@dataclass(frozen=True)
class Index:
    """A whole number from 0 up to, but not including, `below`."""

    below: int


Content = Number | Count | Index


class Sizes(NamedTuple):
    """What the size of a memory may depend on."""

    states: int
    actions: int
    max_steps: int
    firm: bool  # each move is known to turn out the same way every time
    outcomes: int = 0  # of all moves together, where that is known

    @property
    def pairs(self) -> int:
        return self.states * self.actions

    @property
    def move(self) -> dict[str, Content]:
        """The fields of a remembered step, which `nudge` can learn from."""
        return {
            "reward": Number(),
            "state": Index(self.states),
            "action": Index(self.actions),
            "next_state": Index(self.states),
            "terminated": Index(2),
        }


class Array(NamedTuple):
    """One array of a memory. It starts as zeros. A single number is an array of the shape (1,)."""

    holds: Content | dict[str, Content]  # with a dict, each entry is a record with those fields
    shape: tuple[int, ...] = (1,)
    starts_as_table: bool = False  # its last two axes are states and actions, and it starts as copies of the table
    any_depth: bool = False  # a save may bring a last axis of another length, so the rule reads that off the array
