"""What qlterm can know about a class of environment. `families` has the ones that it knows."""

from typing import Any, NamedTuple

from qlterm.worlds.bins import Cut
from qlterm.worlds.dynamics import Dynamics
from qlterm.worlds.model import Bools, Model
from qlterm.worlds.spaces import Numbering
from qlterm.worlds.views import View
from qlterm.worlds.wrapping import Env, seeded


class Slip(NamedTuple):
    """The arguments by which an environment's moves are made random."""

    switch: str
    rate: str | None = None  # how often they still succeed


class Family:
    """What is known of one class of environment. Each method is given the environment without its wrappers.

    A save may hand arguments to a class that has a family, so its constructor must be safe with any.
    """

    slip: Slip | None = None
    cut = Cut()  # the bins that suit it, if it is continuous
    other_ranges: tuple[Cut, ...] = ()  # that people's own tables often have
    reset_options: tuple[str, ...] = ()  # the names that its `reset` heeds; `dynamics` is given them too
    lasting_wins = False  # an episode that reaches the step limit is won
    masks_unasked = True  # whether a mask that it gives is followed by default
    episodes: int | None = None  # for a sampled score, if the usual number does not suit
    dials: dict[str, tuple[float, ...]] = {}  # arguments that are worth turning while it is solved, with their rungs
    idle: int | None = None  # the action that leaves things alone, from which policy iteration starts

    def for_seed(self, args: dict[str, Any], seed: int) -> dict[str, Any]:
        """Its arguments in a run with that seed, if each run gets a world of its own."""
        return args

    def pinned(self, args: dict[str, Any]) -> dict[str, Any]:
        """Its arguments, such that every run gets this very world."""
        return args

    def which(self, args: dict[str, Any]) -> str:
        """For the user: which of its runs' worlds this is."""
        return ""

    def dynamics(self, env: Any) -> Dynamics:
        """Asked only of the very class: a subclass or a wrapper may do anything in `step`."""
        return Dynamics()

    def view(self, env: Any) -> View | None:
        """None lays the states out in plain rows."""
        return None

    def binned_view(self, numbering: Numbering) -> View | None:
        """In place of `view`, if it is continuous."""
        return None

    def mask(self, env: Any) -> Bools | None:
        """The moves that it allows, by state and action, if it says so."""
        return None

    def seeded(self, env: Env, seed: int, **arguments: Any) -> Env:
        """Given the environment with its wrappers."""
        return seeded(env, seed, **arguments)

    def knows_wins(self, wrapped: Env) -> bool:
        """Whether `is_won` can be trusted under these wrappers."""
        return False

    def is_won(self, env: Any, reward: float) -> bool:
        """Whether the episode that has just ended with this reward was won."""
        return False

    def traits(self, args: dict[str, Any], model: Model | None) -> list[str]:
        """What sets one made with these arguments apart from others of its name."""
        return []


class WithGoals(Family):
    """A family in which an episode is won or lost by where it ends."""

    def knows_wins(self, wrapped: Env) -> bool:
        return True
