"""Double Q-learning (Section 6.7). The agent acts on the mean of the two tables."""

from qlterm.learning.auto import Chosen, Sketch, Survey, averaging, hopeful, simulated
from qlterm.learning.draws import FOR_METHOD, another
from qlterm.learning.memory import Array, Index, Number, Sizes
from qlterm.learning.method import Lesson, Method
from qlterm.learning.rules import Agent, Step, Update, best_action, nudge
from qlterm.marks import inlined, unsigned


@inlined
def double_q(agent: Agent, step: Step) -> Update:
    draw = another(step.draw, FOR_METHOD)
    coin = draw & unsigned(1)
    mine, other = agent.memory.tables[coin], agent.memory.tables[unsigned(1) - coin]
    favourite = best_action(agent, mine, step.next_state, draw)
    future = 0.0 if step.terminated else other[step.next_state, favourite]
    update = nudge(agent, mine, step, future)
    agent.q[step.state, step.action] = (update.new + other[step.state, step.action]) / 2
    agent.memory.coin[0] = coin
    return update


class DoubleQ(Method):
    """Its target is one table's value of the other's best move, so that luck in one does not inflate both."""

    title = "Double Q"
    about = "Two tables: one picks the best next move, and the other values it."
    future = "other table's value"
    group = "One step"
    place = 40
    rule = staticmethod(double_q)

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        return {
            "tables": Array(Number(), (2, sizes.states, sizes.actions), starts_as_table=True),
            "coin": Array(Index(2)),  # which of them learned last
        }

    def auto(self, world: Survey) -> Chosen:
        """In a firm world α stays high: each table must keep up with the other."""
        return averaging(world) | ({} if world.random else {"alpha": 0.5, "alpha_visits": 0.0})

    def patient(self, world: Survey, steps: int) -> Chosen:
        return hopeful(world, alpha=0.02) if world.has_traps else {}

    def auto_simulated(self, world: Sketch) -> Chosen:
        """Each table gets half of the tries."""
        return simulated(world) | {"alpha_visits": 400.0}

    def explain(self, lesson: Lesson) -> str:
        table = "AB"[lesson.memory.coin[0]]
        return f"Q{table}{lesson.cell} = {lesson.sum}"


METHOD = DoubleQ()
