"""SARSA(λ) (Section 12.7)."""

from qlterm.learning.auto import Chosen
from qlterm.learning.methods._traces import Tracing, pass_back
from qlterm.learning.methods.sarsa import Sarsa
from qlterm.learning.rules import Agent, Step, Update
from qlterm.marks import inlined


@inlined
def sarsa_lambda(agent: Agent, step: Step) -> Update:
    return pass_back(agent, step, 0.0 if step.terminated else agent.q[step.next_state, step.next_action])


class SarsaLambda(Tracing, Sarsa):
    """SARSA, whose every surprise also reaches the moves before."""

    title = "SARSA(λ)"
    about = "SARSA with traces: each surprise also reaches the moves that led to it."
    place = 72
    rule = staticmethod(sarsa_lambda)

    def against_luck(self, steps: int) -> Chosen:
        """A step does as much as several of SARSA's, and costs as much."""
        return super().against_luck(steps) | {"steps": max(steps, 30_000_000)}


METHOD = SarsaLambda()
