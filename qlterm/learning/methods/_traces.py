"""Eligibility traces (Chapter 12). Only the live ones are kept, so a step costs by those and not by the table."""

from typing import Any

from qlterm.learning.memory import Array, Content, Index, Number, Sizes
from qlterm.learning.method import Lesson, Lit, Method, Recall
from qlterm.learning.rules import Agent, Step, Update, step_size, store
from qlterm.learning.settings import Setting, Settings
from qlterm.marks import inlined, signed, unsigned
from qlterm.words import counted

FAINT = 1e-4  # a trace below this is dropped
LAMBDA = Setting(
    "λ trace decay",
    "A trace fades by γ × λ at each step: at 0 only the latest move learns, and at 1 the whole episode.",
    default=0.0,
    ladder=(0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.975, 0.99, 1),
)
TRACES = Setting(
    "Traces",
    "A move that is made again adds 1 to its trace, or sets it back to 1.",
    choices=("accumulating", "replacing"),
    default="accumulating",
)


@inlined
def pass_back(agent: Agent, step: Step, future: float) -> Update:
    """Give this step's surprise to each earlier move of the episode, as far as its trace has not faded."""
    traces = agent.memory.traces
    knobs, q = agent.knobs, agent.q
    old = q[step.state, step.action]
    surprise = step.reward + knobs.gamma * future - old
    fade = knobs.gamma * knobs.lam
    kept, own = unsigned(0), 1.0
    for place in range(agent.memory.live[0] if step.time > 1 else 0):
        trace = traces[unsigned(place)]
        state, action = trace.state, trace.action
        alpha, strength = trace.alpha, trace.strength * fade
        if state == step.state and (agent.by_state or action == step.action):
            own += strength * knobs.traces_is_accumulating
        elif strength >= FAINT:
            store(agent, q, state, action, q[state, action] + alpha * strength * surprise)
            set_trace(traces[kept], state, action, alpha, strength)
            kept += unsigned(1)

    alpha = step_size(agent, step.state, step.action)
    last = min(signed(kept), len(traces) - 1)
    set_trace(traces[last], step.state, step.action, alpha, own)
    agent.memory.live[0] = last + 1
    new = old + alpha * own * surprise
    store(agent, q, step.state, step.action, new)
    return Update(signed(step.state), signed(step.action), old, alpha * own, step.reward, future, new)


@inlined
def set_trace(trace: Any, state: Any, action: Any, alpha: float, strength: float) -> None:
    trace.state, trace.action = state, action
    trace.alpha, trace.strength = alpha, strength


class Tracing(Method):
    """A method with traces. The α in its formula is the step size times the move's own trace."""

    group = "Many steps"
    settings = {"lam": LAMBDA, "traces": TRACES}
    usual = {"lam": 0.8, "traces": "replacing"}

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        most = min(sizes.pairs, sizes.max_steps)
        trace: dict[str, Content] = {
            "strength": Number(),
            "alpha": Number(),
            "state": Index(sizes.states),
            "action": Index(sizes.actions),
        }
        return {"traces": Array(trace, (most,)), "live": Array(Index(most + 1))}  # the oldest is the first

    def cost(self, settings: Settings) -> int:
        return round(1 + 0.5 / max(1 - settings.gamma * settings["lam"], 0.02))

    def explain(self, lesson: Lesson) -> str:
        others = int(lesson.memory.live[0]) - 1
        shared = others and lesson.update.new != lesson.update.old
        return Method.explain(self, lesson) + (f"; {counted(others, 'trace')} too" if shared else "")

    def lit(self, recall: Recall) -> list[Lit]:
        live = recall.memory.traces[: recall.memory.live[0]][["state", "action", "strength"]].tolist()
        return [
            Lit(state, action, "credit" if recall.surprised else "trace", min(strength, 1.0))
            for state, action, strength in live
        ]
