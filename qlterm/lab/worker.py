"""The loop that owns a lab: commands come in from any thread, and the latest snapshot goes out."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue

from qlterm.api.autosave import Autosave
from qlterm.errors import QltermError
from qlterm.lab.judge import Judge
from qlterm.lab.lab import Lab
from qlterm.lab.pace import Brake
from qlterm.lab.snapshot import Notice, Snapshot
from qlterm.learning.run import Run

Command = Callable[[Lab], object]


class Worker:
    def __init__(
        self, lab: Lab, frame: float = 1 / 15, notify: Callable[[], object] = lambda: None, cpu: float = 1
    ) -> None:
        """`notify` is called, on the worker's thread, when there is a new `snapshot`. `cpu` is a share of a core."""
        self._brake, lab.patiently = Brake(cpu), self._patiently
        self.lab, self.frame, self.notify = lab, frame, notify
        self.snapshot: Snapshot = replace(lab.snapshot(), busy="starting the engine")
        self._commands: SimpleQueue[tuple[Command, bool]] = SimpleQueue()
        self._promised: deque[Command] = deque()
        self._judge = Judge(lambda then: self._commands.put((lambda _: then(), False)))
        self._lock, self._closed = threading.Lock(), False  # the lock is held while the run changes
        self._sent = self._answered = 0
        self._due = self._ticked = self._shown = 0.0
        self._stale = True  # there is something that no snapshot has shown yet
        self._warm: set[tuple[object, ...]] = set()
        self._counts: deque[tuple[float, int]] = deque(maxlen=8)

    @property
    def pending(self) -> bool:
        """Whether the snapshot may be behind the commands sent."""
        return self._answered < self._sent

    def send(self, command: Command) -> None:
        self._sent += 1
        self._commands.put((command, True))

    def insist(self, command: Command) -> None:
        """Send a command that is carried out even if the worker is closed before its turn."""
        self._promised.append(command)
        self.send(lambda lab: self._promised and self._promised.popleft()(lab))

    def prepare(self, what: str, slow: Callable[[], Command]) -> None:
        """Do something slow that leaves the run alone, such as building a world; then its command."""

        def job(lab: Lab) -> None:
            with self._patiently(what):
                command = slow()
            command(lab)

        self.send(job)

    @contextmanager
    def _patiently(self, what: str, after: float = 0.15) -> Iterator[None]:
        """Let go of the run, so that quitting need not wait; and say what is going on, if it takes a while."""
        news = threading.Timer(after, self._announce, [what])
        news.start()
        self._lock.release()
        try:
            yield
        finally:
            news.cancel()
            news.join()
            self._lock.acquire()

    def close(self, *, force: bool = False) -> bool:
        """Autosave and stop, from any thread. False if the autosave failed and the user should know first."""
        deadline = time.monotonic() + 0.25  # for keys typed just ahead of the quit
        while self.pending and not (self._closed or self.snapshot.busy) and time.monotonic() < deadline:
            time.sleep(0.002)
        with self._lock:
            while self._promised:
                self._attempt(partial(self._promised.popleft(), self.lab))
            if not self._closed:
                self.lab.autosave.precious |= self.lab.keeps_all
                self._closed = self.lab.keep() or force
        self._commands.put((lambda _: None, False))
        return self._closed

    def serve(self) -> None:
        """Work until closed. While paused, this sleeps on the queue."""
        self._judge.start()
        while not self._closed:
            self._attempt(self._warm_up)
            times = [self._due] * self.lab.running + [self._shown + self.frame] * self._stale
            try:
                command, by_user = self._commands.get(timeout=max(0, min(times) - time.monotonic()) if times else None)
            except Empty:
                command, by_user = None, False
            with self._lock:
                if not self._closed:
                    self._turn(command, by_user)
        self._judge.submit(None)

    def _turn(self, command: Command | None, by_user: bool) -> None:
        lab, now = self.lab, time.monotonic()
        before = lab.running, lab.show, lab.taken
        self._ticked = self._ticked if lab.running else now
        if command:
            if by_user:
                lab.notice, self._due = None, now
            self._attempt(partial(command, lab))
        elif lab.running and now >= self._due:
            self._attempt(self._tick)
        self._stale |= bool(command) or lab.taken != before[2]
        urgent = by_user or (lab.running, lab.show) != before[:2] or not lab.running
        if urgent or (self._stale and now >= self._shown + self.frame):
            self._shown, self._stale = now, False
            self._publish()
        self._answered += by_user

    def _tick(self) -> None:
        before, self._ticked = self._ticked, time.monotonic()
        wait, rest = self.lab.tick(min(self._ticked - before, 1.0)), self._brake.rest()
        self._due = time.monotonic() + max(wait, rest)

    def _attempt(self, action: Callable[[], object]) -> None:
        """An error pauses the lab and goes on screen; the run stays as it is."""
        try:
            action()
        except Exception as error:
            self.lab.pause()
            known = isinstance(error, QltermError)
            self.lab.notice = Notice(str(error) if known else f"Error, the run is kept: {error!r}", "alarm")

    def _warm_up(self) -> None:
        if (run := self.lab.run).variant not in self._warm:
            self._warm.add(run.variant)
            self._announce("starting the engine")
            self._stale, self._shown = True, 0.0
            with self._lock, self._patiently("compiling the engine, this once", after=1):
                run.warm_up()

    def _autosave(self, autosave: Autosave, run: Run, taken: float) -> None:
        """On the judge's thread. A failure is told, but is no reason to stop a demo."""
        try:
            autosave.write(run, taken=taken)
        except QltermError as error:
            notice = Notice(f"No autosave: press s to save. {error}", "alarm")
            self._commands.put((lambda lab: setattr(lab, "notice", notice), False))

    def _announce(self, what: str) -> None:
        self.snapshot = replace(self.snapshot, busy=what)
        self.notify()

    def _publish(self) -> None:
        lab, judge = self.lab, self._judge
        snapshot, training = lab.snapshot(), lab.running and not lab.show
        judge.consider(snapshot.run, lab.edition, training)
        lab.scored = judge.compiled
        if lab.autosaves and lab.autosave.due():
            judge.submit(partial(self._autosave, lab.autosave, lab.run.copy(), time.monotonic()))
        self._counts.append((time.monotonic(), lab.taken))
        if not lab.running:
            self._counts.clear()
        rate = 0.0
        if len(self._counts) > 1:
            (then, before), (now, taken) = self._counts[0], self._counts[-1]
            rate = max(0, taken - before) / max(now - then, 1e-3)
        verdict = judge.verdict if judge.verdict and judge.verdict.run.world is lab.run.world else None
        notice, share = snapshot.notice, self._brake.share
        if share < 1 and training and snapshot.speed == math.inf and not notice:
            notice = Notice(f"This machine is shared, so full speed is {share:.0%} of a core.")
        self.snapshot = replace(snapshot, rate=rate, verdict=verdict, notice=notice)
        self.notify()
