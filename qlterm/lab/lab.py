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
from qlterm.api.rules import reread
from qlterm.errors import QltermError
from qlterm.lab.dials import Plan, Problem
from qlterm.lab.frame import Curve, Frame, Mode, Notice, Portrait, Progress, Scene
from qlterm.lab.keeper import Keeper
from qlterm.lab.learners import Learner, Trainee
from qlterm.lab.pace import SLICE, Gait, Pace, demo_speed
from qlterm.lab.planner import Planner, Planning
from qlterm.lab.shows import AtWork, Playback, Show
from qlterm.lab.story import EPILOGUE, NOTHING_YET, Story, is_untold
from qlterm.lab.timeline import Timeline
from qlterm.lab.trace import Trace
from qlterm.lab.until import Until
from qlterm.learning.run import Run
from qlterm.learning.settings import MOST, Options
from qlterm.learning.slices import Slicer
from qlterm.worlds.world import World

# Seconds into the demo: where it is taken up after an edit, so that adapting can be followed; and after a mend.
AFTER_AN_EDIT = 8
AFTER_A_MEND = 22
FOLLOWABLE = 8  # steps a second that can be acted out
LONGEST_STEP = 0.6  # seconds that one is acted out for...
SLOW_MOTION = 3.0  # ...but for those that the story lingers on
STORY_TICK = 0.1  # the longest that the story's clock is left unread


