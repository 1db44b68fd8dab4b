"""A world's dynamics as arrays, and what can be read off their structure without solving them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Indices = NDArray[np.int32]  # for the long arrays, where size is speed
Bools = NDArray[np.bool_]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Every outcome of every move, in one long list.

    Move m is state × actions + action, and its outcomes are those from `first[m]` up to `first[m + 1]`.
    A move without any is ruled out.
    """

    first: Indices  # by move, and one more
    start: Floats  # by state
    # By outcome:
    probability: Floats
    next_state: Indices
    reward: Floats
    noise: Floats  # the reward's standard deviation
    terminated: Bools
    won: Bools  # the move ends the episode at a goal
    has_wins: bool = True  # whether it is known what a win is
    intended: Ints | None = None  # (states, actions): the outcome that was meant, where moves can go astray
    hidden: "Hidden | None" = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.start), (len(self.first) - 1) // len(self.start)

    @property
    def truth(self) -> "Model":
        """The model that tells apart even those states which look alike to the agent."""
        return self.hidden.model if self.hidden else self

    # Between moves and their outcomes

    def outcomes(self, state: int, action: int) -> slice:
        move = state * self.shape[1] + action
        return slice(*self.first[move : move + 2].tolist())

    @cached_property
    def ways(self) -> Indices:
        """How many outcomes each move has."""
        return np.diff(self.first).reshape(self.shape)

    @cached_property
    def allowed(self) -> Bools:
        return self.ways > 0

    def by_outcome(self, table: NDArray[Any]) -> NDArray[Any]:
        """Of anything by state, or by state and action, the entry that belongs to each outcome."""
        return np.repeat(table, self.ways.sum(axis=1) if table.ndim == 1 else self.ways.ravel())

    def by_move(self, values: NDArray[Any], combine: np.ufunc = np.add) -> NDArray[Any]:
        """The sum of each move's outcomes' values, or what else `combine` makes of them. 0 if it is ruled out."""
        table = np.zeros(self.shape, values.dtype)
        table[self.allowed] = combine.reduceat(values, self.first[:-1][self.allowed.ravel()])
        return table

    def mean(self, values: NDArray[Any]) -> Floats:
        """What each move can expect of a value that goes by its outcome."""
        return self.by_move(self.probability * values)

    @cached_property
    def payoff(self) -> Floats:
        """Each move's mean reward; -inf if it is ruled out."""
        return np.where(self.allowed, self.mean(self.reward), -np.inf)

    def as_meant(self, values: NDArray[Any]) -> NDArray[Any]:
        """Of anything by outcome, the entry of each move's intended outcome, or else of its likeliest."""
        if self.intended is not None:
            return values[self.intended]
        likeliest = self.probability == self.by_outcome(self.by_move(self.probability, np.maximum))
        chosen: NDArray[Any] = values[self.by_move(likeliest * np.arange(len(values)), np.maximum)]
        return chosen

    @cached_property
    def meant(self) -> Indices:
        """The state to which each move leads if it goes as meant."""
        return self.as_meant(self.next_state)

    def under(self, policy: Floats) -> "Model":
        """With a single action, which is to follow those chances of the actions."""
        kept = self.by_outcome(policy > 0)
        return replace(
            self.only(kept, np.where(policy > 0, self.ways, 0).sum(axis=1)),
            probability=(self.probability * self.by_outcome(policy))[kept],
        )

    def only(self, kept: Bools, ways: NDArray[Any]) -> "Model":
        """With just those outcomes, of which each move has that many."""
        lists = ("probability", "next_state", "reward", "noise", "terminated", "won")
        first = np.r_[0, ways.cumsum()].astype(np.int32)
        return replace(self, first=first, intended=None, **{name: getattr(self, name)[kept] for name in lists})

    # Where the agent can get to

    @cached_property
    def likeliest_start(self) -> int:
        return int(self.start.argmax())

    @cached_property
    def carry(self) -> Floats:
        """The chance of each outcome after which the episode goes on."""
        return self.probability * ~self.terminated if self.terminated.any() else self.probability

    def reach(self, passable: Bools) -> Ints:
        """The fewest steps from a start to each state, by those outcomes alone; -1 where there is no way."""
        return distances(self.start > 0, self.first[:: self.shape[1]], self.next_state, passable)

    @cached_property
    def depth(self) -> Ints:
        """The fewest steps from a start to each state; -1 where the agent can never stand."""
        return self.reach(self.carry > 0)

    @cached_property
    def live(self) -> Bools:
        """The states in which the agent can ever have to act."""
        return self.depth >= 0

    @cached_property
    def possible(self) -> Bools:
        """The outcomes that can ever happen."""
        possible: Bools = (self.probability > 0) & self.by_outcome(self.live)
        return possible

    @cached_property
    def path(self) -> int | None:
        """The fewest steps from a start to a goal, or None if there is no way."""
        return self.steps_to(self.won)

    def steps_to(self, outcomes: Bools) -> int | None:
        """The fewest steps from a start that end in one of these outcomes, or None if none can happen."""
        last = self.by_move(outcomes & self.possible).any(axis=1)
        return int(self.depth[last].min()) + 1 if last.any() else None

    # What it pays

    @cached_property
    def final_rewards(self) -> Floats:
        """The different rewards on which an episode can end."""
        return np.unique(self.reward[self.possible & self.terminated])

    @cached_property
    def running_rewards(self) -> Floats:
        """The different rewards after which an episode goes on."""
        return np.unique(self.reward[self.possible & ~self.terminated])

    @property
    def ends(self) -> bool:
        """Whether an episode can end before its step limit."""
        return len(self.final_rewards) > 0

    @property
    def pays(self) -> bool:
        """Whether some move has a mean reward other than 0."""
        return bool(self.final_rewards.any() or self.running_rewards.any())

    @cached_property
    def judged_by_wins(self) -> bool:
        """Whether the chance of a win says it all: nothing but a goal pays."""
        return self.path is not None and bool((self.reward == self.won)[self.possible].all())

    @cached_property
    def slippery(self) -> bool:
        """Whether some move has more than one outcome."""
        return bool((self.probability[self.possible] < 1).any())

    @cached_property
    def random(self) -> bool:
        """Whether the same move can turn out differently, in where it leads or what it pays."""
        return self.slippery or bool(self.noise[self.possible].any())


