"""Prediction: follow a fixed policy, and learn what each state is worth under it."""

from typing import Any

from qlterm.learning.draws import agents_share
from qlterm.learning.exploration import Explorer
from qlterm.learning.memory import Array, Number, Sizes
from qlterm.learning.rules import Agent, allows
from qlterm.learning.settings import Setting
from qlterm.marks import inlined, unsigned

LEARNED = "learned"
POLICY = Setting(
    "Policy",
    "With a fixed policy, td and monte-carlo learn its state values.",
    choices=(LEARNED, "random"),
    default=LEARNED,
)


class Given(str):
    """The value of the setting `policy` for somebody's own. It reads "given", and carries the policy along."""

    chances: Any  # by state and action

    @classmethod
    def of(cls, chances: Any) -> "Given":
        given = cls("given")
        given.chances = chances
        return given


@inlined
def weight(agent: Agent, state: Any, action: Any) -> float:
    weight: float = agent.memory.chances[state, action] * allows(agent, state, action)
    return weight


@inlined
def total_weight(agent: Agent, state: Any) -> float:
    total = 0.0
    for action in range(agent.q.shape[1]):
        total += weight(agent, state, action)
    return total


class Following(Explorer):
    """It draws each move by a fixed policy's chances, among those that are allowed."""

    title = "fixed policy"
    explored = exploited = "By its policy"
    in_place_of_epsilon = "no ε: it follows a fixed policy"

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        return {"chances": Array(Number(), (sizes.states, sizes.actions))}  # the run fills them in

    @staticmethod
    @inlined
    def choose(agent: Agent, state: Any, epsilon: float, draw: Any) -> tuple[Any, bool]:
        left = agents_share(draw) * total_weight(agent, state)
        chosen = unsigned(0)
        for action in range(agent.q.shape[1]):
            chosen = unsigned(action) if left >= 0 and allows(agent, state, action) else chosen
            left -= weight(agent, state, action)
        return chosen, False

    @staticmethod
    @inlined
    def chance(agent: Agent, state: Any, action: Any, epsilon: float) -> float:
        return weight(agent, state, action) / total_weight(agent, state)


FOLLOWING = Following()
