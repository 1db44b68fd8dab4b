"""Work a world's values out from its model, and make a world an environment to code against."""

from typing import Any, Unpack

import gymnasium

from qlterm.analysis.answers import Solved, answer
from qlterm.analysis.audit import open_audited
from qlterm.api.fixed import chances_of
from qlterm.api.policy import File, Policy
from qlterm.api.progress import progress_line
from qlterm.api.signatures import with_world_options
from qlterm.errors import QltermError
from qlterm.learning.options import checked
from qlterm.learning.presets import USUAL_GAMMA
from qlterm.schema import check_range
from qlterm.worlds.catalog import Source, open_world
from qlterm.worlds.mdp import MDP
from qlterm.worlds.options import WorldOptions
from qlterm.worlds.world import GRID
from qlterm.worlds.wrapping import Env

MOST_SWEEPS = 10_000_000


@with_world_options
def solve(
    world: Source,
    gamma: float | None = None,
    tolerance: float = 1e-6,
    *,
    policy: Policy | File | Any = None,
    sweeps: int | None = None,
    progress: bool | None = None,
    **options: Unpack[WorldOptions],
) -> Solved:
    """The optimal values and policy of an `MDP`, or of any world with a model: `.q`, `.v` and `.policy`.

    gamma: by default the world file's own, or else 0.99.
    tolerance: no value of `v` is further off than this. If that cannot be guaranteed, it is an error.
    policy: give its values in place of the optimal ones. It is "random", a `Policy`, a file, an action for each
        state, or the chance of each action in each state.
    sweeps: give the values after that many synchronous sweeps from zero.
    """
    if type(world) is MDP and not options and not isinstance(policy, Policy):  # it may be larger than a table can be
        model, usual = world.model, None
    else:
        world = open_audited(world, **options)
        if world.model is None:
            raise QltermError(f"{world.title} has no model, so it cannot be solved; train on it. {world.note}".strip())
        model, usual = world.model, world.recipe.gamma
    gamma = checked({"gamma": gamma}).get("gamma", USUAL_GAMMA if usual is None else usual)
    check_range("tolerance", tolerance, 1e-300, 1e300)
    if sweeps is not None:
        check_range("sweeps", sweeps, 0, MOST_SWEEPS)
        if sweeps % 1:
            raise QltermError(f"sweeps must be a whole number, not {sweeps}.")
    given = None if policy is None else chances_of(policy, world, model.allowed)
    with progress_line("solving", progress):
        return answer(model, gamma, tolerance, given, None if sweeps is None else int(sweeps))


@with_world_options
def make(world: Source, **options: Unpack[WorldOptions]) -> Env:
    """Any world as a Gymnasium environment, with its step limit: a map, a world file, a built-in name or an `MDP`."""
    for name in ("bins", "ranges", "action_mask", "reset_options"):
        if options.get(name) is not None:
            raise QltermError(f"{name} is for qlterm's own learners; the environment that make gives is as it comes.")
    made = open_world(world, **options)
    if made.changes:  # where no run counts the steps, it must do so itself
        made = open_world(gymnasium.make(GRID, **made.recipe.args), max_steps=made.max_steps)
    return gymnasium.wrappers.TimeLimit(made.env, made.max_steps)
