"""The classes of environment that qlterm knows. To add one, put a `Family` for it into `FAMILIES`."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.classic_control import CartPoleEnv, MountainCarEnv
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from qlterm.errors import QltermError
from qlterm.worlds import hidden, physics, textbook, views
from qlterm.worlds.bins import Cut
from qlterm.worlds.dynamics import Arms, Dynamics
from qlterm.worlds.family import Family, Slip, WithGoals
from qlterm.worlds.grid import GridEnv
from qlterm.worlds.layouts import BinnedView
from qlterm.worlds.listing import read_model
from qlterm.worlds.maps import LAKE
from qlterm.worlds.mdp import MDP
from qlterm.worlds.model import Bools, Model
from qlterm.worlds.spaces import Numbering
from qlterm.worlds.views import COMPASS, DOWN, LEFT, RIGHT, UP, Action, BlackjackView, MapView, TaxiView, View
from qlterm.worlds.wrapping import Env, cart_pole_pays_for_lasting, core

STRAIGHT_ON = 1  # a move on ice lists a slip to one side, the way straight on, and a slip to the other


class Grids(WithGoals):
    """Our own world files."""

    def dynamics(self, env: GridEnv) -> Dynamics:
        if env.keeps_time:  # its table will not stay as it is
            return Dynamics()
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
    masks_unasked = False

    def dynamics(self, env: Any) -> Dynamics:
        """`P` knows nothing of a fickle passenger."""
        return Dynamics.from_table(
            hidden.fickle_taxi(env).as_seen() if env.fickle_passenger else read_model(env, intended=0)
        )

    def mask(self, env: Any) -> Bools:
        return np.array([env.action_mask(state) for state in env.P], bool)

    def view(self, env: Any) -> View:
        return TaxiView.of(_picture(env))

    def is_won(self, env: Any, reward: float) -> bool:
        *_, passenger, destination = env.decode(env.s)
        return bool(passenger == destination)

    def traits(self, args: dict[str, Any], model: Model | None) -> list[str]:
        return [trait for name, trait in {"is_rainy": "rainy", "fickle_passenger": "fickle"}.items() if args.get(name)]


class Blackjacks(Family):
    """Gymnasium's Blackjack, which has no `P`."""

    episodes = 20_000

    def dynamics(self, env: Any) -> Dynamics:
        return Dynamics.from_table(hidden.blackjack(bool(env.natural), bool(env.sab)))

    def seeded(self, env: Env, seed: int, **arguments: Any) -> Env:
        if type(env) is not BlackjackEnv:
            return super().seeded(env, seed, **arguments)
        table = copy.copy(env)  # the user's own keeps its generator
        table.np_random = _Dealer(np.random.PCG64(seed))
        return table

    def view(self, env: Any) -> View:
        return BlackjackView.chart()

    def knows_wins(self, wrapped: Env) -> bool:
        return type(core(wrapped)) is BlackjackEnv  # a wrapper may change the reward, which is all that tells

    def is_won(self, env: Any, reward: float) -> bool:
        return reward > 0

    def traits(self, args: dict[str, Any], model: Model | None) -> list[str]:
        return ["a natural pays 1.5"] if args.get("natural") and args.get("sab") is False else []


class _Dealer(np.random.Generator):
    """Blackjack spends nine tenths of its time in `Generator.choice`; this draws as fairly, in bulk."""

    def __init__(self, bits: np.random.BitGenerator) -> None:
        super().__init__(bits)
        self.draws = self._draws()

    def _draws(self) -> Iterator[float]:
        while True:
            yield from self.random(4096).tolist()

    def choice(self, cards: Any) -> Any:  # type: ignore[override]
        return cards[int(next(self.draws) * len(cards))]


class Cars(WithGoals):
    """Gymnasium's MountainCar."""

    cut = Cut((150, 150))
    reset_options = ("low", "high")
    episodes = 100

    def dynamics(self, env: Any, **options: float) -> Dynamics:
        return Dynamics.from_laws(physics.mountain_car(env, **options))

    def binned_view(self, numbering: Numbering) -> View:
        actions = LEFT, Action("coast", "○"), RIGHT
        return replace(BinnedView.over(numbering, actions, ("position", "velocity")), stage="hill")

    def is_won(self, env: Any, reward: float) -> bool:
        return True


