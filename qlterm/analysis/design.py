"""Findings on the world itself, and on a policy that is the best in it: what the rewards really ask for."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from qlterm.analysis.evidence import NEAR, Evidence
from qlterm.analysis.exact import solve, towards_a_goal
from qlterm.analysis.finding import Finding, Mend, amount, percent, scored
from qlterm.analysis.mends import afresh, offer
from qlterm.analysis.scoring import Score, score
from qlterm.analysis.solver import iterate
from qlterm.learning.policies import greedy
from qlterm.worlds.model import Model
from qlterm.worlds.world import MAX_STEPS


def pointless(it: Evidence) -> Finding | None:
    model = it.model
    if model.pays and (model.ends or len(model.running_rewards) > 1):
        return None
    if model.pays:
        what = f"Nothing in this world ends, and every step pays {amount(model.running_rewards[0])}"
    else:
        what = "Nothing in this world pays" if model.ends else "Nothing in this world ends or pays"
    return Finding(
        "pointless", "alarm", f"{what}: all policies are equal.",
        "A learner can only tell moves apart by the rewards that follow them. Give the world a goal that pays, or a "
        "cost for each step and a way to end.",
    )  # fmt: skip


def short_limit(it: Evidence) -> Finding | None:
    prizes = it.model.terminated & (it.model.reward > 0)  # for a world whose paying ends are not marked as goals
    path, best = it.model.path or it.model.steps_to(prizes), it.solution.score
    if path is None or (it.limit >= path and best.cut < 0.5):
        return None
    roomy = min(max(100, path * (25 if it.model.slippery else 10)), MAX_STEPS)
    if it.limit >= path and (roomy <= it.limit or solve(it.model, it.gamma, roomy).score.success < best.success + 0.25):
        return None  # it is not the limit that keeps an optimal policy from the goal
    need = (
        f"the shortest way to a {'goal' if it.model.path else 'prize'} takes {path:,}"
        if it.limit < path
        else "even an optimal policy runs out"
    )
    longer = Mend(f"allow {roomy:,} steps", max_steps=roomy)
    anew = replace(afresh(it.run, f"start again with {roomy:,} steps"), max_steps=roomy)
    return Finding(
        "step-limit", "alarm", f"Episodes end after {it.limit:,} steps, but {need}.",
        "An episode that runs into the step limit is cut off wherever it is. No setting of the learner can "
        "make up for a limit that ends most episodes before they could reach a goal.",
        offer(it, None if it.run.imported else longer, anew),
    )  # fmt: skip


def optimal(it: Evidence) -> Finding | None:
    """For a policy that is about the best at its γ."""
    if not it.optimal:
        return None
    if finding := _other_aim(it):
        return finding
    ceiling, own = it.solution.ceiling_return, scored(it.model, it.own)
    if it.own.expected_return >= ceiling - 0.01 * abs(ceiling):
        return Finding(
            "ceiling", "good", f"This is about as good as it gets here: {own}.",
            f"The greedy policy can expect a return of {it.own.expected_return:.4g}. No policy at all, not even one "
            f"that counts its steps, can expect more than {ceiling:.4g} within the step limit.",
        )  # fmt: skip
    haste = " And a discount prefers a reward soon to a surer one late." if it.gamma < 1 else ""
    most = percent(ceiling) if it.model.judged_by_wins else amount(ceiling)
    return Finding(
        "optimal", "good", f"About optimal for γ {it.gamma:g}: {own}. The ceiling for any policy is {most}.",
        f"Its value is {amount(it.own.value)}, and the optimal one {amount(it.best.value)}. The ceiling is for a "
        f"policy that counts its steps, and cares only for the return within {it.limit:,} of them. A table knows "
        f"nothing of that limit.{haste}",
    )  # fmt: skip


def _other_aim(it: Evidence) -> Finding | None:
    """Where the optimal policy is after something else than the goal."""
    best, crop = it.solution.score, farmed(it)
    if it.solution.unbounded and not it.model.has_wins:
        return Finding(
            "unbounded", "good", f"Optimal, but at γ 1 its value is {amount(best.value)}: episodes need not end.",
            f"Without a discount, rewards add up without end. Only the limit of {it.limit:,} steps holds the return to "
            f"{amount(it.own.expected_return)}.",
        )  # fmt: skip
    if crop and it.solution.unbounded:
        return Finding(
            "unbounded", "good", f"Optimal, but at γ 1 its value is unbounded: {crop} pays for ever.",
            f"Without a discount, a reward that can be collected again and again adds up without end, so no goal can "
            f"match it. Only the limit of {it.limit:,} steps holds the return to {amount(it.own.expected_return)}.",
        )  # fmt: skip
    if not crop and not shuns_the_goal(it):
        return None
    keen = _goal_seeker(it.model, it.gamma, it.limit)
    worth = (
        f"At γ {it.gamma:g} the optimal policy is worth {amount(best.value)} and wins {percent(best.success)}. "
        f"One that just heads for a goal wins {percent(keen.success)}, but is worth {amount(keen.value)}. "
        "The agent does what it is paid for: to change that, change the rewards."
    )
    if crop:
        return Finding("farming", "good", f"About optimal, but the rewards make {crop} better than the goal.", worth)
    line = f"About optimal: {scored(it.model, it.own)}. With these rewards the goal is not worth reaching."
    return Finding("goal-not-worth-it", "good", line, worth)


def shuns_the_goal(it: Evidence) -> bool:
    """Whether an optimal policy all but never wins, because heading for a goal is worth less."""
    wins = it.solution.score.success
    if it.model.path is None or it.model.judged_by_wins or wins > 0.1:
        return False
    return _goal_is_worth_less(it) and wins < _goal_seeker(it.model, it.gamma, it.limit).success / 5


def farmed(it: Evidence) -> str:
    """What an optimal policy collects over and over in place of heading for a goal, if it does."""
    model = it.model
    if model.path is None or model.running_rewards.max(initial=0) <= 0:
        return ""
    running = model.possible & ~model.terminated
    paying = running & (model.reward > 0)
    places = len(np.unique(model.next_state[paying]))
    counter = replace(model, reward=paying.astype(np.float64))
    collected = score(counter, it.solution.policy, 0.0, it.limit).expected_return
    if collected < places + 1 or not _goal_is_worth_less(it):  # it may be passing each just once
        return ""
    if paying.sum() > running.sum() / 2:
        return "dawdling"
    return "farming the coins" if places > 1 else "farming the coin"


def _goal_is_worth_less(it: Evidence) -> bool:
    best, seeker = it.solution.score.value, _goal_seeker(it.model, it.gamma, it.limit).value
    return seeker < best and (it.solution.unbounded or seeker < best - NEAR * abs(best))


@lru_cache(maxsize=4)
def _goal_seeker(model: Model, gamma: float, limit: int) -> Score:
    """Of a sensible policy that heads for a goal: it ignores coins, and is paid just enough more for a win to go."""
    surest = score(model, towards_a_goal(model, model.allowed), gamma, limit)
    payoff = replace(model, reward=np.where(model.terminated, model.reward, model.reward.clip(max=0))).payoff
    wins, size = model.mean(model.won), np.abs(model.final_rewards).max() or 1.0
    for bonus in (0, *(size * 4.0**power for power in range(-1, 8))):
        found = score(model, greedy(iterate(model, payoff + bonus * wins, min(gamma, 0.999), 1e-7)), gamma, limit)
        if found.success >= surest.success / 2:
            return found
    return surest
