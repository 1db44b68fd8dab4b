"""Stand in for the old `gym` module and for retired ids, with Gymnasium behind them, and say which lines to update."""

import ast
import importlib
import linecache
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding

from qlterm.recording.events import Place
from qlterm.recording.scope import called_by_the_program, here, is_own
from qlterm.recording.sources import tree_of
from qlterm.worlds.ids import registered_id

Tell = Callable[[str, Place | None], object]
NO_PICTURE = np.zeros((16, 16, 3), np.uint8)
SIZES = {"nS": "observation_space", "nA": "action_space"}


class Relaying(gymnasium.Wrapper[Any, Any, Any, Any]):
    """A wrapper as gym had them: it passes on whatever it does not know, in either form of `step`."""

    def __init__(self, env: Any, **_: Any) -> None:
        super().__init__(env)

    def __getattr__(self, name: str) -> Any:
        if name == "env" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.env, name)

    def reset(self, **options: Any) -> Any:
        return self.env.reset(**options)

    def render(self, *mode: Any, **options: Any) -> Any:
        return self.env.render(*mode, **options)


class Reshaping(Relaying):
    """gym's wrappers for observations, rewards and actions, in one."""

    def observation(self, observation: Any) -> Any:
        return observation

    def reward(self, reward: Any) -> Any:
        return reward

    def action(self, action: Any) -> Any:
        return action

    def reset(self, **options: Any) -> Any:
        result = self.env.reset(**options)
        if type(result) is tuple and len(result) == 2 and isinstance(result[1], dict):
            return self.observation(result[0]), result[1]
        return self.observation(result)

    def step(self, action: Any) -> Any:
        observation, reward, *rest = self.env.step(self.action(action))
        return self.observation(observation), self.reward(reward), *rest


