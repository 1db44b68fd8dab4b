"""The options that several commands share. Those for learning derive from `Settings`."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from qlterm.errors import QltermError
from qlterm.learning.catalog import known_settings
from qlterm.learning.settings import Setting, spelled_option
from qlterm.words import literal

Decorator = Callable[[Any], Any]
FILE = click.Path(path_type=Path, readable=False)


def _all(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def assignments(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for name, equals, value in (text.partition("=") for text in given):
        if not (name and equals) or name.strip() in pairs:
            raise QltermError(
                f"{option.opts[0]} takes {option.metavar}, and each name once; not {name}{equals}{value}."
            )
        pairs[name.strip()] = value.strip()
    return pairs


def _env_args(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, Any] | None:
    return {name: literal(value) for name, value in assignments(context, option, given).items()} or None


def _speed(_: click.Context, __: click.Parameter, text: str) -> float | None:
    speed = {"auto": None, "max": math.inf}.get(text.lower(), literal(text))
    if speed is not None and not (isinstance(speed, int | float) and speed > 0):
        raise QltermError(f"--speed is auto, max or a number of steps a second, not {text}.")
    return speed


def _json(_: click.Context, __: click.Parameter, wanted: bool) -> bool:
    if wanted:
        from qlterm.cli.output import reserve_output

        reserve_output()
    return wanted


def _rule(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    if name and ":" in name:
        from qlterm.api.rules import named

        name = named(name)
    return name


world_options = _all(
    click.option("--slippery/--no-slippery", default=None, help="Whether moves can go astray."),
    click.option("--success-rate", type=float, metavar="P", help="The chance that a move goes as meant."),
    click.option("--step-reward", type=float, metavar="X", help="What every step pays, in a lake or a grid."),
    click.option("--max-steps", type=int, metavar="N", help="Cut an episode off after this many steps."),
    click.option(
        "--env-arg", "env_args", multiple=True, metavar="NAME=VALUE", callback=_env_args,
        help="An argument for gymnasium.make, or for your own class.",
    ),
    click.option("--tiles", metavar="0=.,1=#,...", help="What a map file's own symbols mean: . # S G H or C."),
    click.option("--bins", metavar="N[,N...]", help="In a continuous world: the bins for every axis, or for each."),
    click.option("--ranges", metavar="LOW:HIGH,...", help="What the bins of each axis span."),
    click.option(
        "--action-mask/--no-action-mask", default=None,
        help="Whether to keep to the world's mask: by default your own, but not Taxi's.",
    ),
    click.option(
        "--reset-option", "reset_options", multiple=True, metavar="NAME=VALUE", callback=_env_args,
        help="An option for the environment's reset.",
    ),
)  # fmt: skip


def _learning_option(name: str, setting: Setting) -> Decorator:
    if setting.choices:
        metavar, help = "NAME", f"{setting.help} One of: {', '.join(setting.choices)}."
    else:
        metavar, help = "N" if setting.kind is int else "X", setting.help
    if name == "algorithm":
        return click.option("--algorithm", metavar=metavar, help=f"{help} Or FILE.py:NAME, your own.", callback=_rule)
    if name == "policy":
        return click.option("--policy", metavar="random|FILE", help=setting.help)
    return click.option(f"--{spelled_option(name)}", name, metavar=metavar, help=help, hidden=len(setting.choices) == 1)


learning_options = _all(*(_learning_option(name, setting) for name, setting in known_settings().items()))
screen_options = _all(
    click.option("--speed", default="auto", metavar="auto|max|N", callback=_speed, help="Steps a second."),
    click.option(
        "--saves", type=FILE, default="saves", envvar="QLTERM_SAVES", metavar="DIR",
        help="Where the app saves, and looks for saves.",
    ),
    click.option("--ascii", "ascii_only", is_flag=True, help="Send nothing but ASCII."),
    click.option(
        "--theme", type=click.Choice(["dark", "light"]), default="dark", envvar="QLTERM_THEME",
        help="Colours for a dark or a light room.",
    ),
    click.option(
        "--link", type=click.Choice(["auto", "slow", "fast"]), default="auto",
        help="A slow link gets at most 12 kB/s; auto takes SSH to be one.",
    ),
)  # fmt: skip

program_options = _all(
    click.option("--as", "method", metavar="METHOD", help="The method that it should be, such as sarsa."),
    click.option("--table", metavar="NAME", help="The variable that holds its table, if qlterm is in doubt."),
)
json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_json, is_eager=True, help="Print one JSON document and nothing else."
)
actions_option = click.option(
    "--actions", metavar="A,B,...", help="The actions of your own table's columns, in order: up,down,left,right."
)
force_option = click.option("--force", is_flag=True, help="Replace the output file if it exists.")
world_option = click.option("--world", metavar="WORLD", help="The world to use, if not the one in the file.")
