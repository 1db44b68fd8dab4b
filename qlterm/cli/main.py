"""The commands and their options. Each imports its work only when it runs."""

import codecs
import difflib
import gc
import io
import sys
from pathlib import Path
from typing import Any

import click

from qlterm import __version__
from qlterm.cli import options as shared
from qlterm.errors import QltermError, printable
from qlterm.ui.glyphs import to_ascii
from qlterm.worlds.names import BUILT_IN, FOREMOST


class Commands(click.Group):
    """Whatever is not a command's name is for the app."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        ours = arguments and arguments[0] in (*self.commands, "--help", "-h", "--version")
        word = arguments[0] if arguments and not ours and arguments[0] not in BUILT_IN else ""
        if (close := difflib.get_close_matches(word, self.commands, 1, 0.75)) and not Path(word).exists():
            raise QltermError(f"There is no command {word}. Did you mean {close[0]}?")
        return super().parse_args(context, arguments if ours else ["app", *arguments])

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(context, formatter)
        records = [option.get_help_record(context) for option in (*app.params, *self.get_params(context))]
        with formatter.section("Options"):
            formatter.write_dl([record for record in records if record and record[0] != "[WORLD]"])


@click.group(
    cls=Commands,
    options_metavar="[WORLD] [OPTIONS]",
    subcommand_metavar="| COMMAND ...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    help=f"""Watch, steer and understand Q-learning. Without a command, this opens the app.

    WORLD is {", ".join(FOREMOST)}, or another that `qlterm worlds` lists; a Gymnasium id;
    random:SIZE[:SEED]; a map or world file; or FILE.py:NAME, for your own environment or MDP.""",
)
@click.version_option(__version__, prog_name="qlterm", message="%(prog)s %(version)s")
def commands() -> None:
    pass


@commands.command(hidden=True)
@click.argument("world", required=False)
@click.option("--resume", type=shared.FILE, metavar="FILE", help="Go on from a save, or from your own table.")
@shared.actions_option
@click.option("--continue", "latest", is_flag=True, help="Go on from the latest autosave.")
@shared.screen_options
@shared.world_options
@shared.learning_options
def app(**options: Any) -> None:
    """Open the app, paused."""
    gc.disable()  # until the app starts: nothing that its imports make is garbage
    from qlterm.cli.screens import open_app

    open_app(**options)


@commands.command()
@click.argument("world", required=False)
@click.option("--out", type=shared.FILE, metavar="FILE", help="Save here, in place of an autosave.")
@click.option("--resume", type=shared.FILE, metavar="FILE", help="Go on from a save, or from your own table.")
@shared.actions_option
@shared.force_option
@shared.json_option
@shared.world_options
@shared.learning_options
def train(**options: Any) -> None:
    """Train without the app, and print the policy and its scores."""
    from qlterm.cli.policies import run_train

    run_train(**options)


class RunsPrograms(click.Command):
    """Whatever follows `--` is for the program."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        cut = arguments.index("--") if "--" in arguments else len(arguments)
        rest = super().parse_args(context, arguments[:cut])
        context.params["arguments"] = arguments[cut + 1 :]
        return rest

    def collect_usage_pieces(self, context: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(context), "[-- ARGS]"]


@commands.command(cls=RunsPrograms)
@click.argument("script", type=shared.FILE)
@shared.program_options
@shared.screen_options
def watch(**options: Any) -> None:
    """Watch your own program learn, and be told its bug.

    SCRIPT is a .py or .ipynb file. It runs unchanged, with your rights, in a scratch copy of its folder.
    """
    from qlterm.cli.screens import open_watch

    open_watch(**options)


@commands.command(cls=RunsPrograms)
@click.argument("scripts", nargs=-1, required=True, type=shared.FILE, metavar="SCRIPT...")
@shared.program_options
@click.option(
    "--seconds", type=click.FloatRange(0, 86_400, min_open=True), metavar="S",
    help="Run each for this long, or to its end. By default, until its rule is clear: 2 to 10.",
)  # fmt: skip
@click.option("--out", type=shared.FILE, metavar="FILE", help="Write the marks as .csv, a row for each program.")
@click.option("--keep", type=shared.FILE, metavar="DIR", help="Keep the files that each program writes, in here.")
@shared.force_option
@shared.json_option
def check(**options: Any) -> None:
    """Name the bug in your own program, or in a class's.

    SCRIPT is a .py or .ipynb file. It runs unchanged, with your rights, in a scratch copy of its folder.
    The status is 0 if all are sound, and otherwise 1.
    """
    from qlterm.cli.checking import run_check

    run_check(**options)


@commands.command("eval")
@click.argument("paths", nargs=-1, required=True, type=shared.FILE, metavar="FILE...")
@shared.world_option
@click.option("--gamma", metavar="G", help="The discount to judge by; by default the one that a table fits.")
@shared.actions_option
@click.option("--out", type=shared.FILE, metavar="FILE", help="Write the marks as .csv, a row for each file.")
@click.option(
    "--episodes", type=click.IntRange(1), metavar="N", help="To sample: 100, or more in a world without a model."
)
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="For the sampled episodes.")
@shared.force_option
@shared.json_option
@shared.world_options
def evaluate(**options: Any) -> None:
    """Grade saves, Q-tables, state values or policies."""
    from qlterm.cli.grading import run_eval

    run_eval(**options)


