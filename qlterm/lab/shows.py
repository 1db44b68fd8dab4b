"""What the lab can show while it leaves its run alone: another learner at work, or a policy at play."""

import time
from abc import ABC, abstractmethod
from collections import Counter, deque
from dataclasses import replace

import numpy as np

from qlterm.analysis.sampled import Stride, walk
from qlterm.lab.explain import explain_stride, slipped
from qlterm.lab.frame import Move, Scene
from qlterm.lab.learners import Learner
from qlterm.lab.pace import SLICE, Pace
from qlterm.learning.engines import TRAIL
from qlterm.words import figure
from qlterm.worlds.looks import text_of

LONGEST_RUSH = 0.5  # seconds that going to the end of an episode may hold up the keys
LONGEST_TRAIL = 5000
SMOOTH = 40.0  # steps a second in a continuous world, which is about real time
SPELLED_TRAIL = 12  # states that fit on a line


class Show(ABC):
    """It moves on by steps, at a pace of its own."""

    def __init__(self, learner: Learner, speed: float | None = None) -> None:
        self.learner = learner
        self.pace = Pace(speed)
        self.pace.owed = 0.0

    @property
    def done(self) -> bool:
        return False

    @property
    def at_rest(self) -> bool:
        """Whether this is a moment to linger on."""
        return True

    @abstractmethod
    def usual_speed(self) -> float: ...

    @abstractmethod
    def step(self) -> None: ...

    @abstractmethod
    def scene(self) -> Scene: ...

    def play(self, steps: float, to_rest: bool = False) -> int:
        """Take up to that many steps within one slice of time, and say how many it was."""
        taken, deadline = 0, time.perf_counter() + (LONGEST_RUSH if to_rest else SLICE)
        while taken < steps and not self.done and (taken == 0 or time.perf_counter() < deadline):
            self.step()
            taken += 1
            if self.at_rest and (to_rest or self.pace.speed is None):
                break
        return taken


class AtWork(Show):
    """A learner that is not the lab's run, a step at a time and ever faster."""

    @property
    def done(self) -> bool:
        return self.learner.done

    def usual_speed(self) -> float:
        return 1.5 + self.learner.age / 6

    def step(self) -> None:
        self.learner.advance()

    def scene(self) -> Scene:
        return self.learner.scene()


class Playback(Show):
    """A learner's policy in the real environment; a random walker while nothing is learned."""

    def __init__(self, learner: Learner, speed: float | None = None, player: str = "Greedy policy") -> None:
        super().__init__(learner, speed)
        run = learner.as_run()
        self.world = run.world
        self.player = "The fixed policy" if run.predicts else "A random walker" if run.blank else player
        self.table = replace(
            learner.scene(), changed=frozenset(), passing=None, formula=(), lit=()
        )  # which stands still meanwhile
        self.env = run.world.seeded(
            (run.world if run.world.dynamics.compiled else run.world.spare()).env, run.settings.seed
        )
        policy, q = (None, None) if run.blank else (learner.policy, self.table.q)
        self.strides = walk(run.world, run.played if run.predicts else policy, run.settings.seed, q, self.env)
        self.before: Stride | None = None
        self.stride = next(self.strides)
        self.trail = deque[int](maxlen=LONGEST_TRAIL)
        self.path = deque[list[float]](maxlen=TRAIL)
        self._follow()
        self.results = Counter[str]()
        self.total = 0.0

    @property
    def at_rest(self) -> bool:
        return self.stride.result is not None

    def usual_speed(self) -> float:
        """A walk, with a rest at each end. An episode that drags on is hurried to its time-out."""
        if self.stride.result:
            return 1.0
        if self.world.numbering.ranges:
            return SMOOTH * 2 ** min(14, max(0, self.stride.time - TRAIL) / 100)
        model = self.world.model
        path = (model.path if model else None) or 10
        doubling = 20 if model is None else 40 if model.slippery else 6  # steps in which the speed doubles
        overdue = max(0, self.stride.time - 2 * path)
        return float(max(4, path / 6) * 2 ** min(14, overdue / doubling))

    def step(self) -> None:
        self.before, self.stride = self.stride, next(self.strides)
        self._follow()
        if self.stride.result:
            self.results[self.stride.result] += 1
            self.total += self.stride.gain
            if self.pace.speed is None:
                self.pace.owed = min(self.pace.owed, 1.0)

    def _follow(self) -> None:
        if self.stride.time == 0:
            self.trail.clear()
            self.path.clear()
        self.trail.append(self.stride.state)
        if self.world.numbering.ranges:
            self.path.append(self.world.numbering.parts(self.stride.observation))

    def scene(self) -> Scene:
        result = self.stride.result
        return replace(
            self.table,
            state=self.stride.state,
            move=self._move(),
            trail=tuple(self.trail),
            lines=(explain_stride(self.world, self.before, self.stride), f"{self.player}: {self._summary()}"),
            tally=self._tally(),
            path=np.array(self.path) if self.path else None,
            text=text_of(self.env) if self.world.draws_text else "",
            mood="won" if result == "won" else "lost" if result and self.world.has_wins else "calm",
        )

    def _move(self) -> Move | None:
        if self.before is None or self.stride.time == 0:
            return None
        step = self.before.state, self.stride.action, self.stride.state
        return Move(*step, slipped(self.world, *step), self.stride.time)

    def _summary(self) -> str:
        if self.world.model and self.world.shape[0] > 1 and len(self.trail) <= SPELLED_TRAIL:
            return " ".join(map(self.world.label, self.trail))
        played = self.results.total()
        return f"mean return {figure(self.total / played)}" if played else "following its arrows"

    def _tally(self) -> str:
        if not (played := self.results.total()):
            return "first episode"
        tally = f"won {self.results['won']:,} of {played:,}" if self.world.has_wins else f"played {played:,}"
        return f"{tally} · {self.results['timed out']:,} timed out" if self.results["timed out"] else tally
