"""Readings in which the next value is worked out from the update itself, and then looked for in the table."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from qlterm.checking.fitting import LEAST, PAID, REWARD, Fit, Fitter, Number, RuleReading, value_of
from qlterm.checking.formulas import TEXTBOOK, Future, at, best
from qlterm.checking.samples import ALPHA, Samples
from qlterm.worlds.model import Bools, Floats

REDRAWN = "uses the value of a next action that the agent does not then take: it chooses again"
ANYWHERE = "takes the best value of the whole table, not of the next state's row"


def fit_loosely(fitter: Fitter) -> Iterator[Fit]:
    it = fitter.it
    if it.moved.sum() < LEAST:
        return
    named: list[Number] = list(it.named(ALPHA))
    rewards = [PAID, *[name for name in it.names if REWARD.search(name)][:4]]
    for reward, alpha, gamma in product(rewards, named[:2] or fitter.constants[:8], fitter.gammas):
        reading = RuleReading(TEXTBOOK, fitter.right[0], gamma, reward, alpha)
        future = _explained(it, *_implied(reading, it), reading)
        if future and (fit := fitter.fit(RuleReading(TEXTBOOK, future, gamma, reward))):
            yield fit
            return


def _implied(reading: RuleReading, it: Samples) -> tuple[Floats, Floats]:
    """The next values that the updates must have used, and how exactly they are known."""
    terms, alpha = reading.terms(it), value_of(reading.alpha, it)
    future = (it.old + (it.new - it.old) / alpha - terms.reward) / terms.discount
    return future, it.slack / (alpha * terms.discount)


def _explained(it: Samples, implied: Floats, error: Floats, reading: RuleReading) -> Future | None:
    known = np.isfinite(implied) & np.isfinite(it.next).any(axis=1) & it.moved & ~it.doubtful
    unlike_max = known & ~(np.abs(implied - best(it.next)) <= error)
    if unlike_max.sum() < LEAST:
        return None

    def in_row(other: Samples) -> Floats:
        future, error = _implied(reading, other)
        places = np.argsort(np.abs(other.next - future[:, None]), axis=1)[:, 0]
        return np.where(np.abs(at(other.next, places) - future) <= error, at(other.next, places), best(other.next))

    if (np.abs(in_row(it) - implied) <= error)[unlike_max].mean() > 0.97:
        passed_over = unlike_max & (_best_taken(it) > implied + error)
        if passed_over.sum() <= 0.02 * unlike_max.sum():  # the better ones are actions that it never takes there
            return Future(in_row, "q-learning")
        if _is_another(it, implied, error, unlike_max):
            return Future(in_row, fault=REDRAWN)
    elif _is_a_mean(it, implied, error, unlike_max):
        return Future(lambda other: _between(other, _implied(reading, other)[0]), "expected-sarsa")
    elif _is_the_top(it, implied, error, unlike_max):
        return Future(lambda other: _implied(reading, other)[0], fault=ANYWHERE)
    return None


def _best_taken(it: Samples) -> Floats:
    """In each next state, the best value among the actions that the program has ever taken there."""
    taken, rows = it.sheet.taken, zip(it.next, it.arrivals, strict=True)
    return np.array([max((values[place] for place in taken[row]), default=-np.inf) for values, row in rows])


def _is_another(it: Samples, implied: Floats, error: Floats, among: Bools) -> bool:
    return bool((among & (np.abs(at(it.next, it.next_action) - implied) > error)).sum() >= LEAST)


def _between(it: Samples, future: Floats) -> Floats:
    return np.clip(future, it.next.mean(axis=1), best(it.next))


def _is_a_mean(it: Samples, implied: Floats, error: Floats, among: Bools) -> bool:
    """Over an ε-greedy policy whose ε is not in sight, but stays as it is throughout an episode."""
    spread = best(it.next) - it.next.mean(axis=1)
    among = among & (spread > 1000 * error)
    shares, episodes = ((best(it.next) - implied) / spread)[among], np.array([move.episode for move in it.moves])[among]
    same = np.diff(episodes) == 0
    steady = np.abs(np.diff(shares))[same] < 0.005
    return bool(same.sum() >= LEAST and steady.mean() > 0.97 and 0 < shares.min() < 0.99 and shares.max() < 1.005)


def _is_the_top(it: Samples, implied: Floats, error: Floats, among: Bools) -> bool:
    book, places = it.sheet.book, np.flatnonzero(among)[:: max(1, among.sum() // LEAST)]
    if (
        len(book.cells) > 5000
        or (np.abs(implied) <= error)[among].all()
        or (implied < best(it.next) - error)[among].any()
    ):
        return False
    for place in places:
        values = [book.value(cell, it.all[place].clock) for cell in book.cells]
        if abs(np.nanmax([*values, book.blank]) - implied[place]) > error[place]:
            return False
    return True
