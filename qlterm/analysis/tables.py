"""Findings on a table that was learned elsewhere. There is no run to look into, only numbers."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from qlterm.analysis import design
from qlterm.analysis.evidence import Evidence, is_near
from qlterm.analysis.exact import exact
from qlterm.analysis.finding import Finding, Mend, amount, percent, scored
from qlterm.analysis.mends import afresh, offer
from qlterm.analysis.reading import LOOSE, SMALL, fitting_gamma, is_policy, on_its_way, reading_at
from qlterm.errors import QltermError
from qlterm.learning.presets import highest_value
from qlterm.learning.run import Run
from qlterm.worlds.catalog import open_world
from qlterm.worlds.model import Floats
from qlterm.worlds.world import World

EXACT = 0.01  # of the largest optimal value: an error that two decimals can cause
RIGHT = 0.05  # the relative error of values that count as learned


def _has_values(it: Evidence) -> bool:
    return not (it.run.method.preferences or is_policy(it.run.q))


def _mend(it: Evidence) -> Mend | None:
    return None if it.optimal else offer(it, afresh(it.run))


def without_a_model(run: Run) -> Finding | None:
    return _same_rows(run.q, run.q) or against_the_book(run)


def against_the_book(run: Run) -> Finding | None:
    """Blackjack has no model here, but its best return is well known."""
    if (run.world.recipe.env_id, run.world.recipe.args) != ("Blackjack-v1", {}):
        return None
    return Finding(
        "blackjack", "calm", "For comparison: the best play returns −0.043, and random play about −0.39.",
        "The house always wins a little. A table that does worse than random play may have its columns swapped: "
        "0 is stick, and 1 is hit.",
    )  # fmt: skip


def _same_rows(q: Floats, live: Floats) -> Finding | None:
    if len(live) < 3 or (live != live[0]).any() or not np.ptp(live[0]) or is_policy(q):
        return None
    return Finding(
        "same-rows", "alarm", f"All {len(q if (q == live[0]).all() else live):,} rows are the same.",
        "So it takes one action everywhere. In Python, [[0] * actions] * states makes many names for a single row, "
        "and so does dict.fromkeys. Make the table with np.zeros((states, actions)).",
    )  # fmt: skip


def same_rows(it: Evidence) -> Finding | None:
    finding = _same_rows(it.run.q, it.run.q[it.model.live])
    return finding and replace(finding, mend=_mend(it))


def hardly_written(it: Evidence) -> Finding | None:
    """Few rows prefer any action. Where those rows are tells why."""
    q, live, start = it.run.q, it.model.live, it.model.start > 0
    written = np.ptp(q, axis=1) > 0
    count = int((written & live).sum())
    if count > live.sum() / 5 or it.own.success or it.optimal or not _has_values(it):
        return None
    if written.any() and not count:
        return _written_endings(it)
    if count > start.sum() / 2 and not (written & ~start).any():
        return Finding(
            "start-only", "alarm", "Only the start's row was ever written to.",
            "Every other row is as it was made. That happens when the loop never moves on: look for a missing "
            "`state = next_state`.", _mend(it),
        )  # fmt: skip
    if count and (q == q.round()).all():
        return Finding(
            "whole-numbers", "alarm", "Nearly every row is blank, and all values are whole numbers.",
            "The table may have been an integer array, which cuts each update down to 0. Make it with "
            "np.zeros(shape), which holds floats.", _mend(it),
        )  # fmt: skip
    what = f"All but {count} of its rows are" if count else "The table is"
    return Finding(
        "empty", "alarm", f"{what} still blank: no action is preferred.",
        "Either the updates never reached the table, or the agent seldom found a reward. While a row is all zeros, "
        "np.argmax always picks action 0, which can keep it near the start. To break ties at random: "
        "rng.choice(np.flatnonzero(q[s] == q[s].max())).", _mend(it),
    )  # fmt: skip


def written_endings(it: Evidence) -> Finding | None:
    """Rows in which no move is ever made have changed, while others like them have not: so it is no random start."""
    written = np.ptp(it.run.q[~it.model.live], axis=1) > 0
    return _written_endings(it) if written.any() and not written.all() and _has_values(it) and not it.optimal else None


def _written_endings(it: Evidence) -> Finding:
    states = np.flatnonzero(~it.model.live & (np.ptp(it.run.q, axis=1) > 0))
    goals = np.intersect1d(states, it.model.next_state[it.model.won & it.model.possible])
    state = it.run.world.numbering.label(int((goals if len(goals) else states)[0]))
    row = f"The goal's own row, {state}," if len(goals) else f"The row of state {state}"
    return Finding(
        "terminal-row", "alarm", f"{row} was written to, though no move is made from there.",
        "An update belongs in the row of the state that the move began in. Look for q[next_state] on the left of "
        "the update, for `state = next_state` before it, or for steps taken after an episode's end.", _mend(it),
    )  # fmt: skip


def other_ice(it: Evidence) -> Finding | None:
    other = None if it.optimal else on_other_ice(it.run.world)
    if other is None or other.model is None:
        return None
    there = exact(other.model, it.run.q, min(it.gamma, 0.99), other.max_steps)
    if not there.within(0.05) or there.success < it.own.success + 0.25 or it.own.success > it.best.success / 2:
        return None
    here, elsewhere = ("slippery", "firm") if it.model.slippery else ("firm", "slippery")
    return Finding(
        "other-ice", "alarm",
        f"This table suits the {elsewhere} world, where it wins {percent(there.success)}; this one is {here}.",
        "It may have been trained with one setting of is_slippery and tested with the other. "
        "gym.make('FrozenLake-v1') is slippery unless you say otherwise, and the best ways differ.", _mend(it),
    )  # fmt: skip


def on_other_ice(world: World) -> World | None:
    """The slippery form of a firm world, or the other way round, where there is one that is quick to build."""
    if world.model and world.recipe.env_id and world.shape[0] <= SMALL:
        with suppress(QltermError):
            return open_world(world, slippery=not world.model.slippery)
    return None


def impossible(it: Evidence) -> Finding | None:
    """Values that no policy at all could have."""
    q, model = it.run.q[it.model.live], it.model
    if model.noise.any() or not _has_values(it):
        return None
    if it.gamma == 1 and model.running_rewards.max(initial=0) > 0:
        return None
    most, cost = highest_value(model, it.gamma), model.running_rewards.min(initial=0)
    least = model.final_rewards.min(initial=0) + (cost and (cost / (1 - it.gamma) if it.gamma < 1 else -np.inf))
    slack = 0.05 * max(most, np.abs(model.final_rewards).max(initial=0), -cost)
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
        return Finding("impossible", "calm", f"The policy is optimal, but {claim}.", why)
    return Finding("impossible", "alarm", f"{claim.capitalize()}.", f"{why} Its policy {it.gap}.", _mend(it))


def inherited(it: Evidence) -> Finding | None:
    """For a run that went on from such a table. Its own hopes and curiosity are no fault."""
    run = it.run
    hopes = max(run.settings.initial_q, it.auto.initial_q, highest_value(it.model, it.gamma))
    return impossible(it) if run.steered and not run.settings.curious and run.q.max() > 2 * max(hopes, 0.5) else None


def right_values(it: Evidence) -> Finding | None:
    """Values that are right, for the optimum or for an explorer, or right but for one factor."""
    if not _has_values(it) or it.solution.unbounded:
        return None
    if _largest_error(it) <= EXACT * np.abs(it.solution.q).max():
        line = f"These are the optimal values for γ {it.gamma:g}"
        if it.optimal:
            detail = f"None is off by more than {amount(_largest_error(it), 2)}, and the greedy policy is optimal."
            return Finding("exact", "good", f"{line}: it scores {scored(it.model, it.own)}.", detail)
        return Finding(
            "exact-but-tied", "calm", f"{line}, but they tie, and its policy falls short.",
            f"Taking the first of each row's best actions, it {it.gap}. Moves that waste time are worth as much as "
            "the best here, or within the table's precision. A lower γ tells them apart.",
        )  # fmt: skip
    found = reading_at(it.model, it.run.q, it.gamma)
    if found.epsilon and found.error < LOOSE:
        own, best = it.while_exploring(found.epsilon)
        if is_near(own, best, RIGHT):
            return Finding(
                "sarsa", "good", f"A sound on-policy table, as SARSA learns it with γ {it.gamma:g} and ε near "
                f"{found.epsilon:g}.",
                f"Its values are within {percent(found.error)} of those of an agent that goes on exploring. To such an "
                f"agent its policy is worth {amount(own.value)}, and the best one {amount(best.value)}. Without "
                f"exploring it scores {scored(it.model, it.own)}, and the optimum {scored(it.model, it.best)}.",
            )  # fmt: skip
    if it.optimal and abs(found.scale - 1) > 0.1 and found.error < RIGHT:
        factor = "half of" if abs(found.scale - 0.5) < 0.02 else f"{amount(found.scale, 2)} times"
        return Finding(
            "scaled", "calm", f"The policy is optimal, but the values are {factor} what they should be.",
            f"But for that factor they fit γ {it.gamma:g}. Look for rewards that were scaled, or for a table that was "
            "divided, summed or normalised after training.",
        )  # fmt: skip
    return None


def optimal_policy(it: Evidence) -> Finding | None:
    """With values that are not all right."""
    finding, q = design.optimal(it), it.run.q
    if finding is None or not _has_values(it) or it.solution.unbounded:
        return finding
    way, error = on_its_way(it.model, q), amount(_largest_error(it), 2)
    own, ideal = q.max(axis=1)[way], it.solution.q.max(axis=1)[way]
    if np.linalg.norm(own - ideal) <= RIGHT * np.linalg.norm(ideal):
        return Finding(
            "right-on-its-way", "good", f"The policy is optimal for γ {it.gamma:g}, and its values are about right.",
            f"Those of the moves that it makes are, within {percent(RIGHT)} on the whole. Others are off by up to "
            f"{error}, as is usual: a learner seldom tries them. {finding.line}",
        )  # fmt: skip
    other = fitting_gamma(it.model, q, it.limit)
    if other not in (None, it.gamma) and reading_at(it.model, q, other).doubt < RIGHT:
        line = f"The policy is optimal, but the values are those for γ {other:g}, not {it.gamma:g}."
    else:
        line = f"The policy is optimal, but the values are off by up to {error} at γ {it.gamma:g}."
    start = it.model.start
    return Finding(
        "wrong-values", "calm", line,
        f"It takes the start to be worth {amount(start @ q.max(axis=1))}, and that is worth {amount(it.best.value)}. "
        "Arrows often settle long before the numbers do.",
    )  # fmt: skip


def short(it: Evidence) -> Finding:
    detail = f"Of its arrows, {it.wrong_arrows:,} differ from an optimal policy's at γ {it.gamma:g}."
    if _has_values(it) and not it.solution.unbounded:
        detail += f" Its values are off by up to {amount(_largest_error(it), 2)}."
    detail += " The table alone does not tell whether it had too little training or a faulty update."
    if it.loops:
        line = f"The greedy policy goes round in a loop: {percent(it.own.cut)} of its episodes time out."
        return Finding("loop", "alarm", line, detail, _mend(it))
    return Finding("short", "calm", f"It {it.gap}; wrong arrows: {it.wrong_arrows}.", detail, _mend(it))


def _largest_error(it: Evidence) -> float:
    return float(np.abs(it.run.q - it.solution.q)[it.model.live].max())


CHECKS = (same_rows, hardly_written, right_values, written_endings, other_ice, impossible, optimal_policy, short)
