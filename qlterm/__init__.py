"""Watch, steer and understand tabular reinforcement learning. docs/python.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qlterm.errors import QltermError

if TYPE_CHECKING:
    from qlterm.api.comparing import compare
    from qlterm.api.loading import load
    from qlterm.api.policy import Policy, evaluate
    from qlterm.api.training import train

__version__ = "0.1.0"
__all__ = ["Policy", "QltermError", "compare", "evaluate", "load", "train"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `qlterm --help` need not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'qlterm' has no attribute {name!r}")
    module = {"compare": "comparing", "load": "loading", "train": "training"}.get(name, "policy")
    return getattr(import_module(f"qlterm.api.{module}"), name)
