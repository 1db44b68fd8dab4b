"""The reader of formats 1 and 2, which turns them into format 3. It is frozen.

It knows those formats as they were written, and imports nothing that could change under it. A later format gets a
reader of its own, from the format before; `saves.MIGRATIONS` runs them in turn.
"""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

STEP = ("state", "action", "explored", "next_state", "reward", "flags")
UPDATE = ("state", "action", "old", "alpha", "paid", "future", "new")
WHOLE = ("state", "action", "next_state", "flags")
MOVE = [("reward", "f8"), ("state", "u4"), ("action", "u4"), ("next_state", "u4"), ("terminated", "u4")]
TABLED = ("FrozenLakeEnv", "CliffWalkingEnv", "TaxiEnv", "GridEnv")
LAKES = ("gymnasium.envs.toy_text.frozen_lake:FrozenLakeEnv", "gymnasium.envs.toy_text:FrozenLakeEnv")


def description(about: dict[str, Any], stored: Mapping[str, Any]) -> dict[str, Any]:
    world = about["world"]
    if "curiosity" not in about["settings"]:  # format 1
        if about["score"].startswith("about"):  # the mean of the last episodes of training, which is not the policy's
            about["score"] = ""
        if world["args"].pop("max_episode_steps", None):
            world["max_steps"] = about["max_steps"]
        if _drew_its_map(world):  # the lake that was drawn is only in the picture
            world["args"]["desc"] = stored["map"].tolist()
    world["limit_by_map"] = world["env_id"] == "FrozenLake-v1" and not world["name"].endswith("-v1")
    last = _last(stored, about["settings"]["algorithm"])
    marks = [(int(step), estimate) for step, estimate in stored["marks"].tolist()]
    if stepped := _had_no_model(world):
        world["action_mask"] = False  # none was followed then
    return about | {"last": last, "marks": marks, "stepped": stepped and about["cursor"]["step"] > 0}


def _had_no_model(world: dict[str, Any]) -> bool:
    spec = gymnasium.registry.get(world["env_id"] or world["name"])
    maker = getattr(spec.entry_point, "__name__", spec.entry_point) if spec else world["name"]
    return str(maker).rpartition(":")[2] not in TABLED or bool(world["args"].get("fickle_passenger"))


def _drew_its_map(world: dict[str, Any]) -> bool:
    spec = gymnasium.registry.get(world["env_id"] or "")
    if spec is None or not (spec.entry_point in LAKES or getattr(spec.entry_point, "__name__", "") == "FrozenLakeEnv"):
        return False
    args = spec.kwargs | world["args"]
    return args.get("desc") is None and args.get("map_name", "4x4") is None


def _last(stored: Mapping[str, Any], method: str) -> list[Any] | None:
    """The report was 14 numbers: the step, its update, and a detail whose meaning went by the method."""
    *numbers, detail = stored["report"].tolist()
    step, update = _named(STEP, numbers), _named(UPDATE, numbers[len(STEP) :])
    if step["state"] < 0:
        return None
    explained = update["state"] >= 0
    if explained and method == "reinforce":  # unless the baseline that it used has been reset since
        explained = stored["twins"][0, update["state"], 0] == detail
    how = [bool(step["explored"]), False]  # whether it explored, and whether a person chose it
    changed = list(update.values()) if explained else None
    return [step["state"], step["action"], *how, step["next_state"], step["reward"], step["flags"], changed]


def _named(names: tuple[str, ...], numbers: list[float]) -> dict[str, float]:
    return {name: int(number) if name in WHOLE else number for name, number in zip(names, numbers, strict=False)}


def arrays(about: dict[str, Any], stored: Mapping[str, Any]) -> dict[str, Any]:
    """Every method kept its memory in `twins`, `moves` and `pairs`, and counted it in the cursor's `stored`."""
    method, count = about["settings"]["algorithm"], about["cursor"]["stored"]
    states, actions = stored["q"].shape
    detail = stored["report"][-1]
    memory = {}
    if method == "double-q":
        memory = {"tables": stored["twins"], "coin": np.array([int(detail == 1)])}
    if method == "dyna-q":
        tried, tries = stored["pairs"]
        outcomes = _moves(stored["moves"]).reshape(states * actions, -1)
        memory = {"outcomes": outcomes, "tries": tries, "tried": tried, "known": np.array([count])}
    if method in ("monte-carlo", "reinforce"):
        if method == "monte-carlo" and about["cursor"]["time"] == 0:
            count = max(0, int(detail))  # the moves that the episode's end updated
        memory = {"episode": _moves(stored["moves"])[: about["max_steps"]], "length": np.array([count])}
    if method == "reinforce":
        baseline, samples = stored["twins"][:, :, 0]
        memory |= {"baseline": baseline, "samples": samples, "first_visit": np.zeros(states, np.int64)}
    kept = {name: stored[name] for name in ("q", "visits", "totals", "recent", "anchor")}
    return kept | {f"memory.{name}": array for name, array in memory.items()}


def _moves(old: Any) -> Any:
    moves = np.zeros(old.shape, MOVE)
    for name in ("reward", "state", "action", "next_state"):
        moves[name] = old[name]
    moves["terminated"] = old["flags"] != 0
    return moves
