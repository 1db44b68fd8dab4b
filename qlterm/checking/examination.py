"""Examine a program's record: find its table, work out its rule, and put each check in its turn."""

import warnings

import numpy as np

from qlterm.checking import acting
from qlterm.checking.choices import Choices
from qlterm.checking.ledger import Ledger
from qlterm.checking.loose import REDRAWN
from qlterm.checking.planting import SELDOM, with_planted, without_planting
from qlterm.checking.tables import study_tables
from qlterm.checking.verdict import KINDS, TITLES, Flaw, Study
from qlterm.errors import QltermError, suggestion

# What is not known is NaN here, and NumPy would remark on every row that is all NaN.
warnings.filterwarnings("ignore", category=RuntimeWarning, module=r"qlterm\.checking")


def known_method(name: str | None) -> str | None:
    spelled = name and name.strip().lower().replace("_", "-")
    if spelled is not None and spelled not in TITLES:
        raise QltermError(f"{name} is not a method that qlterm can check for. {suggestion(spelled, TITLES)}")
    return spelled


def examine(ledger: Ledger, expected: str | None = None, planted: Study | None = None, settled: bool = False) -> Study:
    """`expected` is the method that it should be. `planted` is what a run on planted values has shown.

    If it is `settled` that there can be no such run, that is said.
    """
    with np.errstate(all="ignore"):
        study = study_tables(ledger, expected) if ledger.moves else _without_steps(ledger)
        if planted and study.blanks:
            study = with_planted(study, planted, ledger)
        elif settled and study.blanks and not study.method:
            without_planting(study, ledger)
        if study.sheet and study.method and not study.flaws and not ledger.planted:
            study.flaws += filter(None, [acting.check(Choices(study.sheet))])
        elif study.sheet and study.flaws and study.flaws[0].what == REDRAWN:
            study.flaws[0] = acting.keeps_its_action(Choices(study.sheet)) or study.flaws[0]
    if expected and study.verdict == "sound" and expected != study.method:
        what, fix = f"is {study.title}, and not {TITLES[expected]}", f"Write the update of {TITLES[expected]}."
        study.flaws.append(Flaw("wrong-target", what, "", fix))
    add_the_end(study, ledger)
    if study.verdict == "unsure" and not study.doubts:
        study.doubts.append(SELDOM if ledger.moves else "It took no step.")
    once = {(flaw.kind, flaw.what): flaw for flaw in reversed(study.flaws)}
    study.flaws = sorted(once.values(), key=lambda flaw: KINDS.index(flaw.kind))
    return study


def _without_steps(ledger: Ledger) -> Study:
    doubt = "No step was seen. qlterm follows Gymnasium, and any class with step(action), but not into other processes."
    return Study(doubts=[doubt] * ledger.finished, wants_more=True)


def add_the_end(study: Study, ledger: Ledger) -> None:
    ended = ledger.ended
    if ended and (crash := ended.crash):
        error = f"{crash.error}: {crash.message}".rstrip(": .")
        if crash.excuse:
            study.doubts.insert(0, f"It stopped with {error}. That may be no fault of its own: {crash.excuse}.")
        else:
            place = crash.stack[0] if crash.stack else None
            study.flaws.append(Flaw("crash", f"raised {error}", "", crash.hint, place, ledger.tally.steps))
    elif ended and ended.why:
        study.doubts.insert(0, f"It was stopped, as {ended.why}.")
