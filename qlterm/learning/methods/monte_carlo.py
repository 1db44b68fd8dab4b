"""Monte Carlo control (Section 5.4), or with a fixed policy prediction (Section 5.1), on every visit."""

from qlterm.learning.auto import Chosen, Glimpse, Survey, fading, steady, unseen
from qlterm.learning.method import Aim, Lesson
from qlterm.learning.methods._episodic import Episodic, finished_episode
from qlterm.learning.prediction import POLICY
from qlterm.learning.rules import NO_UPDATE, Agent, Step, Update, best_value, nudge
from qlterm.marks import inlined


@inlined
def monte_carlo(agent: Agent, step: Step) -> Update:
    update = NO_UPDATE
    length = finished_episode(agent, step)
    future = 0.0 if step.terminated else best_value(agent.q, step.next_state)
    for time in range(length - 1, -1, -1):
        update = nudge(agent, agent.q, agent.memory.episode[time], future)
        future = update.paid + agent.knobs.gamma * future
    return update


class MonteCarlo(Episodic):
    """Its target is the return that really followed."""

    title = "Monte Carlo"
    about = "Waits for the episode's end, then learns from the return that followed."
    group = "Whole episodes"
    place = 50
    aim = Aim.OWN_VALUES
    rule = staticmethod(monte_carlo)
    settings = {"policy": POLICY} | Episodic.settings

    def auto(self, world: Survey) -> Chosen:
        steps = self.budget(world)
        chosen = {"alpha": 1.0, "alpha_visits": 20.0, "steps": steps, "initial_q": world.hope}
        return chosen | fading(0.5, 0.05, episodes=steps / (10 * world.path))

    def patient(self, world: Survey, steps: int) -> Chosen:
        if not world.has_traps:
            return {}
        chosen = self.curious(world, steps) | {"initial_q": 0.0}
        if world.gamma < 1:
            return chosen | steady(0.08)
        return chosen | {"alpha_visits": 100.0} | steady(0.1)

    def auto_unseen(self, world: Glimpse) -> Chosen:
        """A whole return carries little of an early error, so α can fall soon."""
        return unseen(world, share=0.1, on_policy=True)

    def auto_predicting(self, steps: int, gamma: float) -> Chosen:
        """Nearly the plain mean of the returns. Those that were cut short borrow a value, so early ones count less."""
        return super().auto_predicting(steps, gamma) | {"alpha": 1.0, "alpha_visits": 2.0}

    def explain(self, lesson: Lesson) -> str:
        line = super().explain(lesson)
        if (others := lesson.memory.length[0] - 1) > 0:
            line += f", and {others:,} more"
        return f"{line}, with curiosity" if self.adds_bonus(lesson.settings) else line


METHOD = MonteCarlo()
