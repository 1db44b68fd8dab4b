"""What can be set about learning. Options, the tuning dialog, validation and saves all derive from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any, NamedTuple

from qlterm.errors import QltermError
from qlterm.learning.methods import METHODS
from qlterm.worlds.schema import suggestion

Options = Mapping[str, Any]  # the settings that a user gave; the preset fills in the rest
PRESETS = ("auto", "classic", "gentle")
SYMBOLS = {"alpha": "α", "gamma": "γ", "epsilon": "ε"}
ELSEWHERE = {"learning_rate": "alpha", "lr": "alpha", "discount": "gamma", "method": "algorithm"}
BUDGET = ("episodes", "steps", "tolerance", "patience")  # the settings that only decide when to stop
MOST = 2**62


class Rule(NamedTuple):
    """What a setting means, and the values that it takes."""

    label: str
    help: str
    kind: type
    low: float = 0
    high: float = 1
    choices: tuple[str, ...] = ()


def _setting(*rule: Any, **more: Any) -> Any:
    return field(metadata={"rule": Rule(*rule, **more)})


@dataclass(frozen=True)
class Settings:
    algorithm: str = _setting("Method", "How the table learns.", str, choices=tuple(METHODS))
    preset: str = _setting(
        "Preset", "Fills in what you leave open: auto suits the world, the others copy tutorials.", str,
        choices=PRESETS,
    )  # fmt: skip
    alpha: float = _setting("α step size", "How far each update moves a value towards its target.", float)
    alpha_visits: float = _setting(
        "α halves after", "Tries of a move after which its α has halved; 0 keeps α constant.", float, 0, 1e12
    )
    gamma: float = _setting("γ discount", "What a reward is worth for each step that it lies ahead.", float)
    epsilon: float = _setting("ε exploration", "The chance of a random move, before any decay.", float)
    epsilon_min: float = _setting("ε at least", "The floor under the chance of a random move.", float)
    epsilon_decay: float = _setting("ε decay", "Multiplies ε after each episode; 1 keeps it constant.", float)
    initial_q: float = _setting(
        "Q at first", "What untried moves are thought to be worth; high hopes make it explore.", float,
        -1e9, 1e9,
    )  # fmt: skip
    ties: str = _setting(
        "Ties", "Which of several equally good moves is taken in training.", str, choices=("random", "first")
    )
    planning_steps: int = _setting(
        "Planning steps", "Remembered moves that Dyna-Q replays after each real one.", int, 0, 10_000
    )
    curiosity: float = _setting(
        "Curiosity", "What Monte Carlo and REINFORCE add to the reward of a new move; it fades with each try.", float,
        0, 1e9,
    )  # fmt: skip
    episodes: int | None = _setting("Episodes", "Stop after this many episodes.", int, 0, MOST)
    steps: int | None = _setting("Steps", "Stop after this many steps.", int, 0, MOST)
    tolerance: float | None = _setting(
        "Tolerance", "Stop once the table no longer changes by more than this.", float, 0, 1e9
    )
    patience: int = _setting("Patience", "Steps for which the tolerance must hold.", int, 1, MOST)
    seed: int = _setting("Seed", "The same seed gives the same table.", int, 0, MOST)

    @property
    def last_step(self) -> int:
        return MOST if self.steps is None else self.steps

    @property
    def last_episode(self) -> int:
        return MOST if self.episodes is None else self.episodes

    @property
    def exploring(self) -> tuple[float, float, float]:
        return self.epsilon, self.epsilon_min, self.epsilon_decay

    @property
    def curious(self) -> bool:
        """Whether the rewards that it learns from hold a bonus for new moves."""
        return self.curiosity > 0 and METHODS[self.algorithm].memory == "episode"

    @property
    def unbudgeted(self) -> "Settings":
        """Without what only decides when to stop."""
        return replace(self, episodes=None, steps=None, tolerance=None, patience=1)

    def summary(self) -> str:
        """The numbers that shape learning, in one line."""
        alpha = f"α {self.alpha:g}" + (f", halving after {self.alpha_visits:g} tries" if self.alpha_visits else "")
        fading = self.epsilon_decay < 1 and self.epsilon > self.epsilon_min
        epsilon = f"ε {self.epsilon:g}" + (f" to {self.epsilon_min:g} by ×{self.epsilon_decay:.7g}" if fading else "")
        curiosity = f" · curiosity {self.curiosity:g}" if self.curious else ""
        return f"{self.preset}: {alpha} · γ {self.gamma:g} · {epsilon} · Q starts at {self.initial_q:g}{curiosity}"

    def later(self, step: int, episode: int) -> "Settings":
        """With the budget counted from that point."""
        return replace(
            self,
            steps=None if self.steps is None else min(self.steps + step, MOST),
            episodes=None if self.episodes is None else min(self.episodes + episode, MOST),
        )


RULES: dict[str, Rule] = {setting.name: setting.metadata["rule"] for setting in fields(Settings)}


def checked(options: Options) -> dict[str, Any]:
    """The options that are not None, each as its proper type. Text is read as a person would type it."""
    for name in options:
        if name not in RULES:
            raise QltermError(f"{name} is not a setting. {suggestion(ELSEWHERE.get(name, name), RULES)}")
    given = {name: _check(name, value) for name, value in options.items() if value is not None}
    if given.get("epsilon_min", 0) > given.get("epsilon", 1):
        raise QltermError(f"epsilon-min ({given['epsilon_min']}) cannot exceed epsilon ({given['epsilon']}).")
    return given


def _check(name: str, value: Any) -> Any:
    rule, spelled = RULES[name], name.replace("_", "-")
    if rule.choices:
        if (choice := str(value).strip().lower().replace("_", "-")) not in rule.choices:
            raise QltermError(f"{value} is not a choice for {spelled}. {suggestion(choice, rule.choices)}")
        return choice
    number = _number(value) if isinstance(value, str) else value
    if isinstance(number, bool) or not isinstance(number, Real) or not rule.low <= float(number) <= rule.high:
        span = f"from {rule.low:,.0f} " + ("up" if rule.high == MOST else f"to {rule.high:,.0f}")
        raise QltermError(f"{spelled} must be a number {span}, not {value}.")
    if rule.kind is int and number % 1:
        raise QltermError(f"{spelled} must be a whole number, not {value}.")
    return rule.kind(number)


def _number(text: str) -> float | None:
    try:
        return int(text) if text.strip().isdecimal() else float(text)
    except ValueError:
        return None
