"""A lab whose learner is the user's own program."""

import math
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from qlterm.api.checking import keep_files
from qlterm.checking.report import Fault
from qlterm.checking.trial import LONGEST, Trial
from qlterm.errors import QltermError
from qlterm.lab.commands import Command, Deed
from qlterm.lab.followed import Followed
from qlterm.lab.frame import Mode, Notice
from qlterm.lab.lab import Lab
from qlterm.lab.pace import SLICE, Gait
from qlterm.lab.trace import Trace
from qlterm.lab.viewing import HALT, Viewing
from qlterm.lab.watch_frame import Comment, WatchFrame
from qlterm.lab.workspace import Workspace
from qlterm.learning.settings import MOST
from qlterm.learning.shadow import follow
from qlterm.recording.events import Order
from qlterm.storage import files
from qlterm.words import counted

CLOSELY = 40  # steps a second, up to which every one is recorded
AHEAD = 0.3  # seconds by which the program is let run ahead of the screen
PATIENCE = 0.3  # seconds that a key waits for the program's next step
WORRY = 2.0  # seconds without a step, after which that is said
FREE = Order(sys.maxsize)
DEMO = {0: 3, 4: 6, 10: 40, 18: 1000, 26: 30_000}  # by the seconds that it has run, the speed `auto`


