"""What can be on screen. Saving, playback, scores and gauges all act on a `Learner`."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from qlterm.analysis.solver import backup
from qlterm.errors import QltermError
from qlterm.lab.explain import explain_step, in_pieces, lesson_of, passing_of, slipped
from qlterm.lab.frame import Account, Move, Scene
from qlterm.learning.method import Aim
from qlterm.learning.policies import greedy_actions
from qlterm.learning.records import TERMINATED, WON
from qlterm.learning.run import Run
from qlterm.words import figure
from qlterm.worlds.looks import text_of
from qlterm.worlds.model import Floats, Ints


class Learner(ABC):
    """Anything that improves a table by steps."""

    name: str  # for lines such as "Saved a.npz, the table of value iteration"
    done = False  # another step would change nothing

    @property
    @abstractmethod
    def age(self) -> int:
        """The steps that it has taken."""

    @property
    @abstractmethod
    def values(self) -> Floats:
        """By state and action."""

    @property
    def policy(self) -> Ints:
        actions: Ints = greedy_actions(self.values)
        return actions

    @abstractmethod
    def advance(self) -> None:
        """Take one step."""

    @abstractmethod
    def scene(self) -> Scene:
        """Its table and its latest update, sharing no array that a later step will change."""

    @abstractmethod
    def account(self) -> Account: ...

    @abstractmethod
    def as_run(self) -> Run:
        """Its table as saves and findings take one."""


class Trainee(Learner):
    """A run of one of the methods. The lab trains it in bulk, as single steps would be slow."""

    name = "the run"

    def __init__(self, run: Run) -> None:
        self.run = run

    @property
    def age(self) -> int:
        return self.run.step

    @property
    def values(self) -> Floats:
        return self.run.q

    @property
    def policy(self) -> Ints:
        return self.run.policy

    def advance(self) -> None:
        self.run.advance(1, past_end=True)

    def scene(self) -> Scene:
        run, last = self.run, self.run.last
        scene = Scene(self.values.copy(), self.policy, run.known, run.state, path=run.trail, text=self._text())
        if last is None:
            return scene
        changed = frozenset([(last.update.state, last.update.action)] if last.update else [])
        lines, lesson = explain_step(run), lesson_of(run)
        skidded = slipped(run.world, last.state, last.action, last.next_state)
        scene = replace(
            scene,
            move=Move(last.state, last.action, last.next_state, skidded, run.step),
            passing=passing_of(run),
            changed=changed,
            lines=lines,
            formula=in_pieces(lines[1], lesson) if lesson else (),
        )
        if not last.flags or run.time:
            return scene
        scene = replace(scene, state=last.next_state)  # where the episode ended, not where the next begins
        if last.flags & WON:
            return replace(scene, mood="won")
        return replace(scene, mood="lost") if last.flags & TERMINATED and run.world.has_wins else scene

    def _text(self) -> str:
        """A compiled run has no environment, so it shows the picture that was drawn of its state in the check."""
        run, world = self.run, self.run.world
        if not world.draws_text:
            return ""
        if run.env:
            return text_of(run.env)
        if run.last is None:
            return world.first_text
        state = run.last.next_state if run.last.flags and not run.time else run.state
        return (world.audit.pictures if world.audit else {}).get(state, "Its own\npicture is\nin playback")

    def account(self) -> Account:
        method, lesson = self.run.method, lesson_of(self.run)
        return Account(
            title=method.title,
            about=method.about,
            formula=method.formula,
            terms=method.terms(lesson) if lesson else {},
            preferences=method.aim is Aim.PREFERENCES,
            in_place_of_epsilon=self.run.explorer.in_place_of_epsilon,
        )

    def as_run(self) -> Run:
        return self.run


class Sweeps(Learner):
    """Value iteration, one sweep over all states at a time: what can be done by knowing the rules."""

    name = "value iteration"

    def __init__(self, run: Run) -> None:
        """In that run's world, at its γ."""
        if run.world.model is None:
            raise QltermError("Value iteration needs a model, and this world has none.")
        self.model, self.gamma = run.world.model.truth, run.settings.gamma
        self.rows = slice(run.world.shape[0])  # the states that the table tells apart
        self.q = np.where(self.model.allowed, 0.0, -np.inf)
        self.sweeps, self.change = 0, np.inf
        self._empty = Run(run.world, {"gamma": self.gamma, "initial_q": 0.0, "seed": run.settings.seed}, self.values)

    @property
    def age(self) -> int:
        return self.sweeps

    @property
    def values(self) -> Floats:
        return self.q[self.rows]

    def advance(self) -> None:
        q = backup(self.model, self.model.payoff, self.q.max(axis=1), self.gamma)
        # Each value is held to its own size: at a low γ those far from a reward are tiny, and still decide the way.
        new, old = q[self.model.allowed], self.q[self.model.allowed]
        rounding = 1e-15 * np.abs(new).max() if np.array_equal(new != 0, old != 0) else 0.0
        self.done = bool(np.allclose(new, old, rtol=1e-9, atol=rounding))
        self.q, self.change = q, np.abs(new - old).max()
        self.sweeps += 1

    def scene(self) -> Scene:
        if self.done:
            news = "Solved: another sweep would change nothing. These are the optimal values."
        elif self.sweeps:
            news = f"The largest change in that sweep was {figure(self.change)}."
        else:
            news = "Value iteration knows the rules, so it never takes a step. Your run is untouched."
        rule = f"Every Q(s,a) = the mean over outcomes of reward + {self.gamma:g} × best next value"
        known = (self.model.live & self.q.any(axis=1))[self.rows]
        return Scene(self.values, self.policy, known, lines=(news, rule), tally=f"sweep {self.sweeps:,}")

    def account(self) -> Account:
        return Account(
            title="Value iteration",
            about="Each sweep sets every value from those of the states that can follow it.",
            in_place_of_training=f"Value iteration explores nothing: it reads the rules. γ {self.gamma:g}",
            in_place_of_episodes="No episodes: it works the values out.",
        )

    def as_run(self) -> Run:
        run = self._empty.copy()
        run.q[:] = self.values
        return run
