"""A Gymnasium environment, with all that qlterm can know about it."""

import copy
import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.toy_text import FrozenLakeEnv

from qlterm.errors import QltermError
from qlterm.schema import between, check_range, fits
from qlterm.worlds.bins import Cut, number, read_bins, read_ranges
from qlterm.worlds.dynamics import Dynamics
from qlterm.worlds.families import FAMILIES, UNKNOWN, family_of, known_class
from qlterm.worlds.family import Family
from qlterm.worlds.listing import with_mask
from qlterm.worlds.looks import draws_text, plain_view, text_of
from qlterm.worlds.maps import LAKE, check_rows
from qlterm.worlds.masks import MaskReader, mask_reader
from qlterm.worlds.mdp import MDP
from qlterm.worlds.model import Bools, Model
from qlterm.worlds.spaces import MAX_CELLS, Numbering, Range, check_size
from qlterm.worlds.views import BlackjackView, View
from qlterm.worlds.wrapping import Env, bare, check_form, core, reset, time_limit

GRID = "qlterm/Grid-v0"
MAX_STEPS = 1_000_000
MAX_MDP_CELLS = 4_000_000  # of a table to train; any method's save of that many can still be opened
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
    bins: list[int] | None = None  # None leaves these two to the family, or else to the space
    ranges: list[Range | None] | None = None
    action_mask: bool | None = None  # whether to follow one; None leaves it to the family
    reset_options: dict[str, Any] = field(default_factory=dict)
    since: int = 0  # in a world that changes: the step of the latest change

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

    @property
    def changes(self) -> bool:
        return self.env_id == GRID and bool(self.args.get("changes"))

    @property
    def reset_arguments(self) -> dict[str, Any]:
        return {"options": self.reset_options} if self.reset_options else {}

    def make(self) -> Env:
        """The environment. An id is only ever looked up in the registry, so a file can import nothing."""
        if self.env_id not in gymnasium.registry:
            raise QltermError(f"{self.env_id or self.name} is not registered with Gymnasium here.")
        args = self.args | ({"render_mode": None} if "render_mode" in self.args else {})
        if self.changes:
            args["since"] = self.since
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
class Audit:
    """What came of holding somebody's own `P` against their `step`."""

    fault: str = ""  # the first move in which they disagree
    pictures: dict[int, str] = field(default_factory=dict)  # by state: its text, as it was drawn on the way


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """An environment as qlterm works with it: numbered, pictured, and with what is known of how it moves."""

    recipe: Recipe
    numbering: Numbering
    view: View
    dynamics: Dynamics
    max_steps: int
    source: Env | None  # None for a save whose environment was not passed again
    note: str = ""  # for the user, on how their choice was understood
    audit: Audit | None = None  # if it has a `P` of its own, and that has been checked

    def __repr__(self) -> str:
        return f"<World: {self.title}, {self.shape[0]:,} states by {self.shape[1]} actions>"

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
                f"Name it again as the WORLD, {self.name if '.py:' in self.name else f'your_file.py:{self.name}'}; "
                "or in Python, pass it again: qlterm.load(path, env)."
            )
        return self.source

    @cached_property
    def title(self) -> str:
        """The name, and whatever sets this world apart from others of that name."""
        traits = self.family.traits(self.recipe.args, self.model)
        traits += ["masked"] * bool(self.recipe.action_mask)
        traits += [f"{'x'.join(map(str, self.numbering.sizes))} bins"] * bool(self.numbering.ranges)
        return f"{self.name} ({', '.join(traits)})" if traits else self.name

    @cached_property
    def has_wins(self) -> bool:
        """Whether it is known what a win is here."""
        return self.source is not None and self.family.knows_wins(self.source)

    @property
    def has_goal(self) -> bool:
        """Whether there is a place to get to, as there is not in a hand of cards or in keeping a pole up."""
        if self.model:
            return bool(self.model.path) and not isinstance(self.view, BlackjackView)
        return self.has_wins and bool(self.dynamics.compiled) and not self.family.lasting_wins

    @cached_property
    def draws_text(self) -> bool:
        """Whether it is somebody's own, and has a picture in text."""
        return self.family is UNKNOWN and self.source is not None and draws_text(self.source)

    @cached_property
    def first_text(self) -> str:
        """That picture, as an episode begins."""
        return text_of(self.seeded(self.spare().env, 0))

    def label(self, state: int) -> str:
        return self.view.name_of(state) or self.numbering.label(state)

    @cached_property
    def changes(self) -> tuple[int, ...]:
        """The steps of training at which its map gives way to another."""
        return tuple(change["step"] for change in self.recipe.args["changes"]) if self.recipe.changes else ()

    @cached_property
    def _phases(self) -> dict[int, "World"]:
        return {self.recipe.since: self}

    def next_change(self, step: int) -> int | None:
        return next((change for change in self.changes if change > step), None)

    def at(self, step: int) -> "World":
        """As it is once that many steps have been taken."""
        if not self.changes:
            return self
        since = max((change for change in self.changes if change <= step), default=0)
        if since not in self._phases:
            recipe = replace(self.recipe, since=since)
            self._phases[since] = replace(build(replace(recipe, max_steps=self.max_steps)), recipe=recipe)
        return self._phases[since]

    @cached_property
    def ever_live(self) -> Bools:
        """The states in which the agent may have to act, now or after a change; all, where that is not known."""
        models = [self.at(step).model for step in (0, *self.changes)]
        return np.logical_or.reduce([model.live if model else np.ones(self.shape[0], bool) for model in models])  # type: ignore[no-any-return]

    def for_seed(self, seed: int) -> "World":
        """As a run with that seed meets it. Only a bandit differs: its arms are drawn from the seed."""
        return self._with(self.family.for_seed(self.recipe.args, seed))

    def pinned(self) -> "World":
        """The same for every seed."""
        return self._with(self.family.pinned(self.recipe.args))

    def _with(self, args: dict[str, Any]) -> "World":
        return build(replace(self.recipe, args=args)) if self.recipe.env_id and args != self.recipe.args else self

    @property
    def which(self) -> str:
        """For the user: which of its forms this is, if it has several."""
        if not self.changes:
            return self.family.which(self.recipe.args)
        since = self.recipe.since
        return f"This world changes. This is its {f'map from step {since:,} on' if since else 'first map'}."

    @property
    def _identity(self) -> tuple[object, ...]:
        recipe = self.recipe
        options = recipe.args, recipe.reset_options, bool(recipe.action_mask)
        return recipe.env_id, options, self.numbering

    def is_like(self, earlier: "World") -> bool:
        """Whether this is the same world made again, as far as can be told. Its own limit may have been found since."""
        was_unseen = earlier.model is None and earlier.max_steps == UNSEEN_LIMIT
        found_since = was_unseen and self.model is not None and self.recipe.max_steps is None
        if self._identity != earlier._identity or not (self.max_steps == earlier.max_steps or found_since):
            return False
        if self.model and earlier.model and self.model is not earlier.model and self.recipe.env_id is None:
            models = self.model, earlier.model
            parts = [(m.first, m.start, m.probability, m.next_state, m.reward, m.terminated) for m in models]
            return all(map(np.array_equal, *parts))
        return True

    def training_env(self, seed: int) -> Env:
        """An environment that playback will not disturb, where there is a way to make one."""
        return self.seeded(self.twin().env if self.source and self.recipe.env_id else self.env, seed)

    def seeded(self, env: Env, seed: int) -> Env:
        return self.family.seeded(env, seed, **self.recipe.reset_arguments)

    def reset(self, env: Env) -> tuple[Any, Any]:
        return reset(env, **self.recipe.reset_arguments)

    def mask_reader(self, env: Env) -> MaskReader:
        asked = self.recipe.action_mask
        return mask_reader(env) if (self.family.masks_unasked if asked is None else asked) else lambda _: None

    def spare(self) -> "World":
        """Its twin, so that training is not disturbed; or else itself, if its environment cannot be copied."""
        with suppress(QltermError):
            return self.twin()
        return self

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


