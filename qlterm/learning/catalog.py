"""All the settings that there are now: the common ones, and those of every method and way of acting."""

from collections.abc import Iterable

from qlterm.learning.exploration import EXPLORERS, Explorer
from qlterm.learning.methods import METHODS
from qlterm.learning.prediction import FOLLOWING, LEARNED
from qlterm.learning.settings import COMMON, SYMBOLS, Setting, Settings, spelled_option
from qlterm.words import tries


def known_settings() -> dict[str, Setting]:
    """In the order of menus: how to learn, then when to stop."""
    known: dict[str, Setting] = {}
    for name, setting in COMMON.items():
        if name == "episodes":
            for part in (*METHODS.values(), *EXPLORERS.values()):
                known |= part.settings
        known[name] = setting
    known["algorithm"] = COMMON["algorithm"]._replace(choices=tuple(METHODS))
    known["exploration"] = COMMON["exploration"]._replace(choices=tuple(EXPLORERS))
    return known


def predicts(settings: Settings) -> bool:
    """Whether a fixed policy is followed, and its state values learned."""
    return bool(settings["policy"] != LEARNED)


def explorer_of(settings: Settings) -> Explorer:
    if predicts(settings):
        return FOLLOWING
    return METHODS[settings.algorithm].explorer or EXPLORERS[settings.exploration]


def own_settings(settings: Settings) -> dict[str, Setting]:
    """Those that the chosen method and way of acting declare. The others' have no effect."""
    return METHODS[settings.algorithm].settings | explorer_of(settings).settings


def in_effect(settings: Settings) -> list[str]:
    """The names of those that make a difference to this method and way of acting."""
    explorer, idle = explorer_of(settings), set[str]()
    if explorer is not EXPLORERS[settings.exploration]:
        idle |= {"exploration"}
    if explorer.in_place_of_epsilon:
        idle |= {"epsilon", "epsilon_min", "epsilon_decay"}
    if predicts(settings):
        idle |= {"ties", "curiosity"}
    own = own_settings(settings)
    return [name for name in known_settings() if (name in COMMON or name in own) and name not in idle]


def on_idle(names: Iterable[str], runs: Iterable[Settings]) -> str:
    """A note on those of the named settings that make a difference to none of the runs, if there are any."""
    idle = set(names) & known_settings().keys()
    for settings in runs:
        if not (idle := idle.difference(in_effect(settings))):
            return ""
    return f"Of no effect with this method and way of exploring: {', '.join(sorted(map(spelled_option, idle)))}."


def summary(settings: Settings) -> str:
    """The numbers that shape learning, in one line."""
    alpha, epsilon = f"α {settings.alpha:g}", f"ε {settings.epsilon:g}"
    if settings.alpha_visits:
        alpha += f", halving after {tries(settings.alpha_visits)}"
    if settings.fading:
        epsilon += f" to {settings.epsilon_min:g} by ×{settings.epsilon_decay:.7g}"
    if (explorer := explorer_of(settings)).in_place_of_epsilon:
        epsilon = explorer.title
    start = f"{'V' if predicts(settings) else 'Q'} starts at {settings.initial_q:g}"
    parts = [alpha, f"γ {settings.gamma:g}", epsilon, start, *["exploring starts"] * (settings.starts == "exploring")]
    for name, setting in own_settings(settings).items():
        if (value := settings[name]) != setting.default:
            parts.append(
                f"{SYMBOLS.get(name, name.replace('_', ' '))} {value if setting.choices else format(value, 'g')}"
            )
    return f"{settings.preset}: {' · '.join(parts)}"
