"""What each ending is worth from each start by the shortest way, if no move slips and nothing is picked up on it.

That is arithmetic which a player could do by hand. It is not what a penguin will learn.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qlterm.game.judging import Squad
from qlterm.game.walkers import WON

MOST_STARTS = 4


class Offer(NamedTuple):
    """One ending, from one start."""

    steps: int
    worth: float


def offers(squad: Squad) -> dict[str, list[Offer | None]]:
    """By the ending's name, and then by start. None where there is no way."""
    model, view = squad.model, squad.world.view
    starts, gamma = np.flatnonzero(model.start), squad.untrained.settings.gamma
    if len(starts) > MOST_STARTS or model.intended is None:
        return {}
    meant = np.isin(np.arange(len(model.reward)), model.intended)
    leaves = model.by_outcome(np.arange(model.shape[0]))
    found: dict[str, list[Offer | None]] = {}
    for number, start in enumerate(starts):
        depth = replace(model, start=1.0 * (np.arange(model.shape[0]) == start)).reach(meant & ~model.terminated)
        for ending in np.flatnonzero(meant & model.terminated & ~squad.falling & (depth[leaves] >= 0)):
            before, arrival = int(depth[leaves[ending]]), int(model.next_state[ending])
            on_the_way = squad.draft.step_reward * sum(gamma**step for step in range(before))
            offer = Offer(before + 1, on_the_way + gamma**before * float(model.reward[ending]))
            name = WON if model.won[ending] else view.tile(*view.spot(arrival), arrival).label
            its = found.setdefault(name, [None] * len(starts))
            its[number] = min(offer, its[number] or offer)
    return dict(sorted(found.items()))
