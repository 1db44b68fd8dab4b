"""The loop that owns a lab: commands come in from any thread, and frames go out to every viewer."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue
from typing import NamedTuple

from qlterm.api.autosave import Autosave
from qlterm.effort import StoppedError, brake, stoppable
from qlterm.errors import QltermError
from qlterm.lab.commands import Command, Reply, Tell
from qlterm.lab.frame import Frame, Mode, Notice
from qlterm.lab.judge import Case, Judge
from qlterm.lab.lab import Lab
from qlterm.lab.workspace import Workspace
from qlterm.learning.loop import Build
from qlterm.learning.run import Run
from qlterm.worlds.programs import located

TYPED_AHEAD = 0.25  # seconds that quitting waits for the keys before it


class Post(NamedTuple):
    """What is in the worker's queue. Without a command, it only wakes the worker."""

    command: Command | None = None
    by_user: bool = False


def _alarm(error: Exception) -> Tell:
    """An error pauses the lab and goes on screen; the run stays as it is."""
    text = str(error) if isinstance(error, QltermError) else f"Error, the run is kept: {located(error)}"
    return Tell(Notice(text, "alarm"), pause=True)


class Worker:
    """Owns a lab, on a thread that is not the screen's."""

    def __init__(self, lab: Lab, workspace: Workspace | None = None, interval: float = 1 / 15) -> None:
        """`interval` is the seconds between frames while the lab is running."""
        lab.patiently = self._patiently
        self.lab, self.interval = lab, interval
        self.workspace = workspace or Workspace()
        self.frame = replace(lab.frame(), busy="starting the engine" * (lab.trains and not lab.planner))  # the latest
        # These are called on the worker's thread, so they must be quick.
        self.viewers: list[Callable[[Frame], object]] = []
        self.on_reply: Callable[[Reply], object] = lambda _: None

        self._queue: SimpleQueue[Post] = SimpleQueue()
        self._promised: list[Command] = []  # those that insist, until they are carried out
        self._judge = Judge(lambda error: self._queue.put(Post(_alarm(error) if error else None)))
        self._lock = threading.Lock()  # held while the run changes
        self._closing = False  # whatever analysis holds the lock is to stop
        self._closed = False
        self._unsaved = False  # something may have changed since the latest autosave
        self._stale = True  # there is something that no frame has shown yet
        self._sent = self._answered = 0
        self._due = self._ticked = self._shown = 0.0
        self._warm: set[Build] = set()
        self._counts: deque[tuple[float, int]] = deque(maxlen=8)  # times, and the steps taken by then

    @property
    def pending(self) -> bool:
        """Whether the frame may be behind the commands sent."""
        return self._answered < self._sent

    def send(self, command: Command) -> None:
        if command.insists:
            self._promised.append(command)
        self._sent += 1
        self._queue.put(Post(command, by_user=True))

    def close(self, *, force: bool = False) -> bool:
        """Autosave and stop, from any thread. False if the autosave failed and the user should know first."""
        deadline = time.monotonic() + TYPED_AHEAD
        while self.pending and not (self._closed or self.frame.busy) and time.monotonic() < deadline:
            time.sleep(0.002)
        self._closing = True
        with self._lock:
            while self._promised:
                self._attempt(lambda: self._promised.pop(0).prepare(self.workspace)(self.lab))
            if not self._closed:
                self.lab.keeper.autosave.precious |= self.lab.keeper.keeps_all
                self._closed = self.lab.keep() or force
                if self._closed:
                    self.lab.close()
            self._closing = self._closed
        self._queue.put(Post())
        return self._closed

    def serve(self) -> None:
        """Work until closed. While paused, this sleeps on the queue."""
        self._judge.start()
        while not self._closed:
            self._attempt(self._warm_up)
            try:
                post = self._queue.get(timeout=self._sleep())
            except Empty:
                post = None
            with self._lock, stoppable(lambda: self._closing):
                if not self._closed:
                    self._turn(post)
        self._judge.close()

    def _sleep(self) -> float | None:
        """The seconds until something is due; None if nothing is."""
        now, waits = time.monotonic(), []
        if self.lab.running:
            waits.append(self._due - now)
        if self._stale:
            waits.append(self._shown + self.interval - now)
        if self._unsaved:
            waits.append(self.lab.keeper.autosave.wait())
        return max(0, min(waits)) if waits else None

    def _turn(self, post: Post | None) -> None:
        """Obey a command, or else let time pass; then autosave and publish, if either is due."""
        lab, now = self.lab, time.monotonic()
        was, taken = self._state(), lab.taken
        by_user = post is not None and post.by_user
        if not lab.running:
            self._ticked = now
        if by_user:
            lab.notice, self._due = None, now
        if post and post.command:
            self._attempt(partial(self._obey, post.command))
        elif post is None and lab.running and now >= self._due:
            self._attempt(self._tick)

        moved = lab.taken != taken
        self._stale |= post is not None or moved
        self._unsaved |= lab.keeper.enabled and (by_user or moved)
        if self._unsaved and lab.keeper.autosave.due():
            self._unsaved = False
            job = lab.keeper.autosave, lab.run.copy(), now
            threading.Thread(target=self._autosave, args=job, name="autosave", daemon=True).start()
        urgent = by_user or self._state() != was or not lab.running
        if urgent or (self._stale and now >= self._shown + self.interval):
            self._shown, self._stale = now, False
            self._publish()
        self._answered += by_user

    def _state(self) -> tuple[object, ...]:
        """What is shown at once when it changes."""
        lab = self.lab
        return lab.running, lab.mode, lab.story and lab.story.beat, lab.notice

    def _obey(self, command: Command) -> None:
        if command.waiting:
            with self._patiently(command.waiting):
                deed = command.prepare(self.workspace)
        else:
            deed = command.prepare(self.workspace)
        if command.insists:
            if command not in self._promised:  # closing has seen to it meanwhile
                return
            self._promised.remove(command)
        if reply := deed(self.lab):
            self.on_reply(reply)

    def _tick(self) -> None:
        before, self._ticked = self._ticked, time.monotonic()
        with stoppable(lambda: self.pending):  # "run until" scores as it goes, and a key must not wait for that
            wait = self.lab.tick(min(self._ticked - before, 1.0))
        self._due = time.monotonic() + max(wait, brake.rest())

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except StoppedError:
            pass
        except Exception as error:
            _alarm(error).carry_out(self.lab)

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

    def _warm_up(self) -> None:
        run = self.lab.run
        if self.lab.trains and not self.lab.planner and (build := run.build) not in self._warm:
            self._warm.add(build)
            self._announce("starting the engine")
            self._stale, self._shown = True, 0.0
            with self._lock, self._patiently("compiling the engine, this once", after=1):
                run.warm_up()

    def _autosave(self, autosave: Autosave, run: Run, taken: float) -> None:
        """On a thread of its own. A failure is told, but is no reason to stop a demo."""
        try:
            autosave.write(run, scored=self.lab.keeper.scored, taken=taken)
        except QltermError as error:
            self._queue.put(Post(Tell(Notice(f"No autosave: press s to save. {error}", "alarm"))))

    def _announce(self, what: str) -> None:
        self._show(replace(self.frame, busy=what))

    def _publish(self) -> None:
        lab, learner = self.lab, self.lab.learner
        try:
            frame = lab.frame()
        except Exception as error:  # a method that somebody added may fail to explain itself
            _alarm(error).carry_out(lab)
            frame = replace(self.frame, running=False, notice=lab.notice, busy="")
        training = lab.running and lab.mode is Mode.TRAINING
        guest = lab.guest if lab.trains else learner
        home = learner.home or lab.run
        case = Case(home.world, home.settings.gamma, guest, lab.edition, learner.age, training)
        self._judge.consider(case, lambda: learner.as_run().copy(to_train=not training), lab.trace)
        lab.keeper.scored = self._judge.compiled
        notice = frame.notice
        if brake.share < 1 and training and frame.speed == math.inf and not notice:
            notice = Notice(f"This machine is shared, so full speed is {brake.share:.0%} of a core.")
        self._show(replace(frame, rate=self._rate(), judgement=self._judge.judgement_for(case), notice=notice))

    def _rate(self) -> float:
        """Steps a second, over the latest frames."""
        if not self.lab.running:
            self._counts.clear()
            return 0.0
        self._counts.append((time.monotonic(), self.lab.taken))
        (then, before), (now, taken) = self._counts[0], self._counts[-1]
        return max(0, taken - before) / max(now - then, 1e-3)

    def _show(self, frame: Frame) -> None:
        self.frame = frame
        for viewer in self.viewers:
            viewer(frame)
