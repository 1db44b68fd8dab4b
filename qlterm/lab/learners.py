"""What can be on screen. Saving, playback, scores and gauges all act on a `Learner`."""

from abc import ABC, abstractmethod
from dataclasses import replace

from qlterm.lab.explain import explain_step, in_pieces, lesson_of, lit_by, passing_of, slipped
from qlterm.lab.frame import Account, Move, Scene
from qlterm.learning.method import Aim
from qlterm.learning.policies import greedy_actions
from qlterm.learning.records import TERMINATED, WON
from qlterm.learning.run import Run
from qlterm.worlds.looks import text_of
from qlterm.worlds.model import Floats, Ints


class Learner(ABC):
    """Anything that improves a table by steps."""

    name: str  # for lines such as "Saved a.npz, the table of value iteration"
    done = False  # another step would change nothing
    home: Run | None = None  # whose world and γ it goes by, if not those of the lab's run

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
        if run.predicts:  # its first guesses are estimates too
            scene = replace(scene, by_state=True, known=run.world.ever_live if run.world.model else run.known)
        if last is None:
            return scene
        changed = frozenset([(last.update.state, last.update.action)] if last.update else [])
        lines, lesson = explain_step(run), lesson_of(run)
        lit = lit_by(run)
        changed |= {(one.state, one.action) for one in lit if one.why == "credit"}
        skidded = slipped(run.world, last.state, last.action, last.next_state)
        scene = replace(
            scene,
            move=Move(last.state, last.action, last.next_state, skidded, run.step),
            passing=passing_of(run),
            changed=changed,
            lit=lit,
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
