"""One visitor's process. The fork server imports this once, so that all visitors share its memory."""

import fcntl
import gc
import importlib
import os
import resource
import sys
import termios
from contextlib import suppress
from functools import partial
from pathlib import Path

from qlterm.api.loading import load
from qlterm.api.training import prepare
from qlterm.effort import brake
from qlterm.errors import QltermError
from qlterm.lab.frame import Notice
from qlterm.lab.lab import Lab
from qlterm.serve.confinement import VisitorWorkspace, guard_write
from qlterm.serve.limits import Limits
from qlterm.storage import files, library
from qlterm.ui.launch import run_app
from qlterm.ui.setup import Setup, colour_depth

SCREENS = ("compare", "editor", "game.campaign", "dialogs.advice", "dialogs.tune", "dialogs.worlds")
MOST_MEMORY = 2 << 30


def warm_up() -> None:
    for name in SCREENS:
        importlib.import_module(f"qlterm.ui.screens.{name}")
    importlib.import_module("qlterm.ui.terminal.driver")
    for slippery in (False, True):
        policy = prepare(slippery=slippery)
        policy.run.warm_up()
        policy.diagnose()
        _ = policy.exact
    gc.freeze()  # a collection would touch, and so copy, every shared page


def ready() -> None:
    """Returns once the fork server is."""


def visit(terminal: str, folder: Path, environment: dict[str, str], limits: Limits) -> None:
    _take(terminal)
    os.environ.clear()
    os.environ.update(environment, QLTERM_HOME=".")  # paths on screen then say nothing of the host's
    os.chdir(folder)
    os.nice(5)  # the server that carries everyone's keys comes first
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    files.guards.append(partial(guard_write, limits))
    lab = Lab(prepare().run)
    with suppress(QltermError):
        policy = load(library.latest_autosave())
        lab = Lab(policy.run, source=policy.file)
        lab.notice = Notice("Welcome back! This is your run, as you left it.", "good")
    lab.keeper.keeps_all = True
    language = environment.get("LC_ALL") or environment.get("LANG") or "utf"
    workspace = VisitorWorkspace(workers=1, side=limits.side)
    brake.hold(limits.cpu)
    run_app(lab, Setup(workspace, "utf" not in language.lower(), colours=colour_depth(), slow=True))


def _take(terminal: str) -> None:
    """Make the pseudo-terminal this process's own. A traceback would show the host's paths, so it goes nowhere."""
    os.setsid()
    line = os.open(terminal, os.O_RDWR)
    fcntl.ioctl(line, termios.TIOCSCTTY, 0)
    for target, source in enumerate((line, line, os.open(os.devnull, os.O_WRONLY))):
        os.dup2(source, target)
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)  # type: ignore[misc]
