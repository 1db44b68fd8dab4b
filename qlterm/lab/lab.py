"""A live run and its modes. Every method runs on the worker's thread; `Worker` carries the calls there."""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from qlterm.analysis.finding import Mend
from qlterm.analysis.mends import mended
from qlterm.api.policy import Policy
from qlterm.errors import QltermError
from qlterm.lab.frame import Frame, Mode, Notice, Portrait, Progress
from qlterm.lab.keeper import Keeper
from qlterm.lab.learners import Learner, Sweeps, Trainee
from qlterm.lab.pace import SLICE, Gait, Pace, demo_speed
from qlterm.lab.shows import AtWork, Playback, Show
from qlterm.lab.timeline import Timeline
from qlterm.lab.until import Until
from qlterm.learning.history import History
from qlterm.learning.run import Run
from qlterm.learning.settings import MOST, Options
from qlterm.learning.slices import Slicer
from qlterm.worlds.world import World

# Seconds into the demo: where it is taken up after an edit, so that adapting can be followed; and after a mend.
AFTER_AN_EDIT = 8
AFTER_A_MEND = 22


class Lab:
    """Trains, pauses, plays back and rewinds one run. It knows no screen and no thread."""

    def __init__(
        self, run: Run, speed: float | None = None, *, autosaves: bool = True, source: Path | None = None
    ) -> None:
        """`source` is the save that `run` was loaded from."""
        self.speed = speed
        self.keeper = Keeper(autosaves)
        # Wraps slow work that leaves the run alone. A worker says so on screen, and lets the user quit meanwhile.
        self.patiently: Callable[[str], AbstractContextManager[object]] = nullcontext
        self.edition = 0  # counts the changes to the run that are not steps
        self._portrayed = run.world, Portrait.of(run.world)
        self.guest: AtWork | None = None  # another learner, which is on screen in place of the run
        self._adopt(run, source)

    def _adopt(self, run: Run, source: Path | None) -> None:
        self.run = self.furthest = run  # they differ while rewinding
        self.timeline = Timeline(run)
        self.keeper.adopt(run, source)
        self.pace, self.slicer = Pace(self.speed), Slicer(SLICE)
        self.ghost: History | None = None
        self.notice = Notice(run.world.note) if run.world.note else None
        self.taken = 0  # steps of any kind, for the measured speed
        self.edition += 1
        self._enter(Mode.TRAINING)

    def _enter(self, mode: Mode, show: Show | None = None) -> None:
        """Every change of mode comes through here. A show starts at once; all else starts at rest."""
        self.pause()
        self.mode, self.show = mode, show
        self.furthest = self.run
        if show:
            self.gait = Gait.PACED
        else:
            self.guest = None

    @property
    def running(self) -> bool:
        return self.gait is not Gait.STILL

    @property
    def learner(self) -> Learner:
        """The one on screen."""
        return self.guest.learner if self.guest else Trainee(self.run)

    def frame(self) -> Frame:
        if self._portrayed[0] is not self.run.world:
            self._portrayed = self.run.world, Portrait.of(self.run.world)
        account = self.learner.account()
        rushing = self.gait is Gait.FLAT_OUT and not self.show
        return Frame(
            world=self._portrayed[1],
            scene=(self.show or self.learner).scene(),
            account=replace(account, terms={}) if self.mode is Mode.PLAYBACK else account,
            progress=Progress.of(self.run),
            mode=self.mode,
            running=self.running,
            own_table=self.guest is None,
            speed=math.inf if rushing else (self.show or self).pace.speed,
            notice=self.notice,
            ghost=self.ghost,
        )

    # Time passing

    def usual_speed(self) -> float:
        return demo_speed(self.run, self.pace.elapsed)

    def tick(self, seconds: float) -> float:
        """Do what has come due while running, for at most a slice. Returns the seconds until more is due."""
        show, flat_out = self.show, self.gait is Gait.FLAT_OUT
        mover = show or self
        speed = mover.pace.speed or mover.usual_speed()
        due = math.inf if flat_out else mover.pace.due(seconds, speed)
        taken = show.play(due) if show else self._train(due)
        mover.pace.paid(taken)
        self.taken += taken
        if show and show.done:
            self.pause()
        return 0.0 if flat_out or show is not self.show else mover.pace.wait(speed)

    def _train(self, due: float) -> int:
        if not due:
            return 0
        before = self.run.step
        if self.until:
            self._seek(self.until)
        else:
            self.slicer.train(self.run, int(min(due, MOST)), self.last_episode - self.run.episode)
        self.timeline.note(self.run)
        taken = self.run.step - before
        if self.run.ending and self.running:
            self.notice = Notice(f"Training ended without {self.until.what}.", "alarm") if self.until else None
            self._enter(Mode.PLAYBACK, Playback(self.learner))
        elif self.run.episode >= self.last_episode:
            self.pause()
        return taken

    def _seek(self, until: Until) -> None:
        deadline = time.perf_counter() + SLICE
        while self.until and not self.run.ending and time.perf_counter() < deadline:
            # Single steps at first, so that a change that is soon undone is not missed.
            leap = min(max(1, (self.run.step - self.sought_from) // 256), 100_000)
            self.run, met = until.seek(self.run, leap)
            if met:
                self.pause()
                self.notice = Notice(f"Stopped at {until.what}.", "good")

    # Keys

    def pause(self) -> None:
        self.gait = Gait.STILL
        self.until: Until | None = None
        self.last_episode = MOST

    def toggle(self) -> None:
        if self.running:
            self.pause()
        elif not self.show:
            self._resume()
        elif not self.show.done:
            self.gait = Gait.PACED

    def step(self) -> None:
        if self.show:
            self.pause()
            self.show.play(1)
        else:
            self._enter(Mode.TRAINING)
            self.learner.advance()
            self.timeline.note(self.run)

    def episode(self) -> None:
        if self.show:
            self.pause()
            self.show.play(math.inf, to_rest=True)
            return
        self.finish()
        self.last_episode = self.run.episode + 1
        # Most episodes end here, so that the key typed twice ahead makes two. A long one goes on by ticks.
        deadline = time.perf_counter() + 5 * SLICE
        while self.gait is Gait.FLAT_OUT and time.perf_counter() < deadline:
            self.tick(0)

    def finish(self) -> None:
        if self.guest:
            self._enter(Mode.SOLVING, self.guest)
        elif self.show and self.run.ending:
            self.notice = Notice("Training is over. To train on, press p and then space.")
            return
        else:
            self._resume()
        self.gait = Gait.FLAT_OUT

    def run_until(self, until: Until) -> None:
        self._resume()
        self.gait = Gait.FLAT_OUT
        self.until, self.sought_from = until, self.run.step
        self.notice = Notice(f"Running until {until.what}…")

    def change_speed(self, faster: bool) -> None:
        mover = self.show or self
        if self.gait is Gait.FLAT_OUT and not faster:
            self.gait, self.until = Gait.PACED, None
            mover.pace.speed = math.inf
        mover.pace.shift(mover.usual_speed(), faster)
        self.speed = self.pace.speed

    def playback(self, speed: float | None = None) -> None:
        if self.mode is not Mode.PLAYBACK:
            player = f"{self.learner.name.capitalize()}'s policy" if self.guest else "Greedy policy"
            self._enter(Mode.PLAYBACK, Playback(self.learner, speed, player))
            return
        self._enter(Mode.SOLVING if self.guest else Mode.TRAINING, self.guest)
        self.pause()

    def watch(self, learner: Learner) -> None:
        """Put another learner of the same world on screen, until the mode is left."""
        self.guest = AtWork(learner)
        self._enter(Mode.SOLVING, self.guest)

    def sweeps(self) -> None:
        if self.guest:
            self.leave()
        else:
            self.watch(Sweeps(self.run))

    def drive(self) -> None:
        self._enter(Mode.TRAINING if self.mode is Mode.DRIVING else Mode.DRIVING)

    def steer(self, action: int) -> None:
        if self.mode is Mode.DRIVING and action < self.run.world.shape[1]:
            self.run.drive(action)
            self.timeline.note(self.run, pinned=True)

    def leave(self) -> None:
        """Back to plain pause, from any other mode."""
        if self.mode is not Mode.TRAINING:
            self._enter(Mode.TRAINING)

    def _resume(self) -> None:
        self._enter(Mode.TRAINING)
        if self.run.ending:
            self.run.extend()
            self._changed()
        self.gait = Gait.PACED
        self.pace.owed = 1.0

    # Going back

    def go_back(self, steps: int = 0, episodes: int = 0, share: float = 0.0, to: float | None = None) -> None:
        """By steps, episodes or a share of the curve, or `to` a point of it. Negative amounts go forwards."""
        if self.mode is not Mode.REWINDING and not self._begin_rewinding():
            return
        furthest = self.furthest
        with self.patiently("replaying the run"):
            if steps:
                run = self.timeline.at_step(min(self.run.step - steps, furthest.step))
            else:
                back = episodes + math.copysign(math.ceil(abs(share) * furthest.episode), share)
                begun = self.run.episode + (back > 0 and self.run.time > 0)
                episode = int(begun - back) if to is None else round(to)
                run = furthest.copy() if episode > furthest.episode else self.timeline.at_episode(episode)
        self.run = run
        self.edition += 1

    def _begin_rewinding(self) -> bool:
        if not self.run.world.dynamics.replayable:
            raise QltermError("Going back needs a world that can be replayed, and this one cannot.")
        if not self.run.step or not self.keep():
            self.notice = self.notice or Notice("There is nothing to go back to yet.")
            return False
        self._enter(Mode.REWINDING)
        self.keeper.branch(self.run)
        if self.ghost is None or self.run.episode >= self.ghost.episodes[-1]:
            self.ghost = self.run.history if self.run.episode else None
        return True

    # Changing the run

    def retune(self, changes: Options, world: World | None = None) -> None:
        """Go on with other settings, or in another world of the same shape."""
        run = self.run.copy()
        run.retune(changes, world)
        self._go_on_with(run)

    def _go_on_with(self, run: Run) -> None:
        training = self.running and self.mode is Mode.TRAINING
        self.run, self.slicer = run, Slicer(SLICE)
        self._enter(Mode.TRAINING)
        if training:
            self.gait = Gait.PACED
        self._changed()

    def edit(self, world: World) -> bool:
        """Let the learner adapt to an edited map; one of another size needs a new table. False if it was not taken."""
        old = self.run.world.view
        if (world.view.shape, world.view.actions) != (old.shape, old.actions):
            if not self.choose(world):
                return False
        elif self.keep():
            self.keeper.branch(self.run)
            self.retune({}, world)
            self.pace.elapsed = min(self.pace.elapsed, AFTER_AN_EDIT)
            self.notice = Notice("The table stays as it was: press space, and watch it adapt.")
        else:
            return False
        self.keeper.autosave.precious = True
        return True

    def mend(self, mend: Mend) -> None:
        run = mended(self.run, mend)
        if not mend.afresh:
            self._go_on_with(run)
        elif not self.replace(run):
            return
        self.pace.elapsed = max(self.pace.elapsed, AFTER_A_MEND)
        self._resume()
        self.notice = Notice(f"Applied: {mend.label}.", "good")

    def _changed(self) -> None:
        self.timeline.note(self.run, pinned=True)
        self.edition += 1

    def restart(self) -> None:
        """From the start, with the same options and seed."""
        self.replace(Run(self.run.world, self.run.options))

    def choose(self, world: World) -> bool:
        """Another world. The method, the way of acting and the seed carry over; what suited the old world does not."""
        kept = {name: self.run.options.get(name) for name in ("algorithm", "exploration", "preset", "seed")}
        return self.replace(Run(world, kept))

    def replace(self, run: Run, notice: str = "", source: Path | None = None) -> bool:
        if not self.keep():
            return False
        kept = "The run before is under l, Load." if self.run.step and self.keeper.enabled else ""
        self._adopt(run, source)
        if text := " ".join(filter(None, [notice, run.world.note, kept])):
            self.notice = Notice(text)
        return True

    def save(self, path: Path, replace: bool = True) -> None:
        Policy(self.learner.as_run()).save(path, replace=replace)
        whose = f", the table of {self.learner.name}" if self.guest else ""
        self.notice = Notice(f"Saved {path}{whose}", "good")

    def keep(self) -> bool:
        """Autosave, and say whether it is safe to drop the run."""
        if warning := self.keeper.keep(self.run):
            self.pause()
            self.notice = Notice(warning, "alarm")
        return not warning
