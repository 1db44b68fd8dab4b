"""The updates for the last steps of episodes, taken apart."""

from collections import Counter

import numpy as np

from qlterm.checking.fitting import FALLING, RuleReading, value_of
from qlterm.checking.formulas import best
from qlterm.checking.samples import Samples
from qlterm.checking.verdict import Flaw
from qlterm.words import figure
from qlterm.worlds.model import Bools, Floats

MATERIAL = 0.02  # of the largest reward: a smaller error in a target changes nothing that matters


class Lasts:
    """The updates for the last steps of episodes, with the targets that they must have had."""

    def __init__(self, reading: RuleReading, indices: list[int], others: Samples, alphas: Floats) -> None:
        """`others` are the program's other updates, and `alphas` their step sizes."""
        sheet = others.sheet
        self.it = it = Samples(sheet, list(filter(None, map(sheet.own_sample, indices))))
        alpha = _like(it, others, alphas) if reading.alpha == FALLING else value_of(reading.alpha, it)
        self.terms = reading.terms(it, np.where(np.isnan(it.next).any(axis=1), np.nan, best(it.next)))
        self.target = it.old + (it.new - it.old) / alpha
        self.error = 10 * it.slack / alpha
        self.known = np.isfinite(self.target) & ~(it.doubtful & (it.old == sheet.book.blank) & (it.old != 0))
        self.rewards = [it.rewards[:, 0], self.terms.reward]
        self.scale = MATERIAL * max(abs(move.reward) for move in sheet.ledger.moves)

    def near(self, values: Floats | float) -> Bools:
        near: Bools = self.known & (np.abs(self.target - values) <= self.error)
        return near

    @property
    def reward_alone(self) -> Bools:
        return self.near(self.rewards[0]) | self.near(self.rewards[1])

    def borrowed(self) -> Floats:
        """The next value that each has added to its reward; NaN where that is not so, or it cannot be told."""
        it, discount = self.it, self.terms.discount
        borrowed = np.full(len(it), np.nan)
        settled = self.reward_alone | are_usual(it.new) * (np.ptp(it.old) > 0 if len(it) else False)
        own = [sign * number for number in it.sheet.ledger.literals if number >= 1 for sign in (-1, 1)]
        varies = not are_usual(self.target).all()
        for reward in [*self.rewards, *(own[-40:] if varies else ())]:
            future = (self.target - reward) / discount
            found = self._in_the_table(future) & self.known & ~settled
            if found.sum() > np.isfinite(borrowed).sum():
                borrowed = np.where(found, future, np.nan)
        return borrowed

    def _in_the_table(self, future: Floats) -> Bools:
        """In the next state's row, or as a mean of it. Behind a program's own bins that row is not known."""
        it, error = self.it, self.error / self.terms.discount
        in_row = (future >= it.next.min(axis=1) - error) & (future <= it.next.max(axis=1) + error)
        exactly = (np.abs(it.next - future[:, None]) <= error[:, None]).any(axis=1)
        for rows in it.partners_next:
            exactly |= (np.abs(rows - future[:, None]) <= error[:, None]).any(axis=1)
        exactly |= in_row & ~are_usual(self.target)
        books = it.sheet.book, *it.sheet.partners
        for held in (book.every_value for book in books):  # or it may take another state's row, such as the start's
            nearest = held[np.clip(np.searchsorted(held, future - error), 0, len(held) - 1)]
            usual = are_usual(self.target)
            is_blank = np.isnan(it.next).any(axis=1) & (np.abs(future - it.sheet.book.blank) <= error)
            exactly |= (np.abs(nearest - future) <= error) & (~usual | is_blank)
        found: Bools = exactly & (np.abs(future) > error)
        return found

    def evidence(self, place: int) -> str:
        it = self.it
        return f"At step {it.moves[place].step:,} its target was {figure(round(self.target[place], 6))}"

    def flaw(self, place: int, what: str, evidence: str, fix: str, kind: str = "terminal") -> Flaw:
        return Flaw(kind, what, evidence, fix, self.it.all[place].entry.write.place, self.it.moves[place].step)


def are_usual(values: Floats) -> Bools:
    """Those that keep coming up, as a program's own constant does."""
    rounded = np.round(values, 4)
    counts = Counter(rounded.tolist())
    return np.isin(rounded, [value for value, count in counts.most_common(3) if count >= max(2, len(values) / 5)])


def _like(it: Samples, others: Samples, alphas: Floats) -> Floats:
    """Where α is not in sight: that of another update after as many tries, or else in the same episode."""
    known = np.isfinite(alphas)
    for keys, wanted in (
        (others.tries[known].tolist(), it.tries.tolist()),
        ([move.episode for move, keep in zip(others.moves, known, strict=True) if keep], [m.episode for m in it.moves]),
    ):
        by_key = dict(zip(keys, alphas[known], strict=True))
        if np.allclose([by_key[key] for key in keys], alphas[known], rtol=1e-3):
            return np.array([by_key.get(key, np.nan) for key in wanted])
    return np.full(len(it), np.nan)
