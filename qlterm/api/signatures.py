"""Spell a function's `**options` out for `help` and for completion, from the lists that define them."""

import inspect
import textwrap

from qlterm.learning.catalog import known_settings
from qlterm.marks import Function

WORLD_OPTIONS = {
    "slippery": "Whether moves can go astray.",
    "success_rate": "The chance that a move goes as meant.",
    "step_reward": "What every step pays, in a lake or a grid.",
    "max_steps": "Cut an episode off after this many steps.",
    "env_args": "A dict of arguments for gymnasium.make, or for your own class.",
    "tiles": "What a map file's own symbols mean, as a dict or as text such as 0=.,1=#.",
    "bins": "In a continuous world: the bins for every axis, or a list with those of each.",
    "ranges": "What the bins of each axis span, as (low, high) pairs.",
    "action_mask": "Whether to keep to the world's mask: by default your own, but not Taxi's.",
    "reset_options": "A dict of options for the environment's reset.",
}


def with_world_options(function: Function) -> Function:
    return _spelled_out(function, {"World options": WORLD_OPTIONS})


def with_options(function: Function) -> Function:
    """Those of learning too."""
    learning = {
        name: f"{setting.help} One of: {', '.join(setting.choices)}." if setting.choices else setting.help
        for name, setting in known_settings().items()
    }
    return _spelled_out(function, {"Learning options": learning, "World options": WORLD_OPTIONS})


def _spelled_out(function: Function, groups: dict[str, dict[str, str]]) -> Function:
    """The types are left out, as they would bury the names."""
    empty, keyword = inspect.Parameter.empty, inspect.Parameter.KEYWORD_ONLY
    *own, _ = (parameter.replace(annotation=empty) for parameter in inspect.signature(function).parameters.values())
    paragraphs = [inspect.getdoc(function) or ""]
    for title, options in groups.items():
        own += [inspect.Parameter(name, keyword, default=None) for name in options]
        lines = [textwrap.fill(f"{name}: {help}", 100, subsequent_indent="    ") for name, help in options.items()]
        paragraphs.append("\n".join([f"{title} (None leaves one open):", *lines]))
    vars(function)["__signature__"] = inspect.Signature(own)
    function.__doc__ = "\n\n".join(paragraphs)
    return function
