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
from qlterm.effort import StoppedError, brake, stoppable
from qlterm.errors import QltermError
from qlterm.lab.judge import Judge, Question
from qlterm.lab.lab import Lab
from qlterm.lab.snapshot import Notice, Snapshot
from qlterm.learning.run import ARRAYS, VISIBLE, Run

Command = Callable[[Lab], object]


def _raise(error: Exception | None, _: Lab) -> None:
    """A command that brings another thread's error to the lab. Without one, it only wakes the worker."""
    if error:
        raise error


class Worker:
    """Owns a lab, on a thread that is not the screen's."""

    def __init__(self, lab: Lab, frame: float = 1 / 15, notify: Callable[[], object] = lambda: None) -> None:
        """`notify` is called, on the worker's thread, when there is a new `snapshot`."""
        lab.patiently = self._patiently
        self.lab, self.frame, self.notify = lab, frame, notify
        self.snapshot: Snapshot = replace(lab.snapshot(), busy="starting the engine")
        self._commands: SimpleQueue[tuple[Command, bool]] = SimpleQueue()
        self._promised: deque[Command] = deque()
        self._judge = Judge(lambda error: self._commands.put((partial(_raise, error), False)))
        self._lock, self._closed = threading.Lock(), False  # the lock is held while the run changes
        self._closing = False  # whatever analysis holds the lock is to stop
        self._unsaved = False  # something may have changed since the latest autosave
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
        self._closing = True
        with self._lock:
            while self._promised:
                self._attempt(partial(self._promised.popleft(), self.lab))
            if not self._closed:
                self.lab.autosave.precious |= self.lab.keeps_all
                self._closed = self.lab.keep() or force
            self._closing = self._closed
        self._commands.put((lambda _: None, False))
        return self._closed

    def serve(self) -> None:
        """Work until closed. While paused, this sleeps on the queue."""
        self._judge.start()
        while not self._closed:
            self._attempt(self._warm_up)
            try:
                command, by_user = self._commands.get(timeout=self._sleep())
            except Empty:
                command, by_user = None, False
            with self._lock, stoppable(lambda: self._closing):
                if not self._closed:
                    self._turn(command, by_user)
        self._judge.close()

    def _sleep(self) -> float | None:
        """The seconds until something is due; None if nothing is."""
        now, waits = time.monotonic(), []
        if self.lab.running:
            waits.append(self._due - now)
        if self._stale:
            waits.append(self._shown + self.frame - now)
        if self._unsaved:
            waits.append(self.lab.autosave.wait())
        return max(0, min(waits)) if waits else None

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
        self._unsaved |= lab.autosaves and (by_user or lab.taken != before[2])
        if self._unsaved and lab.autosave.due():
            self._unsaved, job = False, (lab.autosave, lab.run.copy(), now)
            threading.Thread(target=self._autosave, args=job, name="autosave", daemon=True).start()
        urgent = by_user or (lab.running, lab.show) != before[:2] or not lab.running
        if urgent or (self._stale and now >= self._shown + self.frame):
            self._shown, self._stale = now, False
            self._publish()
        self._answered += by_user

    def _tick(self) -> None:
        before, self._ticked = self._ticked, time.monotonic()
        with stoppable(lambda: self.pending):  # "run until" scores as it goes, and a key must not wait for that
            wait = self.lab.tick(min(self._ticked - before, 1.0))
        self._due = time.monotonic() + max(wait, brake.rest())

    def _attempt(self, action: Callable[[], object]) -> None:
        """An error pauses the lab and goes on screen; the run stays as it is."""
        try:
            action()
        except StoppedError:
            pass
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
        """On a thread of its own. A failure is told, but is no reason to stop a demo."""
        try:
            autosave.write(run, scored=self.lab.scored, taken=taken)
        except QltermError as error:
            notice = Notice(f"No autosave: press s to save. {error}", "alarm")
            self._commands.put((lambda lab: setattr(lab, "notice", notice), False))

    def _announce(self, what: str) -> None:
        self.snapshot = replace(self.snapshot, busy=what)
        self.notify()

    def _publish(self) -> None:
        lab, judge = self.lab, self._judge
        snapshot, training = lab.snapshot(), lab.running and not lab.show
        sweep = lab.solver.count if lab.solver else None
        question = Question(lab.run.world, lab.run.settings.gamma, lab.edition, lab.run.step, sweep, training)
        judge.consider(question, lambda: lab.on_screen.copy(VISIBLE if training else ARRAYS))
        lab.scored = judge.compiled
        self._counts.append((time.monotonic(), lab.taken))
        if not lab.running:
            self._counts.clear()
        rate = 0.0
        if len(self._counts) > 1:
            (then, before), (now, taken) = self._counts[0], self._counts[-1]
            rate = max(0, taken - before) / max(now - then, 1e-3)
        verdict, notice, share = judge.verdict, snapshot.notice, brake.share
        if verdict and (verdict.run.world is not lab.run.world or verdict.solving != snapshot.solving):
            verdict = None
        elif verdict and verdict.edition != lab.edition:  # its mend may be the very thing that was just done
            verdict = verdict._replace(finding=None)
        if share < 1 and training and snapshot.speed == math.inf and not notice:
            notice = Notice(f"This machine is shared, so full speed is {share:.0%} of a core.")
        self.snapshot = replace(snapshot, rate=rate, verdict=verdict, notice=notice)
        self.notify()
