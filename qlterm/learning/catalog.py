"""All the settings that there are now: the common ones, and those of every method and way of acting."""

from qlterm.learning.exploration import EXPLORERS, Explorer
from qlterm.learning.methods import METHODS
from qlterm.learning.settings import COMMON, Setting, Settings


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


def explorer_of(settings: Settings) -> Explorer:
    return METHODS[settings.algorithm].explorer or EXPLORERS[settings.exploration]


def own_settings(settings: Settings) -> dict[str, Setting]:
    """Those that the chosen method and way of acting declare. The others' have no effect."""
    return METHODS[settings.algorithm].settings | explorer_of(settings).settings


def summary(settings: Settings) -> str:
    """The numbers that shape learning, in one line."""
    alpha, epsilon = f"α {settings.alpha:g}", f"ε {settings.epsilon:g}"
    if settings.alpha_visits:
        alpha += f", halving after {settings.alpha_visits:g} tries"
    if settings.fading:
        epsilon += f" to {settings.epsilon_min:g} by ×{settings.epsilon_decay:.7g}"
    parts = [alpha, f"γ {settings.gamma:g}", epsilon, f"Q starts at {settings.initial_q:g}"]
    for name, setting in own_settings(settings).items():
        if (value := settings[name]) != setting.default:
            parts.append(f"{name.replace('_', ' ')} {value if setting.choices else format(value, 'g')}")
    return f"{settings.preset}: {' · '.join(parts)}"
