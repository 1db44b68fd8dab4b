"""The ways of acting. To add one, put an `Explorer` into `EXPLORERS`; the setting `exploration` then offers it."""

import math
from typing import Any

from qlterm.learning.auto import Chosen, Survey, rounded
from qlterm.learning.draws import agents_share, happens, pick
from qlterm.learning.part import Part, Parts
from qlterm.learning.rules import Agent, allows, best_or_any, best_value, visits_to
from qlterm.learning.settings import Setting
from qlterm.marks import inlined, signed, unsigned


class Explorer(Part):
    """A way of choosing moves in training. Its static methods are compiled into the loop."""

    # What the screen calls a move that explored and one that did not, and what it says in place of ε's gauge.
    explored = "Explored"
    exploited = "Exploited"
    in_place_of_epsilon = "no ε: it explores in its own way"

    def check(self) -> None:
        super().check()
        self.require_compiled("choose", "chance", "expected")

    def auto(self, world: Survey) -> Chosen:
        """What `auto` chooses for its own settings."""
        return {}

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
def softmax_total(table: Any, state: Any, best: float, coldness: float = 1.0) -> float:
    """The sum of the exponentials, each over that of the best so that none overflows."""
    total = 0.0
    for action in range(table.shape[1]):
        total += math.exp((table[state, action] - best) * coldness)
    return total


@inlined
def softmax_choice(agent: Agent, state: Any, draw: Any, coldness: float) -> tuple[Any, bool]:
    best = best_value(agent.q, state)
    left = agents_share(draw) * softmax_total(agent.q, state, best, coldness)
    chosen = unsigned(0)
    for action in range(agent.q.shape[1]):
        chosen = unsigned(action) if left >= 0 and allows(agent, state, action) else chosen
        left -= math.exp((agent.q[state, action] - best) * coldness)
    return chosen, agent.q[state, chosen] < best


@inlined
def softmax_chance(agent: Agent, state: Any, action: Any, coldness: float) -> float:
    best = best_value(agent.q, state)
    return math.exp((agent.q[state, action] - best) * coldness) / softmax_total(agent.q, state, best, coldness)


class ByPreference(Explorer):
    """For a table of preferences: each action's chance is proportional to the exponential of its own (Section 13.1)."""

    title = "Softmax"
    explored = "Took a chance"
    exploited = "Took the favourite"
    in_place_of_epsilon = "no ε: it draws by preference"

    @staticmethod
    @inlined
    def choose(agent: Agent, state: Any, epsilon: float, draw: Any) -> tuple[Any, bool]:
        return softmax_choice(agent, state, draw, 1.0)

    @staticmethod
    @inlined
    def chance(agent: Agent, state: Any, action: Any, epsilon: float) -> float:
        return softmax_chance(agent, state, action, 1.0)


class Softmax(ByPreference):
    """The same for a table of values, each over a temperature: Boltzmann exploration."""

    in_place_of_epsilon = "no ε: better moves are likelier"
    settings = {
        "temperature": Setting(
            "Temperature",
            "With softmax, a move that is worth this much more than another is e times as likely.",
            low=1e-9,
            high=1e9,
            default=0.1,
            ladder=(0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10),
        )
    }

    def auto(self, world: Survey) -> Chosen:
        """About what one wasted step costs, so that detours are tried and disasters are not."""
        return {"temperature": rounded(max(world.prize * max(1 - world.gamma, 0.01), world.least_cost / 2))}

    @staticmethod
    @inlined
    def choose(agent: Agent, state: Any, epsilon: float, draw: Any) -> tuple[Any, bool]:
        return softmax_choice(agent, state, draw, 1 / agent.knobs.temperature)

    @staticmethod
    @inlined
    def chance(agent: Agent, state: Any, action: Any, epsilon: float) -> float:
        return softmax_chance(agent, state, action, 1 / agent.knobs.temperature)


@inlined
def upper_bound(agent: Agent, state: Any, action: Any, log_time: float) -> float:
    """Equation 2.10. A move that was never tried may be worth anything."""
    tries = agent.visits[state, action]
    if tries == 0:
        return math.inf if allows(agent, state, action) else -math.inf
    bound: float = agent.q[state, action] + agent.knobs.confidence * math.sqrt(log_time / tries)
    return bound


@inlined
def highest_bound(agent: Agent, state: Any, log_time: float) -> tuple[int, float, int]:
    """The first action that has it, the bound, and among how many actions it is to be shared."""
    first = tied = 0
    highest = -math.inf
    for action in range(agent.q.shape[1]):
        bound = upper_bound(agent, state, action, log_time)
        first = action if bound > highest else first
        tied = 1 if bound > highest else tied + (bound == highest)
        highest = max(highest, bound)
    return first, highest, tied if agent.knobs.random_ties else 1


class UpperConfidence(Explorer):
    """The move that could be worth most, given how seldom it has been tried in this state (Section 2.7)."""

    title = "UCB"
    explored = "Gave a doubtful move a try"
    exploited = "Took the best"
    in_place_of_epsilon = "no ε: it tries what is in doubt"
    settings = {
        "confidence": Setting(
            "c confidence",
            "UCB adds c × √(ln visits to the state / tries of the move) to each value, and takes the highest.",
            high=1e9,
            default=2.0,
            ladder=(0, 0.1, 0.25, 0.5, 1, 2, 4, 10, 100),
        )
    }

    def auto(self, world: Survey) -> Chosen:
        return {"confidence": rounded(world.span / 2)}

    @staticmethod
    @inlined
    def choose(agent: Agent, state: Any, epsilon: float, draw: Any) -> tuple[Any, bool]:
        log_time = math.log(visits_to(agent, state) + 1)
        chosen, highest, tied = highest_bound(agent, state, log_time)
        skip = signed(pick(draw, tied))
        while skip > 0 and chosen + 1 < agent.q.shape[1]:
            chosen += 1
            skip -= upper_bound(agent, state, chosen, log_time) == highest
        return unsigned(chosen), highest == math.inf or agent.q[state, chosen] < best_value(agent.q, state)

    @staticmethod
    @inlined
    def chance(agent: Agent, state: Any, action: Any, epsilon: float) -> float:
        log_time = math.log(visits_to(agent, state) + 1)
        first, highest, tied = highest_bound(agent, state, log_time)
        shares_it = action == first or (tied > 1 and upper_bound(agent, state, action, log_time) == highest)
        return 1 / tied if shares_it else 0.0


EXPLORERS = Parts[Explorer]()
EXPLORERS["epsilon"] = EpsilonGreedy()
EXPLORERS["softmax"] = Softmax()
EXPLORERS["ucb"] = UpperConfidence()