class Lab:
    """Trains, pauses, plays back and rewinds one run. It knows no screen and no thread."""

    trains = True  # with qlterm's own learner, which needs the engine and gets findings
    farewell = ""  # for the user, once it is closed

    def __init__(
        self,
        run: Run,
        speed: float | None = None,
        *,
        autosaves: bool = True,
        stories: bool = True,
        source: Path | None = None,
    ) -> None:
        """`source` is the save that `run` was loaded from."""
        self.speed, self.stories = speed, stories
        self.keeper = Keeper(autosaves)
        # Wraps slow work that leaves the run alone. A worker says so on screen, and lets the user quit meanwhile.
        self.patiently: Callable[[str], AbstractContextManager[object]] = nullcontext
        self.edition = 0  # counts the changes to the run that are not steps
        self._portrayed = run.world, Portrait.of(run.world)
        self.guest: AtWork | None = None  # another learner, which is on screen in place of the run
        self.adopt(run, source)

    def adopt(self, run: Run, source: Path | None) -> None:
        self.run = self.furthest = run  # they differ while rewinding
        self.timeline, self.trace = Timeline(run), Trace(run)
        self.keeper.adopt(run, source)
        self.pace, self.slicer = Pace(self.speed), Slicer(SLICE)
        self.ghost: Curve | None = None
        self.notice = Notice(run.note) if run.note else None
        self.taken = 0  # steps of any kind, for the measured speed
        self.edition += 1
        self.story: Story | None = None
        self.tells = self.stories
        self.enter(Mode.TRAINING)

    def enter(self, mode: Mode, show: Show | None = None) -> None:
        """Every change of mode comes through here. A show starts at once; all else starts at rest."""
        self.pause()
        self.mode, self.show = mode, show
        self.furthest = self.run
        self.caption = ""
        if mode is not Mode.TRAINING:
            self.story = None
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
        if self._portrayed[0] is not (world := (self.learner.home or self.run).world):
            self._portrayed = world, Portrait.of(world)
        account = self.learner.account()
        rushing = self.gait is Gait.FLAT_OUT and not self.show
        return Frame(
            world=self._portrayed[1],
            scene=self._scene(),
            account=replace(account, terms={}) if self.mode is Mode.PLAYBACK else account,
            progress=Progress.of(self.run),
            mode=self.mode,
            running=self.running,
            own_table=self.guest is None,
            speed=math.inf if rushing else (self.show or self).pace.speed,
            notice=self.notice,
            curve=self.trace.curve(self.run),
            ghost=self.ghost,
            caption=self.story.beat.caption(self.run) if self.story else self.caption,
            step_seconds=self._step_seconds(),
        )

    def _scene(self) -> Scene:
        scene = (self.show or self.learner).scene()
        if self.story and not self.run.rewarded and scene.move and not scene.passing:
            scene = replace(scene, lines=(scene.lines[0], NOTHING_YET), formula=())
        return replace(scene, trail=self.story.beat.trail) if self.story else scene

    def _step_seconds(self) -> float:
        if self.story and self.story.beat.slow_motion:
            return SLOW_MOTION
        if not self.running:
            return LONGEST_STEP
        mover = self.show or self
        speed = mover.pace.speed or mover.usual_speed()
        return min(LONGEST_STEP, 0.9 / speed) if speed <= FOLLOWABLE and self.gait is Gait.PACED else 0.0

    # Time passing

    def usual_speed(self) -> float:
        return self.story.speed if self.story else demo_speed(self.run, self.pace.elapsed)

    def tick(self, seconds: float) -> float:
        """Do what has come due while running, for at most a slice. Returns the seconds until more is due."""
        show, flat_out = self.show, self.gait is Gait.FLAT_OUT
        if not show:
            self.trace.training_seconds += seconds
        if self.story:
            self._tell(self.story, seconds)
        mover = show or self
        speed = mover.pace.speed or mover.usual_speed()
        due = math.inf if flat_out else mover.pace.due(seconds, speed)
        taken = show.play(due) if show else self._train(due)
        mover.pace.paid(taken)
        self.taken += taken
        if show and show.done:
            self.pause()
        if flat_out or show is not self.show:
            return 0.0
        return min(mover.pace.wait(speed), STORY_TICK) if self.story else mover.pace.wait(speed)

    def _tell(self, story: Story, seconds: float) -> None:
        story.clock += seconds
        if story.clock >= story.beat.seconds:
            story.go_on(self.run, found=False)
            self.pace.owed = 0.0

    def _train(self, due: float) -> int:
        if not due:
            return 0
        before = self.run.step
        if self.until:
            self._seek(self.until)
        elif self.story and self.story.beat.until:
            self._seek_for(self.story, self.story.beat.until, before + due)
        else:
            steps = min(due, max(1, self.trace.due - before))
            self.slicer.train(self.run, int(steps), self.last_episode - self.run.episode)
        self._note()
        taken = self.run.step - before
        if self.run.ending and self.running:
            self.notice = Notice(f"Training ended without {self.until.what}.", "alarm") if self.until else None
            caption = EPILOGUE if self.story else ""
            self.enter(Mode.PLAYBACK, Playback(self.learner))
            self.caption = caption
        elif self.run.episode >= self.last_episode:
            self.pause()
        return taken

    def _seek(self, until: Until) -> None:
        deadline = time.perf_counter() + SLICE
        while self.until and not self.run.ending and time.perf_counter() < deadline:
            # Single steps at first, so that a change that is soon undone is not missed.
            leap = min(max(1, (self.run.step - self.sought_from) // 256), 100_000)
            self.run, met = until.seek(self.run, leap)
            self.trace.note(self.run)
            if met:
                self.pause()
                self.notice = Notice(f"Stopped at {until.what}.", "good")

    def _seek_for(self, story: Story, until: Until, last_step: float) -> None:
        """At the story's pace."""
        deadline = time.perf_counter() + SLICE
        while self.run.step < last_step and not self.run.ending and time.perf_counter() < deadline:
            leap = min(last_step - self.run.step, 1 + self.run.step // 64, self.run.slice // 4)
            self.run, met = until.seek(self.run, max(1, int(leap)))
            self.trace.note(self.run)
            if met:
                story.go_on(self.run, found=True)
                self.pace.owed = 0.0
                return

    def _note(self, *, pinned: bool = False) -> None:
        self.timeline.note(self.run, pinned=pinned)
        self.trace.note(self.run)

    # Keys

    def pause(self) -> None:
        self.gait = Gait.STILL
        self.until: Until | None = None
        self.last_episode = MOST

    def toggle(self) -> None:
        if self.running:
            self.pause()
        elif not self.show:
            story = self.story
            if story is None and self.speed is None and self.tells and is_untold(self.run):
                story = Story(self.run)
            self._resume()
            self.story = story
            if story and story.speed < 1:  # it lingers on the step that it has
                self.pace.owed = 0.0
        elif not self.show.done:
            self.gait = Gait.PACED

    def step(self) -> None:
        if self.show:
            self.pause()
            self.show.play(1)
        else:
            self.enter(Mode.TRAINING)
            self.story = None
            self.learner.advance()
            self._note()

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
            self.enter(Mode.SOLVING, self.guest)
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
        mover.pace.shift(max(mover.usual_speed(), 1) if self.story else mover.usual_speed(), faster)
        self.story = None
        self.speed = self.pace.speed

    def playback(self, speed: float | None = None) -> None:
        if self.mode is not Mode.PLAYBACK:
            player = f"{self.learner.name.capitalize()}'s policy" if self.guest else "Greedy policy"
            self.enter(Mode.PLAYBACK, Playback(self.learner, speed, player))
            return
        self.enter(Mode.SOLVING if self.guest else Mode.TRAINING, self.guest)
        self.pause()

    def watch(self, learner: Learner) -> None:
        """Put another learner of the same world on screen, until the mode is left."""
        self.guest = AtWork(learner)
        self.enter(Mode.SOLVING, self.guest)

    @property
    def planner(self) -> Planner | None:
        return self.guest.learner if isinstance(self.guest, Planning) else None

    def sweeps(self) -> None:
        if self.guest:
            self.leave()
        else:
            self.solve(Plan.EVALUATE_OWN if self.run.predicts else Plan.VALUE_ITERATION)

    def solve(self, plan: Plan, like: Planner | None = None) -> None:
        run = self.run
        self.plan(Problem.of(run.world, run.settings.gamma, plan, run.predicts or not run.blank), like)

    def plan(self, problem: Problem, like: Planner | None = None) -> None:
        """Paused at its start; or as far on as the planner that it is `like`, and going on if that was."""
        planner, gait = Planner(problem, self.run), self.gait if like and self.mode is Mode.SOLVING else Gait.STILL
        if like:
            with self.patiently("catching up"):
                planner.caught_up_with(like)
        self.guest = Planning(planner)
        self.enter(Mode.SOLVING, self.guest)
        self.gait = Gait.FLAT_OUT if like and like.done and planner.age and not planner.done else gait

    def drive(self) -> None:
        self.enter(Mode.TRAINING if self.mode is Mode.DRIVING else Mode.DRIVING)

    def steer(self, action: int) -> None:
        if self.mode is Mode.DRIVING and action < self.run.world.shape[1]:
            self.run.drive(action)
            self._note(pinned=True)

    def leave(self) -> None:
        """Back to plain pause, from any other mode."""
        if self.mode is not Mode.TRAINING:
            self.enter(Mode.TRAINING)

    def _resume(self) -> None:
        self.enter(Mode.TRAINING)
        self.story = None
        self.trace.note(self.run)
        if self.run.ending:
            self.run.extend()
            self._changed()
        self.gait = Gait.PACED
        self.pace.owed = 1.0

    # Going back

    def go_back(self, steps: int = 0, episodes: int = 0, share: float = 0.0, to: float | None = None) -> None:
        """By steps, episodes or a share of the curve, or `to` a point of it. Negative amounts go forwards."""
        if self.planner and self.mode is Mode.SOLVING:
            self.pause()
            self.planner.go_back(steps, episodes)
            return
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
        self.enter(Mode.REWINDING)
        self.keeper.branch(self.run)
        if self.ghost is None or self.run.step >= self.ghost.steps[-1]:
            self.ghost = self.trace.curve(self.run)
        return True

    # Changing the run

    def retune(self, changes: Options, world: World | None = None) -> None:
        """Go on with other settings, or in another world of the same shape."""
        run = self.run.copy()
        run.retune(changes, world)
        planner, wiped = self.planner, self.run.step > 0 and run.holds_other_than(self.run)
        self._go_on_with(run)
        if wiped:
            self.notice = Notice("That takes another kind of table, so this one starts blank.")
        if planner:
            self.solve(planner.problem.plan, like=planner)

    def _go_on_with(self, run: Run) -> None:
        training = self.running and self.mode is Mode.TRAINING
        self.run, self.slicer = run, Slicer(SLICE)
        self.enter(Mode.TRAINING)
        if training:
            self.gait = Gait.PACED
        self._changed()

    def edit(self, world: World) -> bool:
        """Let the learner adapt to an edited map; one of another size needs a new table. False if it was not taken."""
        old = self.run.world
        if (world.numbering, world.view.shape, world.view.actions) != (old.numbering, old.view.shape, old.view.actions):
            if not self.choose(world):
                return False
        elif self.keep():
            self.keeper.branch(self.run)
            self.retune({}, world)
            self.pace.elapsed = min(self.pace.elapsed, AFTER_AN_EDIT)
            self.notice = None if self.guest else Notice("The table stays as it was: press space, and watch it adapt.")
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
        self.story = None
        self._note(pinned=True)
        self.edition += 1

    def restart(self) -> None:
        """From the start, with the same options and seed. A rule of the user's is taken as its file has it now."""
        with self.patiently("reading the rule"):
            reread(self.run.settings.algorithm)
        self.replace(Run(self.run.world, self.run.options))

    def choose(self, world: World) -> bool:
        """Another world. The method, the way of acting and the seed carry over; what suited the old world does not."""
        kept = {name: self.run.options.get(name) for name in ("algorithm", "exploration", "preset", "seed")}
        kept |= {"policy": "random"} if self.run.predicts else {}
        return self.replace(Run(world, kept))

    def replace(self, run: Run, notice: str = "", source: Path | None = None) -> bool:
        if not self.keep():
            return False
        kept = "The run before is under l, Load." if self.run.step and self.keeper.enabled else ""
        self.adopt(run, source)
        if text := " ".join(filter(None, [notice, run.note, kept])):
            self.notice = Notice(text)
        return True

    def save(self, path: Path, replace: bool = True) -> None:
        Policy(self.learner.as_run()).save(path, replace=replace)
        whose = f", the table of {self.learner.name}" if self.guest else ""
        self.notice = Notice(f"Saved {path}{whose}", "good")

    def close(self) -> None:
        """Let go of whatever it holds beside its run."""

    def keep(self) -> bool:
        """Autosave, and say whether it is safe to drop the run."""
        if warning := self.keeper.keep(self.run):
            self.pause()
            self.notice = Notice(warning, "alarm")
        return not warning
