"""What methods and ways of acting have in common, and the checks that one gets as it is added."""

import keyword
from collections import UserDict
from typing import Any, TypeVar

from qlterm.errors import QltermError
from qlterm.learning.memory import Array, Content, Sizes
from qlterm.learning.settings import COMMON, Setting

# A setting is also a keyword of `train` and `compare`, an option, and a knob. These names are in use there.
TAKEN = {
    *COMMON,
    *("world", "resume", "actions", "vary", "runs", "experiment", "workers", "out", "force", "json", "help", "latest"),
    *("slippery", "success_rate", "max_steps", "env_args", "tiles", "speed", "saves", "ascii", "theme", "link"),
    *("bins", "ranges", "action_mask", "reset_options", "reset_option", "configurations", "keep", "progress"),
    *("step_reward", "lambda"),
    *("key", "random_ties", "timed_out", "coin", "as_json", "ascii_only", "env_arg"),
}


class Part:
    """One of the two parts of an agent that can be exchanged: how it learns, and how it acts."""

    title: str
    # Its own settings, each with a default. They become options, rows of the tuning dialog and `agent.knobs`.
    settings: dict[str, Setting] = {}

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        """What it keeps beside the table. Compiled code finds each array under its name in `agent.memory`."""
        return {}

    def check(self) -> None:
        """Refuse now what would fail obscurely, or silently, later."""
        self.require("title")
        for name, setting in self.settings.items():
            if not _is_name(name) or name in TAKEN:
                raise QltermError(f"A setting cannot be called {name}: that name is taken, or is none in Python.")
            if not setting.allows_its_default:
                raise QltermError(f"The setting {name} needs a default among its choices, or from its low to its high.")
        for name, array in self.memory(Sizes(states=2, actions=2, max_steps=2, firm=True)).items():
            if not _is_name(name):
                raise QltermError(f"An array of memory cannot be called {name}, which is no name in Python.")
            contents = array.holds.values() if isinstance(array.holds, dict) else [array.holds]
            if not all(isinstance(content, Content) for content in contents):
                raise QltermError(f"The array {name} must hold Number(), Count() or Index(below), with the brackets.")

    def require(self, *names: str) -> None:
        for name in names:
            if not hasattr(self, name):
                raise QltermError(f"It needs a `{name}`.")

    def require_compiled(self, *names: str) -> None:
        for name in names:
            function = getattr(self, name)
            if hasattr(function, "__self__") or not hasattr(function, "compiled_as"):
                raise QltermError(f"Its `{name}` must be a staticmethod that is marked @inlined.")


def _is_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name) and not name.startswith("_")


Member = TypeVar("Member", bound=Part)


class Parts(UserDict[str, Member]):
    """The methods, or the ways of acting, by name. One that is at fault is refused, so it cannot harm the others."""

    ALL: list["Parts[Any]"] = []

    def __init__(self) -> None:
        super().__init__()
        Parts.ALL.append(self)

    def __setitem__(self, name: str, part: Member) -> None:
        try:
            if not isinstance(part, Part):
                raise QltermError("Give an instance of its class, not the class.")
            if ":" not in name and name != name.lower().replace("_", "-"):  # a user's FILE.py:NAME has a colon
                raise QltermError("Write its name in lower case, with hyphens.")
            part.check()
            self._check_shared_settings(name, part)
        except QltermError as error:
            raise QltermError(f"Cannot add {name}. {error}") from None
        super().__setitem__(name, part)

    def _check_shared_settings(self, name: str, part: Member) -> None:
        """There is one option of each name, so two parts that have it must mean the same by it."""
        for parts in Parts.ALL:
            others = [other for known_as, other in parts.items() if parts is not self or known_as != name]
            for other in others:
                for shared in part.settings.keys() & other.settings.keys():
                    if part.settings[shared] != other.settings[shared]:
                        raise QltermError(
                            f"{other.title} has another setting called {shared}. Use that, or rename this."
                        )
