"""Watkins's Q(λ) (Section 12.10)."""

from qlterm.learning.methods._traces import Tracing, pass_back
from qlterm.learning.methods.q_learning import QLearning
from qlterm.learning.rules import Agent, Step, Update, best_value
from qlterm.marks import inlined


@inlined
def q_lambda(agent: Agent, step: Step) -> Update:
    if agent.q[step.state, step.action] < best_value(agent.q, step.state):
        agent.memory.live[0] = 0  # what follows a move that was not greedy says nothing about those before it
    return pass_back(agent, step, 0.0 if step.terminated else best_value(agent.q, step.next_state))


class QLambda(Tracing, QLearning):
    """Q-learning, whose every surprise also reaches the greedy moves before."""

    title = "Q(λ)"
    about = "Q-learning with traces, which are cut whenever it takes another move than the best."
    place = 74
    rule = staticmethod(q_lambda)


METHOD = QLambda()
