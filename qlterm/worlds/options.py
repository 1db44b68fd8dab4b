"""The world options, and what each does to a recipe. None is ever ignored: it takes effect, or is refused."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

from gymnasium.envs.toy_text import BlackjackEnv, FrozenLakeEnv

from qlterm.errors import QltermError, suggestion
from qlterm.schema import check_range
from qlterm.worlds.bins import read_bins, read_ranges
from qlterm.worlds.families import FAMILIES, known_class
from qlterm.worlds.grid import MAX_REWARD, GridEnv
from qlterm.worlds.world import MAX_STEPS, Recipe

USUAL_RATE = 0.8  # of success, in a firm grid that is made slippery
# Gymnasium takes each of these chances without a word, and uses it only while its switch is on.
SWITCH_OF = {"success_rate": "is_slippery", "rainy_probability": "is_rainy", "fickle_probability": "fickle_passenger"}
SWITCHES = (*SWITCH_OF.values(), "natural", "sab")
GYMNASIUMS_NAMES = {"is_slippery": "slippery", "is_rainy": "slippery", "max_episode_steps": "max_steps"}


class WorldOptions(TypedDict, total=False):
    """What can be said about a world beside its name. None is the same as leaving an option out."""

    slippery: bool | None
    success_rate: float | None
    step_reward: float | None
    max_steps: int | None
    env_args: Mapping[str, Any] | None
    tiles: str | Mapping[Any, str] | None
    bins: int | str | Sequence[int] | None
    ranges: str | Sequence[Any] | None
    action_mask: bool | None
    reset_options: Mapping[str, Any] | None


def check_names(options: Mapping[str, Any]) -> None:
    for name in options.keys() - WorldOptions.__annotations__:
        hint = suggestion(GYMNASIUMS_NAMES.get(name, name), WorldOptions.__annotations__)
        raise QltermError(f"{name} is not a world option. {hint}")


def adjust(recipe: Recipe, **options: Unpack[WorldOptions]) -> Recipe:
    """A recipe with the world options applied. `tiles` is not among them, as it is for reading a file."""
    slippery, rate = options.get("slippery"), options.get("success_rate")
    given = as_data(options.get("env_args") or {})
    if options.get("tiles") is not None:
        raise QltermError(f"tiles says what a map file's symbols mean, and {recipe.name} is no map file.")
    for name, switch in {"slippery": slippery, "action_mask": options.get("action_mask")}.items():
        if switch not in (None, True, False):
            raise QltermError(f"{name} is true or false, not {switch!r}.")
    if rate is not None:
        check_range("success-rate", rate, 0, 1)
        if slippery is not None and not slippery:
            raise QltermError("success-rate is for slippery worlds: leave out --no-slippery.")
    if recipe.env_id is None and (slippery is not None or rate is not None or given):
        raise QltermError("slippery, success_rate and env_args do not apply to an environment that you made.")
    max_steps = _step_limit(options.get("max_steps"), given)
    args = dict(recipe.args)
    if slippery is not None or rate is not None:
        args = _with_slip(recipe, slippery is None or bool(slippery), rate, given)
    if (step_reward := options.get("step_reward")) is not None:
        args |= _with_step_reward(recipe, step_reward, given)
    if not recipe.foreign:
        args |= _implied(recipe, given)
    changes: dict[str, Any] = {"max_steps": max_steps, "action_mask": options.get("action_mask")} | _cut(options)
    starts = recipe.reset_options | as_data(options.get("reset_options") or {}, "reset_options")
    changes = {name: value for name, value in changes.items() if value is not None}
    return replace(recipe, args=args | given, reset_options=starts, **changes)


def _cut(options: WorldOptions) -> dict[str, Any]:
    bins, ranges = options.get("bins"), options.get("ranges")
    return {
        "bins": None if bins is None else read_bins(bins),
        "ranges": None if ranges is None else read_ranges(ranges),
    }


def as_data(args: Mapping[str, Any], name: str = "env_args") -> dict[str, Any]:
    """Arguments as a save will hold them."""
    try:
        data: dict[str, Any] = json.loads(json.dumps(dict(args), default=lambda value: value.tolist()))
        if isinstance(data.get("desc"), list):
            data["desc"] = ["".join(row) for row in data["desc"]]
    except (AttributeError, TypeError, ValueError) as error:
        raise QltermError(f"{name} must be numbers, text and lists. Or pass your own gymnasium.Env.") from error
    return data


def _step_limit(max_steps: int | None, given: dict[str, Any]) -> int | None:
    """`max_episode_steps` is Gymnasium's name for it, and is taken out of `given`. To Gymnasium, -1 is no limit."""
    theirs = given.pop("max_episode_steps", None)
    limits = [limit for limit in (max_steps, MAX_STEPS if theirs == -1 else theirs) if limit is not None]
    for limit in limits:
        check_range("max-steps", limit, 1, MAX_STEPS)
        if limit % 1:
            raise QltermError(f"max-steps must be a whole number, not {limit}.")
    return int(limits[0]) if limits else None


