"""A fixed policy, from whatever a user names one by: "random", a file, a `Policy`, or an array."""

import os
from typing import Any

import numpy as np

from qlterm.analysis.answers import Solved
from qlterm.analysis.reading import is_policy
from qlterm.api.policy import Policy
from qlterm.errors import QltermError
from qlterm.learning.policies import at_random, chances
from qlterm.learning.prediction import POLICY, Given
from qlterm.learning.presets import USUAL_GAMMA
from qlterm.worlds.catalog import Source
from qlterm.worlds.matrices import numbers
from qlterm.worlds.model import Bools, Floats
from qlterm.worlds.world import World


def as_option(policy: Any, world: World) -> dict[str, Any]:
    """Only the command line and Python lead here, so no visitor can name a file."""
    if policy is None:
        return {}
    if isinstance(policy, Given):
        return {"policy": policy}
    if isinstance(policy, str) and policy.strip().lower() in POLICY.choices:
        return {"policy": policy.strip().lower()}
    allowed = world.model.allowed if world.model else np.ones(world.shape, bool)
    return {"policy": Given.of(chances_of(policy, world, allowed))}


def chances_of(policy: Any, world: Source, allowed: Bools) -> Floats:
    """`allowed` has the moves that are, by state and action."""
    if isinstance(policy, str) and policy.strip().lower() == "random":
        return at_random(allowed)
    if isinstance(policy, str | os.PathLike):
        from qlterm.api.loading import load

        policy = load(policy, world, gamma=USUAL_GAMMA)
    if isinstance(policy, Policy):
        run = policy.run
        stated = np.maximum(run.q, 0)
        sure = ~stated.any(axis=1, keepdims=True) | (not (run.imported and run.holds == "policy" and is_policy(stated)))
        table = np.where(sure, run.chances(), stated / stated.sum(axis=1, keepdims=True).clip(1e-300))
    else:
        table = numbers(policy.policy if isinstance(policy, Solved) else policy, "policy")
    if table.shape == allowed.shape[:1] and np.isin(table, range(allowed.shape[1])).all():
        table = chances(table.astype(int), allowed.shape[1])
    if table.shape != allowed.shape or not (table.min() >= 0 and np.allclose(table.sum(axis=1), 1, atol=1e-5)):
        raise QltermError(
            f"A policy here is an action from 0 to {allowed.shape[1] - 1} for each of {len(allowed):,} states, or a "
            "row of chances for each, which sums to 1."
        )
    if (barred := (table > 0) & ~allowed).any():
        raise QltermError(
            "The policy takes action {1} in state {0}, which is ruled out.".format(*np.argwhere(barred)[0])
        )
    return np.asarray(table / table.sum(axis=1, keepdims=True), np.float64)
