"""Findings on how right the values and the policy of a table from elsewhere are."""

import numpy as np

from qlterm.analysis import design
from qlterm.analysis.evidence import NEAR, Evidence, is_near
from qlterm.analysis.finding import Finding, Mend, amount, percent, scored
from qlterm.analysis.mends import afresh, offer
from qlterm.analysis.reading import LOOSE, fitting_gamma, is_policy, on_its_way, reading_at
from qlterm.learning.policies import greedy, taken
from qlterm.words import counted

EXACT = 0.01  # of the largest optimal value: an error that two decimals can cause
RIGHT = 0.05  # the relative error of values that count as learned
USUAL_EPSILON = 0.1


def has_values(it: Evidence) -> bool:
    return it.run.holds != "policy" and not is_policy(it.run.q)


def start_again(it: Evidence) -> Mend | None:
    return None if it.optimal else offer(it, afresh(it.run))


def right_values(it: Evidence) -> Finding | None:
    """Values that are right, or right but for one factor."""
    if (error := it.value_error) is None or not has_values(it):
        return None
    if error <= EXACT * np.abs(it.solution.q).max():
        line = f"These are the optimal values for γ {it.gamma:g}"
        if it.optimal:
            detail = f"None is off by more than {amount(error, 2)}. {policy_is(it)}."
            return Finding("exact", "good", f"{line}: it scores {scored(it.model, it.own)}.", detail)
        if (it.solution.q.max(axis=1) - taken(it.solution.q, it.run.policy)).max() > 2 * EXACT * np.abs(
            it.solution.q
        ).max():
            detail = (
                f"The policy that was handed in {it.gap}. Of its arrows, {it.wrong_arrows} do not follow the values."
            )
            return Finding("exact-but-ignored", "alarm", f"{line}, but its policy does not follow them.", detail)
        return Finding(
            "exact-but-tied", "calm", f"{line}, but they tie, and its policy falls short.",
            f"Taking the first of each row's best actions, it {it.gap}. Moves that waste time are worth as much as "
            "the best here, or within the table's precision. A lower γ tells them apart.",
        )  # fmt: skip
    found = reading_at(it.model, it.run.q, it.gamma)
    if it.optimal and abs(found.scale - 1) > 0.1 and found.error < RIGHT and not it.run.q[~it.model.live].any():
        factor = "half of" if abs(found.scale - 0.5) < 0.02 else f"{amount(found.scale, 2)} times"
        return Finding(
            "scaled", "calm", f"{policy_is(it)}, but the values are {factor} what they should be.",
            f"But for that factor they fit γ {it.gamma:g}. Rewards of another size would do that, and so would "
            "dividing or normalising the table after training.",
        )  # fmt: skip
    return None


def on_policy(it: Evidence) -> Finding | None:
    """The values of an agent that goes on exploring. The looser their fit, the more its policy must bear that out."""
    if it.value_error is None or not has_values(it):
        return None
    found = reading_at(it.model, it.run.q, it.gamma)
    if not found.epsilon or found.error > (LOOSE if _is_safer(it, found.epsilon) else RIGHT):
        return None
    own, best = it.while_exploring(found.epsilon)
    if not is_near(own, best, RIGHT):
        return None
    what = (
        "A sound on-policy table, as SARSA learns it" if found.error < EXACT else "It looks like a sound SARSA table,"
    )
    return Finding(
        "sarsa", "good", f"{what} with γ {it.gamma:g} and ε near {found.epsilon:g}.",
        f"On its way, its values are within {percent(max(found.error, EXACT))} of those of an on-policy agent that "
        f"goes on exploring. To such an agent its policy is worth {amount(own.value)}, and the best one "
        f"{amount(best.value)}. Without exploring it scores {scored(it.model, it.own)}, and the optimum "
        f"{scored(it.model, it.best)}.",
    )  # fmt: skip


def _is_safer(it: Evidence, epsilon: float) -> bool:
    """Whether it wins as often as the optimal policy, and would serve an agent that explores clearly better."""
    if it.optimal or it.own.success < max(it.best.success - NEAR, 0.5):
        return False
    own, bold = (it.score(greedy(q, epsilon)).value for q in (it.run.q, it.solution.q))
    return own > bold + RIGHT * abs(bold)


def optimal_policy(it: Evidence) -> Finding | None:
    """With values that are not all right."""
    finding, q = design.optimal(it), it.run.q
    if finding is None or it.value_error is None or not has_values(it):
        return finding
    way, error = on_its_way(it.model, q), amount(it.value_error, 2)
    own, ideal = q.max(axis=1)[way], it.solution.q.max(axis=1)[way]
    if np.linalg.norm(own - ideal) <= RIGHT * np.linalg.norm(ideal):
        return Finding(
            "right-on-its-way", "good", f"{policy_is(it)} for γ {it.gamma:g}; on its way the values are about right.",
            f"Those of the moves that it makes are within {percent(RIGHT)} on the whole. Others, which a learner "
            f"seldom tries, are off by up to {error}. {finding.line}",
        )  # fmt: skip
    other = fitting_gamma(it.model, q, it.limit)
    if other not in (None, it.gamma) and reading_at(it.model, q, other).doubt < RIGHT:
        line = f"{policy_is(it)}, but the values are those for γ {other:g}, not {it.gamma:g}."
    else:
        line = f"{policy_is(it)}, but the values are off by up to {error} at γ {it.gamma:g}."
    guess = amount(it.model.start @ q.max(axis=1))
    return Finding(
        "wrong-values", "calm", line,
        f"It takes the start to be worth {guess}; it is really worth {amount(it.best.value)}. "
        "Arrows often settle long before the numbers do.",
    )  # fmt: skip


def short(it: Evidence) -> Finding:
    if _is_safer(it, USUAL_EPSILON):
        own, bold = (amount(it.score(greedy(q, USUAL_EPSILON)).value) for q in (it.run.q, it.solution.q))
        return Finding(
            "safer", "calm", f"It takes a safer way than the optimum, as SARSA does: {scored(it.model, it.own)}.",
            f"Without exploring it {it.gap}. But to an agent that explores at ε {USUAL_EPSILON} it is worth {own}, "
            f"and the optimal policy only {bold}.",
        )  # fmt: skip
    detail = f"It differs from an optimal policy at γ {it.gamma:g} in {counted(it.wrong_arrows, 'arrow')}."
    if it.value_error is not None and has_values(it):
        detail += f" Its values are off by up to {amount(it.value_error, 2)}."
    detail += " The table alone does not tell whether it had too little training or a faulty update."
    if it.loops:
        return Finding("loop", "alarm", it.loop_line, detail, start_again(it))
    return Finding("short", "calm", it.short_line, detail, start_again(it))


def policy_is(it: Evidence) -> str:
    return f"The policy is {'optimal' if is_near(it.own, it.best, 1e-6) else 'about optimal'}"
