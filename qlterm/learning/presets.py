"""Fill in the settings that a user left open. `auto` reads a world's structure, never its solved values."""

import math
import secrets
from typing import Any

import numpy as np

from qlterm.learning.methods import METHODS, Method
from qlterm.learning.settings import Options, Settings, checked
from qlterm.worlds.layout import BlackjackLayout
from qlterm.worlds.model import Model
from qlterm.worlds.world import World

TUTORIALS: dict[str, dict[str, Any]] = {
    "classic": {"alpha": 0.7, "gamma": 0.95, "epsilon": 0.95, "epsilon_decay": math.exp(-0.001), "epsilon_min": 0.05},
    "gentle": {"alpha": 0.1, "gamma": 0.99, "epsilon": 1.0, "epsilon_decay": 0.995, "epsilon_min": 0.01},
}
PLAIN: dict[str, Any] = {
    "preset": "auto", "algorithm": "q-learning", "alpha_visits": 0.0, "initial_q": 0.0, "ties": "random",
    "planning_steps": 10, "curiosity": 0.0, "episodes": None, "steps": None, "tolerance": None,
}  # fmt: skip
MOST_STEPS = 3_000_000_000


def seeded(options: Options) -> dict[str, Any]:
    """Checked options, with a seed drawn if none was given."""
    return {"seed": secrets.randbelow(1_000_000)} | checked(options)


def resolve(world: World, given: Options) -> Settings:
    """The settings for checked options that include a seed."""
    values: dict[str, Any] = PLAIN | {"patience": 100 * _pairs(world)} | dict(given)
    if values["preset"] == "auto":
        preset = _auto(world, METHODS[values["algorithm"]], given)
    else:
        preset = TUTORIALS[values["preset"]] | {"episodes": 10_000}
    if "episodes" in given or "steps" in given:
        preset |= {"episodes": None, "steps": None, "tolerance": None}
    if "tolerance" in given:
        preset.pop("patience", None)
    if "alpha" in given:
        preset["alpha_visits"] = 0.0
    if "epsilon" in given:
        preset["epsilon_min"] = min(preset["epsilon_min"], given["epsilon"])
    preset["epsilon"] = max(preset["epsilon"], given.get("epsilon_min", 0))
    return Settings(**(values | preset | dict(given)))


def _pairs(world: World) -> int:
    """The state-action pairs there are to learn."""
    states, actions = world.shape
    return actions * (int(world.model.live.sum()) if world.model else states)


def _auto(world: World, method: Method, given: Options) -> dict[str, Any]:
    if world.model is None:
        return _for_unknown(world, method, given.get("gamma", 0.99))
    model, pairs = world.model, _pairs(world)
    path = model.path or int(model.depth.max()) + 1
    gamma = given.get("gamma", _discount(model, path) if world.recipe.gamma is None else world.recipe.gamma)
    if method.memory == "episode":
        chosen = _for_returns(model, method, pairs, path, gamma)
    elif model.random or method.on_policy or method.memory == "twins":
        chosen = _for_random(model, method, pairs, path, gamma)
    else:
        chosen = _for_firm(model, pairs, path, gamma)
    if method.memory == "model":
        chosen["steps"] //= 5
    # Patience pays only over the whole budget. A user who sets α, or a smaller budget, keeps the brisk settings.
    patient = chosen | ({} if model.judged_by_wins else _against_traps(model, method, gamma, chosen["steps"]))
    if gamma == 1 and method.on_policy and method.memory == "none" and _steps_are_free(model):
        # Waiting would tie with winning. Plain means that rise from zero keep it behind.
        patient = chosen | {"alpha_visits": 1.0, "initial_q": 0.0} | _steady(0.1)
    if "alpha" not in given and "episodes" not in given and given.get("steps", MOST_STEPS) >= patient["steps"]:
        chosen = patient
    return {"gamma": gamma} | chosen | {"steps": min(chosen["steps"], MOST_STEPS)}


def _steps_are_free(model: Model) -> bool:
    """Whether some step costs nothing and none pays, in a world where moves go as meant."""
    return not model.slippery and model.running_rewards.max(initial=-1) == 0


