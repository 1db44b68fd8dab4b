"""Q-learning (Section 6.5)."""

from typing import Any

from qlterm.learning.auto import Chosen, Glimpse, Survey, averaging, in_one_try, unseen
from qlterm.learning.method import Method
from qlterm.learning.rules import Agent, Update, best_value, nudge
from qlterm.marks import inlined


@inlined
def q_learning(agent: Agent, step: Any) -> Update:
    future = 0.0 if step.terminated else best_value(agent.q, step.next_state)
    return nudge(agent, agent.q, step, future)


class QLearning(Method):
    """Its target is the best next value."""

    title = "Q-learning"
    about = "Off-policy: learns from the best next move, whatever it then does."
    future = "best next value"
    group = "One step"
    place = 10
    rule = staticmethod(q_learning)

    def auto(self, world: Survey) -> Chosen:
        return averaging(world) if world.random else in_one_try(world)

    def patient(self, world: Survey, steps: int) -> Chosen:
        if world.has_traps and world.has_income and world.gamma == 1 and not world.random:
            return {"alpha": 0.5}  # values may grow for ever, and at α 1 standing still keeps level with the best move
        return {}

    def auto_unseen(self, world: Glimpse) -> Chosen:
        """Taking the best of noisy values inflates them, so α falls sooner than for an on-policy method."""
        return unseen(world, share=0.4, on_policy=False)


METHOD = QLearning()
