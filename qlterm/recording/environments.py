"""Read a program's environment: what its `step` gave, and how qlterm can make it again."""

from typing import Any

import gymnasium
import numpy as np

from qlterm.recording.events import Made
from qlterm.recording.mirrors import NUMBER
from qlterm.worlds.wrapping import time_limit

FLAGS = (bool, np.bool_)


def outcome_of(result: Any) -> tuple[Any, float, bool, bool] | None:
    """The observation, the reward, terminated and truncated; None if that is not what an environment's step gives."""
    if not isinstance(result, tuple | list) or not 2 <= len(result) <= 5:
        return None
    observation, reward, done = (*result, False)[:3]
    if not isinstance(reward, NUMBER) and isinstance(observation, NUMBER):
        observation, reward = reward, observation
    if not isinstance(reward, NUMBER) or not isinstance(done, (*FLAGS, *NUMBER)):
        return None
    if len(result) == 5:
        return observation, float(reward), bool(done), bool(isinstance(result[3], FLAGS) and result[3])
    cut = bool(done and isinstance(result[-1], dict) and result[-1].get("TimeLimit.truncated"))
    return observation, float(reward), bool(done) and not cut, cut


def made_of(env: Any, values: int) -> Made:
    """`values` is how many its `step` gives."""
    spec = env.unwrapped.spec if isinstance(env, gymnasium.Env) else None
    known = spec is not None and str(spec.entry_point).startswith(("gymnasium.", "qlterm."))
    args = {name: _plain(value) for name, value in spec.kwargs.items() if name != "render_mode"} if spec else {}
    if known and args.get("map_name", "") is None and args.get("desc") is None:  # a lake that was drawn at random
        args["desc"] = _plain(env.unwrapped.desc)
    actions = getattr(getattr(env, "action_space", None), "n", None) if spec else None
    return Made(
        env_id=_usual_id(spec) if known else None, args=args if known else {},
        limit=time_limit(env), actions=actions and int(actions), values=values,
    )  # fmt: skip


def _usual_id(spec: Any) -> str:
    """A program may register one of Gymnasium's classes under an id of its own, which only it knows."""
    alike = [one.id for one in gymnasium.registry.values() if _class_of(one) == _class_of(spec)]
    return str(spec.id) if spec.id in alike[:2] else alike[0]


def _class_of(spec: Any) -> str:
    return str(spec.entry_point).rpartition(":")[2]


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.astype(str).tolist()
    if isinstance(value, list | tuple):
        return ["".join(row) if isinstance(row, list | tuple) else row for row in value]
    return value if isinstance(value, bool | int | float | str | None) else repr(value)
