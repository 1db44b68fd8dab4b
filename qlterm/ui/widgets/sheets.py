"""The table's other forms, for where a column for each action would say nothing, or would not fit."""

import math
from collections.abc import Callable
from typing import NamedTuple

from qlterm.lab.frame import Frame, Portrait
from qlterm.ui.lines import compact, fixed
from qlterm.worlds.views import LineView, LotsView

MANY = 8  # actions


class Column(NamedTuple):
    """Its heading, what a state has in it, and what that means."""

    name: str
    text: Callable[[int], str]
    meaning: str
    changes: bool = False  # an update is pointed out in this one


def is_summed_up(world: Portrait) -> bool:
    return world.shape[1] > MANY and isinstance(world.view, LineView | LotsView)


def sheet_of(frame: Frame) -> list[Column]:
    """Empty for the usual table."""
    scene, truth = frame.scene, frame.truth
    if not (scene.by_state or is_summed_up(frame.world)):
        return []
    values, actions = scene.values, frame.world.view.actions
    value = Column(
        "value", lambda state: fixed(values[state], 6), "The reward that is expected from this state on.", True
    )
    if not scene.by_state:
        best = Column(
            "best move",
            lambda state: actions[scene.policy[state]].name * bool(scene.known[state]),
            "What it would do here.",
        )
        return [best, value]
    visits = Column("visits", lambda state: compact(frame.progress.visits[state].sum()), "Moves made from this state.")
    if truth is None:
        return [value, visits]
    exact = "What this state is really worth under the policy, by the rules. The agent never sees it."
    return [
        value,
        Column("true", lambda state: "–" if math.isnan(truth[state]) else fixed(truth[state], 6), exact),
        visits,
    ]
