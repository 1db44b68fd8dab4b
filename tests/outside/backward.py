"""A method from outside the package, with a memory and a setting of its own."""

from qlterm.learning.memory import Array, Index, Number
from qlterm.learning.method import Method
from qlterm.learning.methods import METHODS
from qlterm.learning.rules import best_value, nudge
from qlterm.learning.settings import Setting
from qlterm.marks import inlined
from qlterm.words import figure


@inlined
def backward(agent, step):
    """Q-learning; then the move before this one gets a share of the same change."""
    memory = agent.memory
    update = nudge(agent, agent.q, step, 0.0 if step.terminated else best_value(agent.q, step.next_state))
    memory.passed[0] = agent.knobs.carry * (update.new - update.old) if step.time > 1 else 0.0
    agent.q[memory.before[0].state, memory.before[0].action] += memory.passed[0]
    memory.before[0].state, memory.before[0].action = step.state, step.action
    return update


class Backward(Method):
    title = "Backward"
    about = "Passes a share of each change back to the move before."
    future = "best next value"
    rule = staticmethod(backward)
    settings = {"carry": Setting("Carry", "The share of a change that the move before gets.", default=0.25)}

    def memory(self, sizes):
        move = {"state": Index(sizes.states), "action": Index(sizes.actions)}
        return {"before": Array(move), "passed": Array(Number())}

    def explain(self, lesson):
        return f"{super().explain(lesson)}; {figure(lesson.memory.passed[0])} goes back"


METHODS["backward"] = Backward()
