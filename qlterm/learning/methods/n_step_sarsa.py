"""n-step SARSA (Section 7.2)."""

from qlterm.learning.auto import Chosen
from qlterm.learning.memory import Array, Index, Number, Sizes
from qlterm.learning.method import Lesson, Lit, Recall
from qlterm.learning.methods.sarsa import Sarsa
from qlterm.learning.rules import NO_UPDATE, Agent, Step, Update, nudge, remember
from qlterm.learning.settings import Setting, Settings
from qlterm.marks import inlined, unsigned

ROOM = 1024  # for the latest moves; each lies at its time in the episode, modulo this
N = Setting(
    "n steps",
    "Real rewards in the target of an n-step method, before it borrows a value.",
    kind=int,
    low=1,
    high=1000,
    default=1,
    ladder=(1, 2, 4, 8, 16, 32, 64, 128, 256, 512),
)


@inlined
def n_step_sarsa(agent: Agent, step: Step) -> Update:
    """The move of n steps ago learns now. When the episode is over, so do all later ones."""
    recent, update = agent.memory.recent, NO_UPDATE
    remember(recent[unsigned(step.time) % unsigned(ROOM)], step)
    waiting = min(agent.memory.waiting[0] + 1, step.time, ROOM - 1)
    due = waiting if step.over else max(0, waiting - agent.knobs.n + 1)
    agent.memory.waiting[0] = waiting - due
    agent.memory.learned[0] = due
    if due:
        oldest = step.time - waiting + 1
        future = 0.0 if step.terminated else agent.q[step.next_state, step.next_action]
        for time in range(step.time, oldest - 1, -1):
            move = recent[unsigned(time) % unsigned(ROOM)]
            move.future = future
            future = move.reward + agent.knobs.gamma * future
        for time in range(oldest, oldest + due):
            move = recent[unsigned(time) % unsigned(ROOM)]
            update = nudge(agent, agent.q, move, move.future)
    return update


class NStepSarsa(Sarsa):
    """Its target is n real rewards, and then the value of the move that follows them."""

    title = "n-step SARSA"
    about = "Between SARSA and Monte Carlo: waits for n rewards, and borrows the rest."
    future = "rest of the n-step return"
    group = "Many steps"
    place = 70
    rule = staticmethod(n_step_sarsa)
    settings = {"n": N}
    usual = {"n": 4}

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        return {
            "recent": Array(sizes.move | {"future": Number()}, (ROOM,)),
            "waiting": Array(Index(ROOM)),  # how many of those have yet to learn
            "learned": Array(Index(ROOM)),  # and how many did at the latest step
        }

    def against_luck(self, steps: int) -> Chosen:
        """News travels further in a step, so fewer do."""
        return super().against_luck(steps) | {"steps": max(steps, 40_000_000)}

    def cost(self, settings: Settings) -> int:
        return 1 + int(settings["n"]) // 8

    @property
    def waiting(self) -> str:
        return "Nothing changes until n rewards are in, or the episode ends."

    def explain(self, lesson: Lesson) -> str:
        line, memory = super().explain(lesson), lesson.memory
        if (others := memory.learned[0] - 1) > 0:
            return f"{line}, and {others:,} before it"
        return f"{line}, for {memory.waiting[0] + 1} moves ago" if memory.waiting[0] else line

    def lit(self, recall: Recall) -> list[Lit]:
        memory = recall.memory
        waiting, lit = int(memory.waiting[0]), list[Lit]()
        for back in range(waiting + int(memory.learned[0]) if recall.settings["n"] > 1 else 0):
            move = memory.recent[(recall.time - back) % ROOM]
            learned = back >= waiting and recall.surprised
            lit.append(Lit(int(move["state"]), int(move["action"]), "credit" if learned else "trace"))
        return lit


METHOD = NStepSarsa()
