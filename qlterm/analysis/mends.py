"""Make mends, carry them out, and try them on a copy before they are offered."""

import math
from dataclasses import replace
from typing import Any

from qlterm.analysis.audit import open_audited
from qlterm.analysis.evidence import Evidence, is_near
from qlterm.analysis.finding import Mend, amount, headline, percent
from qlterm.analysis.scoring import Score, score
from qlterm.effort import breathe
from qlterm.errors import QltermError
from qlterm.learning.run import Run

TRIAL = 150_000_000  # the most that a trial may cost, in steps of Q-learning: two seconds or so


def mended(run: Run, mend: Mend) -> Run:
    """A copy of `run` with the mend applied, ready to train. The app and the trial both go through here."""
    world = open_audited(run.world, **mend.for_world) if mend.for_world else None
    if mend.afresh:
        return Run(world or run.world, mend.changes)
    copy = run.copy()
    copy.retune(mend.changes, world)
    return copy


def afresh(run: Run, label: str = "start again with auto", **changes: Any) -> Mend:
    """With the same method, γ and seed, so that it still aims at the same thing."""
    seed = 0 if run.imported else run.settings.seed
    kept = {"algorithm": run.settings.algorithm, "gamma": run.settings.gamma, "seed": seed}
    return Mend(label, kept | changes, afresh=True)


def train_on(run: Run, usual_steps: int | None) -> Mend | None:
    """None for a run that has had more than `auto`'s budget: it has been trained on already."""
    if usual_steps is None or run.step > usual_steps:
        return None
    return Mend("train on", {"steps": usual_steps})


def offer(it: Evidence, *mends: Mend | None) -> Mend | None:
    """The first mend that cures the run, or else the one that helps most, or else the first that could not be tried."""
    helpful: list[tuple[float, Mend]] = []
    untried = None
    for mend in mends:
        if mend is None or _was_just_done(it.run, mend):
            continue
        if (after := outcome(it, mend)) is None:
            untried = untried or mend
        elif (gain := _gain(it, mend, after)) > 0:
            tried = replace(mend, tried=True, gives=_gives(it, mend, after))
            if mend.max_steps or is_near(after, it.best):
                return tried
            helpful.append((gain, tried))
    return max(helpful, key=lambda pair: pair[0])[1] if helpful else untried


def blame(it: Evidence, mend: Mend) -> Mend | None:
    """The mend, if what it changes can be the cause: it helps, and more than the same training without it does."""
    offered = offer(it, mend)
    if offered is None or not offered.tried:
        return offered
    budget = {name: mend.changes[name] for name in mend.changes.keys() & {"steps", "episodes"}}
    control, after = outcome(it, Mend(f"not {mend.label}", budget)), outcome(it, mend)
    assert after is not None
    return offered if control is None or _improves(control, after, it.best) > 0 else None


def outcome(it: Evidence, mend: Mend) -> Score | None:
    """What the greedy policy is worth, at the run's own γ, once a mended copy has trained. None if that takes long."""
    if it.may_try and mend.label not in it.trials:
        copy = mended(it.run, mend)
        finished = train_briefly(copy)
        it.trials[mend.label] = score(it.model, copy.chances(), it.gamma, copy.world.max_steps) if finished else None
    return it.trials.get(mend.label)


def train_briefly(run: Run) -> bool:
    """Whether it came to its end within the cost of a trial."""
    settings, last_step = run.settings, run.step + TRIAL // run.cost
    if settings.episodes is None and settings.tolerance is None and settings.last_step > last_step:
        return False
    while not run.ending and run.step < last_step:
        breathe()
        try:
            run.advance(run.slice)
        except QltermError:  # its values have overflowed, or a user's rule has failed
            return False
    return run.ending is not None


def _was_just_done(run: Run, mend: Mend) -> bool:
    """Whether the run has the very settings that the mend would give it."""
    if mend.max_steps or mend.changes.keys() <= {"steps"} or run.imported:
        return False
    if mend.afresh:
        return not run.steered and mended(run, mend).settings.unbudgeted == run.settings.unbudgeted and bool(run.ending)
    return all(run.settings[name] == value for name, value in mend.changes.items() if name != "steps")


def _changes_gamma(it: Evidence, mend: Mend) -> bool:
    return bool(mend.changes.get("gamma", it.gamma) != it.gamma)


def _gain(it: Evidence, mend: Mend, after: Score) -> float:
    """Above 0 if it helps: by wins under a new limit, by return under a new γ, and otherwise by value."""
    if mend.max_steps and it.model.path:
        return after.success - it.own.success - 0.01
    if mend.max_steps or _changes_gamma(it, mend):
        return after.expected_return - it.own.expected_return - 0.01 * abs(after.expected_return)
    return _improves(it.own, after, it.best)


def _improves(before: Score, after: Score, best: Score) -> float:
    """By how much more than a hundredth of the optimum."""
    if math.isinf(before.value) or math.isinf(after.value) or math.isinf(best.value):
        return after.expected_return - before.expected_return - 0.01 * abs(best.expected_return)
    return after.value - before.value - 0.01 * abs(best.value) - 1e-12


def _gives(it: Evidence, mend: Mend, after: Score) -> str:
    """In a measure that shows the gain."""
    if mend.max_steps and it.model.path:
        return f"wins {percent(after.success)}"
    if after.expected_return > it.own.expected_return + 0.01 * abs(it.own.expected_return):
        return headline(it.model, after)
    return f"value {amount(after.value)}"
