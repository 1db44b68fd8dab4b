"""Why a sound program falls short: qlterm's own learner is run with its settings, and the findings are asked."""

from typing import Any

import numpy as np

from qlterm.analysis.diagnosis import diagnose
from qlterm.analysis.evidence import MATURE
from qlterm.analysis.exact import Exact
from qlterm.analysis.finding import Finding
from qlterm.analysis.mends import train_briefly
from qlterm.checking.choices import Choices
from qlterm.checking.fitting import BY_COUNT, PAID
from qlterm.checking.verdict import Study
from qlterm.learning.methods import METHODS
from qlterm.learning.run import Run
from qlterm.worlds.world import World

SHORT = 0.05  # of the optimal value
SEEDS = 3  # one run may be lucky
LASTING = {"alpha", "gamma", "no-hurry", "step-limit"}  # causes that more training would not cure


def finding_on(study: Study, world: World, scores: Exact) -> Finding | None:
    """None if the program does well, its settings are not known, or our learner does well with them."""
    if (
        study.verdict != "sound"
        or study.others
        or scores.within(SHORT)
        or not study.sheet
        or (options := settings_of(study)) is None
    ):
        return None
    finished = study.sheet.ledger.finished
    if options["episodes"] < (2 if finished else MATURE):
        return None
    for seed in range(SEEDS):
        run = Run(world, options | {"seed": seed})
        if not train_briefly(run):
            return None
        finding = diagnose(run, may_try=False)
        if finding and finding.tone != "good":
            finding = diagnose(run) if finding.cause in LASTING else finding  # trying a mend takes a second or two
            return finding if finding and (finished or finding.cause in LASTING) else None
    return None


def settings_of(study: Study) -> dict[str, Any] | None:
    reading, sheet = study.reading, study.sheet
    if not reading or not sheet or study.method not in METHODS or study.method == "dyna-q" or reading.reward != PAID:
        return None
    if (study.alpha is None and reading.alpha != BY_COUNT) or study.gamma is None:
        return None
    if (exploring := _exploring(Choices(sheet))) is None:
        return None
    steps = {"alpha": study.alpha} if study.alpha else {"alpha": 1.0, "alpha_visits": 1.0}
    start = {"initial_q": float(np.nan_to_num(sheet.book.blank)), "episodes": max(1, sheet.ledger.tally.episodes)}
    return {"algorithm": study.method, "gamma": study.gamma} | steps | start | exploring


def _exploring(it: Choices) -> dict[str, Any] | None:
    """From its variable for ε, if its choices bear that out; as a fall by equal factors, whatever its own is."""
    greedy, error = it.greed(it.telling & it.late)
    if it.epsilon is None or abs(1 - greedy - np.nanmean(it.epsilon[it.late])) > 0.1 + 4 * error:
        return None
    known = np.isfinite(it.epsilon)
    epsilon, episodes = it.epsilon[known], np.array([move.episode for move in it.moves])[known]
    first, last = float(epsilon[0]), float(epsilon.min())
    halfway = int(np.flatnonzero(epsilon <= (first + last) / 2)[0])
    decay = (max(epsilon[halfway], 1e-9) / first) ** (1 / episodes[halfway]) if last < first else 1.0
    tied = it.tied & (np.nan_to_num(it.epsilon, nan=1) < 0.5)
    by_habit = (it.taken[tied] == 0).mean() > 0.55 if tied.sum() > 20 else it.ledger.mentions("argmax(")
    ties = "first" if by_habit else "random"
    return {"epsilon": first, "epsilon_min": max(0.0, last), "epsilon_decay": float(decay), "ties": ties}
