"""A world's dynamics as arrays, and what can be read off their structure without solving them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Model:
    """Every outcome of every move. Arrays are (states, actions, outcomes); `start` is (states,).

    Moves with fewer outcomes than the most are padded with outcomes of probability 0.
    """

    probability: Floats
    next_state: Ints
    reward: Floats
    noise: Floats  # the reward's standard deviation
    terminated: Bools
    won: Bools  # the move ends the episode at a goal
    start: Floats
    intended: Ints  # (states, actions): which outcome is the move going as it was meant to

    def as_meant(self, outcomes: NDArray[Any]) -> NDArray[Any]:
        """Of one of the arrays above, the entry of each move's intended outcome."""
        return np.take_along_axis(outcomes, self.intended[:, :, None], axis=2)[:, :, 0]

    @cached_property
    def meant(self) -> Ints:
        """The state to which each move leads if it goes as meant."""
        return self.as_meant(self.next_state)

    @cached_property
    def likeliest_start(self) -> int:
        return int(self.start.argmax())

    @cached_property
    def carry(self) -> Floats:
        """The chance of each outcome after which the episode goes on."""
        return self.probability * ~self.terminated

    @cached_property
    def depth(self) -> Ints:
        """The fewest steps from a start to each state; -1 where the agent can never stand."""
        return distances(self.start > 0, self.next_state, self.carry > 0)

    @cached_property
    def live(self) -> Bools:
        """The states in which the agent can ever have to act."""
        return self.depth >= 0

    @cached_property
    def possible(self) -> Bools:
        """The outcomes that can ever happen."""
        return (self.probability > 0) & self.live[:, None, None]

    @cached_property
    def path(self) -> int | None:
        """The fewest steps from a start to a goal, or None if there is no way."""
        return self.steps_to(self.won)

    def steps_to(self, outcomes: Bools) -> int | None:
        """The fewest steps from a start that end in one of these outcomes, or None if none can happen."""
        last = (outcomes & self.possible).any(axis=(1, 2))
        return int(self.depth[last].min()) + 1 if last.any() else None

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


def distances(sources: Bools, targets: Ints, passable: Bools) -> Ints:
    """Breadth-first steps from `sources` along the `passable` edges `targets[state, ...]`, else -1."""
    steps = np.where(sources, 0, -1)
    frontier, depth = np.flatnonzero(sources), 0
    while frontier.size:
        reached = targets[frontier][passable[frontier]]
        frontier, depth = np.unique(reached[steps[reached] < 0]), depth + 1
        steps[frontier] = depth
    return steps


def read_model(env: Any, goals: Bools | None = None, noise: Floats | None = None, intended: int | None = None) -> Model:
    """Read a toy-text environment's `P` and `initial_state_distrib`.

    `goals` and `noise` are by the state arrived in; without `goals`, every end of an episode is a win.
    `intended` is the place in a move's list of the outcome that was meant; without it, that is the likeliest.
    """
    states, actions = len(env.P), len(env.P[0])
    moves = [env.P[state][action] for state in range(states) for action in range(actions)]
    counts = np.fromiter(map(len, moves), np.int64).reshape(states, actions)
    listed = np.fromiter(chain.from_iterable(chain.from_iterable(moves)), np.float64)
    parts = len(moves[0][0])  # an outcome is a chance, a next state, a reward, and whether the episode ends
    table = np.zeros((states, actions, counts.max(), parts))
    table[np.arange(counts.max()) < counts[:, :, None]] = listed.reshape(-1, parts)
    probability, arrival, reward, ended = np.moveaxis(table, -1, 0).copy()
    next_state, terminated = arrival.astype(np.int64), ended > 0
    entered = next_state != np.arange(states)[:, None, None]
    return Model(
        probability=probability,
        next_state=next_state,
        reward=reward,
        noise=np.zeros_like(reward) if noise is None else noise[next_state] * entered,
        terminated=terminated,
        won=terminated if goals is None else terminated & goals[next_state],
        start=np.asarray(env.initial_state_distrib, np.float64),
        intended=probability.argmax(axis=2) if intended is None else np.minimum(intended, counts - 1),
    )
