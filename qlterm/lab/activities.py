"""What the lab can be doing. Each activity moves on by steps, and says how it looks."""

import time
from collections import deque
from typing import Protocol

import numpy as np

from qlterm.analysis.exact import backup, payoffs
from qlterm.analysis.sampled import Stride, walk
from qlterm.errors import QltermError
from qlterm.lab.explain import explain_step, explain_stride, figure
from qlterm.lab.pace import Pace
from qlterm.lab.snapshot import Mode, Scene
from qlterm.learning.records import TERMINATED, WON
from qlterm.learning.run import Run
from qlterm.worlds.model import Bools

SLICE = 0.008  # seconds of work between looks at the keys


def known_states(run: Run) -> Bools:
    """Those that were tried here, or whose values came with an imported table."""
    known: Bools = np.einsum("sa->s", run.visits) > 0
    return known | (run.q != run.q[:, :1]).any(axis=1) if run.steered else known


def learning_scene(run: Run, mode: Mode, driven: bool = False) -> Scene:
    last = run.last
    if last is None:
        return Scene(mode, run.q, known_states(run), run.state)
    ended = last.flags and run.cursor["time"] == 0  # then the agent is shown where the episode ended
    lost = ended and last.flags & TERMINATED and run.world.has_wins
    return Scene(
        mode, run.q, known_states(run),
        state=last.next_state if ended else run.state,
        changed=(last.changed_state, last.changed_action) if last.changed_state >= 0 else None,
        lines=explain_step(run, driven),
        mood="won" if ended and last.flags & WON else "lost" if lost else "calm",
    )  # fmt: skip


class Show(Protocol):
    """An activity that leaves the run alone."""

    pace: Pace

    @property
    def done(self) -> bool: ...
    def usual_speed(self) -> float: ...
    def step(self) -> None: ...
    def at_rest(self) -> bool: ...
    def scene(self, run: Run) -> Scene: ...


def play(show: Show, steps: float, to_rest: bool = False) -> int:
    """Take up to that many steps within one slice of time, and say how many it was."""
    taken, deadline = 0, time.perf_counter() + (0.5 if to_rest else SLICE)
    while taken < steps and not show.done and (taken == 0 or time.perf_counter() < deadline):
        show.step()
        taken += 1
        if show.at_rest() and (to_rest or show.pace.speed is None):
            break
    return taken


class Playback:
    """The greedy policy in the real environment; a random walker while nothing is learned."""

    done = False

    def __init__(self, run: Run, speed: float | None = None, sweeps: "Sweeps | None" = None) -> None:
        """With `sweeps`, it plays their table in place of the run's."""
        self.sweeps, run = sweeps, sweeps.as_run() if sweeps else run
        self.world, self.random, self.pace = run.world, run.blank, Pace(speed)
        self.strides = walk(run.world, None if self.random else run.q, run.settings.seed)
        self.before: Stride | None = None
        self.stride = next(self.strides)
        self.trail = deque([self.stride.state], maxlen=5000)
        self.results = dict.fromkeys(("won", "lost", "ended", "timed out"), 0)
        self.total, self.pace.owed = 0.0, 0.0

    def usual_speed(self) -> float:
        """A walk, with a rest at each end; an episode that drags on is hurried to its time-out."""
        if self.stride.result:
            return 1.0
        model = self.world.model
        path, patience = (model.path or 10, 40 if model.slippery else 6) if model else (10, 20)
        return float(max(4, path / 6) * 2 ** min(14, max(0, self.stride.time - 2 * path) / patience))

    def step(self) -> None:
        self.before, self.stride = self.stride, next(self.strides)
        if self.stride.time == 0:
            self.trail.clear()
        self.trail.append(self.stride.state)
        if self.stride.result:
            self.results[self.stride.result] += 1
            self.total += self.stride.gain
            self.pace.owed = min(self.pace.owed, 1.0) if self.pace.speed is None else self.pace.owed

    def at_rest(self) -> bool:
        return self.stride.result is not None

    def scene(self, run: Run) -> Scene:
        played, result = sum(self.results.values()), self.stride.result
        tally = f"won {self.results['won']:,} of {played:,}" if self.world.has_wins else f"played {played:,}"
        tally = tally if played else "first episode"
        if self.results["timed out"]:
            tally += f" · {self.results['timed out']:,} timed out"
        who = "A random walker" if self.random else "Value iteration's policy" if self.sweeps else "Greedy policy"
        run = self.sweeps.as_run() if self.sweeps else run
        if self.world.model and len(self.trail) <= 12:
            summary = " ".join(map(self.world.numbering.label, self.trail))
        else:
            summary = f"mean return {figure(self.total / played)}" if played else "following its arrows"
        return Scene(
            "PLAYBACK", run.q, known_states(run), self.stride.state, tuple(self.trail),
            lines=(explain_stride(self.world, self.before, self.stride), f"{who}: {summary}"),
            tally=tally,
            mood="won" if result == "won" else "lost" if result and self.world.has_wins else "calm",
        )  # fmt: skip


class Sweeps:
    """Value iteration, one sweep over all states at a time: what can be done by knowing the rules."""

    def __init__(self, run: Run) -> None:
        if run.world.model is None:
            raise QltermError("Value iteration needs a model, and this world has none.")
        self.model, self.gamma, self.pace = run.world.model, run.settings.gamma, Pace()
        self.payoff, self.q = payoffs(self.model), np.zeros(run.world.shape)
        self.count, self.change, self.pace.owed = 0, np.inf, 0.0
        self.done = False
        self._empty = Run(run.world, {"gamma": self.gamma, "initial_q": 0.0, "seed": run.settings.seed}, self.q)

    def as_run(self) -> Run:
        """The table so far, to be saved, played and scored as any other is."""
        run = self._empty.copy(())
        run.q = run.anchor = self.q
        return run

    def usual_speed(self) -> float:
        return 1.5 + self.count / 6

    def step(self) -> None:
        q = backup(self.model, self.payoff, self.q.max(axis=1), self.gamma)
        # Each value is held to its own size: at a low γ those far from a reward are tiny, and still decide the way.
        rounding = 1e-15 * np.abs(q).max() if np.array_equal(q != 0, self.q != 0) else 0.0
        self.done = bool(np.allclose(q, self.q, rtol=1e-9, atol=rounding))
        self.q, self.change, self.count = q, np.abs(q - self.q).max(), self.count + 1

    def at_rest(self) -> bool:
        return True

    def scene(self, run: Run) -> Scene:
        news = "Value iteration knows the rules, so it never takes a step. Your run is untouched."
        if self.count:
            news = f"The largest change in that sweep was {figure(self.change)}."
        return Scene(
            "SOLVING", self.q, self.model.live & self.q.any(axis=1),
            lines=(
                "Solved: another sweep would change nothing. These are the optimal values." if self.done else news,
                f"Every Q(s,a) = the mean over outcomes of reward + {self.gamma:g} × best next value",
            ),
            tally=f"sweep {self.count:,}",
        )  # fmt: skip
