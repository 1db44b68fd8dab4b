"""A live run and its modes. Every method runs on the worker's thread; `Worker` carries the calls there."""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from qlterm.analysis.finding import Mend
from qlterm.analysis.mends import mended
from qlterm.api.autosave import Autosave
from qlterm.api.policy import Policy
from qlterm.errors import QltermError
from qlterm.lab.activities import SLICE, Playback, Show, Sweeps, learning_scene, play
from qlterm.lab.pace import Pace, demo_speed
from qlterm.lab.snapshot import Mode, Notice, Snapshot
from qlterm.lab.timeline import Timeline
from qlterm.lab.until import Until
from qlterm.learning.history import History
from qlterm.learning.run import VISIBLE, Run
from qlterm.learning.settings import MOST, Options
from qlterm.learning.slices import Slicer
from qlterm.worlds.world import World


class Lab:
    def __init__(
        self, run: Run, speed: float | None = None, *, autosaves: bool = True, source: Path | None = None
    ) -> None:
        """`source` is the save that `run` was loaded from."""
        self.speed, self.autosaves = speed, autosaves
        # Wraps slow work that leaves the run alone. A worker says so on screen, and lets the user quit meanwhile.
        self.patiently: Callable[[str], AbstractContextManager[object]] = nullcontext
        self.keeps_all = False  # whether to autosave at the end even a run that has not moved
        self.edition = 0  # counts the changes to the run that are not steps
        self.scored = False  # whether an autosave can be scored without waiting for the compiler
        self._adopt(run, source)

    def _adopt(self, run: Run, source: Path | None) -> None:
        self.run, self.timeline, self.autosave = run, Timeline(run), Autosave(run, source)
        self.pace, self.slicer = Pace(self.speed), Slicer(SLICE)
        self.show: Show | None = None
        self.until: Until | None = None
        self.ghost: History | None = None
        self.furthest: Run | None = None  # where going back began
        self.notice = Notice(run.world.note) if run.world.note else None
        self.running = self.driving = self.driven = self.hurried = self.warned = False
        self.unsaved = ""  # why the latest autosave failed
        self.episodes, self.sought, self.taken = MOST, 0, 0
        self.edition += 1

    @property
    def solver(self) -> Sweeps | None:
        """The value iteration whose table is on screen, if it is not the run's."""
        show = self.show
        return show if isinstance(show, Sweeps) else show.sweeps if isinstance(show, Playback) else None

    @property
    def on_screen(self) -> Run:
        """Saving and scores are of the table that is shown."""
        return self.solver.as_run() if self.solver else self.run

    def snapshot(self) -> Snapshot:
        run = self.run.copy(VISIBLE)
        mode: Mode = "DRIVING" if self.driving else "TRAINING" if self.running else "PAUSED"
        scene = self.show.scene(run) if self.show else learning_scene(run, mode, self.driven)
        speed = math.inf if self.hurried and not self.show else (self.show or self).pace.speed
        return Snapshot(
            run, scene, self.running, speed, notice=self.notice, ghost=self.ghost, rewinding=bool(self.furthest),
            solving=self.solver is not None,
        )  # fmt: skip

    # Time passing

    def usual_speed(self) -> float:
        return demo_speed(self.run, self.pace.elapsed)

    def tick(self, seconds: float) -> float:
        """Do what has come due while running, for at most a slice. Returns the seconds until more is due."""
        show, hurried, mover = self.show, self.hurried, self.show or self
        speed = mover.pace.speed or mover.usual_speed()
        due = math.inf if hurried else mover.pace.due(seconds, speed)
        taken = play(show, due) if show else self._train(due) if due else 0
        mover.pace.paid(taken)
        self.taken += taken
        if show and show.done:
            self.pause()
        return 0.0 if hurried or show is not self.show else mover.pace.wait(speed)

    def _train(self, due: float) -> int:
        before = self.run.step
        if self.until:
            self._seek(self.until)
        else:
            self.slicer.train(self.run, int(min(due, MOST)), self.episodes - self.run.episode)
        self.timeline.note(self.run)
        taken = self.run.step - before
        if self.run.ending and self.running:
            missed = Notice(f"Training ended without {self.until.what}.", "alarm") if self.until else None
            self._begin(Playback(self.run))
            self.notice = missed
        elif self.run.episode >= self.episodes:
            self.pause()
        return taken

    def _seek(self, until: Until) -> None:
        deadline = time.perf_counter() + SLICE
        while self.until and not self.run.ending and time.perf_counter() < deadline:
            # Single steps at first, so that a change that is soon undone is not missed.
            self.run, met = until.seek(self.run, min(max(1, (self.run.step - self.sought) // 256), 100_000))
            if met:
                self.pause()
                self.notice = Notice(f"Stopped at {until.what}.", "good")

    # Keys

    def pause(self) -> None:
        self.running, self.hurried, self.until, self.episodes = False, False, None, MOST

    def toggle(self) -> None:
        if self.running:
            self.pause()
        elif self.show:
            self.running = not self.show.done
        else:
            self._resume()

    def step(self) -> None:
        self.pause()
        if self.show:
            play(self.show, 1)
            return
        self._go_on()
        self.run.advance(1, past_end=True)
        self.timeline.note(self.run)

    def episode(self) -> None:
        if self.show:
            self.pause()
            play(self.show, math.inf, to_rest=True)
        else:
            self.finish()
            self.episodes = self.run.episode + 1
            # Most episodes end here, so that the key typed twice ahead makes two. A long one goes on by ticks.
            deadline = time.perf_counter() + 5 * SLICE
            while self.hurried and time.perf_counter() < deadline:
                self.tick(0)

    def finish(self) -> None:
        if self.solver and self.show is not self.solver:
            self._begin(self.solver)
        if not isinstance(self.show, Sweeps):
            if self.show and self.run.ending:
                self.notice = Notice("Training is over. To train on, press p and then space.")
                return
            self._resume()
        self.running = self.hurried = True

    def run_until(self, make: Callable[[Run], Until]) -> None:
        until = make(self.run)
        self._resume()
        self.until, self.sought, self.hurried = until, self.run.step, True
        self.notice = Notice(f"Running until {until.what}…")

    def change_speed(self, faster: bool) -> None:
        mover = self.show or self
        if self.hurried and not faster:
            self.hurried, self.until, mover.pace.speed = False, None, math.inf
        mover.pace.shift(mover.usual_speed(), faster)
        self.speed = self.pace.speed

    def playback(self, speed: float | None = None) -> None:
        if isinstance(self.show, Playback):
            self._begin(self.solver)
            self.pause()
        else:
            self._begin(Playback(self.run, speed, self.solver))

    def sweeps(self) -> None:
        self._begin(None if self.solver else Sweeps(self.run))

    def drive(self) -> None:
        driving = not self.driving
        self._begin(None)
        self.driving = driving

    def steer(self, action: int) -> None:
        if self.driving and action < self.run.world.shape[1]:
            self.run.drive(action)
            self.timeline.note(self.run, pinned=True)
            self.driven = True

    def leave(self) -> None:
        """Back to plain pause, from whatever else."""
        if self.show or self.driving or self.furthest:
            self._begin(None)

    def _begin(self, show: Show | None) -> None:
        self.pause()
        self.show, self.running, self.driving, self.furthest = show, show is not None, False, None

    def _go_on(self) -> None:
        self._begin(None)
        self.driven = False

    def _resume(self) -> None:
        self._go_on()
        if self.run.ending:
            self.run.extend()
            self._changed()
        self.running, self.pace.owed = True, 1.0

    # Going back

    def go_back(self, steps: int = 0, episodes: int = 0, share: float = 0.0, to: float | None = None) -> None:
        """By steps, episodes or a share of the curve, or `to` a point of it. Negative amounts go forwards."""
        if self.run.world.model is None:
            raise QltermError("Going back needs a model, and this world has none.")
        if (furthest := self.furthest) is None:
            if not self.run.step or not self.keep():
                self.notice = self.notice or Notice("There is nothing to go back to yet.")
                return
            self._go_on()
            self.furthest = furthest = self.run
            self._new_autosave()  # the longer run keeps its file
            if self.ghost is None or furthest.episode >= self.ghost.episodes[-1]:
                self.ghost = furthest.history if furthest.episode else None
        with self.patiently("replaying the run"):
            if steps:
                run = self.timeline.at_step(min(self.run.step - steps, furthest.step))
            else:
                back = episodes + math.copysign(math.ceil(abs(share) * furthest.episode), share)
                begun = self.run.episode + (back > 0 and self.run.cursor["time"] > 0)
                episode = int(begun - back) if to is None else round(to)
                run = furthest.copy() if episode > furthest.episode else self.timeline.at_episode(episode)
        self.run, self.edition = run, self.edition + 1

    # Changing the run

    def retune(self, changes: Options, world: World | None = None) -> None:
        """Go on with other settings, or in another world of the same shape."""
        run = self.run.copy()
        run.retune(changes, world)
        self._go_on_with(run)

    def _go_on_with(self, run: Run) -> None:
        running = self.running and not self.show
        self._go_on()
        self.run, self.running, self.slicer = run, running, Slicer(SLICE)
        self._changed()

    def edit(self, world: World) -> bool:
        """Let the learner adapt to an edited map; one of another size needs a new table. False if it was not taken."""
        old = self.run.world.layout
        if (world.layout.shape, world.layout.actions) != (old.shape, old.actions):
            if not self.choose(world):
                return False
        elif self.keep():
            self._new_autosave()  # the run on the old map keeps its file
            self.retune({}, world)
            self.pace.elapsed = min(self.pace.elapsed, 8)
            self.notice = Notice("The table stays as it was: press space, and watch it adapt.")
        else:
            return False
        self.autosave.precious = True
        return True

    def mend(self, mend: Mend) -> None:
        run = mended(self.run, mend)
        if not mend.afresh:
            self._go_on_with(run)
        elif not self.replace(run):
            return
        self.pace.elapsed = max(self.pace.elapsed, 22)
        self._resume()
        self.notice = Notice(f"Applied: {mend.label}.", "good")

    def _changed(self) -> None:
        self.timeline.note(self.run, pinned=True)
        self.edition += 1

    def _new_autosave(self) -> None:
        self.autosave = Autosave(self.run, self.autosave.holder(self.run))

    def restart(self) -> None:
        """From the start, with the same options and seed."""
        self.replace(Run(self.run.world, self.run.options))

    def choose(self, world: World) -> bool:
        """Another world. The method and the seed carry over; what suited the old world does not."""
        kept = {name: self.run.options.get(name) for name in ("algorithm", "preset", "seed")}
        return self.replace(Run(world, kept))

    def replace(self, run: Run, notice: str = "", source: Path | None = None) -> bool:
        if not self.keep():
            return False
        kept = "The run before is under l, Load." * bool(self.run.step and self.autosaves)
        self._adopt(run, source)
        if text := " ".join(filter(None, [notice, run.world.note, kept])):
            self.notice = Notice(text)
        return True

    def save(self, path: Path, replace: bool = True) -> None:
        Policy(self.on_screen).save(path, replace=replace)
        self.notice = Notice(f"Saved {path}" + ", the table of value iteration" * bool(self.solver), "good")

    def keep(self) -> bool:
        """Autosave, and say whether it is safe to drop the run. After one warning, it is taken to be."""
        try:
            if self.autosaves:
                self.autosave.write(self.run, scored=self.scored)
            self.unsaved = ""
        except QltermError as error:
            self.unsaved = f"The run could not be autosaved. {error}"
            if not self.warned:
                self.pause()
                self.warned = True
                self.notice = Notice(f"No autosave: press s to save, or the same key to go on. {error}", "alarm")
                return False
        return True
