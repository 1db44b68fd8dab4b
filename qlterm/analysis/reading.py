"""What a table from elsewhere is a table of: which γ and which ε its numbers fit."""

from typing import NamedTuple

import numpy as np

from qlterm.analysis.evidence import is_near, soft_table
from qlterm.analysis.exact import solve
from qlterm.analysis.scoring import score
from qlterm.analysis.solver import backup
from qlterm.learning.policies import greedy, greedy_actions, taken
from qlterm.worlds.model import Bools, Floats, Model

GAMMAS = (0.99, 0.95, 0.9, 1.0, 0.999, 0.995, 0.98, 0.97, 0.85, 0.8, 0.7, 0.6, 0.5)  # of equal fits, the first wins
EPSILONS = (0.01, 0.05, 0.1, 0.2, 0.3)
SMALL = 2000  # states; a larger world takes too long to solve for every γ
LOOSE = 0.15  # the largest relative error that still counts as a fit
TINY = 600  # and one larger than this, for every ε too
CLOSE = 0.01  # an error below which there is no need to look for a better fit
DOUBT = 3  # a fit with one more free number must be this many times closer


class Reading(NamedTuple):
    """The table is `scale` times the best values for an agent with this γ that explores at ε, but for `error`."""

    gamma: float
    epsilon: float
    scale: float
    error: float  # relative, root mean square, over the states on its way

    @property
    def doubt(self) -> float:
        return self.error if (self.epsilon, self.scale) == (0, 1) else DOUBT * self.error + 0.01


def is_policy(q: Floats) -> bool:
    """Whether its rows are the chances of actions, not their values."""
    sums = q.sum(axis=1)
    return bool(q.min() >= 0 and (sums > 0).sum() > 1 and np.allclose(sums[sums > 0], 1, atol=0.011))


def from_values(model: Model, values: Floats, gamma: float, policy: Floats | None = None) -> Floats:
    """A Q-table whose rows have these state values as their best, at the actions of `policy`.

    Without one, those are the best on a look one step ahead. Values that were found with larger or smaller
    rewards are looked ahead of with such rewards.
    """
    values, scales = values * model.live, [1.0]
    if len(values) <= SMALL and (peak := np.abs(soft_table(model, gamma, 0.0).max(axis=1)).max()):
        scales.append(np.abs(values).max() / peak)
    looks = [backup(model, scale * model.payoff, values, gamma) for scale in scales]
    misses = [np.linalg.norm(look.max(axis=1) - values) for look in looks]
    ahead = looks[-1] if DOUBT * misses[-1] < misses[0] and values.any() else looks[0]
    ranks = ahead if policy is None else policy
    chosen = ranks == ranks.max(axis=1, keepdims=True)
    return np.where(chosen, values[:, None], np.minimum(ahead, np.nextafter(values, -np.inf)[:, None]))


def on_its_way(model: Model, q: Floats) -> Bools:
    """The states that the greedy policy meets, which a learner knows best. All, if it gets nowhere."""
    followed = (model.carry > 0) & model.by_outcome(greedy(q) > 0)
    met = model.reach(followed) >= 0
    return met if met.sum() >= max(2, model.path or 0) else model.live


def reading_at(model: Model, q: Floats, gamma: float) -> Reading:
    """The closest account of a table's values at one γ."""
    rows = on_its_way(model, q)
    own = q.max(axis=1)[rows]

    def reading(epsilon: float, scaled: bool = False) -> Reading:
        ideal = soft_table(model, gamma, epsilon).max(axis=1)[rows]
        scale = max(float(own @ ideal / (ideal @ ideal)), 1e-9) if scaled and ideal.any() else 1.0
        size, miss = scale * np.linalg.norm(ideal), np.linalg.norm(own - scale * ideal)
        # One number for all states would do as well; or a free factor is hiding a poor fit.
        empty = miss > 0.01 * size and (miss > np.linalg.norm(own - own.mean()) or (scaled and miss > 0.03 * size))
        return Reading(gamma, epsilon, scale, np.inf if empty or not size else float(miss / size))

    if (plain := reading(0.0)).error < CLOSE:
        return plain
    guess = _by_bellman(model, q)
    epsilons = [round(guess.epsilon, 3)] if guess.error < 1e-6 else EPSILONS if len(q) <= TINY else []
    soft = [reading(epsilon) for epsilon in epsilons]
    return min([plain, reading(0.0, scaled=True), *soft], key=lambda found: found.doubt)


def fitting_gamma(model: Model, q: Floats, limit: int) -> float | None:
    """The γ that a table fits, or at which a policy is optimal; None if there is none."""
    endless = model.running_rewards.max(initial=0) > 0 or not model.ends
    gammas = [gamma for gamma in GAMMAS if gamma < 0.999 or not endless]
    if is_policy(q):
        for gamma in gammas if len(q) <= SMALL else ():
            if is_near(score(model, greedy(q), gamma, limit), solve(model, gamma, limit).score, 0.001):
                return gamma
        return None
    guess = _by_bellman(model, q)
    if guess.error < 1e-6:
        return round(guess.gamma, 4)
    if len(q) > SMALL:
        return round(guess.gamma, 3) if guess.error < CLOSE else None
    usual = Reading(GAMMAS[0], 0.0, 1.0, np.inf)
    for gamma in sorted(gammas, key=lambda gamma: abs(gamma - guess.gamma) if guess.error < CLOSE else 0):
        usual = min(usual, reading_at(model, q, gamma), key=lambda found: round(found.doubt, 4))
        if usual.doubt < CLOSE:
            break
    odd = round(guess.gamma, 2)
    if guess.error < CLOSE and odd < 0.99 and DOUBT * reading_at(model, q, odd).doubt < usual.doubt:
        return odd
    return usual.gamma if usual.error < LOOSE else None


def _by_bellman(model: Model, q: Floats) -> Reading:
    """Fit Bellman's equation by least squares, which needs no solving and is exact for an exact table.

    A row's best value = scale × the reward + γ × the next best value − γ ε × (that less the next mean value).
    """
    rows = np.flatnonzero(model.live)
    best = q.max(axis=1)
    nothing = np.zeros(q.shape)
    ahead = [backup(model, nothing, values, 1.0) for values in (best, q.mean(axis=1) - best)]
    policy = greedy_actions(q)
    terms = np.column_stack([taken(term, policy)[rows] for term in (model.payoff, *ahead)])
    fits = [Reading(1.0, 0.0, 1.0, np.inf)]
    for count in (2, 3):
        weights, _, rank, _ = np.linalg.lstsq(terms[:, :count], best[rows], rcond=1e-9)
        scale, gamma, exploring = [*weights.tolist(), 0.0][:3]
        # A table of whole numbers fits γ 0, which tells nothing.
        if rank == count < len(rows) and scale > 0 and 0.05 <= gamma <= 1.001 and 0 <= exploring <= gamma:
            error = np.linalg.norm(terms[:, :count] @ weights - best[rows]) / np.linalg.norm(best[rows])
            fits.append(Reading(min(gamma, 1.0), exploring / gamma, scale, float(error)))
    return min(fits, key=lambda fit: (DOUBT * fit.error + 1e-7) if fit.epsilon else fit.error)
