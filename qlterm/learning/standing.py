"""All that can be read off a run: where it stands, what it has learned, and whether it is over."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from qlterm.learning import records
from qlterm.learning.catalog import predicts
from qlterm.learning.engines import episode_in
from qlterm.learning.exploration import Explorer
from qlterm.learning.history import History
from qlterm.learning.method import Aim, Method
from qlterm.learning.policies import among_the_allowed, greedy, greedy_actions, is_allowed, prefers
from qlterm.learning.prediction import Given
from qlterm.learning.records import Report
from qlterm.learning.settings import Settings
from qlterm.learning.stopping import Watch
from qlterm.worlds.model import Bools, Floats, Ints
from qlterm.worlds.world import World

Ending = Literal["budget", "tolerance"]
Holds = Literal["q", "values", "policy"]


class Standing:
    """The half of a `Run` that changes nothing. Only `learning` and `storage` read its `cursor`."""

    world: World
    settings: Settings
    method: Method
    explorer: Explorer
    q: Floats
    visits: Ints
    cursor: NDArray[Any]
    totals: Floats
    recent: Floats
    report: NDArray[Any]
    path: Floats  # see `engines`
    watch: Watch
    steered: bool  # whether it takes more than the options to repeat this run
    made_from: Holds

    # Where it stands

    @property
    def step(self) -> int:
        return int(self.cursor["step"][0])

    @property
    def episode(self) -> int:
        """Episodes finished."""
        return int(self.cursor["episode"][0])

    @property
    def time(self) -> int:
        """Steps into the present episode."""
        return int(self.cursor["time"][0])

    @property
    def lasted(self) -> int:
        """The steps of the episode before."""
        return int(self.cursor["lasted"][0])

    @property
    def state(self) -> int:
        """Where the agent stands. Before its first step, that is a start."""
        if (state := int(self.cursor["state"][0])) >= 0:
            return state
        return self.world.model.likeliest_start if self.world.model else -1

    @property
    def epsilon(self) -> float | None:
        """The chance of a random move now; None if that is not how it explores."""
        return None if self.explorer.in_place_of_epsilon else float(self.cursor["epsilon"][0])

    @property
    def wins(self) -> int:
        return int(self.cursor["wins"][0])

    @property
    def rewarded(self) -> bool:
        """Whether it has seen any reward but 0."""
        return bool(self.cursor["rewarded"][0])

    @property
    def last(self) -> Report | None:
        return records.read_report(self.report)

    @property
    def history(self) -> History:
        history = History.of(self.totals, self.recent, self.episode, int(self.cursor["shift"][0]))
        return history if self.world.has_wins else replace(history, wins=np.full_like(history.wins, np.nan))

    @property
    def trail(self) -> Floats | None:
        """In a continuous world, the observations of this episode so far, or of the one that has just ended."""
        if not self.world.numbering.ranges or self.state < 0:
            return None
        ended = self.time == 0 and self.last is not None and self.last.flags != 0
        return episode_in(self.path, self.lasted if ended else self.time, ended)

    @property
    def note(self) -> str:
        """What the user should know of its world and its method."""
        return f"{self.world.note} {self.method.note}".strip()

    # What it has learned

    @property
    def predicts(self) -> bool:
        """Whether it follows a fixed policy, and learns that one's state values."""
        return predicts(self.settings)

    @property
    def policy(self) -> Ints:
        """The action in each state that it prefers; of a fixed policy, the likeliest."""
        actions: Ints = greedy_actions(self.chances() if self.predicts else self.q)
        return actions

    @property
    def played(self) -> Ints | Floats:
        """What is played back and scored: an action for each state, or a fixed policy's chances."""
        return self.chances() if self.predicts else self.policy

    def chances(self, epsilon: float = 0.0) -> Floats:
        """The policy as the chance of each action, when that share of its moves is random."""
        if self.predicts:
            return among_the_allowed(self.weights, is_allowed(self.q))
        return greedy(self.q, epsilon)

    @property
    def weights(self) -> Floats:
        """Of a fixed policy's moves."""
        fixed = self.settings["policy"]
        return fixed.chances if isinstance(fixed, Given) else np.ones(self.world.shape)

    @property
    def known(self) -> Bools:
        """The states that were tried here, or whose values came with an imported table."""
        tried: Bools = np.einsum("sa->s", self.visits) > 0
        return tried | prefers(self.q) if self.steered else tried

    @property
    def has_bonus(self) -> bool:
        """Whether it learns from more than the world's rewards."""
        return self.method.adds_bonus(self.settings)

    @property
    def blank(self) -> bool:
        """Whether the table holds nothing learned, here or elsewhere."""
        return self.step == 0 and not self.steered

    @property
    def imported(self) -> bool:
        """Whether it is a table from elsewhere, which has taken no step here."""
        return self.step == 0 and self.steered

    @property
    def holds(self) -> Holds:
        """What counts in the table: all of it, each row's best value, or only each row's best action."""
        if self.method.aim is Aim.PREFERENCES:
            return "policy"
        return "values" if self.predicts else self.made_from if self.imported else "q"

    # When it stops

    @property
    def progress(self) -> float:
        """The share of training that is done, if the table stays as calm as it is."""
        settings = self.settings
        calm_at = None if settings.tolerance is None else self.watch.calm_since + settings.patience
        spent = [(self.step, settings.steps), (self.episode, settings.episodes), (self.step, calm_at)]
        return max(min(1.0, done / budget) if budget else 1.0 for done, budget in spent if budget is not None)

    @property
    def ending(self) -> Ending | None:
        """Why training is over, if it is."""
        settings, step = self.settings, self.step
        if self.watch.stands_still(settings, step):
            return "tolerance"
        return "budget" if step >= settings.last_step or self.episode >= settings.last_episode else None

    @property
    def settled(self) -> bool:
        """Whether its own estimate of the start's worth has stopped moving. Preferences hold no estimate."""
        if self.ending == "tolerance":
            return True
        if not (self.rewarded and self.watch.earlier.step):
            return False
        return self.holds == "policy" or self.watch.is_steady(self.q, self.estimate())

    def estimate(self) -> float:
        """Its own, of what the start is worth."""
        weights = self.world.model.start if self.world.model else self.visits.sum(axis=1) / max(1, self.step)
        rows = np.flatnonzero(weights)
        return float((weights[rows] * self.q[rows].max(axis=1)).sum())
