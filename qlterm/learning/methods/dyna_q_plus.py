"""Dyna-Q+ (Section 8.3)."""

import math

from qlterm.learning.auto import Chosen, Survey, rounded
from qlterm.learning.draws import FOR_METHOD, another, pick
from qlterm.learning.memory import Array, Count, Sizes
from qlterm.learning.method import Lesson, Recall
from qlterm.learning.methods.dyna_q import DynaQ, add_to_the_model, outcome_of, tried_pair
from qlterm.learning.methods.q_learning import q_learning
from qlterm.learning.rules import Agent, Imagined, Step, Update, allows, best_value, nudge
from qlterm.learning.settings import Setting, Settings
from qlterm.marks import inlined, signed


@inlined
def dyna_q_plus(agent: Agent, step: Step) -> Update:
    """It dreams of any move in a state that it knows. One that it never made is taken to stay there, for nothing."""
    memory, actions = agent.memory, agent.q.shape[1]
    update = q_learning(agent, step)
    add_to_the_model(agent, step)
    memory.clock[0] += 1
    memory.last_made[step.state, step.action] = memory.clock[0]
    for replay in range(agent.knobs.planning_steps):
        draw = another(step.draw, FOR_METHOD + replay)
        state, action = signed(tried_pair(memory, draw)) // actions, signed(pick(draw, actions))
        reward = agent.knobs.kappa * math.sqrt(max(0, memory.clock[0] - memory.last_made[state, action]))
        if memory.tries[state * actions + action]:
            outcome = outcome_of(memory, state * actions + action, draw)
            future = 0.0 if outcome.terminated else best_value(agent.q, outcome.next_state)
            nudge(agent, agent.q, Imagined(state, action, outcome.reward + reward), future)
        elif allows(agent, state, action):
            nudge(agent, agent.q, Imagined(state, action, reward), best_value(agent.q, state))
    return update


class DynaQPlus(DynaQ):
    """Dyna-Q, whose replays add a bonus to a move that has not been made for long."""

    title = "Dyna-Q+"
    about = "Dyna-Q that grows curious about moves it has not made for long, and so notices change."
    place = 92
    rule = staticmethod(dyna_q_plus)
    settings = DynaQ.settings | {
        "kappa": Setting(
            "κ bonus",
            "Dyna-Q+ replays a move that it last made τ steps ago with κ × √τ more reward.",
            high=1e9,
            default=0.001,
            ladder=(0, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1),
        )
    }

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        return super().memory(sizes) | {
            "clock": Array(Count()),
            "last_made": Array(Count(), (sizes.states, sizes.actions)),
        }

    def adds_bonus(self, settings: Settings) -> bool:
        return bool(settings["kappa"] > 0)

    def auto(self, world: Survey) -> Chosen:
        """A bonus that lures it off its way pays only if the world changes. It never lets the table stand still."""
        chosen: Chosen = super().auto(world) | {"tolerance": None}
        steps = chosen["steps"] if world.random else min(chosen["steps"], 1000 * world.pairs)
        a_step = world.prize * max(1 - world.gamma, 0.001)  # about the least that a wasted step costs
        lure = 1 / 300 if world.changes else 0.01 / math.sqrt(steps)
        return chosen | {"steps": steps, "kappa": rounded(a_step * lure)}

    def explain(self, lesson: Lesson) -> str:
        return f"{super().explain(lesson)} with bonus" if self.adds_bonus(lesson.settings) else super().explain(lesson)

    def dreamt(self, recall: Recall, draw: int) -> tuple[int, int]:
        return super().dreamt(recall, draw)[0], int(pick(draw, recall.actions))


METHOD = DynaQPlus()
