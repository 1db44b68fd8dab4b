"""A Gymnasium environment, with all that qlterm can know about it."""

import copy
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from qlterm.errors import QltermError
from qlterm.worlds import layout as layouts
from qlterm.worlds.families import family_of, has_wins
from qlterm.worlds.grid import GridEnv
from qlterm.worlds.layout import Layout
from qlterm.worlds.maps import LAKE, check_rows
from qlterm.worlds.model import Model, read_model
from qlterm.worlds.schema import check_range
from qlterm.worlds.spaces import Numbering, number
from qlterm.worlds.wrapping import Env, bare, core, time_limit

GRID = "qlterm/Grid-v0"
MAX_STEPS = 1_000_000
UNSEEN_LIMIT = 100_000  # high, because an environment may have a limit of its own inside `step`

gymnasium.register(GRID, entry_point="qlterm.worlds.grid:GridEnv")


@dataclass(frozen=True)
class Recipe:
    """All that it takes to make a world again, as plain data."""

    name: str
    env_id: str | None  # None for a user's own environment, which only they can make
    args: dict[str, Any] = field(default_factory=dict)
    max_steps: int | None = None  # None leaves it to the registration, or else to the world's size
    gamma: float | None = None  # the discount that the world was designed for
    labels: dict[str, str] = field(default_factory=dict)  # a world file's own `name` and `about`

    @property
    def foreign(self) -> bool:
        """Whether this is a user's or a third party's environment, which may do anything with its arguments."""
        return family_of(self.env_id) is None

    @property
    def draws_its_map(self) -> bool:
        """Whether Gymnasium would make another lake of it each time."""
        if family_of(self.env_id) is not FrozenLakeEnv:
            return False
        args = gymnasium.registry[str(self.env_id)].kwargs | self.args
        return args.get("desc") is None and args.get("map_name", "4x4") is None

    def make(self) -> Env:
        """The environment. An id is only ever looked up in the registry, so a file can import nothing."""
        if self.env_id not in gymnasium.registry:
            raise QltermError(f"{self.env_id or self.name} is not registered with Gymnasium here.")
        args = self.args | ({"render_mode": None} if "render_mode" in self.args else {})
        if isinstance(desc := args.get("desc"), list):
            check_rows(desc, LAKE)
            args["desc"] = [list(row) for row in desc]  # as strings, a one-column map would fail
        try:
            return gymnasium.make(self.env_id, disable_env_checker=True, **args)
        except QltermError:
            raise
        except Exception as error:  # an environment's constructor may raise anything
            cause = str(error).split(" was raised from the environment creator")[0]
            raise QltermError(f"Gymnasium cannot make {self.env_id}: {cause}") from error


@dataclass(frozen=True, eq=False)
class World:
    recipe: Recipe
    numbering: Numbering
    layout: Layout
    model: Model | None  # None unless it is known to be the truth
    max_steps: int
    source: Env | None = field(repr=False)  # None for a save whose environment was not passed again
    note: str = ""  # for the user, on how their choice was understood

    @property
    def name(self) -> str:
        return self.recipe.name

    @property
    def shape(self) -> tuple[int, int]:
        return self.numbering.shape

    @property
    def env(self) -> Env:
        """The real environment, for playback and sampled scores."""
        if self.source is None:
            raise QltermError(
                f"This policy was trained on your own environment, {self.name}. "
                f"Pass it again: qlterm.load(path, env), or name it as the WORLD: your_module:{self.name}"
            )
        return self.source

    @cached_property
    def title(self) -> str:
        """The name, and whatever sets this world apart from others of that name."""
        args, slippery = self.recipe.args, bool(self.model and self.model.slippery)
        if isinstance(self.source and self.source.unwrapped, FrozenLakeEnv | CliffWalkingEnv) and self.model:
            traits = ["slippery" if slippery else "firm"]
        else:
            traits = ["rainy"] * bool(args.get("is_rainy")) + ["fickle"] * bool(args.get("fickle_passenger"))
        if slippery and "success_rate" in args:
            traits = [f"slips {1 - args['success_rate']:.0%}"]
        if args.get("natural") and args.get("sab") is False:
            traits = ["a natural pays 1.5"]
        return f"{self.name} ({', '.join(traits)})" if traits else self.name

    @cached_property
    def has_wins(self) -> bool:
        """Whether it is known what a win is here."""
        return self.source is not None and has_wins(self.source)

    def is_like(self, other: "World") -> bool:
        """Whether this is the same world made again, as far as can be told."""
        facts = [(w.recipe.env_id, w.recipe.args, w.numbering, w.max_steps) for w in (self, other)]
        if self.model and other.model and self.model is not other.model and self.recipe.env_id is None:
            parts = [(m.probability, m.next_state, m.reward) for m in (self.model, other.model)]
            return facts[0] == facts[1] and all(map(np.array_equal, *parts))
        return facts[0] == facts[1]

    def training_env(self, seed: int) -> Env:
        """An environment that playback will not disturb, where there is a way to make one."""
        return self.seeded(self.twin().env if self.source and self.recipe.env_id else self.env, seed)

    @staticmethod
    def seeded(env: Env, seed: int) -> Env:
        """Generators that an environment keeps beside `np_random` are seeded too, or its copies would draw alike."""
        for index, own in enumerate(vars(env.unwrapped).values()):
            if isinstance(own, np.random.Generator):
                own.bit_generator.state = type(own.bit_generator)([seed, index]).state
            elif isinstance(own, random.Random | np.random.RandomState):
                own.seed(int(np.random.SeedSequence([seed, index]).generate_state(1)[0]))
        if type(env) is not BlackjackEnv:
            env.reset(seed=seed)
            return env
        table = copy.copy(env)  # the user's own keeps its generator
        table.np_random = _Dealer(np.random.PCG64(seed))
        return table

    def twin(self) -> "World":
        """The same world with an environment of its own, for use in another thread.

        A worker process does not know an id that the user's script registered, so there it is copied.
        """
        if self.recipe.env_id in gymnasium.registry:
            return replace(self, source=bare(self.recipe.make(), self.max_steps))
        try:
            return replace(self, source=copy.deepcopy(self.env))
        except TypeError as error:
            raise QltermError(f"{self.name} cannot be copied ({error}). Register it, and pass its id.") from error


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