def _discount(model: Model, path: int) -> float:
    """High enough for the goal to be felt from the start, and no higher: a long horizon learns slowly."""
    if path <= 6 and not model.slippery and len(model.start) <= 64:
        return 0.95
    return 0.99 if path <= 100 else 1 - 10.0 ** -math.ceil(math.log10(path))


def highest_value(model: Model, gamma: float) -> float:
    """No true value is above this. As a start, it makes every untried move look worth a try."""
    prize, income = model.final_rewards.max(initial=0), model.running_rewards.max(initial=0)
    return float(prize + income / max(1 - gamma, 0.001))


def _hope(model: Model, gamma: float) -> float:
    """A start for the table. At γ 1 only costs wear it off, so it counts a few coins and not a thousand."""
    return highest_value(model, gamma if gamma < 1 else 0.5)


def _fading(start: float, floor: float, episodes: float) -> dict[str, float]:
    """ε from `start` down to `floor` in about that many episodes, by a decay that is easy to read."""
    decay = 1 - float(f"{math.log(start / floor) / episodes:.0e}")
    return {"epsilon": start, "epsilon_min": floor, "epsilon_decay": round(decay, 12)}


def _round(steps: float) -> int:
    return int(float(f"{steps:.2g}"))


def _steady(epsilon: float) -> dict[str, float]:
    epsilon = float(f"{epsilon:.1g}")
    return {"epsilon": epsilon, "epsilon_min": min(epsilon, 0.01), "epsilon_decay": 1.0}


def _for_firm(model: Model, pairs: int, path: int, gamma: float) -> dict[str, Any]:
    """One try tells all about a move, so α is 1 and learning is over when the table stands still."""
    horizon = int(model.depth.max()) + 10
    chosen = {"alpha": 1.0, "tolerance": 1e-12, "patience": 100 * pairs, "steps": max(100 * horizon, 20_000) * pairs}
    if pairs <= 64 and path <= 6:
        # Small enough to find the goal by chance: from zero, value is seen to spread out from it.
        return chosen | _fading(1.0, 0.5, 700) | {"patience": 1000 * pairs}
    # Half a step's worth of extra hope, so that a mere hope can never tie exactly with a true value.
    hope, costs = _hope(model, gamma), np.abs(model.running_rewards)
    half_step = (hope * (1 - gamma) + (costs[costs > 0].min() if costs.any() else 0)) / 2
    chosen["initial_q"] = round(hope + float(half_step), 9)
    if horizon <= 40:
        return chosen | _steady(0.1)
    # Hope does the exploring. On a long way random moves are fatal, so they fade out.
    return chosen | _fading(float(f"{min(0.1, 1 / path):.1g}"), 1e-9, 2000) | {"epsilon_min": 0.0}


