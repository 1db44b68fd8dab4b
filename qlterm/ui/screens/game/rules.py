"""A level's rules in words, all taken from its data."""

from typing import Any

from qlterm.game.judging import PLAIN, SEEDS
from qlterm.game.level import Level, Team
from qlterm.game.pieces import PIECES, STONES
from qlterm.learning.catalog import known_settings
from qlterm.learning.methods import METHODS
from qlterm.learning.presets import TUTORIALS
from qlterm.learning.settings import SYMBOLS
from qlterm.ui.screens.dialogs.form import spelled
from qlterm.words import figure

# The knobs that are no settings: a short name for each, and what it means.
OF_THE_WORLD = {
    "coin": ("a coin pays", "What a coin pays, each time that it is stepped on."),
    "step_reward": ("a step pays", "What every step pays, or costs, whatever else happens."),
    "success_rate": ("grip", "The chance that a move goes as meant. Otherwise it slips to either side."),
}
SHORT = SYMBOLS | {
    "algorithm": "method",
    "planning_steps": "dreams",
    "initial_q": "hope",
    "alpha_visits": "α halves at",
}


def knob_name(name: str) -> str:
    return OF_THE_WORLD[name][0] if name in OF_THE_WORLD else SHORT.get(name, name.replace("_", " "))


def knob_help(name: str, value: Any = None) -> str:
    if name in OF_THE_WORLD:
        return OF_THE_WORLD[name][1]
    setting = known_settings()[name]
    return METHODS[value].about if name == "algorithm" and value else f"{setting.label}: {setting.help}"


def piece_help(level: Level, name: str) -> str:
    hope = f"{figure(abs(level.sign_hope))} {'higher' if level.sign_hope >= 0 else 'lower'}"
    return PIECES[name].about.format(hope=hope)


def _settings(level: Level, team: Team) -> dict[str, Any]:
    """Those that are no knobs."""
    usual = {name: TUTORIALS[PLAIN["preset"]][name] for name in SYMBOLS}
    return {name: value for name, value in (usual | team.settings).items() if name not in level.knobs}


def _listed(settings: dict[str, Any]) -> list[str]:
    return [
        f"{value:,} {name}" if name in ("steps", "episodes") else f"{knob_name(name)} {spelled(value)}"
        for name, value in settings.items()
    ]


def facts(level: Level) -> list[str]:
    """The numbers that a player has to reckon with, the weightiest first."""
    draft, each = level.teams[0].draft, [_settings(level, team) for team in level.teams]
    shared = {name: value for name, value in each[0].items() if all(other.get(name) == value for other in each)}
    world = {
        "step_reward": draft.step_reward or None,
        "success_rate": draft.success_rate if draft.success_rate < 1 else None,
    }
    world |= {"coin": draft.number("coin_reward") if "coin" in level.pieces or "$" in "".join(draft.rows) else None}
    of_the_world = [
        f"{knob_name(name)} {figure(value)}"
        for name, value in world.items()
        if value is not None and name not in level.knobs
    ]
    if level.kind == "paint":
        return [*of_the_world, f"{level.world.max_steps} steps a walk"]
    gamma = {"gamma": shared.pop("gamma")} if "gamma" in shared else {}
    if "gamma" in each[0] and not gamma:
        gamma = {"gamma": " / ".join(spelled(settings["gamma"]) for settings in each)}
    return [
        *_listed(gamma),
        *of_the_world,
        *_listed(dict(sorted(shared.items(), key=lambda pair: pair[0] != "epsilon"))),
    ]


def rules(level: Level) -> list[str]:
    """Paragraphs."""
    counted = {quantity.name: quantity.measure.about for quantity in level.quantities}
    said = [" ".join(f"{name.capitalize()}: {about}." for name, about in counted.items())]
    if level.kind in ("blind", "predict"):
        return said
    said.append(" ".join([*_penguins(level), f"The numbers: {', '.join(facts(level))}."]))
    letters = {letter for team in level.teams for letter in "".join(team.draft.rows)}
    letters |= {PIECES["wind"].letter} if letters & set("<>^V") else set()
    pieces = [name for name, piece in PIECES.items() if name in level.pieces or piece.letter in letters - set("#H")]
    things = [f"{name.capitalize()}: {piece_help(level, name)}" for name in pieces]

    things += ["Stones are floor on which nothing can be built."] * (STONES in letters)
    return [*said, " ".join(things)] if things else said


def _penguins(level: Level) -> list[str]:
    said = [f"A walk lasts {level.world.max_steps} steps at most."]
    if level.kind == "paint":
        return [*said, "Each tile shows the exact chance of a win from there."]
    habit = "keep making random moves, as in training" if level.clumsy else "always take the best move they know"
    said.append(f"{len(SEEDS)} penguins train, and scores are their exact mean. Walkers {habit}.")
    said.append("A tile shows the move that most prefer, lit where walkers went, and its mean value.")
    said += [f"A dream costs {figure(level.dream_cost)} of a step."] * bool(level.dream_cost)
    for team in level.teams:
        others = [_settings(level, other) for other in level.teams]
        own = {name: it for name, it in _settings(level, team).items() if any(o.get(name) != it for o in others)}
        said += [f"Team {team.name} has {', '.join(_listed(own))}."] if own else []
    return said