@dataclass(frozen=True, eq=False)
class Hidden:
    """The true states of a world in which some look alike.

    The first of them are the table's rows, each the one in which the agent first meets that observation.
    """

    model: Model
    rows: Indices  # for each true state, the row that it looks like

    def as_seen(self) -> Model:
        """The model of the rows alone. Scores, optimal values and training all go by the one behind it."""
        true, states = self.model, int(self.rows.max()) + 1
        first = true.first[: states * true.shape[1] + 1]
        kept = slice(first[-1])
        return Model(
            first=first,
            start=np.bincount(self.rows, true.start).astype(np.float64),
            probability=true.probability[kept],
            next_state=self.rows[true.next_state[kept]],
            reward=true.reward[kept],
            noise=true.noise[kept],
            terminated=true.terminated[kept],
            won=true.won[kept],
            hidden=self,
        )


def spans(begins: NDArray[Any], ends: NDArray[Any]) -> Ints:
    """The numbers from each beginning up to its end, all in a row."""
    lengths = ends - begins
    numbers: Ints = (ends - lengths.cumsum()).repeat(lengths)
    return numbers + np.arange(len(numbers))


def distances(sources: Bools, first: NDArray[Any], targets: NDArray[Any], passable: Bools) -> Ints:
    """Breadth-first steps from `sources`, else -1. A state's edges are those from its `first` up to the next one's."""
    steps = np.where(sources, 0, -1)
    frontier, depth = np.flatnonzero(sources), 0
    while 0 < frontier.size < len(steps):
        edges = spans(first[frontier], first[frontier + 1])
        reached = targets[edges[passable[edges]]]
        frontier, depth = np.unique(reached[steps[reached] < 0]), depth + 1
        steps[frontier] = depth
    return steps
