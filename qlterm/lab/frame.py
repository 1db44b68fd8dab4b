"""What a viewer is shown: one moment of the lab, as plain data that never changes afterwards.

A frame holds no run and no environment. So any number of viewers can draw it, in this process or another.
"""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

import numpy as np

from qlterm.analysis.exact import Exact
from qlterm.analysis.finding import Finding
from qlterm.learning.method import Lit
from qlterm.learning.policies import greedy_actions, prefers
from qlterm.learning.run import Run
from qlterm.learning.settings import Settings
from qlterm.worlds.model import Bools, Floats, Ints
from qlterm.worlds.spaces import Numbering
from qlterm.worlds.views import ArmsView, View
from qlterm.worlds.world import World


class Mode(Enum):
    """What the lab is doing. Apart from that, it is running or at rest."""

    TRAINING = auto()
    DRIVING = auto()  # a person chooses the moves
    REWINDING = auto()
    PLAYBACK = auto()
    SOLVING = auto()  # another learner than the run is on screen


class Notice(NamedTuple):
    """A line of news, which stays until the next key."""

    text: str
    tone: Literal["good", "calm", "alarm"] = "calm"


@dataclass(frozen=True, eq=False)
class Portrait:
    """As much of a world as it takes to draw it."""

    name: str
    title: str
    view: View
    numbering: Numbering
    max_steps: int
    live: Bools  # the states in which the agent may have to act; all, where that is not known
    solvable: bool
    playable: bool  # its environment is at hand
    judged_by_wins: bool
    prize: float  # the most that an ending pays, where that is known

    @classmethod
    def of(cls, world: World) -> "Portrait":
        model = world.model
        return cls(
            name=world.name,
            title=world.title,
            view=world.view,
            numbering=world.numbering,
            max_steps=world.max_steps,
            live=model.live if model else np.ones(world.shape[0], bool),
            solvable=model is not None,
            playable=world.source is not None,
            judged_by_wins=bool(model and model.judged_by_wins),
            prize=float(model.final_rewards.max(initial=0)) if model else 0.0,
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.numbering.shape

    def label(self, state: int) -> str:
        return self.view.name_of(state) or self.numbering.label(state)

    @property
    def numbered(self) -> bool:
        """Whether a state goes by its row of the table, so that a tile can show that number."""
        return self.numbering.scalar and not self.numbering.starts[0]


class Move(NamedTuple):
    """The agent's latest move, to be acted out."""

    state: int
    action: int
    arrival: int
    slipped: bool
    serial: int  # tells it from the same move made again


class Passing(NamedTuple):
    """Value that has just passed from the state that the agent reached into the move that led there."""

    source: int
    state: int
    action: int
    term: Literal["reward", "future"]  # which of the two it was, if the other was nothing
    amount: float
    old: float
    new: float


class Curve(NamedTuple):
    """How a run has fared, at steps that grow by equal factors. NaN is for what is not known."""

    steps: Floats
    greedy: Floats  # the exact expected return of its policy then
    exploring: Floats  # the mean return of its latest episodes then
    error: Floats  # under a fixed policy, how far its values were from the true ones


@dataclass(frozen=True, eq=False)
class Scene:
    """What is on the board and in the table, and the words below them."""

    q: Floats
    policy: Ints
    known: Bools  # the states whose row means something
    state: int = -1  # of the agent
    move: Move | None = None
    passing: Passing | None = None
    trail: tuple[int, ...] = ()
    changed: frozenset[tuple[int, int]] = frozenset()  # the cells of the latest update
    lines: tuple[str, str] = ("", "")
    formula: tuple[tuple[str, str], ...] = ()  # the second line in pieces, each with the name of its term
    tally: str = ""
    mood: Literal["calm", "won", "lost"] = "calm"
    path: Floats | None = None  # in a continuous world, the observations of this episode so far
    text: str = ""  # the environment's own picture of itself
    lit: tuple[Lit, ...] = ()
    by_state: bool = False  # all moves of a state hold one value, that of a fixed policy
    v: Floats | None = None  # each state's value, where that is not the best of its row
    favoured: Bools | None = None  # the moves that get arrows, where those are not the best of each row

    @property
    def focus(self) -> int:
        """The state that matters most now; -1 for none."""
        return self.state if self.state >= 0 else min(self.changed, default=(-1,))[0]

    @property
    def values(self) -> Floats:
        return np.asarray(self.q.max(axis=1) if self.v is None else self.v)

    @classmethod
    def of_table(cls, q: Floats, state: int = -1, trail: tuple[int, ...] = ()) -> "Scene":
        """Of a table that no learner stands behind."""
        return cls(q, greedy_actions(q), prefers(q), state, trail=trail)

    @classmethod
    def blank(cls, shape: tuple[int, int], state: int = -1) -> "Scene":
        """A world about which nothing is known."""
        return cls.of_table(np.zeros(shape), state)


@dataclass(frozen=True)
class Account:
    """How the learner on screen explains itself."""

    title: str
    about: str
    formula: str = ""  # its update without numbers
    terms: dict[str, float] = field(default_factory=dict)  # its latest update, taken apart
    preferences: bool = False  # its table holds those, and no values
    # What the gauges say where it has nothing for them to measure.
    in_place_of_epsilon: str = ""
    in_place_of_training: str = ""
    in_place_of_episodes: str = ""
    dials: tuple[tuple[str, str], ...] = ()  # that the arrow keys turn, each with where it stands
    chosen: int = 0  # of those
    evaluates: bool = False  # it works out a given policy's values, and not the optimal ones


@dataclass(frozen=True, eq=False)
class Progress:
    """How far the lab's run has come."""

    settings: Settings
    options: dict[str, Any]
    step: int
    episode: int
    share: float  # of its training that is done
    epsilon: float | None
    blank: bool
    visits: Ints
    recent: float | None  # the mean return of the latest 100 episodes

    @classmethod
    def of(cls, run: Run) -> "Progress":
        return cls(
            settings=run.settings,
            options=run.options,
            step=run.step,
            episode=run.episode,
            share=run.progress,
            epsilon=run.epsilon,
            blank=run.blank,
            visits=run.visits.copy(),
            recent=float(run.recent[: run.episode].mean()) if run.episode else None,
        )


class Judgement(NamedTuple):
    """The scores of a table, which may be a moment older than the one on screen."""

    finding: Finding | None
    exact: Exact | None = None
    best: Bools | None = None  # the optimal actions
    sampled: float | None = None  # the greedy policy's mean return, where there is no model
    trying: bool = False  # its finding's mend is being tried on a copy
    current: bool = False  # it is of the very table on screen
    truth: Floats | None = None  # a fixed policy's true values


@dataclass(frozen=True, eq=False)
class Frame:
    """All that the screen draws."""

    world: Portrait
    scene: Scene
    account: Account
    progress: Progress
    mode: Mode
    running: bool
    own_table: bool  # the table on screen is the run's, and not another learner's
    speed: float | None  # as asked for; None is auto
    notice: Notice | None
    curve: Curve
    ghost: Curve | None  # the one that was left by going back
    caption: str  # of the story, while that is being told
    step_seconds: float  # that there are for acting out a step; 0 if they come too fast to follow
    # The worker adds these.
    rate: float = 0.0  # steps a second, as measured
    busy: str = ""  # what it is doing in place of answering
    judgement: Judgement | None = None

    @property
    def status(self) -> str:
        """The mode as the status line names it."""
        resting = self.mode in (Mode.TRAINING, Mode.REWINDING) and not self.running
        return "PAUSED" if resting else self.mode.name

    @property
    def secret(self) -> bool:
        """A person is pulling a bandit's arms, and any score would tell them which is the best."""
        return self.mode is Mode.DRIVING and isinstance(self.world.view, ArmsView)

    @property
    def finding(self) -> Finding | None:
        return self.judgement.finding if self.judgement and not self.secret else None

    @property
    def truth(self) -> Floats | None:
        return self.judgement.truth if self.judgement and self.scene.by_state else None

    @property
    def exact(self) -> Exact | None:
        return self.judgement.exact if self.judgement else None
