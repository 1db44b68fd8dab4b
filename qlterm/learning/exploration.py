"""The ways of acting. To add one, put an `Explorer` into `EXPLORERS`; the setting `exploration` then offers it."""

import math
from typing import Any

from qlterm.learning.draws import agents_share, happens
from qlterm.learning.part import Part, Parts
from qlterm.learning.rules import Agent, allows, best_or_any, best_value
from qlterm.marks import inlined, unsigned


class Explorer(Part):
    """A way of choosing moves in training. Its static methods are compiled into the loop."""

    # What the screen calls a move that explored and one that did not, and what it says in place of ε's gauge.
    explored = "Explored"
    exploited = "Exploited"
    in_place_of_epsilon = "no ε: it explores in its own way"

    def check(self) -> None:
        super().check()
        self.require_compiled("choose", "chance", "expected")

    @staticmethod
    def choose(agent: Agent, state: Any, epsilon: float, draw: Any) -> tuple[Any, bool]:
        """An action, and whether taking it is exploring."""
        raise NotImplementedError

    @staticmethod
    def chance(agent: Agent, state: Any, action: Any, epsilon: float) -> float:
        """How likely `choose` is to give that action."""
        raise NotImplementedError

    @staticmethod
    @inlined
    def expected(agent: Agent, state: Any, epsilon: float) -> float:
        """The mean value of the action that it would choose. Override it only with a quicker way to the same."""
        total = 0.0
        for action in range(agent.q.shape[1]):
            if allows(agent, state, action):
                total += agent.chance(agent, state, action, epsilon) * agent.q[state, action]
        return total


class EpsilonGreedy(Explorer):
    """With the chance ε any action, and otherwise a best one (Sutton and Barto, Section 2.2)."""

    title = "ε-greedy"
    in_place_of_epsilon = ""

    @staticmethod
    @inlined
    def choose(agent: Agent, state: Any, epsilon: float, draw: Any) -> tuple[Any, bool]:
        if happens(draw, epsilon):  # a branch, so that a random move need not wait for the table to be read
            return best_or_any(agent, agent.q, state, True, draw), True
        return best_or_any(agent, agent.q, state, False, draw), False

    @staticmethod
    @inlined
    def chance(agent: Agent, state: Any, action: Any, epsilon: float) -> float:
        best = best_value(agent.q, state)
        actions = tied = 0
        favoured = False
        for other in range(agent.q.shape[1]):
            actions += allows(agent, state, other)
            if agent.q[state, other] == best and (agent.knobs.random_ties or tied == 0):
                tied += 1
                favoured |= other == action
        return allows(agent, state, action) * epsilon / actions + ((1 - epsilon) / tied if favoured else 0.0)

    @staticmethod
    @inlined
    def expected(agent: Agent, state: Any, epsilon: float) -> float:
        total, actions = 0.0, 0
        for action in range(agent.q.shape[1]):
            if allows(agent, state, action):
                total, actions = total + agent.q[state, action], actions + 1
        return (1 - epsilon) * best_value(agent.q, state) + epsilon / actions * total


@inlined
def softmax_total(table: Any, state: Any, best: float) -> float:
    """The sum of the exponentials, each over that of the best so that none overflows."""
    total = 0.0
    for action in range(table.shape[1]):
        total += math.exp(table[state, action] - best)
    return total


class ByPreference(Explorer):
    """For a table of preferences: each action's chance is proportional to the exponential of its own (Section 13.1)."""

    title = "Softmax"
    explored = "Took a chance"
    exploited = "Took the favourite"
    in_place_of_epsilon = "no ε: it draws by preference"

    @staticmethod
    @inlined
    def choose(agent: Agent, state: Any, epsilon: float, draw: Any) -> tuple[Any, bool]:
        best = best_value(agent.q, state)
        left = agents_share(draw) * softmax_total(agent.q, state, best)
        chosen = unsigned(0)
        for action in range(agent.q.shape[1]):
            chosen = unsigned(action) if left >= 0 and allows(agent, state, action) else chosen
            left -= math.exp(agent.q[state, action] - best)
        return chosen, agent.q[state, chosen] < best

    @staticmethod
    @inlined
    def chance(agent: Agent, state: Any, action: Any, epsilon: float) -> float:
        best = best_value(agent.q, state)
        return math.exp(agent.q[state, action] - best) / softmax_total(agent.q, state, best)


EXPLORERS = Parts[Explorer]()
EXPLORERS["epsilon"] = EpsilonGreedy()
