"""The type of a learning method. Each file in `methods/` has one."""

from enum import Enum, auto
from typing import Any, Literal, NamedTuple

from qlterm.errors import QltermError
from qlterm.learning.auto import Chosen, Glimpse, Sketch, Survey, averaging, clipped, rounded, simulated, steady, unseen
from qlterm.learning.exploration import Explorer
from qlterm.learning.part import Part
from qlterm.learning.rules import Agent, Step, Update
from qlterm.learning.settings import Settings
from qlterm.words import figure, term


class Aim(Enum):
    """What a method's table comes to hold, and so what it may be judged against."""

    BEST_VALUES = auto()  # off-policy: those of the optimal policy
    OWN_VALUES = auto()  # on-policy: those of its own exploring
    PREFERENCES = auto()  # no values at all


def formula_parts(update: Update, gamma: float) -> list[tuple[str, str]]:
    """The usual formula in an update's numbers, piece by piece, each with the name of its term."""
    return [
        *((figure(update.old), "old"), (" + ", ""), (figure(update.alpha), "alpha"), (" × (", "")),
        *((figure(update.paid), "reward"), (" + ", ""), (f"{gamma:g}", "gamma"), (" × ", "")),
        *((term(update.future), "future"), (" − ", ""), (term(update.old), "old"), (") = ", "")),
        (figure(update.new), "new"),
    ]


class Lesson(NamedTuple):
    """The latest update, with all that it takes to explain it."""

    update: Update
    cell: str  # such as (14,→)
    settings: Settings
    memory: Any  # its arrays by name, as the rule has them
    table: str = "Q"  # or V, for state values

    @property
    def target(self) -> float:
        return self.update.paid + self.settings.gamma * self.update.future

    @property
    def parts(self) -> list[tuple[str, str]]:
        return formula_parts(self.update, self.settings.gamma)

    @property
    def sum(self) -> str:
        return "".join(text for text, _ in self.parts)


class Recall(NamedTuple):
    """All that it takes to tell which other moves the latest step had to do with."""

    settings: Settings
    memory: Any
    actions: int
    draw: int  # that step's
    time: int  # steps into its episode, that one included
    surprised: bool  # its update changed a value


class Lit(NamedTuple):
    """A move to be pointed out on the board."""

    state: int
    action: int
    why: Literal["trace", "credit", "dream", "queued", "backup"]  # a credit is a trace along which news has passed
    strength: float = 1.0  # of a trace; in a queue, the priority


class Method(Part):
    """A way of learning. A subclass needs a `title`, an `about`, a `future` and a `rule`; the rest may stay."""

    about: str  # one sentence for menus
    future: str  # what its target takes the future to be worth
    group = "Your own"  # the heading under which menus list it
    usual: Chosen = {}  # its settings' values under any preset, where those are not their defaults
    place = 100  # in menus, the lowest first
    aim = Aim.BEST_VALUES
    explorer: Explorer | None = None  # if only one way of acting suits it
    chooses_first = False  # its rule needs `step.next_action`, so the loop chooses that before the table changes
    takes_apart = True  # its `Update` has the numbers that the rule used
    interpreted = False  # its rule cannot be compiled, so the loop runs as plain Python
    note = ""  # for the user, as a run begins

    @staticmethod
    def rule(agent: Agent, step: Step) -> Update:
        """Learn from one step. It is compiled into the loop, so it is marked `inlined`."""
        raise NotImplementedError

    def check(self) -> None:
        super().check()
        self.require("about", "future")
        self.require_compiled("rule")
        if "next_action" in self.rule.__code__.co_names and not self.chooses_first:
            raise QltermError("Its rule reads `step.next_action`, so it needs `chooses_first = True`.")
        if self.explorer:
            self.explorer.check()

    def check_settings(self, settings: Settings) -> None:
        """Refuse those that do not go together."""

    def cost(self, settings: Settings) -> int:
        """Roughly what a step takes, in steps of Q-learning."""
        return 1

    def adds_bonus(self, settings: Settings) -> bool:
        """Whether it explores by adding to the world's rewards, so that its values are not the world's."""
        return False

    # What `auto` chooses: α, ε with its floor and decay, a budget, and any other setting.

    def auto(self, world: Survey) -> Chosen:
        return averaging(world)

    def patient(self, world: Survey, steps: int) -> Chosen:
        """Changes to `auto`'s choice, of that many steps, which pay only if the whole budget is spent."""
        return {}

    def auto_unseen(self, world: Glimpse) -> Chosen:
        return unseen(world, share=1, on_policy=self.aim is Aim.OWN_VALUES)

    def auto_simulated(self, world: Sketch) -> Chosen:
        return simulated(world)

    def auto_predicting(self, steps: int, gamma: float) -> Chosen:
        """For a fixed policy, if `policy` is among its settings. α stays small, as traces add up, and falls late."""
        horizon = clipped(1 / max(1 - gamma, 1e-9), 10, 100)  # steps, over which an early error has to die away
        return {"alpha": 0.05, "alpha_visits": rounded(40 * horizon), "steps": steps} | steady(0)

    # How it explains itself

    def lit(self, recall: Recall) -> list[Lit]:
        """The moves that it has in mind, beside the latest one."""
        return []

    @property
    def formula(self) -> str:
        """The update without numbers."""
        return f"new = old + α × (reward + γ × {self.future} − old)"

    @property
    def waiting(self) -> str:
        """What to say of a step that changed nothing."""
        return ""

    def explain(self, lesson: Lesson) -> str:
        """One line, with the numbers that the update really used."""
        return f"{lesson.table}{lesson.cell} = {lesson.sum}"

    def terms(self, lesson: Lesson) -> dict[str, float]:
        """The update taken apart, for where there is room."""
        update = lesson.update
        return self.target_terms(lesson) | {
            "− old value": update.old,
            "= surprise": lesson.target - update.old,
            "so it moves by α × surprise": update.new - update.old,
        }

    def target_terms(self, lesson: Lesson) -> dict[str, float]:
        return {
            "reward": lesson.update.paid,
            f"+ γ × {self.future}": lesson.settings.gamma * lesson.update.future,
            "= target": lesson.target,
        }
