"""Check what a step writes beside its own cell: along a trace, or by planning."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from qlterm.checking.books import LedgerEntry
from qlterm.checking.fitting import LEAST, Fit
from qlterm.checking.samples import Samples, UpdateSample, Worksheet
from qlterm.checking.verdict import Flaw, Study
from qlterm.recording.events import Atoms

WITH_TRACES = {"sarsa": "sarsa-lambda", "expected-sarsa": "sarsa-lambda", "q-learning": "q-lambda"}


def first_visits(sheet: Worksheet) -> set[int]:
    """The moves whose cell was new to its episode, so that its trace is 1, of whatever kind that is."""
    fresh, seen = set(), None
    for index, move in enumerate(sheet.ledger.moves):
        seen = set[Atoms | None]() if move.time == 1 else seen if sheet.ledger.later(index, -1) else None
        if seen is not None and (cell := sheet.layout.cell(move)) not in seen:
            fresh.add(index)
            seen.add(cell)
    return fresh


def check(study: Study, fit: Fit, it: Samples, study_of: Callable[[list[UpdateSample]], Study]) -> None:
    sheet = it.sheet
    others = [sum(len(entry.changes) for entry in sheet.book.after[one.move]) - 1 for one in it.all if it.steps == 1]
    if sheet.layout.timing.lag or np.count_nonzero(others) < LEAST:
        return
    if (fading := _fading(sheet)) is not None:
        _traces(study, sheet, fading)
        return
    planned = study_of(remembered(sheet, [entry for entries in sheet.book.after.values() for entry in entries[1:]]))
    study.flaws += [flaw._replace(what=f"{flaw.what}, as it plans") for flaw in planned.flaws]
    if planned.method:
        study.method = "dyna-q"
    else:
        study.blanks = {sheet.book.name: sheet.book.blank}
        study.doubts.append(
            "Its update for each step is right. It changes other cells too, by no rule that qlterm knows."
        )


def remembered(sheet: Worksheet, entries: Iterable[LedgerEntry]) -> list[UpdateSample]:
    """Each write for the move that its cell has seen, where that has always turned out alike and went on."""
    moves, samples = sheet.ledger.moves, []
    outcomes: dict[Atoms | None, dict[object, int]] = defaultdict(dict)
    seen = 0
    for entry in entries:
        for index in range(seen, entry.move + 1):
            move = moves[index]
            outcomes[sheet.layout.cell(move)][move.arrival, move.reward, move.terminated or move.truncated] = index
        seen = entry.move + 1
        if len(entry.changes) == 1 and len(known := outcomes[entry.changes[0][0]]) == 1:
            (index,) = known.values()
            if not sheet.ledger.is_last(index):
                samples.append(
                    UpdateSample(index, entry.changes[0], entry, entry.clock, entry.move >= sheet.ledger.unbroken)
                )
    return samples


def _steps_of(sheet: Worksheet, index: int) -> dict[Atoms | None, float]:
    return {cell: new - old for entry in sheet.book.after[index] for cell, old, new in entry.changes}


def _fading(sheet: Worksheet) -> float | None:
    """The share of a step's change that goes to the move before it; None unless that is always the same."""
    ledger, layout = sheet.ledger, sheet.layout
    fresh, shares = first_visits(sheet), []
    for index in sorted(fresh & sheet.book.after.keys()):
        if index - 1 in fresh and (before := ledger.later(index, -1)):
            steps = _steps_of(sheet, index)
            own, earlier = steps.get(layout.cell(ledger.moves[index]), 0), steps.get(layout.cell(before), 0)
            if abs(own) > 1e-9 and earlier:  # Watkins's Q(λ) cuts its trace now and then
                shares.append(earlier / own)
    if len(shares) < LEAST:
        return None
    middle = float(np.median(shares))
    return middle if np.isclose(shares, middle, rtol=1e-3).mean() > 0.9 else None


def _traces(study: Study, sheet: Worksheet, fading: float) -> None:
    gamma, moves = study.gamma or 1.0, sheet.ledger.moves
    study.method = WITH_TRACES.get(study.method or "", study.method)
    study.notes.append(f"It has eligibility traces, with λ {fading / gamma:.3g}.")
    if fading > gamma * 1.001:
        evidence = f"The move before gets {fading:.3g} times the step's change, and γ is {gamma:g}."
        fix = "After each step, multiply every trace by gamma * lambda."
        study.flaws.append(Flaw("wrong-formula", "does not let its traces fade by γ × λ", evidence, fix))
    firsts = [index for index in sheet.book.after if moves[index].time == 1 and index > 0]
    if len(carried := [index for index in firsts if len(_steps_of(sheet, index)) > 1]) > max(2, len(firsts) / 2):
        step, count = moves[carried[0]].step, len(_steps_of(sheet, carried[0]))
        evidence = f"Step {step:,} was an episode's first, and it changed {count} cells."
        what, fix = "carries its traces over into the next episode", "Set all traces to 0 as each episode begins."
        study.flaws.append(Flaw("terminal", what, evidence, fix, step=step))
