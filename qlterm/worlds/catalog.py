"""From what a user calls a world, and the world options, to the world."""

import importlib
import json
import os
import re
import secrets
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

import gymnasium

from qlterm.errors import QltermError, naming
from qlterm.worlds.files import lake_recipe, read_recipe
from qlterm.worlds.maps import MAX_SIDE, random_lake
from qlterm.worlds.names import BUILT_IN, DATA
from qlterm.worlds.schema import check_range, suggestion
from qlterm.worlds.world import GRID, MAX_STEPS, Env, Recipe, World, build

Source = str | os.PathLike[str] | Env | World

GYMNASIUM = {
    "frozenlake": ("FrozenLake-v1", {"is_slippery": False}),
    "frozenlake-8x8": ("FrozenLake8x8-v1", {"is_slippery": False}),
    "cliff": ("CliffWalking-v1", {}),
    "taxi": ("Taxi-v4", {}),
    "blackjack": ("Blackjack-v1", {}),
}
# The argument that makes moves random, and the one that says how often they still succeed.
SLIP_ARGS = {
    "FrozenLake": ("is_slippery", "success_rate"),
    "CliffWalking": ("is_slippery", None),
    "Taxi": ("is_rainy", "rainy_probability"),
}


class WorldOptions(TypedDict, total=False):
    slippery: bool | None
    success_rate: float | None
    max_steps: int | None
    env_args: Mapping[str, Any] | None


def open_world(source: Source, **options: Unpack[WorldOptions]) -> World:
    """A built-in name, a Gymnasium id, `random:SIZE[:SEED]`, a file's path, or an environment."""
    if isinstance(source, World):
        if all(value is None for value in options.values()):
            return source
        if source.recipe.env_id is not None:
            return build(adjust(source.recipe, **options))
        source = source.env
    if isinstance(source, gymnasium.Env):
        name = source.spec.id if source.spec else type(source.unwrapped).__name__
        return build(adjust(Recipe(name, None), **options), source)
    if not isinstance(source, str | os.PathLike):
        raise QltermError(f"A world is a name, a path or a gymnasium.Env, not a {type(source).__name__}.")
    name = os.fspath(source)
    if recipe := known_recipe(name) if isinstance(source, str) else None:
        retired = name.lower() != recipe.name.lower() and recipe.name == recipe.env_id and ":" not in name
        note = f"Gymnasium has no {name} today; using {recipe.name}." if retired else ""
        return build(adjust(recipe, **options), note=note)
    return _from_file(Path(name).expanduser(), options)


def known_recipe(name: str) -> Recipe | None:
    """The world of a name that is not a path."""
    if (short := name.lower()) in GYMNASIUM:
        return Recipe(short, *GYMNASIUM[short])
    if short in BUILT_IN:
        return read_recipe(DATA / f"{short}.toml")
    if short.partition(":")[0] == "random":
        return _random_recipe(short)
    if os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises for an over-long name)
        return None
    if named := re.fullmatch(r"([A-Za-z_][\w.]+):([\w/.-]+)", name):
        try:  # Gymnasium's own `module:id` form; only a person can ask for it, never a file
            importlib.import_module(named[1])
        except ImportError as error:
            raise QltermError(f"Cannot import {named[1]}: {error}. Is it on PYTHONPATH?") from error
        name = named[2]
    env_id = registered_id(name)
    return Recipe(env_id, env_id) if env_id else None


def registered_id(name: str) -> str | None:
    """The id itself, or the newest version of one that is retired or has no version."""
    if name in gymnasium.registry:
        return name
    family, _, version = name.lower().partition("-v")
    specs = [spec for spec in gymnasium.registry.values() if spec.id.lower().partition("-v")[0] == family]
    newest = max(specs, key=lambda spec: spec.version or 0, default=None)
    if newest and (not version or (version.isdecimal() and int(version) <= (newest.version or 0))):
        return newest.id
    return None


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
    with naming(path):
        world = build(adjust(read_recipe(path), **options))
        if world.model and world.model.path is None and world.model.won.any():
            raise QltermError("There is no path from S to a goal.")
    return world


def adjust(recipe: Recipe, **options: Unpack[WorldOptions]) -> Recipe:
    """A recipe with the world options applied."""
    slippery, rate, max_steps = options.get("slippery"), options.get("success_rate"), options.get("max_steps")
    args = dict(recipe.args)
    if slippery not in (None, True, False):
        raise QltermError(f"slippery is true or false, not {slippery}.")
    if rate is not None:
        check_range("success-rate", rate, 0, 1)
        if slippery is not None and not slippery:
            raise QltermError("success-rate is for slippery worlds: leave out --no-slippery.")
    if recipe.env_id is None and (slippery is not None or rate is not None or options.get("env_args")):
        raise QltermError("Of the world options, only max_steps applies to an environment that you made.")
    if slippery is not None or rate is not None:
        args = _with_slip(recipe, slippery is None or bool(slippery), rate)
    if max_steps is not None:
        check_range("max-steps", max_steps, 1, MAX_STEPS)
        if max_steps % 1:
            raise QltermError(f"max-steps must be a whole number, not {max_steps}.")
    args |= _as_data(options.get("env_args") or {})
    return replace(recipe, args=args, max_steps=recipe.max_steps if max_steps is None else int(max_steps))


def _as_data(args: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments as a save will hold them."""
    try:
        data: dict[str, Any] = json.loads(json.dumps(dict(args), default=lambda value: value.tolist()))
        if isinstance(data.get("desc"), list):
            data["desc"] = ["".join(row) for row in data["desc"]]
    except (AttributeError, TypeError) as error:
        raise QltermError("env_args must be numbers, text and lists. Or pass your own gymnasium.Env.") from error
    return data


def _with_slip(recipe: Recipe, slippery: bool, rate: float | None) -> dict[str, Any]:
    if recipe.env_id == GRID:
        own = recipe.args.get("success_rate", 1)
        usual = 1 if not slippery else own if own < 1 else 0.8
        return recipe.args | {"success_rate": usual if rate is None else rate}
    for family, (switch, dial) in SLIP_ARGS.items():
        if str(recipe.env_id).startswith(family):
            if rate is not None and dial is None:
                raise QltermError(f"{recipe.name} has no success-rate: it is either firm or --slippery.")
            args = {key: value for key, value in recipe.args.items() if slippery or key != dial}
            return args | {switch: slippery} | ({dial: rate} if dial and rate is not None else {})
    if slippery:
        raise QltermError(f"{recipe.name} cannot be made slippery; --env-arg passes it its own arguments.")
    return recipe.args