class Poles(WithGoals):
    """Gymnasium's CartPole. Its space is twice as wide as an episode can go, and has no bounds on speeds."""

    cut = Cut((6, 10, 12, 12), ((-2.4, 2.4), (-3.0, 3.0), (-0.21, 0.21), (-3.0, 3.0)))
    other_ranges = (
        Cut(None, ((-2.4, 2.4), (-4.0, 4.0), (-0.2095, 0.2095), (-4.0, 4.0))),
        Cut(None, ((-4.8, 4.8), (-4.0, 4.0), (-0.418, 0.418), (-4.0, 4.0))),
        Cut(None, ((-4.8, 4.8), (-0.5, 0.5), (-0.418, 0.418), (-0.873, 0.873))),
    )
    reset_options = ("low", "high")
    lasting_wins = True
    episodes = 100

    def dynamics(self, env: Any, **options: float) -> Dynamics:
        if env.kinematics_integrator != "euler":
            return Dynamics()
        return Dynamics.from_laws(physics.cart_pole(env, not cart_pole_pays_for_lasting(env), **options))

    def binned_view(self, numbering: Numbering) -> View:
        view = BinnedView.over(numbering, (LEFT, RIGHT), ("position", "velocity", "angle", "spin"))
        return replace(view.along(3, 2), stage="pole")


class Processes(Family):
    """`qlterm.MDP`."""

    def dynamics(self, env: MDP) -> Dynamics:
        return Dynamics.from_table(env.model)


class Bandits(Family):
    """The ten-armed testbed."""

    def for_seed(self, args: dict[str, Any], seed: int) -> dict[str, Any]:
        return args if args.get("means") or "draw" in args else args | {"seed": seed}

    def pinned(self, args: dict[str, Any]) -> dict[str, Any]:
        return args if args.get("means") else {"draw": args.get("seed", 0)} | args

    def which(self, args: dict[str, Any]) -> str:
        if args.get("means"):
            return ""
        return f"These are the arms of seed {self.pinned(args)['draw']}. --env-arg draw=SEED gives another run's."

    def dynamics(self, env: textbook.Bandit) -> Dynamics:
        return Dynamics(Arms(env.means), env.model, replayable=True)

    def view(self, env: textbook.Bandit) -> View:
        return views.ArmsView(
            ("F",), tuple(Action(f"arm {arm}", str(arm)) for arm in range(len(env.means))), means=env.means
        )


class Gamblers(Processes, WithGoals):
    """The gambler's problem."""

    dials = {"heads": (0.1, 0.25, 0.4, 0.45, 0.5, 0.55, 0.6, 0.75)}

    def view(self, env: textbook.Gambler) -> View:
        stakes = tuple(Action(f"stake {stake}", str(stake)) for stake in range(env.model.shape[1]))
        return views.LineView(("H" + "F" * (env.goal - 1) + "G",), stakes)

    def is_won(self, env: textbook.Gambler, reward: float) -> bool:
        return env.s == env.goal

    def traits(self, args: dict[str, Any], model: Model | None) -> list[str]:
        return [f"heads {args['heads']:g}"] if "heads" in args else []


class Rentals(Processes):
    """Jack's car rental."""

    idle = textbook.CarRental.MOST_MOVED

    def view(self, env: textbook.CarRental) -> View:
        signs = [f"{cars:+}" if cars else "0" for cars in range(-env.MOST_MOVED, env.MOST_MOVED + 1)]
        counts = env.MOST_CARS + 1
        return views.LotsView(("F" * counts,) * counts, tuple(Action(f"move {sign}", sign) for sign in signs))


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
    MountainCarEnv: Cars(),
    CartPoleEnv: Poles(),
    MDP: Processes(),
    textbook.Bandit: Bandits(),
    textbook.MaxBias: Processes(),
    textbook.Gambler: Gamblers(),
    textbook.CarRental: Rentals(),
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
