"""Fill in the settings that a user left open. `auto` reads a world's structure, never its solved values."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.learning.auto import TINY_PATH, Chosen, Glimpse, Sketch, Survey, for_a_bandit, rounded, steady
from qlterm.learning.catalog import known_settings
from qlterm.learning.exploration import EXPLORERS, Explorer
from qlterm.learning.method import Aim, Method
from qlterm.learning.methods import METHODS
from qlterm.learning.prediction import LEARNED, Given
from qlterm.learning.settings import COMMON, Options, Settings, settings_of
from qlterm.worlds.dynamics import Arms, Simulation
from qlterm.worlds.model import Model
from qlterm.worlds.views import BlackjackView
from qlterm.worlds.world import World

TUTORIALS: dict[str, Chosen] = {
    "classic": {"alpha": 0.7, "gamma": 0.95, "epsilon": 0.95, "epsilon_decay": math.exp(-0.001), "epsilon_min": 0.05},
    "gentle": {"alpha": 0.1, "gamma": 0.99, "epsilon": 1.0, "epsilon_decay": 0.995, "epsilon_min": 0.01},
}
TUTORIAL_EPISODES = 10_000
USUAL_GAMMA = 0.99
MOST_STEPS = 3_000_000_000
PREDICTING_STEPS = 100_000_000  # at most
AFTER_A_CHANGE = 100_000  # steps for each pair, at most
NEEDED = ("alpha", "epsilon", "epsilon_min", "epsilon_decay", "steps")  # of what a method chooses: they have no default


def defaults() -> dict[str, Any]:
    return {name: setting.default for name, setting in known_settings().items()}


def resolve(world: World, given: Options) -> Settings:
    """The settings for checked options that include a seed."""
    fixed = given.get("policy", LEARNED) != LEARNED
    algorithm = given.get("algorithm", "td" if fixed else COMMON["algorithm"].default)
    method = METHODS[algorithm]
    values: dict[str, Any] = defaults() | {"algorithm": algorithm, "patience": 100 * _pairs(world)}
    values |= method.usual | dict(given)
    _check_fit(world, method, values)
    if values["preset"] == "auto":
        preset = _auto(world, method, given, EXPLORERS[values["exploration"]])
        if values["policy"] != LEARNED:
            gamma, steps = given.get("gamma", preset["gamma"]), min(preset["steps"], PREDICTING_STEPS)
            preset = {"gamma": gamma} | method.auto_predicting(steps, gamma)
    else:
        preset = TUTORIALS[values["preset"]] | {"episodes": TUTORIAL_EPISODES}
    if "episodes" in given or "steps" in given:
        preset |= {"episodes": None, "steps": None, "tolerance": None}
    if "tolerance" in given:
        preset.pop("patience", None)
    if "alpha" in given:
        preset["alpha_visits"] = 0.0
    if "epsilon" in given:
        preset["epsilon_min"] = min(preset["epsilon_min"], given["epsilon"])
    preset["epsilon"] = max(preset["epsilon"], given.get("epsilon_min", 0))
    settings = settings_of(values | preset | dict(given))
    method.check_settings(settings)
    return settings


def _check_fit(world: World, method: Method, values: Options) -> None:
    if values["policy"] != LEARNED and "policy" not in method.settings:
        raise QltermError(f"{method.title} learns a policy of its own. For a fixed one, use td or monte-carlo.")
    if isinstance(values["policy"], Given) and values["policy"].chances.shape != world.shape:
        raise QltermError(f"The fixed policy is for another world than {world.name}.")
    if values["starts"] == "exploring" and not (world.dynamics.compiled and world.model):
        raise QltermError(f"Exploring starts need a model, and {world.name} has none.")


def _pairs(world: World) -> int:
    """The state-action pairs there are to learn."""
    states, actions = world.shape
    return actions * (int(world.model.live.sum()) if world.model else states)


def _auto(world: World, method: Method, given: Options, explorer: Explorer) -> Chosen:
    if isinstance(world.dynamics.compiled, Arms):
        return {"gamma": 1.0} | for_a_bandit()
    if isinstance(laws := world.dynamics.compiled, Simulation):
        gamma = given.get("gamma", USUAL_GAMMA)
        hope = rounded(max(0.0, laws.income) / max(1 - gamma, 1 / world.max_steps), 3)
        return {"gamma": gamma} | _complete(
            method.auto_simulated(Sketch(gamma, hope, not world.family.lasting_wins)), method
        )
    if world.model is None:
        glimpse = Glimpse(_pairs(world), given.get("gamma", USUAL_GAMMA), isinstance(world.view, BlackjackView))
        return {"gamma": glimpse.gamma} | _complete(method.auto_unseen(glimpse), method)
    survey = _survey(world.model, given.get("gamma", world.recipe.gamma))._replace(changes=bool(world.changes))
    chosen = _complete(method.auto(survey), method) | explorer.auto(survey)
    # Patience pays only over the whole budget. A user who sets α, or a smaller budget, keeps the brisk settings.
    patient = chosen | method.patient(survey, chosen["steps"])
    if "alpha" not in given and "episodes" not in given and given.get("steps", MOST_STEPS) >= patient["steps"]:
        chosen = patient
    if world.changes:  # a table that stands still has not seen the last of them; and hope is spent by then
        steps = world.changes[-1] + min(chosen["steps"], AFTER_A_CHANGE * survey.pairs)
        chosen |= {"steps": steps, "tolerance": None} | (steady(0.5) if method.aim is Aim.BEST_VALUES else {})
    return {"gamma": survey.gamma} | chosen | {"steps": min(chosen["steps"], MOST_STEPS)}


def _complete(chosen: Chosen, method: Method) -> Chosen:
    if missing := [name for name in NEEDED if name not in chosen]:
        raise QltermError(f"{method.title} does not choose {missing[0]}. Lay its own choices over those of super().")
    return chosen


@lru_cache(maxsize=4)
def _survey(model: Model, gamma: float | None) -> Survey:
    depth = int(model.depth.max())
    path = model.path or depth + 1
    gamma = _discount(model, path) if gamma is None else gamma
    costs = np.abs(model.running_rewards)
    return Survey(
        pairs=int(model.live.sum()) * model.shape[1],
        gamma=gamma,
        path=path,
        depth=depth,
        random=model.random,
        # At γ 1 only costs wear a hope off, so it counts a few coins and not a thousand.
        hope=highest_value(model, gamma if gamma < 1 else 0.5),
        least_cost=float(costs[costs > 0].min()) if costs.any() else 0.0,
        prize=_prize(model),
        span=_span(model, gamma),
        has_traps=not model.judged_by_wins,
        has_income=bool(model.running_rewards.max(initial=0) > 0),
        steps_are_free=not model.slippery and bool(model.running_rewards.max(initial=-1) == 0),
        ways=float(model.ways[model.allowed].mean()),
    )


def _discount(model: Model, path: int) -> float:
    """High enough for the goal to be felt from the start, and no higher: a long horizon learns slowly."""
    if path <= TINY_PATH and not model.slippery and len(model.start) <= 64:
        return 0.95
    return USUAL_GAMMA if path <= 100 else 1 - 10.0 ** -math.ceil(math.log10(path))


def highest_value(model: Model, gamma: float) -> float:
    """No true value is above this. As a start, it makes every untried move look worth a try."""
    prize, income = model.final_rewards.max(initial=0), model.running_rewards.max(initial=0)
    return float(prize + income / max(1 - gamma, 0.001))


def _prize(model: Model) -> float:
    if model.judged_by_wins:
        return 1.0
    rewards = model.reward[model.possible]
    return rounded(max(rewards.max(), np.median(np.abs(rewards))) or np.abs(rewards).max() or 1)


def _span(model: Model, gamma: float) -> float:
    sizes = (np.abs(model.reward) + model.noise)[model.possible]
    each_step = sizes[~model.terminated[model.possible]].sum() / len(sizes)
    return float(max(sizes.max(), each_step / max(1 - gamma, 0.01), 0.1))