class Dated(gymnasium.Wrapper[Any, Any, Any, Any]):
    """One of today's environments, as an earlier version presented it."""

    def __init__(self, env: Any, four_values: Callable[[], bool]) -> None:
        super().__init__(env)
        vars(self)["gives_four"] = four_values

    def __getattribute__(self, name: str) -> Any:
        """To the program, `.env` is what lies within the step limit, in the same dated form."""
        if name in ("env", "unwrapped") and called_by_the_program():
            return Dated(vars(self)["env"].unwrapped, vars(self)["gives_four"])
        return object.__getattribute__(self, name)

    def __getattr__(self, name: str) -> Any:
        if name == "env" or name.startswith("__"):
            raise AttributeError(name)
        return int(getattr(self, SIZES[name]).n) if name in SIZES else self.env.get_wrapper_attr(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if "gives_four" in vars(self) and self.env.has_wrapper_attr(name):
            self.env.set_wrapper_attr(name, value)
        else:
            object.__setattr__(self, name, value)

    def seed(self, seed: int | None = None) -> list[int]:
        self.env.unwrapped.np_random, seed = seeding.np_random(seed)
        return [seed]

    def reset(self, *, return_info: bool = False, **options: Any) -> Any:
        result = self.env.reset(**options)
        return result[0] if self.gives_four() and not return_info else result

    def step(self, action: Any) -> Any:
        result = vars(self)["env"].step(action)
        if not self.gives_four():
            return result
        observation, reward, terminated, truncated, info = result
        if truncated:
            info = info | {"TimeLimit.truncated": not terminated}
        return observation, reward, terminated or truncated, info

    def render(self, mode: str = "", **_: Any) -> Any:
        return NO_PICTURE if mode == "rgb_array" else "" if mode == "ansi" else self.env.unwrapped.render()


def unpackings(file: str, method: str) -> dict[Place, int]:
    """Into how many names each call of that method is unpacked. Taking an index of its result counts as two."""
    nodes = list(ast.walk(tree_of("".join(linecache.getlines(file))) or ast.Pass()))
    counts = {}
    for node, call in ((parent, child) for parent in nodes for child in ast.iter_child_nodes(parent)):
        if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(f".{method}"):
            names = node.targets[0] if isinstance(node, ast.Assign) else None
            if isinstance(names, ast.Tuple | ast.List):
                starred = any(isinstance(name, ast.Starred) for name in names.elts)
                counts[Place(file, call.lineno)] = 0 if starred else len(names.elts)
            elif not isinstance(node, ast.Expr):
                counts[Place(file, call.lineno)] = 2 if isinstance(node, ast.Subscript) else 1
    return dict(sorted(counts.items()))


class OldGym:
    """The finder and loader of `gym` and its submodules. It also sees to `gymnasium.make`."""

    def __init__(self, script: str, tell: Tell) -> None:
        self.script, self.tell = script, tell
        self._four: bool | None = None
        self._make = gymnasium.make
        self._own: dict[str, Any] = {
            "make": self.make_dated,
            "register": self.register,
            "Wrapper": Relaying,
            **dict.fromkeys(("ObservationWrapper", "RewardWrapper", "ActionWrapper"), Reshaping),
            **dict.fromkeys(("Monitor", "RecordVideo"), _unrecorded),
        }

    def install(self) -> None:
        sys.meta_path.insert(0, self)
        gymnasium.make = self.make  # type: ignore[assignment]
        gymnasium.wrappers.RecordVideo = _unrecorded  # type: ignore[assignment, misc]

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] == "gym" else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == "gym":
            self.tell("imports gym, which is retired; qlterm stood in for it. Write: import gymnasium as gym", here())
        real = importlib.import_module(module.__name__.replace("gym", "gymnasium", 1))

        def member(name: str) -> Any:
            if name in self._own:
                return self._own[name]
            found = getattr(real, name)
            if isinstance(found, ModuleType) and found.__name__ == f"{real.__name__}.{name}":
                return importlib.import_module(f"{module.__name__}.{name}")
            return found

        vars(module)["__getattr__"] = member
        if module.__name__ == "gym.logger":
            vars(module)["set_level"] = lambda level: None

    def register(self, id: str, entry_point: Any = None, **options: Any) -> None:
        if isinstance(entry_point, str) and entry_point.startswith("gym."):
            entry_point = entry_point.replace("gym.", "gymnasium.", 1)
        gymnasium.register(id, entry_point, **options)

    def make(self, id: Any, **options: Any) -> Any:
        """Without a window. A retired id tells of a version whose wrappers passed everything on."""
        env, retired = self._made(id, options)
        return Dated(env, lambda: False) if retired else env

    def make_dated(self, id: Any, **options: Any) -> Any:
        options.pop("new_step_api", None)
        spec = gymnasium.registry.get(id)
        if spec and not str(spec.entry_point).startswith(
            "gymnasium."
        ):  # the program's own, in the form that it expects
            maker: Any = spec.entry_point
            maker = gymnasium.envs.registration.load_env_creator(maker) if isinstance(maker, str) else maker
            return maker(**spec.kwargs | options)
        return Dated(self._made(id, options)[0], self.four_values)

    def _made(self, id: Any, options: dict[str, Any]) -> tuple[Any, bool]:
        current = (registered_id(id) if isinstance(id, str) and "-v" in id else None) or id
        if retired := current != id and current.partition("-v")[0] == id.partition("-v")[0]:
            self.tell(f"names {id}, which is retired; qlterm used {current}.", here())
        if options.get("render_mode") == "human":
            options["render_mode"] = None
        env = self._make(current if retired else id, **options)
        inner = env.unwrapped
        if inner.render_mode != "ansi" and type(inner).__module__.startswith("gymnasium."):
            vars(inner)["render"] = lambda: NO_PICTURE if inner.render_mode == "rgb_array" else None
        return env, retired

    def four_values(self) -> bool:
        """The import does not tell, as gym's last version gave five. How the program unpacks them does."""
        if self._four is None:
            files = [getattr(module, "__file__", None) or "<frozen" for module in list(sys.modules.values())]
            files = list(dict.fromkeys([self.script, *filter(is_own, files)]))
            steps = [one for file in files for one in unpackings(file, "step").items() if one[1] in (4, 5)]
            resets = [one for file in files for one in unpackings(file, "reset").items()]
            self._four = all(count == 4 for _, count in steps) if steps else all(count == 1 for _, count in resets)
            for place, _ in steps if self._four else ():
                self.tell("takes four values from step. Gymnasium gives five: done is terminated or truncated.", place)
            for place, _ in resets if self._four else ():
                self.tell("takes the state alone from reset. Gymnasium gives a pair: state, info = env.reset()", place)
        return self._four


def _unrecorded(env: Any, *_: Any, **__: Any) -> Any:
    return env
