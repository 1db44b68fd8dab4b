"""What can be set about any learning. Options, the tuning dialog, validation and saves all derive from this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, make_dataclass, replace
from functools import cache
from typing import Any, NamedTuple

Options = Mapping[str, Any]  # the settings that a user gave; the preset fills in the rest
PRESETS = ("auto", "classic", "gentle")
SYMBOLS = {"alpha": "α", "gamma": "γ", "epsilon": "ε", "lam": "λ", "kappa": "κ"}
SPELLED = {"lam": "lambda"}  # on the command line; in Python that is a keyword
NO_BUDGET: dict[str, Any] = {"episodes": None, "steps": None, "tolerance": None, "patience": 1}
BUDGET = tuple(NO_BUDGET)  # the settings that only decide when to stop
MOST = 2**62


class Setting(NamedTuple):
    """What a setting means, and the values that it takes."""

    label: str
    help: str
    kind: type = float  # or int; it does not count where there are `choices`
    low: float = 0
    high: float = 1
    choices: tuple[str, ...] = ()
    default: Any = None  # where the preset says nothing, and in a save from before there was such a setting
    ladder: Sequence[float] = ()  # what the arrow keys step through, if the usual shares or counts do not suit

    @property
    def allows_its_default(self) -> bool:
        if self.choices:
            return self.default in self.choices
        return isinstance(self.default, int | float) and self.low <= self.default <= self.high


def spelled_option(name: str) -> str:
    """As on the command line, without its dashes."""
    return SPELLED.get(name, name).replace("_", "-")


def _setting(label: str, help: str, **more: Any) -> Any:
    return field(metadata={"setting": Setting(label, help, **more)})


@dataclass(frozen=True)
class Settings:
    """The value of every setting. `settings_of` adds a field for each that a method or a way of acting declares."""

    algorithm: str = _setting("Method", "How the table learns.", default="q-learning")
    exploration: str = _setting("Acting", "How a move is chosen in training.", default="epsilon")
    preset: str = _setting(
        "Preset",
        "Fills in what you leave open: auto suits the world, the others copy tutorials.",
        choices=PRESETS,
        default="auto",
    )
    alpha: float = _setting("α step size", "How far each update moves a value towards its target.")
    alpha_visits: float = _setting(
        "α halves after",
        "Tries of a move after which its α has halved; 0 keeps α constant.",
        high=1e12,
        default=0.0,
        ladder=(0, 1, 5, 20, 50, 200, 1000),
    )
    gamma: float = _setting(
        "γ discount",
        "What a reward is worth for each step that it lies ahead.",
        ladder=(0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 1),
    )
    epsilon: float = _setting("ε exploration", "The chance of a random move, before any decay.")
    epsilon_min: float = _setting("ε at least", "The floor under the chance of a random move.")
    epsilon_decay: float = _setting(
        "ε decay", "Multiplies ε after each episode; 1 keeps it constant.", ladder=(0.9, 0.99, 0.995, 0.999, 0.9999, 1)
    )
    initial_q: float = _setting(
        "Q at first",
        "What untried moves are thought to be worth; high hopes make it explore.",
        low=-1e9,
        high=1e9,
        default=0.0,
        ladder=(-100, -10, -1, 0, 0.5, 1, 2, 10, 100),
    )
    ties: str = _setting(
        "Ties",
        "Which of several equally good moves is taken in training.",
        choices=("random", "first"),
        default="random",
    )
    starts: str = _setting(
        "Starts",
        "With exploring starts, an episode of training begins in any state, and with any move.",
        choices=("usual", "exploring"),
        default="usual",
    )
    episodes: int | None = _setting("Episodes", "Stop after this many episodes.", kind=int, high=MOST)
    steps: int | None = _setting("Steps", "Stop after this many steps.", kind=int, high=MOST)
    tolerance: float | None = _setting(
        "Tolerance",
        "Stop once the table no longer changes by more than this.",
        high=1e9,
        ladder=(1e-12, 1e-9, 1e-6, 1e-4, 1e-3, 1e-2),
    )
    patience: int = _setting("Patience", "Steps for which the tolerance must hold.", kind=int, low=1, high=MOST)
    seed: int = _setting("Seed", "The same seed gives the same table.", kind=int, high=MOST, ladder=range(100))

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle cannot find a class that `settings_of` made."""
        return settings_of, (vars(self),)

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
    def fading(self) -> bool:
        """Whether ε falls from episode to episode."""
        return self.epsilon_decay < 1 and self.epsilon > self.epsilon_min

    @property
    def unbudgeted(self) -> "Settings":
        """Without what only decides when to stop."""
        return replace(self, **NO_BUDGET)

    def later(self, step: int, episode: int) -> "Settings":
        """With the budget counted from that point."""
        return replace(
            self,
            steps=None if self.steps is None else min(self.steps + step, MOST),
            episodes=None if self.episodes is None else min(self.episodes + episode, MOST),
        )


COMMON: dict[str, Setting] = {common.name: common.metadata["setting"] for common in fields(Settings)}


def settings_of(values: Mapping[str, Any]) -> Settings:
    """With a field for each of the values that is not a common setting."""
    return _with_fields(*sorted(values.keys() - COMMON.keys()))(**values)


@cache
def _with_fields(*names: str) -> type[Settings]:
    return make_dataclass("Settings", names, bases=(Settings,), frozen=True)
