"""Make a policy of somebody's own table: settle the order of its columns and its γ, and say what was assumed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qlterm.analysis.orders import better_axes, better_order, hits_high_and_sticks_low, likeliest_order
from qlterm.analysis.reading import fitting_gamma, from_values, is_policy
from qlterm.analysis.tables import on_other_ice
from qlterm.api.policy import Policy
from qlterm.errors import QltermError
from qlterm.learning.options import checked
from qlterm.learning.policies import greedy
from qlterm.learning.presets import USUAL_GAMMA
from qlterm.learning.run import Run
from qlterm.learning.settings import MOST
from qlterm.learning.standing import Holds
from qlterm.storage.actions import Columns, action_named, spelled
from qlterm.storage.fitting import Fitted
from qlterm.words import counted
from qlterm.worlds.layouts import PlainView
from qlterm.worlds.model import Floats
from qlterm.worlds.views import BlackjackView
from qlterm.worlds.world import World


class WhichOrderError(QltermError):
    """A table whose columns may not be in the world's order. `orders` are those to offer, the likeliest first."""

    def __init__(self, why: str, world: World, likely: Sequence[int] | None) -> None:
        actions = world.view.actions
        usual = spelled(range(len(actions)), actions)
        self.why, self.orders = why, [spelled(likely, actions), usual] if likely else [usual]
        if likely:
            advice = f"Add --actions {self.orders[0]} if that is so; or, to score it as it is, --actions {usual}."
        else:
            advice = f"Name its columns in their order, as in --actions {usual}."
        super().__init__(f"{why} {advice}")


def adopt(table: Fitted, world: World, gamma: float | None = None) -> Policy:
    """Without `gamma`, it is the one that the table fits. In a world that changes, it stands in the last map."""
    world = world.pinned().at(MOST)
    q, holds, note = _as_q(table, world, USUAL_GAMMA)
    notes = [note, _on_gaps(table, world)]
    model = world.model if world.model and world.model.allowed.all() else None  # no fit allows for -inf
    for part in (table, table.policy) if model or not world.model else ():
        if part and part.columns.guessed and part.holds != "values":
            _check_order(_as_q(part, world, USUAL_GAMMA)[0], part.columns, world)
    if gamma is None:
        values = _as_q(replace(table, policy=None), world, USUAL_GAMMA)[0] if table.policy else q
        gamma = fitting_gamma(model, values, world.max_steps) if model else None
        notes.append(_on_gamma(gamma, holds, model is not None))
    gamma = USUAL_GAMMA if gamma is None else checked({"gamma": gamma})["gamma"]
    if holds == "values":
        q = _as_q(table, world, gamma)[0]
    return Policy(Run(world, {"gamma": gamma, "initial_q": 0.0}, q, holds), [note for note in notes if note])


def _as_q(table: Fitted, world: World, gamma: float) -> tuple[Floats, Holds, str]:
    """A table whose best action in each row is the policy's; what it was made from; and a note on that."""
    numbers = table.numbers
    model = world.model
    beside = table.policy.numbers if table.policy else None
    if table.holds == "values" and model:
        note = "Its policy looks one step ahead of them." if beside is None else "The policy beside them is scored."
        return from_values(model, numbers[:, 0], gamma, beside), "values", f"Read as state values. {note}"
    if table.holds == "values" and beside is None:
        raise QltermError(f"The file holds state values. To act on them takes a model, and {world.name} has none.")
    if table.holds != "q":
        return numbers if beside is None else beside, "policy", "Read as a policy."
    if np.isinf(numbers).any() and not (model and np.array_equal(np.isfinite(numbers), model.allowed)):
        note = "It holds -inf, as for moves that are ruled out. So only its choice of actions is read, not its values."
        return greedy(numbers), "policy", note
    if is_policy(numbers):
        return numbers, "policy", "Each row adds up to 1, so it is read as a policy. Its likeliest actions are scored."
    if beside is not None and (count := int(((beside > 0) & (numbers < numbers.max(axis=1, keepdims=True))).sum())):
        return (
            numbers,
            "q",
            f"The Q-table is scored. The policy beside it takes a worse action in {counted(count, 'state')}.",
        )
    return numbers, "q", ""


def _on_gaps(table: Fitted, world: World) -> str:
    needed = world.model.live if world.model else np.isin(range(world.shape[0]), world.view.listed(world.shape[0]))
    gaps = int((needed & ~(table.policy or table).listed).sum())
    if not gaps:
        return ""
    what = (
        "count as 0"
        if table.holds == "values" and not table.policy
        else f"get the action {world.view.actions[0].name.removeprefix('action ')}"
    )
    return f"The file leaves out {gaps:,} of {needed.sum():,} states, which {what}."


def _on_gamma(gamma: float | None, holds: Holds, tried: bool) -> str:
    if gamma is None:
        return f"γ {USUAL_GAMMA} is assumed" + (": the table fits none well." if tried else ".")
    return f"The policy is optimal at γ {gamma:g}." if holds == "policy" else f"The values fit γ {gamma:g} best."


def _check_order(q: Floats, columns: Columns, world: World) -> None:
    """Refuse to guess where the header or the numbers say that the guess may be wrong."""
    usual = tuple(range(q.shape[1]))
    backed = bool(world.model and likeliest_order(world.model, q, world.max_steps) == usual)
    if not backed and (order := _other_order(q, world)):
        named = spelled(order, columns.actions)
        raise WhichOrderError(f"The table makes sense only if its actions are in the order {named}.", world, order)
    if not backed and world.model and (axes := better_axes(world.model, q, world.max_steps, world.view.shape)):
        cube = f"q.reshape({world.view.shape[0]}, {world.view.shape[1]}, {q.shape[1]}).transpose{axes}"
        raise QltermError(
            f"The table makes sense only with its axes in another order, as when x comes before y. Save {cube}. "
            f"Or, to score it as it is, add --actions {spelled(usual, columns.actions)}."
        )
    named_actions = [action_named(label, columns.actions) for label in columns.strange]
    contradicted = any(action not in (None, place) for place, action in enumerate(named_actions))
    if contradicted or (columns.strange and not backed and not isinstance(world.view, PlainView)):
        header = ", ".join(label[:20] for label in columns.strange)
        raise WhichOrderError(f"The header ({header}) does not name this world's actions in known words.", world, None)


def _other_order(q: Floats, world: World) -> tuple[int, ...] | None:
    """The table may also be one for the same map with or without slip."""
    if isinstance(world.view, BlackjackView):
        return (1, 0) if hits_high_and_sticks_low(q) else None
    if world.model is None:
        return None
    if order := better_order(world.model, q, world.max_steps):
        return order
    other = on_other_ice(world)
    return better_order(other.model, q, other.max_steps) if other and other.model else None
