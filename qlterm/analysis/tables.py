"""Findings on a table that was learned elsewhere, where there is no run to read evidence from."""

from contextlib import suppress

import numpy as np

from qlterm.analysis.exact import exact
from qlterm.analysis.finding import Evidence, Finding, Mend, percent
from qlterm.errors import QltermError
from qlterm.learning.presets import highest_value
from qlterm.learning.run import Run
from qlterm.worlds.catalog import open_world

AFRESH = Mend("start again with auto", afresh=True)
QUICK = 5000  # states; a larger world takes too long to build a second time


def empty(it: Evidence) -> Finding | None:
    q = it.run.q[it.model.live]
    learned = int((np.ptp(q, axis=1) > 0).sum())
    if learned > len(q) / 5 or it.own.success:
        return None
    if learned and (q == q.round()).all():
        return Finding(
            "whole-numbers", "alarm", "Nearly every value is 0, and all are whole numbers.",
            "The table seems to have been an integer array, which cuts each update down to 0. Make it with "
            "np.zeros(shape), which holds floats.", AFRESH,
        )  # fmt: skip
    what = f"All but {learned} of its rows are" if learned else "The table is"
    return Finding(
        "empty", "alarm", f"{what} still blank: its agent {'seldom' if learned else 'never'} saw a reward.",
        "More episodes will hardly help. While a row is all zeros, np.argmax always picks action 0, so the agent "
        "stays near the start. Break ties at random: rng.choice(np.flatnonzero(q[s] == q[s].max())). Starting the "
        "table at 1, or letting ε decay more slowly, helps too.", AFRESH,
    )  # fmt: skip


def other_ice(it: Evidence) -> Finding | None:
    world, slippery = it.run.world, it.model.slippery
    if world.recipe.env_id is None or world.shape[0] > QUICK:
        return None
    with suppress(QltermError):  # not every world has a switch for slip
        other = open_world(world, slippery=not slippery)
        if other.model and (there := exact(other.model, it.run.q, it.run.settings.gamma, other.max_steps)).within(0.05):
            here, elsewhere = ("slippery", "firm") if slippery else ("firm", "slippery")
            return Finding(
                "other-ice", "alarm",
                f"This table suits the {elsewhere} world, where it wins {percent(there.success)}; this one is {here}.",
                "It seems to have been trained with one setting of is_slippery and tested with the other. "
                "gym.make('FrozenLake-v1') is slippery unless you say otherwise, and the best ways differ.", AFRESH,
            )  # fmt: skip
    return None


def impossible(it: Evidence) -> Finding | None:
    run = it.run
    highest, most = float(run.q.max()), highest_value(it.model, run.settings.gamma)
    if not run.steered or run.method.preferences or it.model.noise.any():
        return None
    if highest <= 2 * max(most, run.settings.initial_q, 0.5):
        return None
    return Finding(
        "impossible", "alarm", f"The table holds {highest:.3g}, but nothing here can be worth more than {most:.3g}.",
        "It was learned with other rewards, or by an update that is wrong. Such values take far longer to wear "
        "away than a new table takes to learn.", AFRESH,
    )  # fmt: skip


def against_the_book(run: Run) -> Finding | None:
    """Blackjack has no model here, but its best return is well known."""
    if (run.world.recipe.env_id, run.world.recipe.args) != ("Blackjack-v1", {}):
        return None
    return Finding(
        "blackjack", "calm", "For comparison: the best play returns −0.043, and random play about −0.39.",
        "The house always wins a little. A table that does worse than random play may have its columns swapped: "
        "0 is stick, and 1 is hit.",
    )  # fmt: skip
