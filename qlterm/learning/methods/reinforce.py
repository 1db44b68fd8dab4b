"""REINFORCE (Section 13.4), with each state's mean return as its baseline and, as is usual, without the factor γ^t."""

import math
from typing import Any

from qlterm.learning.auto import Chosen, Glimpse, Sketch, Survey, rounded, steady, unseen_steps
from qlterm.learning.exploration import ByPreference, softmax_total
from qlterm.learning.memory import Array, Count, Number, Sizes
from qlterm.learning.method import Aim, Lesson
from qlterm.learning.methods._episodic import Episodic, finished_episode
from qlterm.learning.rules import NO_UPDATE, Agent, Step, Update, best_value
from qlterm.learning.settings import Settings
from qlterm.marks import inlined, signed
from qlterm.words import figure, term

BASELINE_SAMPLES = 50  # the baseline is a mean of about this many latest returns
FORGETTING = 1e-4  # times α and curiosity: the share of a curious agent's preferences that an update takes away
LARGEST_STEP = 0.1  # and the most that one update moves them


@inlined
def reinforce(agent: Agent, step: Step) -> Update:
    """Only a state's first visit in an episode counts.

    Otherwise a state that the agent lingers in learns far faster than the rest, and on the cliff it learns never
    to leave the start.
    """
    memory, update = agent.memory, NO_UPDATE
    length = finished_episode(agent, step)
    for time in range(length - 1, -1, -1):
        memory.first_visit[memory.episode[time].state] = time
    future = 0.0 if step.terminated else memory.baseline[step.next_state]
    for time in range(length - 1, -1, -1):
        move = memory.episode[time]
        state, action = signed(move.state), signed(move.action)
        gain = move.reward + agent.knobs.gamma * future
        if memory.first_visit[move.state] == time:
            memory.samples[move.state] = min(memory.samples[move.state] + 1, BASELINE_SAMPLES)
            memory.baseline[move.state] += (gain - memory.baseline[move.state]) / memory.samples[move.state]
            old = agent.q[move.state, move.action]
            climb(agent, move.state, action, gain - memory.baseline[move.state])
            update = Update(
                state, action, old, agent.knobs.alpha, move.reward, future, agent.q[move.state, move.action]
            )
        future = gain
    return update


@inlined
def climb(agent: Agent, state: Any, action: int, surprise: float) -> None:
    """A step along the gradient of the action's log chance.

    With curiosity, a step has a limit and preferences fade. Otherwise the bonus, or one very bad episode, would
    harden them for good.
    """
    preferences, knobs = agent.q, agent.knobs
    limit = LARGEST_STEP if knobs.curiosity > 0 else math.inf
    push = min(max(knobs.alpha * surprise, -limit), limit)
    keeps = max(0.0, 1 - FORGETTING * knobs.alpha * knobs.curiosity)
    best = best_value(preferences, state)
    total = softmax_total(preferences, state, best)
    for other in range(preferences.shape[1]):
        chance = math.exp(preferences[state, other] - best) / total
        preferences[state, other] = keeps * (preferences[state, other] + push * ((other == action) - chance))


class Reinforce(Episodic):
    """It learns no values: its table holds how much it prefers each action."""

    title = "REINFORCE"
    about = "Policy-based: makes moves likelier when the return beat its expectation."
    group = "Whole episodes"
    place = 60
    aim = Aim.PREFERENCES
    explorer = ByPreference()
    rule = staticmethod(reinforce)

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        return super().memory(sizes) | {
            "baseline": Array(Number(), (sizes.states,)),
            "samples": Array(Number(), (sizes.states,)),  # the returns that have gone into it
            "first_visit": Array(Count(), (sizes.states,)),  # the time, in the latest episode that came there
        }

    def cost(self, settings: Settings) -> int:
        return 5

    def auto(self, world: Survey) -> Chosen:
        """A step in preference is α times a return, so α shrinks as returns grow."""
        return {"alpha": rounded(0.1 / world.span), "steps": self.budget(world)} | steady(0.0)

    def patient(self, world: Survey, steps: int) -> Chosen:
        if not world.has_traps:
            return {}
        return self.curious(world, steps) | {"alpha": min(1.0, rounded(0.02 / world.prize))}

    def auto_unseen(self, world: Glimpse) -> Chosen:
        return {"alpha": 0.02, "steps": unseen_steps(world)} | steady(0.0)

    def auto_simulated(self, world: Sketch) -> Chosen:
        return super().auto_simulated(world) | {"alpha": 0.02, "alpha_visits": 0.0, "initial_q": 0.0} | steady(0.0)

    @property
    def formula(self) -> str:
        return "preference = old + α × (return − usual return) × (1 − chance of the move)"

    def explain(self, lesson: Lesson) -> str:
        """With curiosity no one product gives its move, so none is shown."""
        update, gain = lesson.update, figure(lesson.target)
        old, new = figure(update.old), figure(update.new)
        usual = lesson.memory.baseline[update.state]
        if self.adds_bonus(lesson.settings):
            return f"h{lesson.cell} goes from {old} to {new}: return with curiosity {gain}, usual {figure(usual)}"
        return (
            f"h{lesson.cell} = {old} + {figure(update.alpha)} × (return {gain} − usual {term(usual)}) × (1 − π) = {new}"
        )

    def terms(self, lesson: Lesson) -> dict[str, float]:
        usual = float(lesson.memory.baseline[lesson.update.state])
        moves = "so it moves by" if self.adds_bonus(lesson.settings) else "so it moves by α × surprise × (1 − π)"
        return self.target_terms(lesson) | {
            "− usual return": usual,
            "= surprise": lesson.target - usual,
            moves: lesson.update.new - lesson.update.old,
        }


METHOD = Reinforce()
