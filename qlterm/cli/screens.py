"""The commands that open the app."""

import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

from qlterm.api.policy import Policy
from qlterm.api.training import prepare
from qlterm.errors import QltermError, printable
from qlterm.lab.frame import Notice
from qlterm.lab.lab import Lab
from qlterm.storage.library import latest_autosave
from qlterm.ui.setup import Setup
from qlterm.worlds.programs import names_a_program


def _screen_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options.pop(name) for name in ("saves", "ascii_only", "theme", "link")}


def _require_a_terminal(otherwise: str) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise QltermError(f"The app needs a terminal. Over SSH, use `ssh -t`. Without one, use `qlterm {otherwise}`.")


def launch(lab: Lab, screen: dict[str, Any], opening: Callable[[Any], object] | None = None) -> NoReturn:
    _require_a_terminal("train")
    from qlterm.ui.launch import run_app

    run_app(lab, Setup.detect(**screen), opening)


def _lab_of(policy: Policy, speed: float | None) -> Lab:
    lab = Lab(policy.run, speed, source=policy.file)
    if policy.file and policy.notes:  # a save that could not be opened whole
        lab.notice = Notice(" ".join(policy.notes))
    return lab


def open_app(world: str | None, resume: Path | None, latest: bool, speed: float | None, **options: Any) -> None:
    if resume and latest:
        raise QltermError("Give --resume or --continue, not both.")
    screen = _screen_options(options)
    program = world if world and names_a_program(world) else None
    policy = prepare(world, latest_autosave(program) if latest else resume, **options)
    _ = policy.world.env  # refuses a save whose environment cannot be made here
    launch(_lab_of(policy, speed), screen)


def open_playback(file: Path, world: str | None, speed: float | None, **options: Any) -> None:
    from qlterm.api.loading import WhichWorldError, load
    from qlterm.lab.errands import Load, WhichWorld

    screen = _screen_options(options)
    try:
        policy = load(file, world, **options)
    except WhichWorldError as error:
        if not sys.stdout.isatty():
            raise
        question = WhichWorld(Load(error.path, actions=options["actions"], play=True), error.fits)
        launch(Lab(prepare().run, speed), screen, opening=lambda main: main.replied(question))
    lab = _lab_of(policy, speed)
    lab.playback(speed)
    launch(lab, screen)


def open_watch(
    script: Path, arguments: list[str], method: str | None, table: str | None, speed: float | None, **screen: Any
) -> None:
    from qlterm.checking.examination import known_method
    from qlterm.checking.trial import Trial
    from qlterm.lab.watching import WatchLab
    from qlterm.recording.sources import read_program

    trial = Trial(script, arguments, known_method(method), table)
    read_program(script)
    _require_a_terminal("check")
    print(f"Starting {printable(script.name)}", end="\r", file=sys.stderr)
    lab = WatchLab(trial, speed)
    from qlterm.ui.launch import run_app
    from qlterm.ui.screens.watch import Watching

    print("\x1b[K", end="", file=sys.stderr, flush=True)
    run_app(lab, Setup.detect(**screen), main=Watching)


def open_game(level: str | None, speed: float | None, **screen: Any) -> None:
    from qlterm.game.files import find_level
    from qlterm.ui.screens.game.campaign import Campaign

    first = None if level is None else "daily" if level.lower() == "daily" else find_level(level)
    launch(Lab(prepare().run, speed), screen, lambda main: main.app.push_screen(Campaign(first)))


def open_book(figure: str | None, speed: float | None, **screen: Any) -> None:
    from qlterm.lab.book import OpenFigure, find_figure
    from qlterm.lab.workspace import Workspace

    lab = Lab(prepare().run, speed)
    if figure is None:
        launch(lab, screen, lambda main: main.open_book())
    OpenFigure(find_figure(figure), lab.run.settings.seed).prepare(Workspace())(lab)
    launch(lab, screen)


def run_server(host: str, port: int, authorized_keys: Path | None, keys_only: bool, **limits: Any) -> None:
    if sys.platform == "win32":
        raise QltermError("`qlterm serve` needs Linux or macOS. On Windows, run it in WSL.")
    if not find_spec("asyncssh"):
        raise QltermError("`qlterm serve` needs the extra `serve`. In the checkout: pip install '.[serve]'")
    if keys_only and not authorized_keys:
        raise QltermError("--keys-only needs --authorized-keys FILE.")
    import asyncio

    from qlterm.serve.limits import Limits
    from qlterm.serve.server import serve

    asyncio.run(serve(host, port, authorized_keys, keys_only, Limits(**limits)))
