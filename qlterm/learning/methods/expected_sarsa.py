"""Expected SARSA (Section 6.6)."""

from qlterm.learning.auto import Chosen, steady
from qlterm.learning.methods.sarsa import Sarsa
from qlterm.learning.rules import Agent, Step, Update, nudge
from qlterm.marks import inlined


@inlined
def expected_sarsa(agent: Agent, step: Step) -> Update:
    expected = agent.expected(agent, step.next_state, step.epsilon)
    return nudge(agent, agent.q, step, 0.0 if step.terminated else expected)


class ExpectedSarsa(Sarsa):
    """Its target is the mean value of the moves that it might go on to make."""

    title = "Expected SARSA"
    about = "SARSA without the dice: learns from the average over its next moves."
    future = "average next value"
    place = 30
    chooses_first = False
    rule = staticmethod(expected_sarsa)

    def against_luck(self, steps: int) -> Chosen:
        """An expected target has less noise to average out."""
        return {"alpha_visits": 5000.0, "steps": max(steps, 60_000_000)} | steady(0.005)


METHOD = ExpectedSarsa()
