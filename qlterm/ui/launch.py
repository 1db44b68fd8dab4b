"""Run the app as the whole life of this process."""

import asyncio
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from qlterm.lab.lab import Lab
from qlterm.ui.app import Qlterm
from qlterm.ui.glyphs import to_ascii
from qlterm.ui.screens.main import Main
from qlterm.ui.setup import Setup


def run_app(
    lab: Lab, setup: Setup, opening: Callable[[Any], object] | None = None, main: type[Main] = Main
) -> NoReturn:
    os.environ.pop("NO_COLOR", None)  # the painter sees to it; Textual would send greys
    sys.setswitchinterval(0.001)  # a key must not wait long for a busy thread
    gc.freeze()  # a large world is a million objects, and collecting over them stalls the screen
    gc.enable()
    app, loop = Qlterm(lab, setup, opening, main), asyncio.new_event_loop()

    def end() -> NoReturn:
        """Without waiting for threads, one of which may be in the middle of compiling."""
        with suppress(OSError):
            if app.souvenir:
                print(to_ascii(app.souvenir) if setup.ascii_only else app.souvenir, flush=True)
            if app.farewell:
                print(app.farewell, file=sys.stderr, flush=True)
        os._exit(app.return_code or 0)

    def give_up() -> None:
        """On a stalled line the terminal cannot be put right; the run is safe by now."""
        app.farewell = app.souvenir = ""
        end()

    app.on_leaving = threading.Timer(0.8, give_up).start
    for name in ("SIGHUP", "SIGTERM", "SIGINT"):
        if number := getattr(signal, name, None):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(app.leave, True))
    app.run(loop=loop)
    app.main.worker.close(force=True)
    end()