def build(recipe: Recipe, env: Env | None = None, note: str = "") -> World:
    """The world of a recipe, or of a user's own `env`."""
    env = recipe.make() if env is None else env
    check_form(env, recipe.name, bool(recipe.reset_options))
    inner = env.unwrapped
    as_it_was = (env.observation_space, env.action_space) == (inner.observation_space, inner.action_space)
    family = family_of(env) if as_it_was else UNKNOWN  # a wrapper may have changed the states or the actions
    given = Cut(recipe.bins and read_bins(recipe.bins), recipe.ranges and read_ranges(recipe.ranges))
    usual = family.cut if inner.observation_space.shape == (len(family.cut.bins or ()),) else Cut()
    numbering = number(env, given, usual)
    check_size(numbering, MAX_MDP_CELLS if type(inner) is MDP else MAX_CELLS)
    if numbering.ranges:  # from here on it names those that were chosen
        recipe = replace(recipe, bins=list(numbering.sizes), ranges=list(numbering.ranges))
    dynamics = _dynamics(recipe, env)
    max_steps = _usual_limit(recipe, env, dynamics.model) if recipe.max_steps is None else recipe.max_steps
    check_range("max-steps", max_steps, 1, MAX_STEPS)
    view = family.binned_view(numbering) if usual.bins else family.view(inner)
    view = view or plain_view(env, numbering, dynamics.model)
    if recipe.draws_its_map:  # from here on it names the one that was drawn
        recipe = replace(recipe, args=recipe.args | {"desc": list(view.rows)})
    return World(recipe, numbering, view, dynamics, max_steps, bare(env, max_steps), note)


def _dynamics(recipe: Recipe, env: Env) -> Dynamics:
    inner, options = core(env), recipe.reset_options
    family = FAMILIES.get(type(inner))
    if family is None:
        if recipe.action_mask and mask_reader(env)(reset(env, **recipe.reset_arguments)[1]) is None:
            raise QltermError(f"{recipe.name} gives no action_mask in the info of its reset.")
        return Dynamics()
    for name, value in options.items():
        if name not in family.reset_options:
            raise QltermError(
                f"The reset of {recipe.name} has no option {name}. It has: {', '.join(family.reset_options) or 'none'}."
            )
        if not fits(value, between(-1e6, 1e6)):
            raise QltermError(f"The reset option {name} must be a number, not {value}.")
    dynamics = family.dynamics(inner, **options)
    if isinstance(inner, MDP) and recipe.action_mask is not None:
        raise QltermError("An MDP rules moves out itself, by a reward of -inf. Leave action_mask out.")
    if not recipe.action_mask:
        return dynamics
    if dynamics.model is None or (mask := family.mask(inner)) is None:
        raise QltermError(f"{recipe.name} has no action mask.")
    return Dynamics.from_table(with_mask(dynamics.model, mask))


def absent(recipe: Recipe, numbering: Numbering, max_steps: int) -> World:
    """A world of which only the spaces are known."""
    return World(recipe, numbering, plain_view(None, numbering), Dynamics(), max_steps, None)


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
