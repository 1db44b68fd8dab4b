"""Find the reading of a program's updates that gives every one of them to the last digits."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from qlterm.checking.formulas import (
    NOTHING,
    Q_LEARNING,
    SARSA,
    TEXTBOOK,
    WRONG_FORMULAS,
    WRONG_FUTURES,
    WRONG_OVER_MANY_STEPS,
    Formula,
    Future,
    Terms,
    right_futures,
)  # fmt: skip
from qlterm.checking.layout import purity
from qlterm.checking.samples import ALPHA, GAMMA, Samples
from qlterm.worlds.model import Bools, Floats

LEAST = 12  # telling updates, on which a reading must rest
MOST_MISSES = 0.03
CLEARLY = 5  # more updates that a faulty reading must explain than a sound one
FEW_REWARDS = 8
REWARD = re.compile(r"(?i)(^|[._])r\d?_?$|rew|rwd|shap|bonus|penal|recomp|belohn")
# A number is a constant, the name of the variable that holds it, or one of these.
BY_COUNT = "1/n"
FALLING = "falling"  # α is not in sight, but no cell's is ever larger than the time before
PAID = "paid"  # the reward as the environment paid it
SHAPED = "shaped"  # a reward that is not in sight, but is the same for the same move
SO_FAR = "so far"  # the sum of the episode's rewards
BEFORE = "before"  # the reward of the step before
WRONG_REWARDS = {
    SO_FAR: "uses the sum of the episode's rewards so far, where this step's reward belongs",
    BEFORE: "uses the reward of the step before, where this step's belongs",
}
Number = float | str


@dataclass(frozen=True)
class RuleReading:
    """One account of how updates are made."""

    formula: Formula
    future: Future
    gamma: Number
    reward: str = PAID
    alpha: Number = FALLING

    @property
    def fault(self) -> str:
        return self.formula.fault or self.future.fault or WRONG_REWARDS.get(self.reward, "")

    @property
    def kind(self) -> str:
        return self.future.kind if self.future.fault else self.formula.kind

    def mended(self, method: str | None) -> "RuleReading":
        """As that method would have it, with the same α and γ."""
        usual = {"sarsa": SARSA, "q-learning": Q_LEARNING}.get(method or "", self.future)
        return self.with_textbook(self.future if self.future.method == method else usual)

    def with_textbook(self, future: Future) -> "RuleReading":
        reward = PAID if self.reward in WRONG_REWARDS else self.reward
        return replace(self, formula=TEXTBOOK, future=future, reward=reward)

    def terms(self, it: Samples, future: Floats | None = None) -> Terms:
        gamma = value_of(self.gamma, it)
        reward = (it.rewards * np.power.outer(gamma, np.arange(it.steps))).sum(axis=1)
        if self.reward not in (PAID, SHAPED):
            reward = value_of(self.reward, it)
        future = self.future.of(it) if future is None else future
        return Terms(it.old, reward, gamma**it.steps, future, gamma, it.rewards)

    def gives(self, it: Samples, alpha: Floats | None = None) -> Floats:
        """The new values."""
        base, slope = self.formula.base_and_slope(self.terms(it))
        new: Floats = base + (value_of(self.alpha, it) if alpha is None else alpha) * slope
        return new


def value_of(number: Number, it: Samples) -> Floats:
    """At each update."""
    if not isinstance(number, str):
        return np.full(len(it), number)
    if number == BY_COUNT:
        return 1 / it.tries
    if number == SO_FAR:
        return np.array([move.earned for move in it.moves])
    if number == BEFORE:
        moves = [it.sheet.ledger.later(one.move, -1) for one in it.all]
        return np.array([move.reward if move else math.nan for move in moves])
    return it.series(number)


class Fit(NamedTuple):
    """A reading that holds, and how well."""

    reading: RuleReading
    alpha: Floats  # at each update
    hits: Bools
    misses: int
    in_sight: bool  # its α and γ are numbers that the program has


class Fitter:
    """Tries readings on one set of updates."""

    def __init__(self, it: Samples) -> None:
        self.it = it
        shares = {name: it.series(name) for name in it.names}
        shares = {name: values for name, values in shares.items() if np.nanmin(values) > 0 and np.nanmax(values) <= 1}
        self.varying = [name for name, values in shares.items() if np.nanmin(values) < np.nanmax(values)]
        constants = {float(np.nanmax(values)) for name, values in shares.items() if name not in self.varying}
        self.constants = sorted(constants | {number for number in it.sheet.ledger.literals if 0 < number <= 1} | {1.0})
        named = {float(np.nanmax(shares[name])) for name in it.named(GAMMA) if name in shares}
        likely = [number for number in self.constants if number >= 0.5 or number in named]
        self.gammas: list[Number] = [
            *named,
            *(one for one in likely[-10:] if one not in named),
            *filter(GAMMA.search, self.varying),
        ]
        self._futures: dict[Future, Floats] = {}
        self.right = right_futures(it)

    def future(self, future: Future) -> Floats:
        if future not in self._futures:
            self._futures[future] = future.of(self.it)
        return self._futures[future]

    def fits(self) -> list[Fit]:
        """All that hold, the likeliest first. The plainest readings are tried first, and end the search."""
        it = self.it
        if it.moved.sum() < LEAST:
            return []
        own = [name for name in it.names if it.steps == 1 and not np.array_equal(it.series(name), it.rewards[:, 0])]
        named, unnamed = [name for name in own if REWARD.search(name)], [n for n in own if not REWARD.search(n)]
        wrong = [RuleReading(TEXTBOOK, f, g, r) for f, g, r in product((Q_LEARNING, SARSA), self.gammas, WRONG_REWARDS)]
        odd_gammas = [number for number in [*self.constants, *self._estimates()] if number not in self.gammas]
        stages = (
            (self.fit, [*self._readings([PAID], self.gammas), *wrong]),
            (self.fit, self._readings([PAID], odd_gammas)),
            (self.fit, self._readings(named[:4], self.gammas)),
            (
                self.fit,
                (RuleReading(TEXTBOOK, f, g, r) for f, g, r in product(self.right[:2], self.gammas, unnamed[:30])),
            ),
            (self.fit_shaped, self._readings([SHAPED], self.gammas)),
        )
        kept: list[Fit] = []
        for attempt, readings in stages:
            kept = ranked([*kept, *filter(None, map(attempt, readings))])
            if kept and kept[0].in_sight and kept[0].reading.future is not NOTHING:
                break
        return kept

    def _readings(self, rewards: list[str], gammas: Sequence[Number]) -> Iterator[RuleReading]:
        """With one fault at most."""
        formulas = WRONG_FORMULAS + WRONG_OVER_MANY_STEPS * (self.it.steps > 1)
        two = self.right[:2] + [future for future in self.right[3:] if future.method != "q-learning"][:1]
        pairs = [*product([TEXTBOOK], [*self.right, *WRONG_FUTURES]), *product(formulas, two)]
        for reward, (formula, future), gamma in product(rewards, pairs, gammas):
            if reward == PAID or not formula.is_sound_for_other_rewards():
                yield RuleReading(formula, future, gamma, reward)

    def _estimates(self) -> Iterator[float]:
        """γ by least squares, in case it is not in sight."""
        it = self.it
        for future in (Q_LEARNING, SARSA) if it.steps == 1 else ():
            terms = np.c_[it.rewards[:, 0] - it.old, self.future(future)]
            rows = np.isfinite(terms).all(axis=1) & it.moved
            alpha, scaled = np.linalg.lstsq(terms[rows], (it.new - it.old)[rows])[0]
            if 0 < scaled < alpha * (1 + 1e-9):
                yield round(float(scaled / alpha), 9)

    def fit(self, reading: RuleReading) -> Fit | None:
        it, future = self.it, self.future(reading.future)
        base, slope = reading.formula.base_and_slope(reading.terms(it, future))
        return self.fit_alpha(reading, base, slope, telling=(future != 0) | (reading.future is NOTHING))

    def fit_alpha(self, reading: RuleReading, base: Any, slope: Floats, telling: Bools) -> Fit | None:
        """Solve each update for α, and see whether that follows a rule."""
        it = self.it
        implied = (it.new - base) / slope
        known = np.isfinite(base + slope)
        telling = telling & it.moved & known
        plausible = telling & (implied > 0) & (implied < 1 + 1e-4)
        if plausible.sum() < max(LEAST, 0.9 * (telling & ~it.doubtful).sum()):
            return None
        middle = np.sort(implied[plausible])[plausible.sum() // 2]
        constant = next((number for number in self.constants if math.isclose(number, middle, rel_tol=1e-3)), None)
        for alpha in (constant, float(f"{middle:.7g}"), *self.varying, BY_COUNT):
            if alpha is not None:
                alphas = value_of(alpha, it)
                hits = np.abs(base + alphas * slope - it.new) <= it.slack
                in_sight = (isinstance(alpha, str) or alpha == constant) and self._is_in_sight(reading.gamma)
                if fit := self._held(replace(reading, alpha=alpha), alphas, hits, known, telling, in_sight):
                    return fit
        return self._falling(reading, implied, telling, it.slack / np.abs(slope))

    def _is_in_sight(self, gamma: Number) -> bool:
        return isinstance(gamma, str) or gamma in self.constants

    def _held(
        self, reading: RuleReading, alphas: Floats, hits: Bools, known: Bools, telling: Bools, in_sight: bool
    ) -> Fit | None:
        against = ~hits & known & np.isfinite(alphas) & ~self.it.doubtful
        support = (hits & telling).sum()
        if support < LEAST or against.sum() > MOST_MISSES * (hits & self.it.moved).sum():
            return None
        if self.it.doubtful.any() and 2 * support < (telling & np.isfinite(alphas)).sum():
            return None
        return Fit(reading, alphas, hits, int(against.sum()), in_sight)

    def _falling(self, reading: RuleReading, implied: Floats, telling: Bools, error: Floats) -> Fit | None:
        it = self.it
        known = np.isfinite(implied) & it.moved
        again = known & (it.earlier >= 0) & known[it.earlier]
        rose = again & (implied > implied[it.earlier] + error + error[it.earlier])
        hits = known & ~rose & (implied > 0) & (implied < 1 + error)
        misses = int((known & ~hits & ~it.doubtful).sum())
        if it.sheet.book.integers or (again & telling & hits).sum() < 3 * LEAST or misses > 0.004 * hits.sum():
            return None
        # A wrong reading can make α seem to fall as values grow. A true schedule gives many cells the same α.
        if len(np.unique(implied[hits].round(5))) > 0.7 * hits.sum() and not _falls_throughout(implied[hits]):
            return None
        return Fit(reading, np.where(hits, implied, np.nan), hits, misses, in_sight=False)

    def fit_shaped(self, reading: RuleReading) -> Fit | None:
        """Solve each update for its reward, and see whether the move decides that."""
        it, future = self.it, self.future(reading.future)
        terms = reading.terms(it, future)
        named: list[Number] = list(it.named(ALPHA))
        for alpha in named[:2] or self.constants[:8]:
            alphas = value_of(alpha, it)
            reward = self._implied_reward(reading.formula, terms, alphas)
            known = np.isfinite(reward) & it.moved
            if len(np.unique(future[known])) < LEAST:
                continue
            hits = known & follows_the_move(it, reward, known)
            if fit := self._held(replace(reading, alpha=alpha), alphas, hits, known, known & (future != 0), True):
                without = self._implied_reward(reading.formula, terms._replace(future=0.0), alphas)
                return None if follows_the_move(it, without, known)[known].mean() > 0.9 else fit
        return None

    def _implied_reward(self, formula: Formula, terms: Terms, alphas: Floats) -> Floats:
        """Every formula is a straight line in the reward."""
        (base, slope), (base_1, slope_1) = (formula.base_and_slope(terms._replace(reward=paid)) for paid in (0.0, 1.0))
        unpaid, paid_1 = base + alphas * slope, base_1 + alphas * slope_1
        reward: Floats = (self.it.new - unpaid) / (paid_1 - unpaid)
        return reward


def _falls_throughout(alphas: Floats) -> bool:
    return bool((np.diff(alphas) <= 1e-4 * alphas[1:]).mean() > 0.99)


def follows_the_move(it: Samples, values: Floats, known: Bools) -> Bools:
    """Those that are among a few usual values, or all if the same move always has the same one."""
    digits = 3 - int(np.log10(max(1.0, np.median(np.abs(it.new[known])))))
    rounded = np.round(values + 1e-7 * math.pi, digits + 1)
    counts = Counter(rounded[known].tolist())
    if len(counts) > 0.5 * known.sum():
        return np.zeros(len(it), bool)
    moves = [(move.observation, move.action, move.arrival) for move, keep in zip(it.moves, known, strict=True) if keep]
    if len(moves) - len(set(moves)) >= 3 * LEAST:
        return np.full(len(it), purity(moves, rounded[known].tolist()) > 1 - MOST_MISSES)
    return np.isin(rounded, [value for value, count in counts.most_common(FEW_REWARDS) if count > 1])


def ranked(fits: Iterable[Fit]) -> list[Fit]:
    """A faulty reading comes before a sound one only if it explains more, or needs no number that is not in sight."""

    def rank(fit: Fit) -> tuple[bool, int, int]:
        faulty = bool(fit.reading.fault)
        return not fit.in_sight, fit.misses + (CLEARLY - 0.5) * faulty, -int(fit.hits.sum())  # type: ignore[return-value]

    return sorted(fits, key=rank)
