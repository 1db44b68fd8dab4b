"""Dyna-Q (Section 8.2). In a random world its model holds each pair's latest outcomes, not just the last."""

from typing import Any

from qlterm.learning.auto import SIMULATED_STEPS, Chosen, Glimpse, Sketch, Survey, simulated, unseen
from qlterm.learning.draws import CHANCE_BITS, FOR_METHOD, PICK_BITS, another, uniform
from qlterm.learning.memory import Array, Count, Index, Sizes
from qlterm.learning.method import Lesson, Lit, Recall
from qlterm.learning.methods.q_learning import QLearning, q_learning
from qlterm.learning.rules import Agent, Step, Update, remember
from qlterm.learning.settings import Setting, Settings
from qlterm.marks import inlined, signed, unsigned

DEPTH = 64  # outcomes kept for each pair of a random world
MOST_OUTCOMES = 2_000_000  # in all: 48 MB
SHOWN = 100  # of one step's replays


@inlined
def add_to_the_model(agent: Agent, step: Step) -> None:
    memory = agent.memory
    pair = signed(step.state) * agent.q.shape[1] + signed(step.action)
    if memory.tries[pair] == 0 and memory.known[0] < len(memory.tried):
        memory.tried[memory.known[0]] = pair
        memory.known[0] += 1
    remember(memory.outcomes[pair, memory.tries[pair] % memory.outcomes.shape[1]], step)
    memory.tries[pair] += 1


@inlined
def tried_pair(memory: Any, draw: Any) -> Any:
    return memory.tried[unsigned(uniform(draw) * memory.known[0])]


@inlined
def outcome_of(memory: Any, pair: Any, draw: Any) -> Any:
    low_bits = draw << unsigned(CHANCE_BITS + PICK_BITS)
    return memory.outcomes[
        pair, unsigned(uniform(unsigned(low_bits)) * min(memory.tries[pair], memory.outcomes.shape[1]))
    ]


@inlined
def dyna_q(agent: Agent, step: Step) -> Update:
    update = q_learning(agent, step)
    add_to_the_model(agent, step)
    for replay in range(agent.knobs.planning_steps):
        draw = another(step.draw, FOR_METHOD + replay)
        q_learning(agent, outcome_of(agent.memory, tried_pair(agent.memory, draw), draw))
    return update


class DynaQ(QLearning):
    """Q-learning, on real steps and on remembered ones."""

    title = "Dyna-Q"
    about = "Model-based: Q-learning that also replays remembered moves after each real one."
    group = "Planning"
    place = 90
    rule = staticmethod(dyna_q)
    settings = {
        "planning_steps": Setting(
            "Planning steps",
            "Remembered moves that a planning method replays after each real one.",
            kind=int,
            high=10_000,
            default=10,
            ladder=(0, 1, 2, 5, 10, 20, 50, 100),
        )
    }

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        """A pair is numbered state × actions + action."""
        depth = 1 if sizes.firm else max(1, min(DEPTH, MOST_OUTCOMES // sizes.pairs))
        return {
            "outcomes": Array(sizes.move, (sizes.pairs, depth), any_depth=True),
            "tries": Array(Count(), (sizes.pairs,)),
            "tried": Array(Index(sizes.pairs), (sizes.pairs,)),  # the pairs, in the order of their first tries
            "known": Array(Index(sizes.pairs + 1)),  # how many those are
        }

    def cost(self, settings: Settings) -> int:
        return 1 + int(settings["planning_steps"])

    def auto(self, world: Survey) -> Chosen:
        chosen = super().auto(world)
        return chosen | {"steps": chosen["steps"] // 5}

    def patient(self, world: Survey, steps: int) -> Chosen:
        """Each try brings ten replays, so α can fall sooner."""
        return {"alpha_visits": 10.0} if world.has_traps and world.random else super().patient(world, steps)

    def auto_unseen(self, world: Glimpse) -> Chosen:
        """Replays repeat the inflation that comes of taking the best of noisy values."""
        return unseen(world, share=0.05, on_policy=False)

    def auto_simulated(self, world: Sketch) -> Chosen:
        return simulated(world, SIMULATED_STEPS // 5) | {"alpha_visits": 10.0}

    def explain(self, lesson: Lesson) -> str:
        return f"{super().explain(lesson)}, then {lesson.settings['planning_steps']} replays"

    def lit(self, recall: Recall) -> list[Lit]:
        """Its replays follow from the step's draw, so it need not keep them."""
        replays = range(min(recall.settings["planning_steps"], SHOWN))
        return [Lit(*self.dreamt(recall, another(recall.draw, FOR_METHOD + replay)), "dream") for replay in replays]

    def dreamt(self, recall: Recall, draw: int) -> tuple[int, int]:
        return divmod(int(tried_pair(recall.memory, draw)), recall.actions)


METHOD = DynaQ()
