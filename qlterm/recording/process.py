"""Start a program in a process of its own, hold it to its limits, and leave nothing running."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

import psutil

from qlterm.recording.events import STOP, Ended, Event, Job, Order, Tally
from qlterm.recording.scratch import Scratch

MOST_MEMORY = 2 << 30  # bytes, of all its processes together
MOST_WRITTEN = 1 << 30
ROUND = 0.1  # seconds between looks at those two
PATIENCE = 1.5  # seconds in which a program that is told to stop must have done so
MARK = "QLTERM_SCRATCH"  # in the environment of the program, and so of whatever it starts
QUIET = {"MPLBACKEND": "Agg", "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "QT_QPA_PLATFORM": "offscreen"}


class Process:
    """A running program. Its last event is always an `Ended`."""

    def __init__(
        self,
        script: Path,
        arguments: Sequence[str],
        order: Order,
        table: str | None = None,
        planted: Mapping[str, float] = {},
        lifetime: float | None = None,
    ) -> None:
        self.scratch = scratch = Scratch(script)
        self.order, self.ended = order, False
        self._batches: SimpleQueue[list[Event]] = SimpleQueue()
        self._why, self._steps = "", 0
        self._gone, self._moving = threading.Event(), threading.Event()
        self._moving.set()
        settings = QUIET | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch.temporary))
        settings |= {MARK: str(scratch.root), "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        self._child = psutil.Popen(
            [sys.executable, "-P", "-m", "qlterm.recording"], cwd=scratch.copy, env=os.environ | settings,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True,
        )  # fmt: skip
        places = str(scratch.root), str(scratch.origin)
        self._send(Job(str(scratch.script), tuple(arguments), *places, table, dict(planted), order, lifetime))
        for work in (self._read, self._guard):
            threading.Thread(target=work, name="program", daemon=True).start()

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def give(self, order: Order) -> None:
        if order != self.order != STOP:
            self.order = order
            self._moving.set()
            self._send(order)

    def take(self, seconds: float) -> list[Event]:
        """The events that have come, after waiting that long for the first."""
        events: list[Event] = []
        with suppress(Empty):
            while not self.ended:
                events += self._batches.get(timeout=0 if events else seconds)
                self.ended = bool(events) and isinstance(events[-1], Ended)
        return events

    def stop(self) -> list[Event]:
        """Its remaining events."""
        self.give(STOP)
        events, deadline = [], time.monotonic() + PATIENCE
        while not self.ended:
            if time.monotonic() > deadline:
                self._kill("it did not answer")
            events += self.take(ROUND)
        return events

    def close(self) -> None:
        self._kill("")
        self._child.wait()
        self.scratch.remove()

    def _send(self, message: Job | Order) -> None:
        with suppress(OSError):
            pickle.dump(message, self._child.stdin)
            self._child.stdin.flush()

    def _read(self) -> None:
        """The program has the user's rights already, so its pickles can do no more harm than it could."""
        with suppress(Exception):  # a pickle that is cut short can raise anything
            while True:
                self._batches.put(batch := pickle.load(self._child.stdout))
                self._steps = max([self._steps, *(event.steps for event in batch if isinstance(event, Tally))])
        self._gone.set()
        self._batches.put([Ended(finished=False, why=self._why or "its process ended without a word")])

    def _guard(self) -> None:
        rounds = 0
        while self._moving.wait() and not self._gone.wait(ROUND):
            rounds += 1
            self._moving.clear()  # a program that waits for an order needs no guard
            if self.order == STOP or self._steps < self.order.until:
                self._moving.set()
            with suppress(psutil.Error):
                family = [self._child, *self._child.children(recursive=True)] if rounds % 5 == 0 else [self._child]
                own = self._child.memory_info().rss
                if own + sum(one.memory_full_info().uss for one in family[1:]) > MOST_MEMORY:
                    self._kill(f"it took more than {MOST_MEMORY >> 30} GB of memory")
            if rounds % 5 == 0 and self.scratch.growth() > MOST_WRITTEN:
                self._kill(f"it wrote more than {MOST_WRITTEN >> 30} GB of files")

    def _kill(self, why: str) -> None:
        """It, and all that it has started, even what has left its family."""
        self._why = self._why or why
        self._moving.set()
        with suppress(psutil.Error):
            self._child.kill()
        while strays := [one for one in psutil.process_iter() if self._is_marked(one)]:
            for stray in strays:
                with suppress(psutil.Error):
                    stray.kill()

    def _is_marked(self, process: psutil.Process) -> bool:
        try:
            return process.environ().get(MARK) == str(self.scratch.root)
        except psutil.Error:
            return False
