"""How far a run that follows a fixed policy is from that policy's true values."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qlterm.analysis.answers import answer
from qlterm.analysis.finding import Finding, amount
from qlterm.errors import QltermError
from qlterm.learning.run import Run
from qlterm.worlds.model import Floats, Model

CLOSE = 0.02  # of the largest true value: an error below this is good


class Premises(NamedTuple):
    """All that true values depend on."""

    model: Model
    gamma: float
    chances: bytes
    anywhere: bool  # episodes start in any state

    @classmethod
    def of(cls, run: Run) -> "Premises | None":
        if not (run.predicts and run.world.model):
            return None
        return cls(run.world.model, run.settings.gamma, run.chances().tobytes(), run.settings.starts == "exploring")


@lru_cache(maxsize=8)
def true_values(premises: Premises | None) -> Floats | None:
    """NaN for a state that the policy never acts in. None if they cannot be had, as when they are unbounded."""
    if premises is None:
        return None
    model, chances = premises.model, np.frombuffer(premises.chances).reshape(premises.model.shape)
    start = model.live / model.live.sum() if premises.anywhere else model.start
    reached = replace(model.under(chances), start=start).live
    try:
        values = answer(model, premises.gamma, 1e-6 * max(1, np.abs(model.reward).max()), chances).v
    except QltermError:
        return None
    return np.where(reached, values, np.nan) if np.isfinite(values[reached]).all() else None


def root_mean_square(values: Floats, truth: Floats) -> float:
    return float(np.sqrt(np.nanmean((values - truth) ** 2)))


def judge_prediction(run: Run) -> Finding | None:
    """Nothing is said while it trains: the curve shows it."""
    if not run.ending or not run.world.model:
        return None
    if (truth := true_values(Premises.of(run))) is None:
        why = "Where a policy can go on for ever with rewards, its values at γ 1 are unbounded. A lower γ bounds them."
        return Finding("prediction", "alarm", f"At γ {run.settings.gamma:g} the true values cannot be worked out.", why)
    values = run.q.max(axis=1)
    error, worst = root_mean_square(values, truth), int(np.nanargmax(np.abs(values - truth)))
    low, high = (amount(round(float(end), 9)) for end in (np.nanmin(truth), np.nanmax(truth)))
    return Finding(
        "prediction",
        "good" if error <= CLOSE * np.nanmax(np.abs(truth)) else "calm",
        f"Its values are off by {amount(error, 2)}; the true ones run from {low} to {high}.",
        f"That is the root mean square over the states that the policy reaches. State {run.world.label(worst)} is "
        f"furthest off: {amount(values[worst])} for a true {amount(truth[worst])}, after "
        f"{run.visits[worst].sum():,} visits.",
    )
