"""Prioritised sweeping (Section 8.4), with expected updates over the outcomes that it has seen."""

from qlterm.learning.auto import Chosen, Glimpse, Sketch, Survey, averaging, in_one_try, rounded, simulated, unseen
from qlterm.learning.memory import Array, Count, Index, Sizes
from qlterm.learning.method import Lesson, Lit, Method, Recall
from qlterm.learning.methods._links import add_to_the_model, below, expectation, model_memory, share
from qlterm.learning.methods._queue import priority, queue_memory, set_surprise, take_first
from qlterm.learning.methods.dyna_q import SHOWN, DynaQ
from qlterm.learning.methods.q_learning import q_learning
from qlterm.learning.rules import NO_UPDATE, Agent, Imagined, Step, Update, best_value, nudge
from qlterm.learning.settings import Setting, Settings
from qlterm.marks import inlined, signed

WHOLE_STEPS: Chosen = {"alpha": 1.0, "alpha_visits": 0.0}  # its model does the averaging


@inlined
def prioritized_sweeping(agent: Agent, step: Step) -> Update:
    """The real move only joins the queue. Of the updates that follow, this returns the first."""
    memory, knobs = agent.memory, agent.knobs
    pair = signed(step.state) * agent.q.shape[1] + signed(step.action)
    memory.sweeps[0] = 0
    if not add_to_the_model(memory, pair, step, knobs.model_is_latest):
        return q_learning(agent, step)
    reward, future = expectation(agent, pair)
    set_surprise(memory, pair, reward + knobs.gamma * future - agent.q[step.state, step.action], knobs.threshold)
    first = NO_UPDATE
    for count in range(max(knobs.planning_steps, 1)):
        if not memory.queued[0] or priority(memory, 1) <= knobs.threshold:
            break
        pair = take_first(memory)
        memory.swept[count % SHOWN] = pair
        memory.sweeps[0] += 1
        update = sweep(agent, pair)
        first = first if count else update
    return first


@inlined
def sweep(agent: Agent, pair: int) -> Update:
    """Update one pair. Whatever that does to its state's value is a surprise for each move that leads there."""
    memory, knobs = agent.memory, agent.knobs
    state, action = divmod(pair, agent.q.shape[1])
    before = best_value(agent.q, state)
    reward, future = expectation(agent, pair)
    update = nudge(agent, agent.q, Imagined(state, action, reward), future)
    memory.surprise[pair] = reward + knobs.gamma * future - update.new
    news = knobs.gamma * (best_value(agent.q, state) - before)
    at = below(memory.into_state[state], len(memory.links)) if news else 0
    while at:
        link = memory.links[at]
        if not link.terminated:
            surprise = memory.surprise[link.pair] + share(memory, link) * news
            set_surprise(memory, signed(link.pair), surprise, knobs.threshold)
        at = below(link.into_state, at)
    return update


class PrioritizedSweeping(Method):
    """It plans where its values are most out of date, and so works backwards from any news."""

    title = "Prioritised sweeping"
    about = "Model-based: replays the moves whose values would change most, backwards from any news."
    future = "mean best next value"
    group = "Planning"
    place = 94
    rule = staticmethod(prioritized_sweeping)
    settings = DynaQ.settings | {
        "threshold": Setting(
            "θ threshold",
            "Prioritised sweeping queues a move if its value is further than this from its target.",
            high=1e9,
            default=1e-4,
            ladder=(0, 1e-9, 1e-6, 1e-4, 1e-3, 1e-2, 0.1),
        ),
        "model": Setting(
            "Its model keeps",
            "Prioritised sweeping plans by the average of a move's outcomes, or by its latest, which suits change.",
            choices=("average", "latest"),
            default="average",
        ),
    }

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        shown = {"swept": Array(Index(sizes.pairs), (SHOWN,)), "sweeps": Array(Count())}  # at the latest step
        return model_memory(sizes) | queue_memory(sizes) | shown

    def cost(self, settings: Settings) -> int:
        return 5 + 5 * int(settings["planning_steps"])

    def auto(self, world: Survey) -> Chosen:
        if not world.random:
            return in_one_try(world) | {"threshold": 1e-13, "model": "latest"}
        chosen = averaging(world)
        steps = int(rounded(chosen["steps"] / (3 + 2 * world.ways) / max(1, world.ways / 10), 2))
        return chosen | WHOLE_STEPS | {"steps": steps, "threshold": rounded(world.prize * 1e-5)}

    def auto_unseen(self, world: Glimpse) -> Chosen:
        return unseen(world, share=1, on_policy=False) | WHOLE_STEPS

    def auto_simulated(self, world: Sketch) -> Chosen:
        return simulated(world, 2_000_000) | WHOLE_STEPS | {"threshold": 0.01}

    @property
    def waiting(self) -> str:
        return "No value is out of date by more than θ, so there is nothing to plan."

    def explain(self, lesson: Lesson) -> str:
        others, queued = lesson.memory.sweeps[0] - 1, lesson.memory.queued[0]
        return super().explain(lesson) + f", +{others} more" * bool(others > 0) + f"; {queued:,} queued" * bool(queued)

    def lit(self, recall: Recall) -> list[Lit]:
        memory = recall.memory
        moves = (divmod(pair, recall.actions) for pair in memory.swept[: memory.sweeps[0]].tolist())
        swept = [Lit(state, action, "dream") for state, action in moves]
        queued = memory.heap[1 : memory.queued[0] + 1]
        sizes = abs(memory.surprise[queued])
        first = (-sizes).argsort(kind="stable")[:SHOWN]
        states, actions = divmod(queued[first], recall.actions)
        ranked = zip(states.tolist(), actions.tolist(), sizes[first].tolist(), strict=True)
        return swept + [Lit(state, action, "queued", size) for state, action, size in ranked]


METHOD = PrioritizedSweeping()
