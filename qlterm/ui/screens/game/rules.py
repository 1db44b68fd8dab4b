"""A level's rules in words, all taken from its data."""

from typing import Any

from qlterm.game.judging import PLAIN, SEEDS
from qlterm.game.level import Level, Team
from qlterm.game.pieces import PIECES, STONES
from qlterm.learning.catalog import known_settings
from qlterm.learning.methods import METHODS
from qlterm.learning.presets import TUTORIALS
from qlterm.learning.settings import BUDGET, COMMON, SYMBOLS
from qlterm.ui.screens.dialogs.form import spelled
from qlterm.words import figure
from qlterm.worlds.grid import Square, read_squares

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


GLOSSARY = (
    "Each step of waiting multiplies a reward by γ; ε is the share of random moves in training; α is how far a value"
    " moves at each update; hope is the value of an untried move, which shows where they have seldom been."
)


def knob_name(name: str) -> str:
    return OF_THE_WORLD[name][0] if name in OF_THE_WORLD else SHORT.get(name, name.replace("_", " "))


def knob_help(name: str, value: Any = None) -> str:
    if name in OF_THE_WORLD:
        return OF_THE_WORLD[name][1]
    setting = known_settings()[name]
    label = knob_name(name).capitalize() if name == "initial_q" else setting.label
    return METHODS[value].about if name == "algorithm" and value else f"{label}: {setting.help}"


def piece_help(level: Level, name: str) -> str:
    """With this level's own numbers."""
    square = read_squares(level.teams[0].draft.tiles).get(PIECES[name].letter, Square())
    pays = f"{'pays' if square.reward >= 0 else 'costs'} {figure(abs(square.reward))}"
    return PIECES[name].about.format(
        hope=f"{figure(abs(level.sign_hope))} {'better' if level.sign_hope >= 0 else 'worse'}",
        pays="pays its worth" if name == "coin" and "coin" in level.knobs else pays,
        cost=f", which {pays}" if square.reward else "",
        noise=figure(square.noise),
        grip=f"{square.success_rate or 0:.0%}",
    )


def rewards(level: Level) -> list[str]:
    """What each kind of tile pays, of those that are on the board or in hand."""
    draft = level.teams[0].draft
    letters = {
        *"".join(row for team in level.teams for row in team.draft.rows),
        *(PIECES[it].letter for it in level.pieces),
    }
    names = {"G": "fish", "H": "hole", "C": "cliff", "$": "coin"}
    return [
        f"{names.get(letter) or square.label or letter} {square.reward:+g}"
        + f" ± {square.noise:g}" * bool(square.noise)
        for letter, square in read_squares(draft.tiles).items()
        if letter in letters
        and square.reward
        and draft.rows == level.world.view.rows
        and not (letter == "$" and "coin" in level.knobs)
    ]


def step_rewards(level: Level) -> list[str]:
    """What every step pays, unless that is nothing or a knob."""
    reward = level.teams[0].draft.step_reward
    return [f"step {reward:+g}"] if reward and "step_reward" not in level.knobs else []


def _settings(level: Level, team: Team) -> dict[str, Any]:
    """Those that are no knobs."""
    usual = {name: TUTORIALS[PLAIN["preset"]][name] for name in ("alpha", "gamma", "epsilon")}
    return {name: value for name, value in (usual | team.settings).items() if name not in level.knobs}


def facts(level: Level) -> list[str]:
    """The numbers that a player has to reckon with, the weightiest first. Where teams differ, each has its own."""
    draft, each = level.teams[0].draft, [_settings(level, team) for team in level.teams]
    world = {"step_reward": draft.step_reward} if draft.step_reward else {}
    world |= {"success_rate": draft.success_rate} if draft.success_rate < 1 else {}
    of_the_world = [f"{knob_name(name)} {figure(value)}" for name, value in world.items() if name not in level.knobs]
    if level.kind == "paint":
        return [*of_the_world, f"{level.world.max_steps} steps a walk"]
    settings = {}
    for name in dict.fromkeys(name for own in each for name in own):
        values = [own.get(name, COMMON[name].default if name in COMMON else None) for own in each]
        texts = [f"{value:,}" if name in BUDGET and value else spelled(value) for value in values]
        text = " / ".join(texts) if len(set(texts)) > 1 else texts[0]
        place = (
            0
            if len(set(texts)) > 1 and name != "algorithm"
            else 1
            if name == "gamma"
            else 3
            if name == "epsilon"
            else 4
        )
        settings[f"{text} {name}" if name in BUDGET else f"{knob_name(name)} {text}"] = place
    ranked = settings | dict.fromkeys(of_the_world, 2)
    return sorted(ranked, key=ranked.__getitem__)


def rules(level: Level) -> list[str]:
    """Paragraphs."""
    counted = {quantity.name: quantity.measure.about for quantity in level.quantities}
    said = [" ".join(f"{name.capitalize()}: {about}." for name, about in counted.items())]
    if level.kind in ("blind", "trail", "predict"):
        return said
    said.append(" ".join([*_penguins(level), f"The numbers: {', '.join([*rewards(level), *facts(level)])}."]))
    letters = {letter for team in level.teams for letter in "".join(team.draft.rows)}
    letters |= {PIECES["wind"].letter} if letters & set("<>^V") else set()
    pieces = [name for name, piece in PIECES.items() if name in level.pieces or piece.letter in letters - set("#H")]
    things = [f"{name.capitalize()}: {piece_help(level, name)}" for name in pieces]
    things += ["To be blown back to where you stood is only a bump."] * ("wind" in pieces)
    things += ["Stones are floor on which nothing can be built."] * (STONES in letters)
    return [" ".join(things), *said] if things else said


def _penguins(level: Level) -> list[str]:
    said = [f"A walk lasts {level.world.max_steps} steps at most."]
    if level.kind == "paint":
        return [*said, "Each tile shows the exact chance of a win from there."]
    habit = "keep making random moves, as in training" if level.clumsy else "always take the best move they know"
    said.append(f"{len(SEEDS)} penguins train, and scores are their exact mean. Walkers {habit}.")
    said.append("A tile shows the move that most prefer, lit where walkers went, and its mean value.")
    said += [f"A dream costs {figure(level.dream_cost)} of a step."] * bool(level.dream_cost)
    if len(level.teams) > 1:
        said.append(f"Arrows and numbers come in the order of the teams: {', '.join(it.name for it in level.teams)}.")
    return [*said, GLOSSARY]
