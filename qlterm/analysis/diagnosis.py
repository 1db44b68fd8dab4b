"""Why isn't it learning? Each check reads this run's evidence, and the first that speaks is the finding."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from qlterm.analysis import tables
from qlterm.analysis.exact import Exact, greedy, score, solve
from qlterm.analysis.finding import Evidence, Finding, Mend, percent, scored
from qlterm.learning.presets import resolve
from qlterm.learning.run import Run
from qlterm.worlds.model import Model


@lru_cache(maxsize=4)
def random_walk(model: Model, limit: int) -> float:
    """The chance that an episode of random moves reaches a goal."""
    return score(model, np.full(model.reward.shape[:2], 1 / model.reward.shape[1]), 0.0, limit).success


def diagnose(run: Run) -> Finding | None:
    imported = run.step == 0 and not run.blank
    over, model, settings = imported or run.ending is not None, run.world.model, run.settings
    if model is None:
        return _unsettled(run) if run.ending and not run.settled else tables.against_the_book(run) if over else None
    own = score(model, greedy(run.q), settings.gamma, run.world.max_steps)
    solution = solve(model, settings.gamma, run.world.max_steps)
    auto = resolve(run.world, {"seed": 0, "algorithm": settings.algorithm})
    evidence = Evidence(run, model, own, solution, auto, over or run.episode >= 1000, over)
    checks = CHECKS if run.step else TABLE_CHECKS if over else (_short_limit,)
    return next(filter(None, (check(evidence) for check in checks)), None)


def _near_optimal(it: Evidence) -> bool:
    return Exact.of(it.own, it.solution).within(0.02) and it.own.cut <= it.solution.score.cut + 0.05


def _short_limit(it: Evidence) -> Finding | None:
    limit, path = it.run.world.max_steps, it.model.path
    if path is None or (limit >= path and (it.solution.score.cut < 0.5 or limit >= 10 * path)):
        return None
    roomy = max(100, path * (25 if it.model.slippery else 10))
    need = f"the shortest way to a goal takes {path:,}" if limit < path else "even an optimal policy runs out"
    return Finding(
        "step-limit", "alarm", f"Episodes end after {limit:,} steps, but {need}.",
        "An episode that runs into the step limit is cut off wherever it is. No setting of the learner can "
        "make up for a limit that ends most episodes before they could reach a goal.",
        Mend(f"allow {roomy:,} steps", max_steps=roomy),
    )  # fmt: skip


def _low_gamma(it: Evidence) -> Finding | None:
    gamma, wise = it.run.settings.gamma, max(it.auto.gamma, 0.99)
    if gamma >= it.auto.gamma or it.model.path is None or not it.mature:
        return None
    far = solve(it.model, wise, it.run.world.max_steps).score
    bar = far.expected_return - 0.1 * abs(far.expected_return)
    faint = gamma ** (it.model.path - 1)
    if it.own.expected_return >= bar or (it.solution.score.expected_return >= bar and faint > 1e-12):
        return None
    return Finding(
        "gamma", "alarm", f"γ {gamma:g} is too low to see the goal: from the start it counts {faint:.2g} times.",
        f"The nearest goal is {it.model.path} steps away, and each step multiplies its worth by γ. So the agent "
        f"takes quick rewards and short cuts, or sees no point in moving. At γ {wise:g} an optimal policy scores "
        f"{scored(it.model, far)}; this one scores {scored(it.model, it.own)}.",
        Mend(f"raise γ to {wise:g}", {"gamma": wise}),
    )  # fmt: skip


def _good(it: Evidence) -> Finding | None:
    ceiling, own = it.solution.ceiling_return, scored(it.model, it.own)
    if it.model.path is None or not it.own.success:
        return None
    if it.own.expected_return >= ceiling - 0.01 * abs(ceiling):
        return Finding(
            "ceiling", "good", f"This is about as good as it gets here: {own}.",
            f"The greedy policy can expect a return of {it.own.expected_return:.4g}. No policy at all, not even one "
            f"that counts its steps, can expect more than {ceiling:.4g} within the step limit.",
        )  # fmt: skip
    if not _near_optimal(it):
        return None
    most = percent(ceiling) if it.model.judged_by_wins else f"{ceiling:.3g}"
    return Finding(
        "optimal", "good",
        f"About optimal for γ {it.run.settings.gamma:g}: {own}. The ceiling for any policy is {most}.",
        "Discounting prefers a reward soon to a surer one late, so the policy that is best at this γ gives up a "
        "little. A higher γ closes the gap, and takes longer to learn.",
    )  # fmt: skip


def _ties(it: Evidence) -> Finding | None:
    run = it.run
    stuck = run.q[it.model.start.argmax()]
    if run.settings.ties != "first" or run.method.preferences or np.ptp(stuck) > 0:
        return None
    share, name = run.visits[:, 0].sum() / max(1, run.visits.sum()), run.world.layout.actions[0].name
    if not (it.over or run.episode >= 100) or share < 1.5 / len(stuck):
        return None
    return Finding(
        "ties", "alarm", f"Ties always go one way: {share:.0%} of all moves were {name}.",
        f"While a state's values are all equal, taking the first best action means {name}, every time. That is "
        "what np.argmax does, and the commonest reason for a table that stays at zero.",
        Mend("break ties at random", {"ties": "random"}),
    )  # fmt: skip


def _no_reward(it: Evidence) -> Finding | None:
    run = it.run
    if run.cursor["wins"] or it.model.path is None or (run.episode < 5 and not it.over):
        return None
    chance = random_walk(it.model, run.world.max_steps)
    odds = f"{percent(chance)} of episodes"
    hopeful = run.settings.initial_q >= it.auto.initial_q > 0
    stuck = it.over or (it.mature and not hopeful and chance * run.episode > 10) or (not hopeful and chance < 1e-6)
    mend = tables.AFRESH
    return Finding(
        "no-reward", "alarm" if stuck else "calm",
        f"No {'goal' if run.cursor['rewarded'] else 'reward'} seen yet: a random walk finds one in {odds}.",
        f"None of {run.episode:,} episodes has reached a goal, so there is nothing good to learn from yet. A random "
        f"walk's exact chance is {chance:.3g} an episode. Where that is small, optimism helps: if untried moves "
        "look best, the agent sweeps the whole world.",
        mend if stuck else None,
    )  # fmt: skip


def _stopped_exploring(it: Evidence) -> Finding | None:
    run, epsilon = it.run, float(it.run.cursor["epsilon"])
    hopeful = run.settings.initial_q >= it.auto.initial_q > 0
    neglected = int(((run.visits < 10) & it.solution.best & it.model.live[:, None]).sum())
    if not it.mature or epsilon > 0.02 or hopeful or run.method.preferences or not neglected:
        return None
    again = max(0.3, it.auto.epsilon_min)
    return Finding(
        "exploration", "alarm", f"Exploration ended too early: ε is {epsilon:.2g}, and better moves lie untried.",
        f"The agent now repeats the first way that paid. Of the optimal moves, {neglected} were tried fewer than "
        "ten times, and with so few random moves it will not find out what they are worth.",
        Mend(f"explore again, at ε {again:g}", {"epsilon": again, "epsilon_min": again}),
    )  # fmt: skip


def _high_alpha(it: Evidence) -> Finding | None:
    settings = it.run.settings
    if (
        not (it.mature and it.model.random)
        or settings.alpha_visits
        or settings.alpha < 0.1
        or it.run.method.preferences
    ):
        return None
    return Finding(
        "alpha", "alarm", f"α {settings.alpha:g} is too high for a random world: luck keeps moving the arrows.",
        f"The same move turns out differently here, and at this α a value remembers only its last "
        f"{1 / settings.alpha:.0f} or so tries. A step size that falls with each try averages the luck out.",
        Mend("let α fall with each try", {"alpha": 1.0, "alpha_visits": 50.0, "steps": it.auto.steps}),
    )  # fmt: skip


def _loop(it: Evidence) -> Finding | None:
    if not it.over or it.own.cut < max(0.5, it.solution.score.cut + 0.25):
        return None
    if it.run.settings.gamma == 1 and it.model.judged_by_wins:
        return Finding(
            "no-hurry", "alarm", "At γ 1 the agent is in no hurry, so its greedy policy wanders and times out.",
            "Without a discount, a win later is worth as much as a win now. Walking into a wall then looks as good "
            "as walking to the goal, and no amount of training tells them apart.",
            Mend("lower γ to 0.99", {"gamma": 0.99, "steps": it.auto.steps}),
        )  # fmt: skip
    return Finding(
        "loop", "alarm", f"The greedy policy goes round in a loop: {percent(it.own.cut)} of its episodes time out.",
        "Following the arrows leads into a wall, or back to a tile already passed. In training, random moves hide "
        "this. It happens where values are tied or still too high, and further training wears it away.",
        Mend("train on", {"steps": it.auto.steps}),
    )  # fmt: skip


def _unsettled(run: Run) -> Finding:
    more = max(3 * run.step, 10_000)
    return Finding(
        "unsettled", "alarm", "The budget ended before learning had settled.",
        "The agent's own estimate of what the start is worth was still moving, or it had too few steps to tell.",
        Mend(f"train {more:,} steps more", {"steps": more}),
    )  # fmt: skip


def _short_of_optimal(it: Evidence) -> Finding | None:
    run = it.run
    if not it.over or it.model.path is None:
        return None
    if run.step and not run.settled:
        return _unsettled(run)
    wrong = int((~it.solution.best[np.arange(len(run.q)), run.q.argmax(axis=1)] & it.model.live).sum())
    own, best = scored(it.model, it.own), scored(it.model, it.solution.score)
    if run.method.on_policy:
        return Finding(
            "on-policy", "calm", f"It scores {own} where the optimum is {best}: it allows for its own exploring.",
            f"{run.method.title} is on-policy: it learns what is best for an agent that sometimes moves at random, "
            "which is often a safer, longer way.",
        )  # fmt: skip
    return Finding(
        "short", "calm", f"It scores {own} where the optimum is {best}; wrong arrows: {wrong}.",
        "The view of wrong arrows shows where the policy differs from an optimal one.",
        Mend("train on", {"steps": it.auto.steps}),
    )  # fmt: skip


Checks = tuple[Callable[[Evidence], Finding | None], ...]
CHECKS: Checks = (
    _short_limit, _low_gamma, _good, tables.impossible, _ties, _no_reward, _stopped_exploring,
    _high_alpha, _loop, _short_of_optimal,
)  # fmt: skip
TABLE_CHECKS: Checks = (
    _short_limit, tables.empty, _good, tables.other_ice, tables.impossible, _loop, _short_of_optimal,
)  # fmt: skip