@commands.command()
@click.argument("world")
@click.option("--gamma", metavar="G", help="The discount; by default the world file's own, or else 0.99.")
@click.option("--policy", metavar="random|FILE", help="Give this policy's values, in place of the optimal ones.")
@click.option("--sweeps", type=int, metavar="K", help="Give the values after K synchronous sweeps from zero.")
@click.option(
    "--tolerance", type=float, default=1e-6, metavar="X", help="The most that a value is off; 1e-6 by default."
)
@click.option("--out", type=shared.FILE, metavar="FILE", help="Write the Q-table, a save, or a picture of the values.")
@shared.force_option
@shared.json_option
@shared.world_options
def solve(**options: Any) -> None:
    """Work out the optimal values and policy, or any policy's values."""
    from qlterm.cli.solving import run_solve

    run_solve(**options)


@commands.command()
@click.argument("file", type=shared.FILE)
@shared.world_option
@shared.actions_option
@shared.screen_options
@shared.world_options
def play(**options: Any) -> None:
    """Watch a saved policy or your own Q-table play."""
    from qlterm.cli.screens import open_playback

    open_playback(**options)


@commands.command()
@click.argument("file", type=shared.FILE)
@click.argument("out", type=shared.FILE)
@click.option("--view", metavar="NAME", help="For a picture: arrows (the default), values, q, visits or wrong.")
@shared.world_option
@shared.actions_option
@shared.force_option
@shared.world_options
def export(**options: Any) -> None:
    """Write a policy's table as .csv, .npy or .json, or its board as .svg or .png."""
    from qlterm.cli.policies import run_export

    run_export(**options)


@commands.command()
@click.argument("world", required=False)
@click.option(
    "--vary", multiple=True, metavar="NAME=A,B", callback=shared.assignments, help="An option and its values."
)
@click.option("--runs", type=int, metavar="N", help="Seeds for each variant: 20, or an experiment's own number.")
@click.option("--experiment", metavar="NAME", help="From the textbook, such as cliff; `qlterm book --list` has all.")
@click.option("--workers", type=click.IntRange(1, 1024), metavar="N", help="Cores to use; all by default.")
@click.option("--out", type=shared.FILE, metavar="FILE", help="Write the curves as .csv, .png or .svg.")
@shared.force_option
@shared.json_option
@shared.world_options
@shared.learning_options
def compare(**options: Any) -> None:
    """Race settings or methods over many seeds."""
    from qlterm.cli.comparisons import run_compare

    run_compare(**options)


@commands.command()
@shared.json_option
def worlds(as_json: bool) -> None:
    """List the built-in worlds."""
    from qlterm.cli.policies import list_worlds

    list_worlds(as_json)


@commands.command()
@click.argument("figure", required=False)
@click.option("--list", "listing", is_flag=True, help="List the figures, by chapter.")
@shared.json_option
@shared.screen_options
def book(listing: bool, as_json: bool, **options: Any) -> None:
    """Open Sutton and Barto's figures, live. FIGURE is a number, such as 8.2, or a name from the list."""
    if listing or as_json:
        from qlterm.cli.figures import list_figures

        list_figures(options["figure"], listing, as_json)
        return
    from qlterm.cli.screens import open_book

    open_book(**options)


@commands.command()
@click.argument("level", required=False)
@click.option("--list", "listing", is_flag=True, help="List the levels and your stars.")
@shared.json_option
@shared.screen_options
def game(listing: bool, as_json: bool, **options: Any) -> None:
    """Play the levels. LEVEL is a number, a name, daily, clinic, or a level file."""
    if listing or as_json:
        from qlterm.cli.levels import list_levels

        list_levels(options["level"], listing, as_json)
        return
    from qlterm.cli.screens import open_game

    open_game(**options)


@commands.command()
@click.option(
    "--host", default="127.0.0.1", metavar="H", help="The address to listen on; this machine only, by default."
)
@click.option("--port", type=click.IntRange(0, 65535), default=2222, metavar="P", help="2222 by default.")
@click.option("--authorized-keys", type=shared.FILE, metavar="FILE", help="Public keys that need no passphrase.")
@click.option("--keys-only", is_flag=True, help="Accept no passphrase at all.")
@click.option("--visitors", type=click.IntRange(1, 1000), default=40, metavar="N", help="Seats; 40 by default.")
@click.option(
    "--idle-minutes", type=click.FloatRange(0, 1e6, min_open=True), default=30, metavar="M", help="30 by default."
)
def serve(**options: Any) -> None:
    """Host the app for a class, over plain ssh."""
    from qlterm.cli.screens import run_server

    run_server(**options)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return to_ascii(error.object[error.start : error.end]), error.end


def main() -> None:
    gc.set_threshold(50_000)  # imports and large worlds make many objects, and no garbage
    codecs.register_error("qlterm", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="qlterm")
    try:
        commands(prog_name="qlterm")
    except QltermError as error:
        print(f"qlterm: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