def _implied(recipe: Recipe, given: dict[str, Any]) -> dict[str, Any]:
    """The switches without which the given arguments of a known environment would do nothing."""
    kind, implied = known_class(recipe.env_id), {}
    for name, value in given.items():
        if name in SWITCHES and value not in (True, False):
            raise QltermError(f"{name} is true or false, not {value!r}.")
        if name in SWITCH_OF and kind is not GridEnv:
            check_range(name, value, 0, 1)
            implied[SWITCH_OF[name]] = True
    if kind is BlackjackEnv and given.get("natural"):
        implied["sab"] = False
    if given.get("map_name") and recipe.args.get("desc") and "desc" not in given:
        raise QltermError(f"{recipe.name} has a map of its own, so map_name would do nothing.")
    return implied


def _with_step_reward(recipe: Recipe, reward: float, given: dict[str, Any]) -> dict[str, Any]:
    """It takes the place of the world's own, and is added to what a goal or a hole pays."""
    kind = known_class(recipe.env_id)
    check_range("step-reward", reward, -MAX_REWARD, MAX_REWARD)
    if kind not in (GridEnv, FrozenLakeEnv):
        raise QltermError(f"step-reward is for lakes, maps and world files. {recipe.name} has rewards of its own.")
    if given.keys() & {"step_reward", "reward_schedule"}:
        raise QltermError("Give the reward of a step either as step-reward or as an argument, not both.")
    if kind is GridEnv:
        return {"step_reward": reward}
    goal, hole, step = recipe.args.get("reward_schedule", (1, 0, 0))
    return {"reward_schedule": [goal - step + reward, hole - step + reward, reward]}


def _with_slip(recipe: Recipe, slippery: bool, rate: float | None, given: dict[str, Any]) -> dict[str, Any]:
    kind = known_class(recipe.env_id)
    if kind is GridEnv:
        own = recipe.args.get("success_rate", 1)
        usual = 1 if not slippery else own if own < 1 else USUAL_RATE
        return recipe.args | {"success_rate": usual if rate is None else rate}
    slip = FAMILIES[kind].slip if kind else None
    if slip is None:
        if slippery:
            raise QltermError(f"{recipe.name} cannot be made slippery; --env-arg passes it its own arguments.")
        return recipe.args
    switch, dial = slip
    if rate is not None and dial is None:
        raise QltermError(f"{recipe.name} has no success-rate: it is either firm or --slippery.")
    asked = {switch: slippery} | ({dial: rate} if dial and rate is not None else {})
    for name in given.keys() & {switch, dial}:
        if given[name] != asked.get(name, given[name] if slippery else None):
            raise QltermError(f"The argument {name}={given[name]} contradicts the other world options. Give one.")
    return {name: value for name, value in recipe.args.items() if slippery or name != dial} | asked
