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
from gymnasium.envs.toy_text import BlackjackEnv, FrozenLakeEnv

from qlterm.errors import QltermError
from qlterm.schema import check_range
from qlterm.worlds.dynamics import Dynamics
from qlterm.worlds.families import FAMILIES, UNKNOWN, Family, family_of, known_class
from qlterm.worlds.maps import LAKE, check_rows
from qlterm.worlds.model import Model
from qlterm.worlds.spaces import Numbering, number
from qlterm.worlds.views import PlainView, View
from qlterm.worlds.wrapping import Env, bare, core, time_limit

GRID = "qlterm/Grid-v0"
MAX_STEPS = 1_000_000
LEAST_LIMIT = 1000
LAKE_LIMIT = 100  # Gymnasium's own for the 4x4 lake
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
    limit_by_map: bool = False  # a lake's own map decides its step limit, in place of the registration's 100

    @property
    def foreign(self) -> bool:
        """Whether this is a user's or a third party's environment, which may do anything with its arguments."""
        return known_class(self.env_id) is None

    @property
    def draws_its_map(self) -> bool:
        """Whether Gymnasium would make another lake of it each time."""
        if known_class(self.env_id) is not FrozenLakeEnv:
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
    """An environment as qlterm works with it: numbered, pictured, and with what is known of how it moves."""

    recipe: Recipe
    numbering: Numbering
    view: View
    dynamics: Dynamics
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
    def model(self) -> Model | None:
        """The table by which it can be solved; None unless that is known to be the truth."""
        return self.dynamics.model

    @cached_property
    def family(self) -> Family:
        return UNKNOWN if self.source is None else family_of(self.source)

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
        traits = self.family.traits(self.recipe.args, self.model)
        return f"{self.name} ({', '.join(traits)})" if traits else self.name

    @cached_property
    def has_wins(self) -> bool:
        """Whether it is known what a win is here."""
        return self.source is not None and self.family.knows_wins(self.source)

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
    inner = core(env)
    dynamics = FAMILIES.get(type(inner), UNKNOWN).dynamics(inner)
    max_steps = _usual_limit(recipe, env, dynamics.model) if recipe.max_steps is None else recipe.max_steps
    check_range("max-steps", max_steps, 1, MAX_STEPS)
    view = _own_view(env) or PlainView.of(numbering)
    if recipe.draws_its_map:  # from here on it names the one that was drawn
        recipe = replace(recipe, args=recipe.args | {"desc": list(view.rows)})
    return World(recipe, numbering, view, dynamics, max_steps, bare(env, max_steps), note)


def absent(recipe: Recipe, numbering: Numbering, max_steps: int) -> World:
    """A world of which only the spaces are known."""
    return World(recipe, numbering, PlainView.of(numbering), Dynamics(), max_steps, None)


def _usual_limit(recipe: Recipe, env: Env, model: Model | None) -> int:
    if recipe.limit_by_map and "desc" in recipe.args:
        return _roomy_limit(model, LAKE_LIMIT)
    return min(time_limit(env) or _roomy_limit(model, LEAST_LIMIT), MAX_STEPS)


def _roomy_limit(model: Model | None, least: int) -> int:
    """Room for a careful walk, which on ice is many times the shortest."""
    if model is None:
        return UNSEEN_LIMIT
    if model.path is None:
        return least
    if not model.slippery:
        detour = 10
    elif model.path <= 14:  # so that the maps of Gymnasium's two lakes get its own limits, 100 and 200
        detour = 14
    else:
        detour = 25
    in_hundreds = 100 * math.ceil(model.path * detour / 100)
    return min(max(least, in_hundreds), MAX_STEPS)


def _own_view(env: Env) -> View | None:
    """None where a wrapper has changed the states or the actions."""
    inner = env.unwrapped
    if (env.observation_space, env.action_space) != (inner.observation_space, inner.action_space):
        return None
    return family_of(env).view(inner)
