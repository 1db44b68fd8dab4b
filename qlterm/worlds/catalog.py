"""From what a user calls a world, and the world options, to the world."""

import os
import re
import secrets
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import gymnasium

from qlterm.errors import QltermError, naming, suggestion
from qlterm.schema import check_range
from qlterm.worlds.files import lake_recipe, read_recipe
from qlterm.worlds.ids import registered_id
from qlterm.worlds.looks import oriented
from qlterm.worlds.maps import MAX_SIDE, random_lake
from qlterm.worlds.names import BUILT_IN, FILES, FROM_GYMNASIUM, NO_GRIDS
from qlterm.worlds.options import WorldOptions, adjust, as_data, check_names
from qlterm.worlds.programs import make_own, names_a_program, refuse_a_program, run_program
from qlterm.worlds.world import Recipe, World, build
from qlterm.worlds.wrapping import Env

Source = str | os.PathLike[str] | Env | World

REGISTERED = {
    "frozenlake": Recipe("frozenlake", "FrozenLake-v1", {"is_slippery": False}, limit_by_map=True),
    "frozenlake-8x8": Recipe("frozenlake-8x8", "FrozenLake8x8-v1", {"is_slippery": False}),
    "cliff": Recipe("cliff", "CliffWalking-v1"),
    "taxi": Recipe("taxi", "Taxi-v4"),
    "blackjack": Recipe("blackjack", "Blackjack-v1"),
    "mountain-car": Recipe("mountain-car", "MountainCar-v0"),
    "cart-pole": Recipe("cart-pole", "CartPole-v1"),
    "bandit": Recipe("bandit", "qlterm/Bandit-v0", gamma=1),
    "car-rental": Recipe("car-rental", "qlterm/CarRental-v0", max_steps=100, gamma=0.9),
    "gambler": Recipe("gambler", "qlterm/Gambler-v0", max_steps=10_000, gamma=1),
    "max-bias": Recipe("max-bias", "qlterm/MaxBias-v0", gamma=1),
}


def open_world(source: Source, **options: Unpack[WorldOptions]) -> World:
    """A built-in name, a Gymnasium id, `random:SIZE[:SEED]`, a file's path, `FILE.py:NAME`, or an environment."""
    check_names(options)
    if isinstance(source, World):
        if all(value is None for value in options.values()):
            return source
        if source.recipe.env_id is not None:
            return build(adjust(source.recipe, **options))
        return _own(source.recipe, source.env, options, source.max_steps)
    if isinstance(source, gymnasium.Env):
        return _own(Recipe(source.spec.id if source.spec else type(source.unwrapped).__name__, None), source, options)
    if not isinstance(source, str | os.PathLike):
        raise QltermError(f"A world is a name, a path or a gymnasium.Env, not a {type(source).__name__}.")
    name = os.fspath(source)
    if isinstance(source, str) and names_a_program(name) and not os.path.isfile(name):  # noqa: PTH113
        world = _from_program(name, options)
        return replace(world, view=oriented(world.view, world.env))
    if recipe := known_recipe(name) if isinstance(source, str) else None:
        note = renamed(name, recipe.name) if recipe.name == recipe.env_id else ""
        return build(adjust(recipe, **options), note=note)
    return _from_file(Path(name).expanduser(), options)


def known_recipe(name: str) -> Recipe | None:
    """The world of a name that is not a path."""
    if (short := name.lower()) in REGISTERED:
        return REGISTERED[short]
    if short in FILES:
        return read_recipe(FILES[short])
    if short.partition(":")[0] == "random":
        return _random_recipe(short)
    if os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises for an over-long name)
        return None
    env_id = registered_id(name)
    return Recipe(env_id, env_id) if env_id else None


def described() -> dict[str, str]:
    """A sentence on each built-in world."""
    return {
        name: (FROM_GYMNASIUM | NO_GRIDS).get(name) or read_recipe(FILES[name]).labels["about"] for name in BUILT_IN
    }


def _random_recipe(name: str) -> Recipe:
    if not (parts := re.fullmatch(r"random:(\d{1,9})(?::(\d{1,19}))?", name)):
        raise QltermError("A random lake is written random:SIZE or random:SIZE:SEED, such as random:12:7.")
    size, seed = int(parts[1]), int(parts[2] or secrets.randbelow(10_000))
    check_range("A random lake's size", size, 2, MAX_SIDE)
    return lake_recipe(f"random:{size}:{seed}", random_lake(size, seed))


def _from_file(path: Path, options: WorldOptions) -> World:
    if not os.path.exists(path):  # noqa: PTH110
        known = [*BUILT_IN, *gymnasium.registry]
        hint = suggestion(str(path), known)
        hint = hint if hint.startswith("Did") else "`qlterm worlds` lists the built-in ones."
        raise QltermError(f"There is no world or file called {path}. {hint}")
    refuse_a_program(path)
    if path.suffix.lower() in (".npz", ".npy"):
        raise QltermError(f"{path.name} is a save or a table, not a world. `qlterm eval` grades it; --resume opens it.")
    with naming(path):
        recipe = read_recipe(path, options.get("tiles"))
        world = build(adjust(recipe, **options | {"tiles": None}))
        if (model := world.model) and model.path is None:
            if model.won.any() and not world.changes:
                raise QltermError("There is no path from S to a goal.")
            if not (model.ends or model.pays or world.changes):
                raise QltermError("Nothing in this world ends or pays. Mark a goal with G: F is floor, as . is.")
    return world


def _from_program(name: str, options: WorldOptions) -> World:
    """Only a person can ask for this, never a file."""
    defined, wanted = run_program(name)
    if wanted not in defined and (env_id := registered_id(wanted)):
        return build(adjust(Recipe(env_id, env_id), **options))
    args = as_data(options.get("env_args") or {})
    return _own(Recipe(Path(name).name, None, args), make_own(defined, wanted, args), options | {"env_args": None})


def _own(recipe: Recipe, env: Env, options: WorldOptions, limit: int | None = None) -> World:
    """`limit` is the one that it had so far, whose wrapper has been taken off."""
    recipe = adjust(recipe, **options)
    world = build(replace(recipe, max_steps=recipe.max_steps or limit), env)
    if world.model and world.model.probability.min() < 0:
        raise QltermError(f"{recipe.name} gives a move a chance below 0. Its success rate must be between 0 and 1.")
    return replace(world, recipe=replace(world.recipe, max_steps=recipe.max_steps))


def renamed(name: str, env_id: str) -> str:
    """A note for the user, if the id that they gave has been retired."""
    return f"Gymnasium has no {name} today; using {env_id}." if name.lower() != env_id.lower() else ""
