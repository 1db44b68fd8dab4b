"""Study updates that bootstrap: the one-step methods, n-step ones, traces and Dyna."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from qlterm.checking import endings, spreading
from qlterm.checking.blame import Blame
from qlterm.checking.excuses import excuse
from qlterm.checking.fitting import (
    BY_COUNT,
    FALLING,
    LEAST,
    PAID,
    SHAPED,
    WRONG_REWARDS,
    Fit,
    Fitter,
    RuleReading,
    ranked,
    value_of,
)  # fmt: skip
from qlterm.checking.formulas import BEST, FIXES, FLOORED, FORMULA, NOTHING, Q_LEARNING, SARSA, at, best
from qlterm.checking.loose import fit_loosely
from qlterm.checking.samples import ALPHA, GAMMA, Samples, UpdateSample, Worksheet
from qlterm.checking.verdict import TITLES, Flaw, Study
from qlterm.recording.events import Place
from qlterm.words import figure

PLENTY = 200  # updates, among which a reading would have been found if there were one
OVER_MANY_STEPS = {"sarsa": "n-step-sarsa", "expected-sarsa": "n-step-sarsa", "q-learning": "n-step-q"}


def study_updates(sheet: Worksheet, expected: str | None) -> Study:
    """Each line that writes is studied apart, as a program may try several methods on one table."""
    ledger, timing = sheet.ledger, sheet.layout.timing
    by_line: dict[tuple[Place, ...], list[UpdateSample]] = defaultdict(list)
    fresh = spreading.first_visits(sheet) if timing.when == "largest" else None
    for written in sheet.book.after:
        index = written - timing.lag
        midway = ledger.later(written, -timing.lag) and not ledger.is_last(written)
        if midway and (fresh is None or index in fresh) and (sample := sheet.own_sample(index)):
            by_line[sample.entry.write.stack[:1]].append(sample)
    groups = sorted(by_line.values(), key=len, reverse=True)
    if not groups:
        return Study(sheet=sheet)
    study, fit, it = study_group(sheet, groups[0], expected)
    if fit and not study.flaws:
        spreading.check(study, fit, it, lambda samples: study_group(sheet, samples, None, steps=(1,))[0])
        endings.check(study, fit.reading, it, fit.alpha)
    for group in groups[1:] if fit else ():
        if len(group) >= 3 * LEAST:
            other = study_group(sheet, group, expected)[0]
            study.flaws += other.flaws
            study.doubts += other.doubts
    return study


def study_group(
    sheet: Worksheet, samples: list[UpdateSample], expected: str | None, steps: tuple[int, ...] = ()
) -> tuple[Study, Fit | None, Samples]:
    """`steps` are the numbers of rewards that a target may have."""
    lag, study = sheet.layout.timing.lag, Study(sheet=sheet)
    for count in steps or dict.fromkeys([lag + 1, max(1, lag), 1]):
        it = Samples(sheet, samples, count)
        fitter = Fitter(it)
        fits = fitter.fits()
        if not fits or not fits[0].in_sight or fits[0].reading.future is NOTHING:
            fits = ranked([*fit_loosely(fitter), *fits])
        if fits:
            return _concluded(study, fits, it, expected), fits[0], it
    if it.moved.sum() >= PLENTY:
        study.doubts.append(f"Its updates of {sheet.book.name} fit no rule that qlterm knows. {_example(it)}")
    return study, None, it


def _example(it: Samples) -> str:
    known = it.moved & np.isfinite(it.next).all(axis=1)
    place = int(np.flatnonzero(known if known.any() else it.moved)[-1])
    move, row = it.moves[place], ", ".join(map(figure, it.next[place][:8]))
    return (
        f"At step {move.step:,} a value went from {figure(it.old[place])} to {figure(it.new[place])}, after a reward "
        f"of {figure(move.reward)}" + (f" and with the next state's row at {row}." if known.any() else ".")
    )


def _concluded(study: Study, fits: list[Fit], it: Samples, expected: str | None) -> Study:
    fit = next((one for one in fits if one.reading.future.method == expected and not one.reading.fault), None)
    fit = fit if fit and not fits[0].reading.fault and fit.misses <= fits[0].misses else fits[0]
    reading = fit.reading
    rivals = [one.reading.future for one in fits if one.misses <= fit.misses and one.reading.future is not FLOORED]
    if not reading.fault and any(future.fault for future in rivals):
        return replace(study, may_be_sound=True)  # nothing that it has met tells a right rule from a wrong one
    if reading.fault and not _is_refuted(fit, it):
        return study
    if doubt := excuse(reading, it):
        study.doubts.append(doubt)
        return study
    study.reading, study.method = reading, reading.future.method or _meant(it, expected)
    describe(study, fit, it)
    if reading.fault:
        study.flaws.append(_flaw(study, fit, it, reading.kind, reading.fault))
    elif misnamed := _misnamed(study, it):
        study.flaws.append(misnamed)
    elif expected in ("q-learning", "sarsa", "expected-sarsa", "double-q") and expected != study.method:
        what, study.method = f"makes the update of {study.title}, and not of {TITLES[expected]}", expected
        study.flaws.append(_flaw(study, fit, it, "wrong-target", what))
        study.method, study.meant = reading.future.method, expected
    if it.steps > 1:
        study.method = OVER_MANY_STEPS.get(study.method, study.method)
        study.notes.append(f"Each target has the rewards of {it.steps} steps.")
    return study


def _is_refuted(fit: Fit, it: Samples) -> bool:
    """Whether both Q-learning and SARSA would have written other values, and more than once or twice."""
    sound = (fit.reading.with_textbook(future).gives(it, fit.alpha) for future in (Q_LEARNING, SARSA))
    return all((fit.hits & it.differ_from(values)).sum() >= LEAST for values in sound)


def describe(study: Study, fit: Fit, it: Samples) -> None:
    """Its α, its γ and its rewards."""
    reading = fit.reading
    alphas, gammas = fit.alpha[fit.hits & np.isfinite(fit.alpha)], value_of(reading.gamma, it)
    study.gamma = None if reading.future is NOTHING and it.steps == 1 and study.reading else float(gammas[-1])
    if np.ptp(gammas) > 0:
        study.notes.append(f"γ changes as it goes: it was seen between {gammas.min():g} and {gammas.max():g}.")
    if np.ptp(alphas) < 1e-6 * alphas[0]:
        study.alpha = float(f"{alphas[0]:.7g}")
    elif reading.alpha == BY_COUNT:
        study.notes.append("α is 1/n, where n counts the tries of each move.")
    else:
        how = "falls" if reading.alpha == FALLING else "changes"
        study.notes.append(f"α {how} as it goes: it was seen between {alphas.min():.3g} and {alphas.max():.3g}.")
    if reading.reward not in (PAID, *WRONG_REWARDS):
        held = "" if reading.reward == SHAPED else f", `{reading.reward}`"
        study.notes.append(f"It learns from a reward of its own{held}, which qlterm does not judge.")
    if fit.misses:
        study.notes.append(f"Of {len(it):,} updates that were looked at, {fit.misses} did not fit this rule.")


def _meant(it: Samples, expected: str | None) -> str:
    """Of a wrong target: the method that it was to be. SARSA knows its next action by the time of the update."""
    if expected in ("q-learning", "sarsa"):
        return expected
    known = it.next_action >= 0
    surprising = known & (at(it.next, it.next_action) < best(it.next))
    knows = any((it.series(name) == it.next_action)[surprising].mean() > 0.95 for name in it.names if surprising.any())
    return "sarsa" if knows else "q-learning"


def _flaw(study: Study, fit: Fit, it: Samples, kind: str, what: str) -> Flaw:
    reading = fit.reading
    right = reading.mended(study.method)
    gives = right.gives(it, fit.alpha)
    differs = fit.hits & it.differ_from(gives)
    comparable = differs.any() and reading.reward != SHAPED and study.gamma is not None
    wrong = differs if differs.any() else fit.hits
    plain = wrong & (np.abs(gives - it.new) > 0.002 * (1 + np.abs(it.new)))  # so that the figures shown differ
    first = int(np.flatnonzero(plain if plain.any() else wrong)[0])
    step, wrote = it.last_moves[first].step, figure(it.new[first])
    evidence = f"At step {step:,} it wrote {wrote}; {study.title} gives {figure(gives[first])}." if comparable else ""
    in_the_future = kind == "wrong-target"
    fix = FORMULA if not in_the_future or reading.formula.fault else FIXES.get(study.method or "", BEST)
    if reading.reward in WRONG_REWARDS:
        fix = "Use the reward that this very step returned."
    used = None if reading.future is right.future else reading.future.of(it)
    place = Blame(it, wrong, _rightful(right, it, fit), used).place(in_the_future)
    if reading.future is NOTHING and (inverted := endings.inverted_mask(it.sheet, fit, it)):
        return inverted._replace(place=place)
    return Flaw(kind, what, evidence, fix, place, step)


def _rightful(right: RuleReading, it: Samples, fit: Fit) -> list[np.ndarray]:
    """What the variables of a sound update hold."""
    terms, alpha = right.terms(it), fit.alpha
    surprise = terms.target - it.old
    return [
        *(it.old, terms.reward, it.rewards[:, 0], terms.future, terms.gamma, alpha, 1 / alpha, 1 - alpha),
        *(terms.discount * terms.future, terms.target, surprise, alpha * surprise, it.old + alpha * surprise),
        *(alpha * terms.target, (1 - alpha) * it.old),
    ]


def _misnamed(study: Study, it: Samples) -> Flaw | None:
    """The rule is sound, but not with the numbers that the program itself calls α and γ."""
    alphas, gammas = ({float(it.series(name)[-1]) for name in it.named(kind)} for kind in (ALPHA, GAMMA))
    place, step = it.all[0].entry.write.place, it.moves[0].step
    if not gammas or study.gamma in gammas or study.gamma is None or not all(0 < gamma <= 1 for gamma in gammas):
        return None
    if study.alpha in gammas and study.gamma in alphas and study.alpha not in alphas:
        evidence = f"It steps by {study.alpha:g} and discounts by {study.gamma:g}."
        return Flaw("wrong-formula", "has α and γ the wrong way round", evidence, FORMULA, place, step)
    if study.gamma == 1 or (study.gamma in alphas and study.alpha == study.gamma):
        evidence = f"The program sets γ to {max(gammas):g}, and the update discounts by {study.gamma:g}."
        return Flaw("wrong-formula", "does not use γ", evidence, FORMULA, place, step)
    return None
