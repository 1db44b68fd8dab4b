"""The classes of environment that qlterm knows. To add one, put a `Family` for it into `FAMILIES`."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from qlterm.errors import QltermError
from qlterm.worlds.dynamics import Dynamics
from qlterm.worlds.grid import GridEnv
from qlterm.worlds.maps import LAKE
from qlterm.worlds.model import Model, read_model
from qlterm.worlds.views import COMPASS, DOWN, LEFT, RIGHT, UP, BlackjackView, MapView, TaxiView, View
from qlterm.worlds.wrapping import Env, core

STRAIGHT_ON = 1  # a move on ice lists a slip to one side, the way straight on, and a slip to the other


class Slip(NamedTuple):
    """The arguments by which an environment's moves are made random."""

    switch: str
    rate: str | None = None  # how often they still succeed


class Family:
    """What is known of one class of environment. Each method is given the environment without its wrappers.

    A save may hand arguments to a class that has a family, so its constructor must be safe with any.
    """

    slip: Slip | None = None

    def dynamics(self, env: Any) -> Dynamics:
        """Asked only of the very class: a subclass or a wrapper may do anything in `step`."""
        return Dynamics()

    def view(self, env: Any) -> View | None:
        """None lays the states out in plain rows."""
        return None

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


class Grids(WithGoals):
    """Our own world files."""

    def dynamics(self, env: GridEnv) -> Dynamics:
        noise = env.by_state("noise").astype(np.float64)
        return Dynamics.from_table(read_model(env, env.by_state("goal"), noise, STRAIGHT_ON))

    def view(self, env: GridEnv) -> View:
        return env.view()

    def is_won(self, env: GridEnv, reward: float) -> bool:
        return env.squares[env.letters[env.s]].goal

    def traits(self, args: dict[str, Any], model: Model | None) -> list[str]:
        return _slips(args, model)


class Lakes(WithGoals):
    """Gymnasium's FrozenLake, on any map."""

    slip = Slip("is_slippery", "success_rate")

    def dynamics(self, env: Any) -> Dynamics:
        if not np.isfinite(env.initial_state_distrib).all():
            raise QltermError("The map has no S: mark the tile on which the agent starts.")
        return Dynamics.from_table(read_model(env, env.desc.ravel() == b"G", intended=STRAIGHT_ON))

    def view(self, env: Any) -> View | None:
        spaces = env.observation_space, env.action_space
        if [getattr(space, "n", None) for space in spaces] != [np.size(env.desc), len(COMPASS)]:
            return None  # a subclass with states or moves of its own
        return MapView(tuple("".join(tile if tile in LAKE else "F" for tile in row) for row in _picture(env)), COMPASS)

    def is_won(self, env: Any, reward: float) -> bool:
        return bool(np.ravel(env.desc)[env.s] == b"G")

    def traits(self, args: dict[str, Any], model: Model | None) -> list[str]:
        return _slips(args, model) or _ice(model)


class Cliffs(WithGoals):
    """Gymnasium's CliffWalking."""

    slip = Slip("is_slippery")
    ROWS = ("FFFFFFFFFFFF", "FFFFFFFFFFFF", "FFFFFFFFFFFF", "SCCCCCCCCCCG")

    def dynamics(self, env: Any) -> Dynamics:
        return Dynamics.from_table(read_model(env, intended=STRAIGHT_ON))

    def view(self, env: Any) -> View:
        return MapView(self.ROWS, (UP, RIGHT, DOWN, LEFT))

    def is_won(self, env: Any, reward: float) -> bool:
        return bool(env.s == env.nS - 1)

    def traits(self, args: dict[str, Any], model: Model | None) -> list[str]:
        return _ice(model)


class Taxis(WithGoals):
    """Gymnasium's Taxi."""

    slip = Slip("is_rainy", "rainy_probability")

    def dynamics(self, env: Any) -> Dynamics:
        """`P` knows nothing of a fickle passenger."""
        return Dynamics() if env.fickle_passenger else Dynamics.from_table(read_model(env, intended=0))

    def view(self, env: Any) -> View:
        return TaxiView.of(_picture(env))

    def is_won(self, env: Any, reward: float) -> bool:
        *_, passenger, destination = env.decode(env.s)
        return bool(passenger == destination)

    def traits(self, args: dict[str, Any], model: Model | None) -> list[str]:
        return [trait for name, trait in {"is_rainy": "rainy", "fickle_passenger": "fickle"}.items() if args.get(name)]


class Blackjacks(Family):
    """Gymnasium's Blackjack, which has no `P`."""

    def view(self, env: Any) -> View:
        return BlackjackView.chart()

    def knows_wins(self, wrapped: Env) -> bool:
        return type(core(wrapped)) is BlackjackEnv  # a wrapper may change the reward, which is all that tells

    def is_won(self, env: Any, reward: float) -> bool:
        return reward > 0

    def traits(self, args: dict[str, Any], model: Model | None) -> list[str]:
        return ["a natural pays 1.5"] if args.get("natural") and args.get("sab") is False else []


def _picture(env: Any) -> list[str]:
    return [row.tobytes().decode("latin-1") for row in np.asarray(env.desc)]


def _ice(model: Model | None) -> list[str]:
    return ["slippery" if model.slippery else "firm"] if model else []


def _slips(args: dict[str, Any], model: Model | None) -> list[str]:
    return [f"slips {1 - args['success_rate']:.0%}"] if model and model.slippery and "success_rate" in args else []


UNKNOWN = Family()
FAMILIES: dict[type[Env], Family] = {
    FrozenLakeEnv: Lakes(),
    CliffWalkingEnv: Cliffs(),
    TaxiEnv: Taxis(),
    BlackjackEnv: Blackjacks(),
    GridEnv: Grids(),
}


def family_of(env: Env) -> Family:
    """That of its class, or else of the nearest class that it inherits from."""
    return next((FAMILIES[kind] for kind in type(env.unwrapped).__mro__ if kind in FAMILIES), UNKNOWN)


def known_class(env_id: str | None) -> type[Env] | None:
    """The known class that an id is registered with. Its name proves nothing, and nothing is imported to find out."""
    spec = gymnasium.registry.get(env_id or "")
    for kind in FAMILIES:
        modules = (kind.__module__, kind.__module__.rpartition(".")[0])
        if spec and spec.entry_point in (kind, *(f"{module}:{kind.__name__}" for module in modules)):
            return kind
    return None
