"""TD prediction: TD(0) (Section 6.1), n-step TD (Section 7.1) and TD(λ) (Section 12.2).

They are the rules of SARSA's family. With a fixed policy, all moves of a state hold one value: see `rules.store`.
"""

from qlterm.errors import QltermError
from qlterm.learning.memory import Array, Sizes
from qlterm.learning.method import Aim, Lesson, Lit, Method, Recall
from qlterm.learning.methods import n_step_sarsa as n_step
from qlterm.learning.methods import sarsa_lambda as tracing
from qlterm.learning.methods.n_step_sarsa import n_step_sarsa
from qlterm.learning.methods.sarsa_lambda import sarsa_lambda
from qlterm.learning.prediction import LEARNED, POLICY
from qlterm.learning.rules import Agent, Step, Update
from qlterm.learning.settings import Settings
from qlterm.marks import inlined


@inlined
def td(agent: Agent, step: Step) -> Update:
    if agent.knobs.lam > 0:
        agent.memory.waiting[0] = 0  # so that either way starts afresh if the settings change
        return sarsa_lambda(agent, step)
    agent.memory.live[0] = 0
    return n_step_sarsa(agent, step)


def _like(settings: Settings) -> Method:
    return tracing.METHOD if settings["lam"] > 0 else n_step.METHOD


class TemporalDifference(Method):
    """Its target is the reward, and the value of the next state."""

    title = "TD"
    about = "Prediction: follows a fixed policy, and learns each state's value from the next one's."
    future = "what follows is worth"
    group = "Prediction"
    place = 80
    aim = Aim.OWN_VALUES
    chooses_first = True
    rule = staticmethod(td)
    settings = {"policy": POLICY} | n_step.METHOD.settings | tracing.METHOD.settings
    usual = {"policy": "random"}

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        return n_step.METHOD.memory(sizes) | tracing.METHOD.memory(sizes)

    def check_settings(self, settings: Settings) -> None:
        if settings["policy"] == LEARNED:
            raise QltermError("td learns the values of a fixed policy: random, or one from a file.")
        if settings["n"] > 1 and settings["lam"] > 0:
            raise QltermError("td looks ahead either by n steps or by traces. Leave n at 1, or lambda at 0.")

    def cost(self, settings: Settings) -> int:
        return 1 + _like(settings).cost(settings)

    @property
    def waiting(self) -> str:
        return n_step.METHOD.waiting

    def explain(self, lesson: Lesson) -> str:
        return _like(lesson.settings).explain(lesson)

    def lit(self, recall: Recall) -> list[Lit]:
        return _like(recall.settings).lit(recall)


METHOD = TemporalDifference()
