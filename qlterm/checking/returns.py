"""Study a table that is written once an episode is over, as Monte Carlo's is."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate, product

import numpy as np

from qlterm.checking.blame import Blame
from qlterm.checking.fitting import BY_COUNT, LEAST, MOST_MISSES, Fit, Fitter, RuleReading, ranked
from qlterm.checking.formulas import NOTHING, PILES_UP, STORES_THE_CHANGE, TEXTBOOK, Formula, Future, Terms
from qlterm.checking.samples import Samples, UpdateSample, Worksheet
from qlterm.checking.spreading import remembered
from qlterm.checking.updates import PLENTY, describe, study_group
from qlterm.checking.verdict import Flaw, Study
from qlterm.words import figure
from qlterm.worlds.model import Floats

Returns = Callable[[list[float], float], list[float]]  # from an episode's rewards and γ, a number for each move
FIX = "Go through the episode backwards, from G = 0, with G = reward + gamma * G."


def _true(rewards: list[float], gamma: float) -> list[float]:
    return list(accumulate(reversed(rewards), lambda later, reward: reward + gamma * later))[::-1]


def _forwards(rewards: list[float], gamma: float) -> list[float]:
    return list(accumulate(rewards, lambda earlier, reward: reward + gamma * earlier))


def _from_the_start(rewards: list[float], gamma: float) -> list[float]:
    return _true([reward * gamma**time for time, reward in enumerate(rewards)], 1.0)


def _from_the_end(rewards: list[float], gamma: float) -> list[float]:
    return _true([reward * gamma ** (len(rewards) - 1 - time) for time, reward in enumerate(rewards)], 1.0)


WRONG_RETURNS: dict[str, tuple[str, Returns]] = {
    "adds up the rewards that came before a move, where those after it belong": ("wrong-formula", _forwards),
    "discounts a move's own reward too": ("wrong-formula", lambda r, g: [g * value for value in _true(r, g)]),
    "discounts from the episode's start, where the move itself is the start": ("wrong-formula", _from_the_start),
    "adds to the return where it should replace it: it has += where = belongs": (
        "wrong-formula",
        lambda r, g: _true(r, 1 + g),
    ),
    "discounts the nearest rewards the most": ("wrong-formula", _from_the_end),
    "learns from a move's own reward alone, where the return belongs": ("wrong-target", lambda r, g: r),
    "leaves a move's own reward out of its return": ("wrong-target", lambda r, g: [*_true(r, g)[1:], 0.0]),
    "gives every move the whole episode's return": ("wrong-target", lambda r, g: [_true(r, g)[0]] * len(r)),
    "gives every move the episode's last reward": ("wrong-target", lambda r, g: [r[-1]] * len(r)),
    "discounts every reward once, however far off it is": ("wrong-formula", lambda r, g: [g * x for x in _true(r, 1)]),
}
AWAY = Formula(lambda t: (t.old, t.old - t.target), "moves the value away from the return")
WRONG_STEPS = PILES_UP, STORES_THE_CHANGE, AWAY
RIGHT = Future(NOTHING.of, "monte-carlo")


class SingleVisits:
    """The updates for moves that were made once in their episode. For those, first visit and every visit agree."""

    def __init__(self, sheet: Worksheet) -> None:
        ledger, samples = sheet.ledger, []
        self.episode_of: dict[int, range] = {}
        for episode in ledger.episodes:
            cells = {index: sheet.layout.cell(ledger.moves[index]) for index in episode}
            counts = Counter(cells.values())
            once = {cell: index for index, cell in cells.items() if counts[cell] == 1}
            for entry in sheet.book.after.get(episode[-1], ()):
                for change in entry.changes:
                    if (index := once.get(change[0])) is not None:
                        samples.append(UpdateSample(index, change, entry, entry.clock, guessed=None in counts))
                        self.episode_of[index] = episode
        self.it = Samples(sheet, samples)
        self.fitter = Fitter(self.it)
        self.gammas = [gamma for gamma in self.fitter.gammas if isinstance(gamma, float) and samples]

    def returns(self, rule: Returns, gamma: float) -> Floats:
        moves, episodes = self.it.sheet.ledger.moves, [self.episode_of[one.move] for one in self.it.all]
        each = {episode: rule([moves[index].reward for index in episode], gamma) for episode in set(episodes)}
        return np.array(
            [each[episode][one.move - episode[0]] for one, episode in zip(self.it.all, episodes, strict=True)]
        )

    def fit(self, formula: Formula, future: Future, gamma: float, returns: Floats) -> Fit | None:
        it = self.it
        base, slope = formula.base_and_slope(Terms(it.old, returns, 0.0, 0.0, gamma, it.rewards))
        midway = np.array([one.move != self.episode_of[one.move][-1] for one in it.all])
        reading = RuleReading(formula, future, gamma)
        return self.fitter.fit_alpha(reading, base, slope, midway) or self._fit_means(reading, base, slope, midway)

    def _fit_means(self, reading: RuleReading, base: Floats, slope: Floats, telling: np.ndarray) -> Fit | None:
        """A mean of returns steps by 1/n, however the visits are counted."""
        it = self.it
        counts = np.round(slope / (it.new - base))
        hits = (counts >= 1) & (np.abs(base + slope / counts - it.new) <= it.slack)
        misses = int((it.moved & ~hits & ~it.doubtful).sum())
        if (hits & telling & it.moved & (counts > 1)).sum() < LEAST or misses > MOST_MISSES * hits.sum():
            return None
        return Fit(replace(reading, alpha=BY_COUNT), 1 / counts, hits, misses, in_sight=True)

    def fits(self) -> list[Fit]:
        fits = []
        for gamma in self.gammas:
            true = self.returns(_true, gamma)
            fits += [self.fit(formula, RIGHT, gamma, true) for formula in (TEXTBOOK, *WRONG_STEPS)]
        if any(fit and fit.in_sight and not fit.misses and not fit.reading.fault for fit in fits):
            return ranked(filter(None, fits))
        for (fault, (kind, rule)), gamma in product(WRONG_RETURNS.items(), self.gammas):
            fits.append(self.fit(TEXTBOOK, Future(NOTHING.of, "", fault, kind), gamma, self.returns(rule, gamma)))
        return ranked(filter(None, fits))

    def carried_over(self) -> str | None:
        """The variable that holds the return, if it still has the episode before in it."""
        it = self.it
        for name, gamma in product(it.names, self.gammas):
            if self.fit(TEXTBOOK, RIGHT, gamma, it.series(name)):
                left = np.array([self.episode_of[one.move][-1] - one.move + 1 for one in it.all])
                extra = ((it.series(name) - self.returns(_true, gamma)) / gamma**left).round(5)
                near = left < 20
                episodes = [move.episode for move, keep in zip(it.moves, near, strict=True) if keep]
                by_episode = dict(zip(episodes, extra[near], strict=True))
                same = np.allclose([by_episode[episode] for episode in episodes], extra[near], atol=1e-3)
                if same and len(by_episode) < len(episodes) and len(set(by_episode.values())) > 3:
                    return name
        return None


def study_returns(sheet: Worksheet) -> Study:
    study, episodic = Study(sheet=sheet), SingleVisits(sheet)
    it = episodic.it
    if fits := episodic.fits():
        fit, reading = fits[0], fits[0].reading
        study.method = "monte-carlo"
        describe(study, fit, it)
        if reading.fault:
            study.flaws.append(_flaw(episodic, fit))
        return study
    replayed = study_group(sheet, remembered(sheet, sheet.book.entries), None, steps=(1,))[0]
    if replayed.method:
        replayed.notes.append("It learns from an episode's steps once that is over. Its last steps were not checked.")
        return replayed
    if len(it) and (name := episodic.carried_over()):
        what = f"carries the return `{name}` over from one episode into the next"
        study.method = "monte-carlo"
        study.flaws.append(Flaw("terminal", what, "", FIX))
    elif it.moved.sum() >= PLENTY:
        study.doubts.append(f"It writes to {sheet.book.name} after each episode, but not the returns that it was paid.")
    return study


def _flaw(episodic: SingleVisits, fit: Fit) -> Flaw:
    it, reading = episodic.it, fit.reading
    true = episodic.returns(_true, float(reading.gamma))
    gives = it.old + fit.alpha * (true - it.old)
    wrong = fit.hits & it.differ_from(gives)
    wrong = wrong if wrong.any() else fit.hits
    first = int(np.flatnonzero(wrong)[0])
    step = it.sheet.ledger.moves[episodic.episode_of[it.all[first].move][-1]].step
    evidence = f"After step {step:,} it wrote {figure(it.new[first])}; Monte Carlo gives {figure(gives[first])}."
    rightful = [it.old, true, it.rewards[:, 0], true - it.old, fit.alpha, 1 / fit.alpha, gives, gives - it.old]
    used = None if reading.formula.fault else it.old + (it.new - it.old) / fit.alpha
    fix = "Write: Q[s][a] += alpha * (G - Q[s][a])" if reading.formula.fault else FIX
    return Flaw(reading.kind, reading.fault, evidence, fix, Blame(it, wrong, rightful, used).place(False), step)
