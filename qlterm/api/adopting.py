"""Make a policy of somebody's own table: settle the order of its columns and its γ, and say what was assumed."""

from collections.abc import Sequence

import numpy as np

from qlterm.analysis.reading import better_order, fitting_gamma, from_values, is_policy, likeliest_order
from qlterm.analysis.tables import on_other_ice
from qlterm.api.policy import Policy
from qlterm.errors import QltermError
from qlterm.learning.run import Run
from qlterm.learning.settings import checked
from qlterm.storage.actions import Columns, action_named, spelled
from qlterm.storage.fitting import Fitted, Holds
from qlterm.worlds.layout import PlainLayout
from qlterm.worlds.model import Floats
from qlterm.worlds.world import World

USUAL_GAMMA = 0.99


class WhichOrderError(QltermError):
    """A table whose columns may not be in the world's order. `orders` are those to offer, the likeliest first."""

    def __init__(self, why: str, world: World, likely: Sequence[int] | None) -> None:
        actions = world.layout.actions
        usual = spelled(range(len(actions)), actions)
        self.why, self.orders = why, [spelled(likely, actions), usual] if likely else [usual]
        if likely:
            advice = f"Add --actions {self.orders[0]} if that is so; or, to score it as it is, --actions {usual}."
        else:
            advice = f"Name its columns in their order, as in --actions {usual}."
        super().__init__(f"{why} {advice}")


def adopt(table: Fitted, world: World, gamma: float | None = None) -> Policy:
    """Without `gamma`, it is the one that the table fits."""
    q, holds, notes = _as_q(table, world)
    if table.columns.guessed and holds != "values":
        _check_order(q, table.columns, world)
    if gamma is None:
        gamma = fitting_gamma(world.model, q, world.max_steps) if world.model else None
        notes.append(_on_gamma(gamma, holds, world))
    gamma = USUAL_GAMMA if gamma is None else checked({"gamma": gamma})["gamma"]
    if holds == "values" and world.model:
        q = from_values(world.model, table.numbers[:, 0], gamma)
    return Policy(Run(world, {"gamma": gamma, "initial_q": 0.0}, q), holds, notes)


def _as_q(table: Fitted, world: World) -> tuple[Floats, Holds, list[str]]:
    """A table whose best action in each row is the policy's; what it was made from; and notes on that."""
    numbers, model = table.numbers, world.model
    if table.holds == "values":
        if model is None:
            raise QltermError(f"The file holds state values. To act on them takes a model, and {world.name} has none.")
        note = "Read as state values. Its policy looks one step ahead of them."
        return from_values(model, numbers[:, 0], USUAL_GAMMA), "values", [note]
    if table.holds == "policy":
        gaps = int((model.live & ~table.listed).sum()) if model else 0
        first = world.layout.actions[0].name
        return (
            numbers,
            "policy",
            ["Read as a policy." + f" It has no action for {gaps:,} states: {first} is taken." * bool(gaps)],
        )
    if np.isinf(numbers).any():
        note = "It holds -inf, as for moves that are ruled out. So only its choice of actions is read, not its values."
        return np.eye(numbers.shape[1])[numbers.argmax(axis=1)], "policy", [note]
    if is_policy(numbers):
        return (
            numbers,
            "policy",
            ["Each row adds up to 1, so it is read as a policy. Its likeliest actions are scored."],
        )
    return numbers, "q", []


def _on_gamma(gamma: float | None, holds: Holds, world: World) -> str:
    if gamma is None:
        return f"γ {USUAL_GAMMA} is assumed" + (": the table fits none well." if world.model else ".")
    return f"The policy is optimal at γ {gamma:g}." if holds == "policy" else f"The values fit γ {gamma:g} best."


def _check_order(q: Floats, columns: Columns, world: World) -> None:
    """Refuse to guess where the header or the numbers say that the guess may be wrong."""
    usual = tuple(range(q.shape[1]))
    backed = bool(world.model and likeliest_order(world.model, q, world.max_steps) == usual)
    if not backed and (order := _other_order(q, world)):
        named = spelled(order, columns.actions)
        raise WhichOrderError(f"The table makes sense only if its actions are in the order {named}.", world, order)
    named_actions = [action_named(label, columns.actions) for label in columns.strange]
    contradicted = any(action not in (None, place) for place, action in enumerate(named_actions))
    if contradicted or (columns.strange and not backed and not isinstance(world.layout, PlainLayout)):
        header = ", ".join(label[:20] for label in columns.strange)
        raise WhichOrderError(f"The header ({header}) does not name this world's actions in known words.", world, None)


def _other_order(q: Floats, world: World) -> tuple[int, ...] | None:
    """The table may also be one for the same map with or without slip."""
    if world.model is None:
        return None
    if order := better_order(world.model, q, world.max_steps):
        return order
    other = on_other_ice(world)
    return better_order(other.model, q, other.max_steps) if other and other.model else None