class WatchLab(Lab):
    """Its run only mirrors the program's table and counts, for the gauges and the scores."""

    trains = False

    def __init__(self, trial: Trial, speed: float | None) -> None:
        self.viewing = Viewing(trial)
        self.followed = Followed(self.viewing)
        self.found: Fault | None = None  # the first, once the screen has come to it
        self._owed = 0.0  # steps that have come due, and that the program has yet to take
        self._resumed_at = 0.0
        self._tables = 1
        self._asked_at = 0  # the step at which the end of an episode was asked for
        self._kept: dict[str, tuple[int, int]] = {}  # by name, the size and time of each file that was last kept
        super().__init__(self.followed.as_run(), speed, autosaves=False, stories=False)
        self._mirror()
        self._stop_at_a_fault()

    @property
    def learner(self) -> Followed:
        return self.followed

    def frame(self) -> WatchFrame:
        frame, followed = super().frame(), self.followed
        study = followed.study
        progress = replace(
            frame.progress, epsilon=followed.epsilon, visits=followed.visits.copy(), blank=not self.run.step
        )
        return WatchFrame(
            **vars(replace(frame, progress=progress)), checked=self.viewing.opinion.checked, fault=self.found,
            alpha=study.alpha, gamma=study.gamma, rule=study.rule,
            update=self._update(), printed=followed.printed, ended=followed.done,
        )  # fmt: skip

    def _update(self) -> Comment:
        if self.mode is Mode.PLAYBACK or (writing := self.followed.writing) is None:
            return Comment()
        narrator, at = self.viewing.narrator, writing.place
        wrote, textbook = self.followed.in_words(writing)
        line, code = (narrator.line(at), narrator.code(at)) if at else ("", "")
        return Comment(
            line, code, wrote, self.followed.method, textbook, not writing.textbook or writing.textbook.agrees
        )

    # Time passing

    def usual_speed(self) -> float:
        if self.pace.elapsed > max(DEMO):
            return math.inf
        return math.exp(np.interp(self.pace.elapsed, list(DEMO), np.log(list(DEMO.values()))))

    def _train(self, due: float) -> int:
        before, speed = self.followed.age, self.pace.speed or self.usual_speed()
        self._owed += due
        if due == math.inf and self.last_episode == MOST:
            order = FREE
        else:
            ahead = 500 if due == math.inf else self._owed + 3 + AHEAD * speed
            order = Order(math.ceil(before + ahead), closely=speed <= CLOSELY or due == math.inf)
        self._play(before + self._owed, order, SLICE if self._owed else 0)
        taken = self.followed.age - before
        self._owed = 0 if due == math.inf else min(max(0, self._owed - taken), 1 + speed)
        return taken if due == math.inf else int(due)

    def _play(self, step: float, order: Order, patience: float) -> None:
        """Up to that step, or to the first fault or the end of the episode that was asked for."""
        viewing, followed = self.viewing, self.followed
        viewing.process.give(order)
        viewing.tape.take(0 if viewing.is_ahead() else patience)
        if viewing.has_news():
            self._take_up()
        fault = self._first_fault()
        step = min(step, fault.step or 1) if fault and not self.found else step
        deadline = time.perf_counter() + SLICE
        while True:
            before = len(viewing.queue)
            leap = 1 if self.last_episode < MOST else max(1, followed.age // 16)
            upcoming = viewing.upcoming(followed.age + leap)
            followed.play_to(min(step, upcoming))
            self._mirror()
            if self._is_at_the_episodes_end() or len(viewing.queue) == before or time.perf_counter() > deadline:
                break
        if self.running and not viewing.process.ended and not viewing.is_ahead():
            self._mind_a_hang()
        if followed.done and self.running:
            self._conclude()
        self._stop_at_a_fault()

    def _mind_a_hang(self) -> None:
        silence = min(self.viewing.tape.silence, time.monotonic() - self._resumed_at)
        if silence > LONGEST:
            with self.patiently("stopping the program"):
                self.viewing.give_up()
        elif silence > WORRY:
            self.notice = Notice(
                f"It has taken no step for {silence:.0f} s. After {LONGEST:.0f} it is stopped.", "alarm"
            )

    def _is_at_the_episodes_end(self) -> bool:
        if self.last_episode == MOST:
            return False
        move, following = self.followed.latest, self.viewing.next_move()
        if (
            move
            and move.step > self._asked_at
            and (move.terminated or move.truncated or (following and following.time == 1))
        ):
            self.pause()
        return not self.running

    def _mirror(self) -> None:
        followed = self.followed
        self.run.q[:] = followed.q
        follow(self.run, followed.age, followed.tally.episodes, followed.tally.earned, followed.recent)
        if followed.tables != self._tables:  # the curve is of one table
            self._tables, self.trace = followed.tables, Trace(followed.as_run())
        self.trace.note(self.run)

    def _take_up(self) -> None:
        self.followed.take_up(self.viewing.opinion.placement)
        run = self.followed.as_run()
        if run.world is not self.run.world or run.settings.gamma != self.run.settings.gamma:
            self.run = self.furthest = run
            self.edition += 1
        self._mirror()

    def _first_fault(self) -> Fault | None:
        return next(iter(self.viewing.opinion.checked.faults), None)

    def _stop_at_a_fault(self) -> None:
        fault = self._first_fault()
        if self.found:
            self.found = fault or self.found
        elif fault and self.followed.age >= (1 if fault.step is None else fault.step):
            self.found = fault
            self.enter(Mode.TRAINING)

    def _conclude(self) -> None:
        self.pause()
        with self.patiently("checking"):
            self.viewing.conclude()
        self._take_up()
        self.notice = None
        if self.viewing.opinion.checked.verdict != "sound":
            return
        if written := self.viewing.process.scratch.written():
            self.notice = Notice(f"The program has ended. It wrote {counted(len(written), 'file')}: k keeps them.")
        if self.followed.placement.true:
            self.playback()

    # Keys

    def pause(self) -> None:
        super().pause()
        self._owed = 0.0
        self.viewing.process.give(HALT)

    def _resume(self) -> None:
        self.enter(Mode.TRAINING)
        self._resumed_at = time.monotonic()
        if self.followed.done and self.viewing.concluded:
            self.notice = Notice("The program has ended. r runs it again, with any changes that you have saved.")
        else:
            self.gait, self.pace.owed = Gait.PACED, 1.0

    def step(self) -> None:
        if self.show:
            super().step()
            return
        self._resume()
        viewing, followed = self.viewing, self.followed
        before, deadline = followed.age, time.monotonic() + PATIENCE
        # What ran ahead unrecorded passes at once.
        while self.running and not (followed.age > before and followed.latest) and time.monotonic() < deadline:
            wanted = viewing.upcoming(followed.age + 1)
            self._play(wanted, Order(wanted + 3, closely=True), SLICE)
        if not self.show:
            self.pause()

    def episode(self) -> None:
        self._asked_at = self.followed.age
        super().episode()

    def finish(self) -> None:
        self._resume()
        self.gait = Gait.FLAT_OUT if self.running else self.gait

    def playback(self, speed: float | None = None) -> None:
        if not self.followed.placement.true:
            raise QltermError(
                "qlterm cannot play this table itself: the world, or the way it is cut into bins, is the program's own."
            )
        super().playback(speed)

    def save(self, path: Path, replace: bool = True) -> None:
        super().save(path, replace)
        if not self.followed.placement.true:
            self.notice = Notice(
                f"Saved {path}. Its world is the program's own, so read it by qlterm.load(path).q", "good"
            )

    def restart(self) -> None:
        with self.patiently("running the program again"):
            viewing = Viewing(self.viewing.trial)
        self.close()
        self.viewing, self.followed = viewing, Followed(viewing)
        self.found, self._kept = None, {}
        self.adopt(self.followed.as_run(), None)
        self._mirror()
        self._stop_at_a_fault()

    def keep_files(self, folder: Path) -> Path | None:
        """Those that the program has written, unless they were kept as they are now."""
        written = self.viewing.process.scratch.written()
        stamps = {name: (path.stat().st_size, path.stat().st_mtime_ns) for name, path in written.items()}
        if not written or stamps == self._kept:
            return None
        self._kept = stamps
        return keep_files(written, folder / self.viewing.trial.script.stem)

    def close(self) -> None:
        try:
            if kept := self.keep_files(files.home() / "written"):
                self.farewell = f"The files that the program wrote are in {kept}."
        except (QltermError, OSError) as error:
            self.farewell = f"The files that the program wrote could not be kept. {error}"
        self.viewing.close()


class KeepFiles(Command):
    """Copy what the program has written out of its scratch folder."""

    def prepare(self, workspace: Workspace) -> Deed:
        def keep(lab: Lab) -> None:
            assert isinstance(lab, WatchLab)
            kept = lab.keep_files(workspace.folder)
            lab.notice = Notice(f"Its files are in {kept}.", "good") if kept else Notice("It has written no new file.")

        return keep
