"""Go on from a policy, a file or an array."""

from typing import Any

import numpy as np

from qlterm.analysis.audit import open_audited
from qlterm.api.edges import adopt_anywhere
from qlterm.api.fixed import as_option
from qlterm.api.loading import open_policy
from qlterm.api.policy import File, Policy, moved, placed
from qlterm.storage.actions import Names
from qlterm.storage.tables import Table
from qlterm.worlds.catalog import Source
from qlterm.worlds.model import Floats
from qlterm.worlds.names import DEFAULT
from qlterm.worlds.options import WorldOptions


def resumed(
    resume: Policy | File | Floats,
    world: Source | None,
    actions: Names | None,
    for_world: WorldOptions,
    learning: dict[str, Any],
    fixed: Any,
) -> Policy:
    """A policy of its own, with the options applied. `fixed` is the option `policy`, as it was given."""
    if isinstance(resume, np.ndarray):
        place = open_audited(DEFAULT if world is None else world, **for_world)
        stored = adopt_anywhere(Table(resume), place, for_world, actions, learning.get("gamma"))
        place = stored.world
    elif isinstance(resume, Policy):
        stored, place = resume, placed(resume, world, for_world)
    else:
        stored, place = open_policy(resume, world, for_world, learning.get("gamma"), actions)
    learning |= as_option(fixed, place)
    if place.is_like(stored.world):
        policy = moved(stored, place)
        if learning:
            policy.run.retune(learning)
    else:  # as after an edit of the map: the table and the history stay, and the preset chooses afresh
        policy = Policy(stored.run.copy())
        policy.run.retune(learning, place)
    return policy
