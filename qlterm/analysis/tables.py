"""Findings on a table from elsewhere whose numbers betray a fault in the program that made it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from qlterm.analysis.evidence import Evidence
from qlterm.analysis.exact import exact
from qlterm.analysis.finding import Finding, amount, percent
from qlterm.analysis.reading import SMALL, is_policy
from qlterm.analysis.values import EXACT, has_values, policy_is, start_again
from qlterm.errors import QltermError
from qlterm.learning.policies import is_allowed, prefers
from qlterm.learning.presets import highest_value
from qlterm.learning.run import Run
from qlterm.worlds.catalog import open_world
from qlterm.worlds.model import Floats
from qlterm.worlds.world import World


def without_a_model(run: Run) -> Finding | None:
    return None if run.masked else _same_rows(run.q, run.q)


def _same_rows(q: Floats, live: Floats) -> Finding | None:
    if len(live) < 3 or (live != live[0]).any() or not np.ptp(live[0]) or is_policy(q):
        return None
    return Finding(
        "same-rows", "alarm", f"All {len(q if (q == live[0]).all() else live):,} rows are the same.",
        "So it takes one action everywhere. In Python, [[0] * actions] * states makes many names for a single row, "
        "and so does dict.fromkeys. Make the table with np.zeros((states, actions)).",
    )  # fmt: skip


def same_rows(it: Evidence) -> Finding | None:
    q = it.run.q[it.model.live]
    if it.run.holds == "values" and len(q) > 2 and not np.ptp(values := q.max(axis=1)) and not it.optimal:
        detail = "So they say nothing of where to go, unless a goal is one step away."
        return Finding(
            "empty", "alarm", f"Every state has the same value, {amount(values[0])}.", detail, start_again(it)
        )
    finding = _same_rows(it.run.q, q) if it.run.holds == "q" else None
    return finding and replace(finding, mend=start_again(it))


def hardly_written(it: Evidence) -> Finding | None:
    """Few rows prefer any action. Where those rows are tells why."""
    q = it.run.q
    live = it.run.world.ever_live
    start = it.model.start > 0
    written = prefers(q)
    count = int((written & live).sum())
    if count > live.sum() / 5 or it.own.success or it.optimal or it.run.holds != "q" or is_policy(q):
        return None
    if written.any() and not count:
        return _written_endings(it)
    if count > start.sum() / 2 and not (written & ~start).any():
        return Finding(
            "start-only", "alarm", "Only the start's row was ever written to.",
            "Every other row is as it was made. That happens when the loop never moves on: look for a missing "
            "`state = next_state`.", start_again(it),
        )  # fmt: skip
    if count and (q == q.round()).all():
        return Finding(
            "whole-numbers", "alarm", "Nearly every row is blank, and all values are whole numbers.",
            "The table may have been an integer array, which cuts each update down to 0. Make it with "
            "np.zeros(shape), which holds floats.", start_again(it),
        )  # fmt: skip
    what = f"All but {count} of its rows are" if count else "The table is"
    return Finding(
        "empty", "alarm", f"{what} still blank: no action is preferred.",
        "Either the updates never reached the table, or the agent seldom found a reward. While a row is all zeros, "
        "np.argmax always picks action 0, which can keep it near the start. To break ties at random: "
        "rng.choice(np.flatnonzero(q[s] == q[s].max())).", start_again(it),
    )  # fmt: skip


def written_endings(it: Evidence) -> Finding | None:
    """Rows in which no move is ever made have changed, while others like them have not: so it is no random start."""
    written = prefers(it.run.q[~it.run.world.ever_live])
    return _written_endings(it) if written.any() and not written.all() and has_values(it) and not it.optimal else None


def _written_endings(it: Evidence) -> Finding:
    states = np.flatnonzero(~it.run.world.ever_live & prefers(it.run.q))
    goals = np.intersect1d(states, it.model.next_state[it.model.won & it.model.possible])
    state = it.run.world.label(int((goals if len(goals) else states)[0]))
    row = f"The goal's own row, {state}," if len(goals) else f"The row of state {state}"
    return Finding(
        "terminal-row", "alarm", f"{row} was written to, though no move is made from there.",
        "An update belongs in the row of the state that the move began in. Look for q[next_state] on the left of "
        "the update, for `state = next_state` before it, or for steps taken after an episode's end.", start_again(it),
    )  # fmt: skip


def other_ice(it: Evidence) -> Finding | None:
    other = None if it.optimal else on_other_ice(it.run.world)
    if other is None or other.model is None:
        return None
    there = exact(other.model, it.run.policy, min(it.gamma, 0.99), other.max_steps)
    if (
        not there.within(0.05)
        or (wins := there.success or 0) < it.own.success + 0.25
        or it.own.success > it.best.success / 2
    ):
        return None
    here, elsewhere = ("slippery", "firm") if it.model.slippery else ("firm", "slippery")
    return Finding(
        "other-ice", "alarm",
        f"This table suits the {elsewhere} world, where it wins {percent(wins)}; this one is {here}.",
        "It may have been trained with one setting of is_slippery and tested with the other. "
        "gym.make('FrozenLake-v1') is slippery unless you say otherwise, and the best ways differ.", start_again(it),
    )  # fmt: skip


def on_other_ice(world: World) -> World | None:
    """The slippery form of a firm world, or the other way round, where there is one that is quick to build."""
    if world.model and not world.model.hidden and world.recipe.env_id and world.shape[0] <= SMALL:
        with suppress(QltermError):
            return open_world(world, slippery=not world.model.slippery)
    return None


def impossible(it: Evidence) -> Finding | None:
    """Values that no policy at all could have."""
    q, model = it.run.q[it.model.live], it.model
    q = q.max(axis=1) if it.run.holds == "values" else q[is_allowed(q)]
    if model.noise.any() or not has_values(it):
        return None
    if it.gamma == 1 and model.running_rewards.max(initial=0) > 0:
        return None
    most, cost = highest_value(model, it.gamma), model.running_rewards.min(initial=0)
    least = model.final_rewards.min(initial=0) + (cost and (cost / (1 - it.gamma) if it.gamma < 1 else -np.inf))
    slack = EXACT * max(most, np.abs(model.final_rewards).max(initial=0), -cost)
    if q.max() > most + slack:
        claim = f"values above {amount(most)} are impossible here, and it holds {amount(q.max())}"
    elif q.min() < least - slack:
        claim = f"values below {amount(least)} are impossible here, and it holds {amount(q.min())}"
    else:
        return None
    why = (
        "No sum of this world's rewards comes to that. The table began with such values, or was learned with other "
        "rewards, or its update adds what it should not, such as the future of an episode that has ended."
    )
    if it.optimal:
        return Finding("impossible", "calm", f"{policy_is(it)}, but {claim}.", why)
    return Finding("impossible", "alarm", f"{claim.capitalize()}.", f"{why} Its policy {it.gap}.", start_again(it))


def inherited(it: Evidence) -> Finding | None:
    """For a run that went on from such a table. Its own hopes and curiosity are no fault."""
    run = it.run
    hopes = max(run.settings.initial_q, it.auto.initial_q, highest_value(it.model, it.gamma))
    return impossible(it) if run.steered and not run.has_bonus and run.q.max() > 2 * max(hopes, 0.5) else None
