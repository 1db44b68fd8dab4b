"""The values of every state, optimal or under a given policy, to a tolerance that is proved."""

from dataclasses import dataclass, replace

import numpy as np

from qlterm.analysis.exact import best_actions
from qlterm.analysis.solver import Round, backup, iterate, rounds
from qlterm.effort import breathe
from qlterm.errors import QltermError
from qlterm.learning.policies import chances, greedy_actions, taken
from qlterm.worlds.model import Bools, Floats, Ints, Model

ROUNDING = 4e-16  # of the largest value: what one backup can lose
TIE = 1e-12  # of its value: by which an action may fall short of the best, and count as equal
SMALL = 20_000  # outcomes of a model that is worth polishing beyond the tolerance...
POLISH = 30  # ...for up to this many rounds
MOST_WORK = 3e9  # outcomes swept at γ 1, where values may never settle


class UnsettledError(QltermError):
    """The values were still changing when the solver gave up."""


@dataclass(frozen=True, eq=False, repr=False)
class Solved:
    """`q` by state and action, and `v` and `policy` by state. The policy is greedy on `q`."""

    q: Floats
    v: Floats
    policy: Ints
    gamma: float
    error: float | None  # no value of `v` is further off; None after a given number of sweeps

    def __repr__(self) -> str:
        within = "" if self.error is None else f", within {self.error:.1e}"
        return f"<Solved: {len(self.v):,} states by {self.q.shape[1]} actions at γ {self.gamma:g}{within}>"


def answer(
    model: Model, gamma: float, tolerance: float, policy: Floats | None = None, sweeps: int | None = None
) -> Solved:
    """Optimal, unless there is a `policy` of chances; after that many `sweeps` from zero, if those are given."""
    rows = slice(model.shape[0])
    if hidden := model.hidden:
        model, policy = hidden.model, None if policy is None else policy[hidden.rows]
    states = _acted_in(model)
    if sweeps is not None:
        q, error = _swept(model, gamma, states, policy, sweeps), None
    else:
        problem = model if policy is None else model.under(policy)
        try:
            values, error = _settled(problem, gamma, tolerance, states)
        except UnsettledError:
            if (states == model.live).all():
                raise
            values, error = _settled(problem, gamma, tolerance, model.live)  # the rest cannot be reached
            values = np.where(states & ~model.live, np.nan, values)
        q = backup(model, model.payoff, values, gamma, states)
    choices = _ending(model, q) if gamma == 1 and policy is None and sweeps is None else greedy_actions(q)
    return Solved(q[rows], _worth(q, policy)[rows], choices[rows], gamma, error)


def _acted_in(model: Model) -> Bools:
    """All states but those that are only ever entered as an episode ends. Those are worth 0."""
    states = np.ones(model.shape[0], bool)
    if model.terminated.any():
        states[model.next_state[model.terminated]] = False
        states[model.next_state[~model.terminated]] = True
    return states | (model.start > 0)


def _worth(q: Floats, policy: Floats | None) -> Floats:
    worth: Floats = taken(q, greedy_actions(q)) if policy is None else (policy * np.where(policy > 0, q, 0)).sum(axis=1)
    return worth


def _swept(model: Model, gamma: float, states: Bools, policy: Floats | None, sweeps: int) -> Floats:
    q = np.where(model.allowed, 0.0, -np.inf)
    for _ in range(sweeps):
        breathe()
        before, q = q, backup(model, model.payoff, _worth(q, policy), gamma, states)
        if np.array_equal(before, q):
            break
    return q


def _settled(model: Model, gamma: float, tolerance: float, states: Bools) -> tuple[Floats, float]:
    """The values, and how far off they can be: what a sweep still changes, times the steps that can follow."""
    if gamma == 1:
        latest = _without_discount(model, model.payoff, states)
        error = _slack(latest) * _longest_walk(model, latest.values, states)
    else:
        spare = POLISH if len(model.reward) <= SMALL else 0
        for latest in rounds(model, model.payoff, gamma, states):
            error = _slack(latest) / (1 - gamma)
            spare -= error <= tolerance
            if spare < 0 or _is_rounding(latest):
                break
    if error > tolerance:
        raise QltermError(f"These values can be guaranteed only to {error:.1e}. Allow a larger tolerance, or lower γ.")
    return latest.values, error


def _slack(latest: Round) -> float:
    return latest.largest + ROUNDING * float(np.abs(latest.values).max())


def _is_rounding(latest: Round) -> bool:
    return _slack(latest) >= 1.5 * latest.largest


def _without_discount(model: Model, payoff: Floats, states: Bools) -> Round:
    for count, latest in enumerate(rounds(model, payoff, 1.0, states), 1):
        if _is_rounding(latest):
            return latest
        if count * max(len(model.reward), SMALL * 5) > MOST_WORK:
            break
    state = int(np.abs(latest.change).argmax())
    raise UnsettledError(
        f"At γ 1 the values do not settle: that of state {state} has reached {latest.values[state]:.3g}, and still "
        "changes. They may be unbounded, or episodes may be too long to sweep through. Lower γ."
    )


def _ending(model: Model, q: Floats) -> Ints:
    """At γ 1 pacing for ever can tie with the best move. Of the best, take those that lead to where all is 0."""
    done = model.terminated | (np.abs(q).sum(axis=1, where=model.allowed) == 0)[model.next_state]
    everywhere = replace(model, start=np.full(len(q), 1 / len(q)))
    allowed = (best_actions(q, TIE) | np.isnan(q)) & model.allowed
    policy: Ints = greedy_actions(iterate(everywhere, np.where(allowed, model.mean(done), -np.inf), 0.999, 1e-7))
    return policy


def _longest_walk(model: Model, values: Floats, states: Bools) -> float:
    """The most steps that the best policy can expect to take in states which are worth anything."""
    q = backup(model, model.payoff, values, 1.0, states)
    walk = model.under(chances(_ending(model, q), model.shape[1]))
    try:
        if model.reward.min() < 0 < model.reward.max():
            _without_discount(model, np.where(best_actions(q, TIE), np.abs(model.payoff), -np.inf), states)
        return 1 + float(_without_discount(walk, (values != 0)[:, None] * 1.0, states).values.max())
    except UnsettledError:
        raise UnsettledError(
            "At γ 1 a best policy can go on for ever, or nearly, with rewards that cancel out. Its value then depends "
            "on when one stops counting. Lower γ."
        ) from None