def _for_random(model: Model, method: Method, pairs: int, path: int, gamma: float) -> dict[str, Any]:
    """Luck, the world's or the method's own, has to average out: α falls with each try, over a generous budget."""
    steps = _round(max(20e6, min(220_000 * path * math.sqrt(pairs), 210_000 * pairs, max(550e6, 50_000 * pairs))))
    chosen = {
        "alpha": 1.0,
        "alpha_visits": float(np.clip(path**2 // 13, 50, 160)),
        "steps": steps,
        "initial_q": _hope(model, gamma),
    }
    if method.on_policy:
        return chosen | _fading(0.3, 0.02, steps / (20 * path))
    if not model.random:  # Double Q: each table must keep up with the other
        chosen |= {"alpha": 0.5, "alpha_visits": 0.0}
    return chosen | _steady(min(0.2, 3 / path))


def _for_returns(model: Model, method: Method, pairs: int, path: int, gamma: float) -> dict[str, Any]:
    """Whole returns are noisy even in a firm world, because the policy that earns them is."""
    steps = _round(np.clip(pairs * path * 10_000, 20e6, 50e6))
    if method.preferences:
        # A step in preference is α times a return, so α shrinks with the returns of a random walk.
        rewards = np.abs(model.reward) + model.noise
        running = rewards[model.possible & ~model.terminated].sum() / model.possible.sum()
        span = max(rewards[model.possible].max(), running / max(1 - gamma, 0.01), 0.1)
        return {"alpha": float(f"{0.1 / span:.1g}"), "steps": steps} | _steady(0.0)
    chosen = {"alpha": 1.0, "alpha_visits": 20.0, "steps": steps, "initial_q": _hope(model, gamma)}
    return chosen | _fading(0.5, 0.05, steps / (10 * path))


def _against_traps(model: Model, method: Method, gamma: float, steps: int) -> dict[str, Any]:
    """Where steps cost or there are other prizes, a near hole or coin beats a far goal that is seldom reached.

    A method that trusts its first tries settles for that, and never comes back to find out more.
    """
    rewards = model.reward[model.possible]
    prize = float(f"{max(rewards.max(), np.median(np.abs(rewards))) or np.abs(rewards).max() or 1:.1g}")
    if method.memory == "episode":
        return _curious(method, gamma, prize, steps)
    # High hopes that wear off slowly do the exploring, and no single fall can end them.
    hopeful = {"alpha_visits": 10_000.0, "initial_q": round(_hope(model, gamma) + prize, 9)}
    if method.on_policy and not model.random:  # it pays for each random move in its values, so it makes few
        return hopeful | {"alpha": 0.01} | _steady(0.001)
    if method.looks_ahead:  # but enough to give a move that was unlucky at first another chance
        return hopeful | {"alpha": 0.01, "alpha_visits": 3000.0, "steps": max(steps, 100_000_000)} | _steady(0.01)
    if method.on_policy:  # an expected target has less noise to average out
        return hopeful | {"alpha": 0.01, "alpha_visits": 5000.0, "steps": max(steps, 60_000_000)} | _steady(0.005)
    if method.memory == "twins":
        return hopeful | {"alpha": 0.02}
    if method.memory == "model" and model.random:  # each try brings ten replays, so α can fall sooner
        return {"alpha_visits": 10.0}
    if gamma == 1 and model.running_rewards.max(initial=0) > 0 and not model.random:
        return {"alpha": 0.5}  # values may grow for ever, and at α 1 standing still would keep level with the best move
    return {}


def _curious(method: Method, gamma: float, prize: float, steps: int) -> dict[str, Any]:
    """For the methods that learn from whole returns. At γ 1 an episode's bonuses all add up, so each is smaller."""
    chosen = {"curiosity": float(f"{prize * (6 if gamma < 1 else 1.5):.2g}"), "steps": max(steps, 60_000_000)}
    if method.preferences:
        return chosen | {"alpha": min(1.0, float(f"{0.02 / prize:.1g}"))}
    if gamma < 1:
        return chosen | {"alpha_visits": 20.0, "initial_q": 0.0} | _steady(0.08)
    return chosen | {"alpha_visits": 100.0, "initial_q": 0.0} | _steady(0.1)


def _for_unknown(world: World, method: Method, gamma: float) -> dict[str, Any]:
    """Without a model only the table's size is known, and every step costs a call to Python.

    The task may never end. Then an early error dies away only if α stays high for a good share of the horizon,
    and an ε that fades by episodes may never fade. Only a hand of Blackjack is known to be over at once.
    """
    steps = _round(np.clip(600 * _pairs(world), 400_000, 1_500_000))
    chosen = {"gamma": 0.99, "alpha": 1.0, "alpha_visits": 10.0, "steps": steps}
    if method.preferences:
        return chosen | {"alpha": 0.02, "alpha_visits": 0.0} | _steady(0.0)
    if isinstance(world.layout, BlackjackLayout):
        return chosen | _fading(1.0, 0.05 if method.on_policy else 0.3, steps / 100)
    # Taking the best of noisy values inflates them, and replays repeat that. A whole return needs no such patience.
    share = {"model": 0.05, "episode": 0.1}.get(
        method.memory, 1 if method.on_policy or method.memory == "twins" else 0.4
    )
    chosen["alpha_visits"] = float(max(5, round(share / max(1 - gamma, 0.005))))
    return chosen | (_fading(0.3, 0.05, steps / 100) if method.on_policy else _fading(1.0, 0.3, steps / 100))
