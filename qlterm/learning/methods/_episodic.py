"""What the methods that learn from whole returns share."""

from qlterm.learning.auto import LEAST_STEPS, Chosen, Sketch, Survey, clipped, rounded, simulated
from qlterm.learning.memory import Array, Count, Sizes
from qlterm.learning.method import Lesson, Method
from qlterm.learning.rules import Agent, Step, remember
from qlterm.learning.settings import Setting, Settings
from qlterm.marks import inlined

NOVELTY = 30  # tries of a move after which its bonus for being new has halved
MOST_STEPS = 50_000_000
CURIOUS_STEPS = 60_000_000


@inlined
def finished_episode(agent: Agent, step: Step) -> int:
    """Note the step. Returns the number of moves to learn from: none until the episode is over.

    A return holds only what was really paid, so a hopeful table cannot draw these methods to far places. A bonus
    for new moves can. Without it they learn to jump into the nearest hole wherever steps cost something.
    """
    # The count starts again with each episode. It lags the time only if the method was chosen midway.
    length: int = min(agent.memory.length[0] + 1, step.time)
    agent.memory.length[0] = length
    move = agent.memory.episode[length - 1]
    remember(move, step)
    if agent.knobs.curiosity > 0:
        earlier_tries = agent.visits[step.state, step.action] - 1
        move.reward += agent.knobs.curiosity * NOVELTY / (NOVELTY + earlier_tries)
    return length if step.over else 0


class Episodic(Method):
    """A method that notes each step, and learns only when the episode is over."""

    future = "return that followed"
    settings = {
        "curiosity": Setting(
            "Curiosity",
            "What Monte Carlo and REINFORCE add to the reward of a new move; it fades with each try.",
            high=1e9,
            default=0.0,
            ladder=(0, 0.01, 0.1, 1, 10, 100),
        )
    }

    def memory(self, sizes: Sizes) -> dict[str, Array]:
        return {"episode": Array(sizes.move, (sizes.max_steps,)), "length": Array(Count())}

    def adds_bonus(self, settings: Settings) -> bool:
        return bool(settings["curiosity"] > 0)

    def budget(self, world: Survey) -> int:
        """Whole returns are noisy even in a firm world, because the policy that earns them is."""
        return int(rounded(clipped(10_000 * world.pairs * world.path, LEAST_STEPS, MOST_STEPS), 2))

    def curious(self, world: Survey, steps: int) -> Chosen:
        """Against traps. At γ 1 an episode's bonuses all add up, so each is smaller."""
        prizes = 6 if world.gamma < 1 else 1.5
        return {"curiosity": rounded(world.prize * prizes, 2), "steps": max(steps, CURIOUS_STEPS)}

    def auto_simulated(self, world: Sketch) -> Chosen:
        """Until a goal is found, all returns are alike, and only curiosity leads anywhere."""
        return simulated(world) | {"curiosity": 3.0 * world.seeks_a_goal}

    @property
    def waiting(self) -> str:
        return f"{self.title} changes nothing until the episode ends."

    def target_terms(self, lesson: Lesson) -> dict[str, float]:
        terms = super().target_terms(lesson)
        if self.adds_bonus(lesson.settings):
            return {"reward + curiosity": terms.pop("reward")} | terms
        return terms