def build(recipe: Recipe, env: Env | None = None, note: str = "") -> World:
    """The world of a recipe, or of a user's own `env`."""
    env = recipe.make() if env is None else env
    numbering = number(env.observation_space, env.action_space)
    model = _model(core(env))
    max_steps = recipe.max_steps
    if max_steps is None:
        sized = "desc" in recipe.args and recipe.env_id == "FrozenLake-v1" and not recipe.name.endswith("-v1")
        max_steps = min((None if sized else time_limit(env)) or _step_limit(model, 100 if sized else 1000), MAX_STEPS)
    check_range("max-steps", max_steps, 1, MAX_STEPS)
    layout = _layout(env, numbering)
    if recipe.draws_its_map:  # from here on it names the one that was drawn
        recipe = replace(recipe, args=recipe.args | {"desc": list(layout.rows)})
    return World(recipe, numbering, layout, model, max_steps, bare(env, max_steps), note)


def absent(recipe: Recipe, numbering: Numbering, max_steps: int) -> World:
    """A world of which only the spaces are known."""
    return World(recipe, numbering, _plain(numbering), None, max_steps, None)


def _step_limit(model: Model | None, least: int) -> int:
    """Room for a careful walk, which on ice is many times the shortest. Gymnasium's two lakes get their own."""
    if model is None:
        return UNSEEN_LIMIT
    if model.path is None:
        return least
    steps = model.path * (10 if not model.slippery else 14 if model.path <= 14 else 25)
    return min(max(least, 100 * math.ceil(steps / 100)), MAX_STEPS)


def _model(env: Any) -> Model | None:
    """`P` is trusted only where `step` is known to follow it: a subclass or wrapper may do anything."""
    kind = type(env)
    if kind is FrozenLakeEnv:
        if not np.isfinite(env.initial_state_distrib).all():
            raise QltermError("The map has no S: mark the tile on which the agent starts.")
        return read_model(env, env.desc.ravel() == b"G")
    if kind is GridEnv:
        return read_model(env, env.by_state("goal"), env.by_state("noise").astype(np.float64))
    if kind is CliffWalkingEnv or (kind is TaxiEnv and not env.fickle_passenger):
        return read_model(env, None)
    return None


def _layout(wrapped: Env, numbering: Numbering) -> Layout:
    env: Any = wrapped.unwrapped
    if (wrapped.observation_space, wrapped.action_space) != (env.observation_space, env.action_space):
        return _plain(numbering)
    if isinstance(env, GridEnv):
        return env.layout()
    if isinstance(env, FrozenLakeEnv | TaxiEnv):
        picture = [row.tobytes().decode("latin-1") for row in np.asarray(env.desc)]
        if isinstance(env, TaxiEnv):
            return layouts.taxi_layout(picture)
        if numbering.shape == (np.size(env.desc), 4):
            return Layout(tuple("".join(t if t in LAKE else "F" for t in row) for row in picture), layouts.COMPASS)
    if isinstance(env, CliffWalkingEnv):
        rows = ("F" * 12,) * 3 + ("S" + "C" * 10 + "G",)
        return Layout(rows, (layouts.UP, layouts.RIGHT, layouts.DOWN, layouts.LEFT))
    return layouts.blackjack_layout() if isinstance(env, BlackjackEnv) else _plain(numbering)


def _plain(numbering: Numbering) -> Layout:
    first = numbering.first_action
    return layouts.plain_layout(numbering.sizes, range(first, first + numbering.actions))
