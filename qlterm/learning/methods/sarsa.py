"""SARSA (Section 6.4)."""

from qlterm.learning.auto import Chosen, Survey, averaging, fading, hopeful, steady
from qlterm.learning.method import Aim, Method
from qlterm.learning.rules import Agent, Step, Update, nudge
from qlterm.marks import inlined


@inlined
def sarsa(agent: Agent, step: Step) -> Update:
    future = 0.0 if step.terminated else agent.q[step.next_state, step.next_action]
    return nudge(agent, agent.q, step, future)


class Sarsa(Method):
    """Its target is the value of the move that it goes on to make."""

    title = "SARSA"
    about = "On-policy: learns from the move it really makes next, random or not."
    future = "value of the next move"
    group = "One step"
    place = 20
    aim = Aim.OWN_VALUES
    chooses_first = True
    rule = staticmethod(sarsa)

    def auto(self, world: Survey) -> Chosen:
        """It learns the values of its own exploring, so exploring must fade."""
        chosen = averaging(world)
        return chosen | fading(0.3, 0.02, episodes=chosen["steps"] / (20 * world.path))

    def patient(self, world: Survey, steps: int) -> Chosen:
        if world.gamma == 1 and world.steps_are_free:
            # Waiting would tie with winning. Plain means that rise from zero keep it behind.
            return {"alpha_visits": 1.0, "initial_q": 0.0} | steady(0.1)
        if not world.has_traps:
            return {}
        # It pays for each random move in its values, so it makes few.
        return hopeful(world, alpha=0.01) | (self.against_luck(steps) if world.random else steady(0.001))

    def against_luck(self, steps: int) -> Chosen:
        """Enough random moves to give one that was unlucky at first another chance."""
        return {"alpha_visits": 3000.0, "steps": max(steps, 100_000_000)} | steady(0.01)


METHOD = Sarsa()
