"""Watch, steer and understand tabular reinforcement learning.

train(world, **options)      learn a Policy
evaluate(policy)             score it, by sampling and exactly
load(path)                   open a save, or a table of your own
compare(world, vary={...})   race settings over many seeds
MDP(P, R)                    a world from your own arrays
solve(world, gamma)          its exact values and policy
watch(env, table)            check your own learner; then env.report()
make(world)                  any world as a Gymnasium environment

Each has its options in its own help, and docs/python.md has examples.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qlterm.errors import QltermError

if TYPE_CHECKING:
    from qlterm.api.comparing import compare
    from qlterm.api.loading import load
    from qlterm.api.policy import Policy, evaluate
    from qlterm.api.solving import make, solve
    from qlterm.api.training import train
    from qlterm.api.watching import watch
    from qlterm.worlds.mdp import MDP

__version__ = "0.1.0"
__all__ = ["MDP", "Policy", "QltermError", "compare", "evaluate", "load", "make", "solve", "train", "watch"]
_HOMES = {
    "MDP": "worlds.mdp",
    "Policy": "api.policy",
    "compare": "api.comparing",
    "evaluate": "api.policy",
    "load": "api.loading",
    "make": "api.solving",
    "solve": "api.solving",
    "train": "api.training",
    "watch": "api.watching",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `qlterm --help` need not wait for NumPy."""
    if name not in _HOMES:
        raise AttributeError(f"module 'qlterm' has no attribute {name!r}")
    return getattr(import_module(f"qlterm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
