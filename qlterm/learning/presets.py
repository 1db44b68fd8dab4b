"""Fill in the settings that a user left open. `auto` reads a world's structure, never its solved values."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.learning.auto import TINY_PATH, Chosen, Glimpse, Sketch, Survey, rounded
from qlterm.learning.catalog import known_settings
from qlterm.learning.method import Method
from qlterm.learning.methods import METHODS
from qlterm.learning.settings import Options, Settings, settings_of
from qlterm.worlds.dynamics import Simulation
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
NEEDED = ("alpha", "epsilon", "epsilon_min", "epsilon_decay", "steps")  # of what a method chooses: they have no default


def defaults() -> dict[str, Any]:
    return {name: setting.default for name, setting in known_settings().items()}


def resolve(world: World, given: Options) -> Settings:
    """The settings for checked options that include a seed."""
    values: dict[str, Any] = defaults() | {"patience": 100 * _pairs(world)} | dict(given)
    if values["preset"] == "auto":
        preset = _auto(world, METHODS[values["algorithm"]], given)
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
    return settings_of(values | preset | dict(given))


def _pairs(world: World) -> int:
    """The state-action pairs there are to learn."""
    states, actions = world.shape
    return actions * (int(world.model.live.sum()) if world.model else states)


def _auto(world: World, method: Method, given: Options) -> Chosen:
    if isinstance(laws := world.dynamics.compiled, Simulation):
        gamma = given.get("gamma", USUAL_GAMMA)
        hope = rounded(max(0.0, laws.income) / max(1 - gamma, 1 / world.max_steps), 3)
        return {"gamma": gamma} | _complete(
            method.auto_simulated(Sketch(gamma, hope, not world.family.lasting_wins)), method
        )
    if world.model is None:
        glimpse = Glimpse(_pairs(world), given.get("gamma", USUAL_GAMMA), isinstance(world.view, BlackjackView))
        return {"gamma": glimpse.gamma} | _complete(method.auto_unseen(glimpse), method)
    survey = _survey(world.model, given.get("gamma", world.recipe.gamma))
    chosen = _complete(method.auto(survey), method)
    # Patience pays only over the whole budget. A user who sets α, or a smaller budget, keeps the brisk settings.
    patient = chosen | method.patient(survey, chosen["steps"])
    if "alpha" not in given and "episodes" not in given and given.get("steps", MOST_STEPS) >= patient["steps"]:
        chosen = patient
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
