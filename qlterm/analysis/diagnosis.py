"""Why isn't it learning? Each check speaks only if the evidence bears it out; the first that does is the finding."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from qlterm.analysis import design, tables, values
from qlterm.analysis.binning import diagnose_binned
from qlterm.analysis.evidence import NEAR, Evidence, is_near
from qlterm.analysis.exact import solve
from qlterm.analysis.finding import Finding, Mend, amount, percent, scored
from qlterm.analysis.mends import afresh, blame, offer, train_on
from qlterm.analysis.prediction import judge_prediction
from qlterm.analysis.scoring import score
from qlterm.learning.method import Aim
from qlterm.learning.policies import at_random, greedy
from qlterm.learning.presets import resolve
from qlterm.learning.run import Run
from qlterm.worlds.model import Model


@lru_cache(maxsize=4)
def random_walk(model: Model, limit: int) -> float:
    """The chance that an episode of random moves reaches a goal."""
    return score(model, at_random(model.allowed), 0.0, limit).success


def diagnose(run: Run, *, may_try: bool = True) -> Finding | None:
    """Without `may_try` it is quick, and its mend is untried."""
    if (audit := run.world.audit) and audit.fault:
        why = "One of the two has a bug. qlterm learns from step, and has no exact scores until they agree."
        return Finding("p-disagrees", "alarm", audit.fault, why)
    if run.predicts:
        return judge_prediction(run)
    if run.world.model is None:
        return (diagnose_binned(run, may_try) if run.world.numbering.ranges else None) or _without_a_model(run)
    evidence = Evidence(run, run.world.model, may_try)
    checks = RUN_CHECKS if run.step else TABLE_CHECKS if run.imported else WORLD_CHECKS
    if run.imported and run.masked:  # the checks of its numbers cannot allow for -inf
        checks = (*WORLD_CHECKS, design.optimal, values.short)
    return next(filter(None, (check(evidence) for check in checks)), None)


def _without_a_model(run: Run) -> Finding | None:
    if run.imported:
        return tables.without_a_model(run)
    if not run.ending:
        return None
    if not run.rewarded and run.step:
        return Finding(
            "no-reward", "alarm", f"In {run.step:,} steps nothing has paid, so there was nothing to learn from.",
            "Every reward was 0. Without a model qlterm cannot tell whether none exists, or none was found.",
        )  # fmt: skip
    if run.settled:
        return None
    usual = resolve(run.world, {"seed": 0, "algorithm": run.settings.algorithm})
    return _unsettled(run, train_on(run, usual.steps))


def _own_rule(it: Evidence) -> Finding | None:
    """The other checks take the rule to be right."""
    run = it.run
    if run.method.takes_apart or not it.over or it.optimal:
        return None
    if run.rewarded and not run.steered and np.array_equal(run.q, Run(run.world, vars(run.settings)).q):
        why = "A rule changes Q in place, as in Q[s, a] += ... Writing Q = ..., or writing to a copy, changes nothing."
        return Finding("rule", "alarm", f"In {run.step:,} steps {run.method.title} has not changed the table.", why)
    names = ("alpha", "alpha_visits", "gamma", "epsilon", "epsilon_min", "epsilon_decay", "initial_q", "seed")
    same = {name: run.settings[name] for name in names} | {"steps": run.step}
    ours = Mend("use Q-learning, with the same settings", same | {"algorithm": "q-learning"}, afresh=True)
    if not (mend := offer(it, ours)) or not mend.tried:
        return None
    why = f"With the same settings and as many steps, Q-learning does better: {mend.gives}."
    return Finding("rule", "alarm", f"It {it.gap}; Q-learning does better than {run.method.title} here.", why, mend)


def _low_gamma(it: Evidence) -> Finding | None:
    gamma = it.gamma
    wise = max(it.auto.gamma, 0.99)
    path = it.model.path
    if gamma >= it.auto.gamma or path is None or not it.mature:
        return None
    far, faint = solve(it.model, wise, it.limit).score, gamma ** (path - 1)
    bar = far.expected_return - 0.1 * abs(far.expected_return)
    if it.own.expected_return >= bar or far.success <= it.own.success:
        return None
    if it.solution.score.expected_return >= bar and faint > 1e-12:  # below that, a table cannot hold the difference
        return None
    label, line = f"raise γ to {wise:g}", f"is too low to see the goal: from the start it counts {faint:.2g} times"
    if it.solution.score.success > far.success / 2 and faint > 1e-12:
        if not it.optimal:  # the goal is in sight, so something else is wrong first
            return None
        line = f"makes it hasty: it wins {percent(it.own.success)}, and could win {percent(far.success)}"
    return Finding(
        "gamma", "alarm", f"γ {gamma:g} {line}.",
        f"The nearest goal is {path} steps away, and each step multiplies its worth by γ. So the agent "
        f"takes quick rewards and short cuts, or sees no point in moving. At γ {wise:g} an optimal policy scores "
        f"{scored(it.model, far)}; this one scores {scored(it.model, it.own)}.",
        offer(it, Mend(label, {"gamma": wise}), afresh(it.run, f"start again with γ {wise:g}", gamma=wise)),
    )  # fmt: skip


def _no_hurry(it: Evidence) -> Finding | None:
    """At γ 1 a loop that costs nothing ties with winning."""
    if it.gamma < 1 or not it.over or not it.loops or math.isinf(it.own.value) or it.solution.unbounded:
        return None
    if it.own.expected_return < -NEAR * abs(it.best.value) or 0 not in it.model.running_rewards:
        return None  # its loop has a cost, even if a rare slip out of it keeps the value finite
    if it.run.holds == "policy" or not it.run.wins:
        return None
    if it.model.start @ it.run.q.max(axis=1) < it.best.value - 0.1 * abs(it.best.value):
        return None  # it has not learned what the goal is worth, which is another fault
    lower = Mend("lower γ to 0.99", {"gamma": 0.99, "steps": it.auto.steps})
    return Finding(
        "no-hurry", "alarm", "At γ 1 the agent is in no hurry, so its greedy policy wanders and times out.",
        "Without a discount or a cost for each step, a win later is worth as much as a win now. Walking into a wall "
        "then looks as good as walking to the goal, even in a perfect table.",
        offer(it, lower, afresh(it.run, "start again with γ 0.99", gamma=0.99)),
    )  # fmt: skip


def _ties(it: Evidence) -> Finding | None:
    run = it.run
    stuck = run.q[it.model.likeliest_start]
    if run.settings.ties != "first" or run.epsilon is None or np.ptp(stuck) > 0:
        return None
    share, name = run.visits[:, 0].sum() / max(1, run.visits.sum()), run.world.view.actions[0].name
    if not (it.over or run.episode >= 100) or share < 1.5 / len(stuck):
        return None
    return Finding(
        "ties", "alarm", f"Ties always go one way: {share:.0%} of all moves were {name}.",
        f"While a state's values are all equal, taking the first best action means {name}, every time. That is "
        "what np.argmax does, and the commonest reason for a table that stays at zero.",
        offer(it, Mend("break ties at random", {"ties": "random"}), afresh(run)),
    )  # fmt: skip


def _is_hopeful(it: Evidence) -> bool:
    """Whether it explores by looking for what it has not tried."""
    return it.run.settings.initial_q >= it.auto.initial_q > 0 or it.run.has_bonus


def _no_reward(it: Evidence) -> Finding | None:
    run = it.run
    if run.wins or it.model.path is None or (run.episode < 5 and not it.over):
        return None
    if design.shuns_the_goal(it) or it.own.success > it.best.success / 2:
        return None
    chance = random_walk(it.model, it.limit)
    stuck = it.over or (not _is_hopeful(it) and (chance < 1e-6 or (it.mature and chance * run.episode > 10)))
    return Finding(
        "no-reward", "alarm" if stuck else "calm",
        f"No {'goal' if run.rewarded else 'reward'} seen yet: a random walk finds one in "
        f"{percent(chance)} of episodes.",
        f"In {run.step:,} steps it has not reached a goal, so it cannot know what one is worth. A random "
        f"walk's exact chance is {chance:.3g} an episode. Where that is small, optimism helps: if untried moves "
        "look best, the agent sweeps the whole world.",
        offer(it, *_last_resorts(it)) if stuck else None,
    )  # fmt: skip


def _on_policy(it: Evidence) -> Finding | None:
    """True only if the table is about the best for an explorer, and the optimal policy would serve one worse."""
    run, epsilon = it.run, it.run.epsilon
    if not (it.over and run.method.aim is Aim.OWN_VALUES and epsilon):
        return None
    own, best = it.while_exploring(epsilon)
    if not is_near(own, best):
        return None
    bold = it.score(greedy(it.solution.q, epsilon))
    if bold.value >= own.value:
        return None
    calmer = float(f"{epsilon / 10:.1g}")
    less = Mend(f"lower ε to {calmer:g}", {"epsilon": calmer, "epsilon_min": calmer, "steps": it.auto.steps})
    return Finding(
        "on-policy", "calm", f"It {it.gap}: it allows for its own exploring.",
        f"{run.method.title} is on-policy: it learns what is best for an agent whose moves are random "
        f"{percent(epsilon)} of the time. To such an agent this policy is worth {amount(own.value)}, the best one "
        f"{amount(best.value)}, and the one that is optimal without exploring only {amount(bold.value)}.",
        offer(it, less, afresh(run)),
    )  # fmt: skip


def _stopped_exploring(it: Evidence) -> Finding | None:
    run, epsilon = it.run, it.run.epsilon
    neglected = int(((run.visits < 10) & it.solution.best & it.model.live[:, None]).sum())
    if not it.mature or epsilon is None or epsilon > 0.02 or _is_hopeful(it) or not neglected:
        return None
    if not (mend := blame(it, Mend("explore again, at ε 0.3", {"epsilon": 0.3, "epsilon_min": 0.3}))):
        return None
    ended = "Exploration ended" if mend.tried else "Exploration may have ended"
    return Finding(
        "exploration", "alarm", f"{ended} too early: ε is {epsilon:.2g}, and better moves lie untried.",
        f"The policy {it.gap}. Of the optimal moves, {neglected} were tried fewer than ten times, and random "
        "moves, which would try them, are now rare.", mend,
    )  # fmt: skip


def _high_alpha(it: Evidence) -> Finding | None:
    settings = it.run.settings
    if not (it.mature and it.model.random) or it.run.holds == "policy":
        return None
    if settings.alpha_visits or settings.alpha < 0.1:
        return None
    falling = Mend("let α fall with each try", {"alpha": 1.0, "alpha_visits": 50.0, "steps": it.auto.steps})
    if not (mend := blame(it, falling)):
        return None
    return Finding(
        "alpha", "alarm",
        f"α {settings.alpha:g} {'is' if mend.tried else 'may be'} too high for a random world: luck moves the values.",
        f"The policy {it.gap}. The same move turns out differently here, and at this α a value remembers only its "
        f"last {1 / settings.alpha:.0f} or so tries. A step size that falls with each try averages the luck out.", mend,
    )  # fmt: skip


def _short_of_optimal(it: Evidence) -> Finding | None:
    """No cause is known, so this says only how the policy falls short, and what helps."""
    if not it.over:
        return None
    mend, crop = offer(it, *_last_resorts(it)), design.farmed(it)
    if crop and it.solution.unbounded:
        return Finding(
            "unbounded", "calm", f"At γ 1 the optimal value is unbounded: {crop} pays for ever.",
            f"So the table's values can never settle. This policy {it.gap}.", mend,
        )  # fmt: skip
    if it.loops:
        return Finding(
            "loop", "alarm", it.loop_line,
            f"Following the arrows leads nowhere, or back to a state already passed, so the policy {it.gap}. "
            "In training, random moves and changing values hide this.", mend,
        )  # fmt: skip
    if not it.run.settled and mend and not mend.afresh:
        return _unsettled(it.run, mend, f" The policy {it.gap}.")
    detail = "qlterm has found no cause. The view of wrong arrows shows where the policy differs from an optimal one."
    if crop:
        detail += f" With these rewards, {crop} is better than the goal."
    return Finding("short", "calm", it.short_line, detail, mend)


def _last_resorts(it: Evidence) -> list[Mend | None]:
    """More of the same is worth no guess for a run that has settled."""
    run = it.run
    more = train_on(run, it.auto.steps) if it.over else None
    other = afresh(run, "start again with Q-learning", algorithm="q-learning")
    mends = [afresh(run), other if run.settings.algorithm != "q-learning" else None]
    return [*mends, more] if run.settled or not run.wins else [more, *mends]


def _unsettled(run: Run, mend: Mend | None, gap: str = "") -> Finding:
    if run.watch.earlier.step:
        line, why = "before learning had settled", "The agent's own estimate of what it can earn was still moving."
    else:
        line, why = "too soon to tell if learning had settled", f"It took only {run.step:,} steps."
    return Finding("unsettled", "alarm", f"The budget ended {line}.", why + gap, mend)


Checks = tuple[Callable[[Evidence], Finding | None], ...]
WORLD_CHECKS: Checks = (design.pointless, design.short_limit)
RUN_CHECKS: Checks = (
    *WORLD_CHECKS, _own_rule, _low_gamma, design.optimal, tables.inherited, _no_hurry, _ties, _on_policy, _no_reward,
    _stopped_exploring, _high_alpha, _short_of_optimal,
)  # fmt: skip
TABLE_CHECKS: Checks = (
    *WORLD_CHECKS, tables.same_rows, tables.hardly_written, values.right_values, tables.written_endings,
    tables.other_ice, tables.impossible, values.on_policy, values.optimal_policy, values.short,
)  # fmt: skip
