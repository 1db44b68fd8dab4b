"""The commands that open the app."""

import sys
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from qlterm.api.loading import WhichWorldError, load
from qlterm.api.training import prepare
from qlterm.errors import QltermError
from qlterm.lab.lab import Lab
from qlterm.storage.library import latest_autosave
from qlterm.ui.setup import Setup


def _setup(options: dict[str, Any]) -> Setup:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise QltermError(
            "The app needs a terminal. Over SSH, use `ssh -t`. Without one, `qlterm train` prints its result."
        )
    return Setup.detect(**options)


def _screen_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options.pop(name) for name in ("saves", "ascii_only", "theme", "link")}


def launch(lab: Lab, screen: dict[str, Any], **opening: Any) -> NoReturn:
    setup = _setup(screen)
    from qlterm.ui.launch import run_app

    run_app(lab, setup, **opening)


def open_app(world: str | None, resume: Path | None, latest: bool, speed: float | None, **options: Any) -> None:
    if resume and latest:
        raise QltermError("Give --resume or --continue, not both.")
    screen = _screen_options(options)
    policy = prepare(world, latest_autosave() if latest else resume, **options)
    _ = policy.world.env  # refuses a save whose environment cannot be made here
    launch(Lab(policy.run, speed), screen)


def open_playback(file: Path, world: str | None, speed: float | None, **options: Any) -> None:
    screen = _screen_options(options)
    try:
        lab = Lab(load(file, world, **options).run, speed)
    except WhichWorldError as error:
        if not sys.stdout.isatty():
            raise
        from qlterm.ui.dialogs.files import ask_world

        launch(Lab(prepare().run, speed), screen, opening=partial(ask_world, error=error, then=Lab.playback))
    lab.playback(speed)
    launch(lab, screen)
