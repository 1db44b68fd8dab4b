"""The updates that programs are found to make: the textbook's, and the usual ways of getting them wrong."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from qlterm.checking.samples import EPSILON, Samples
from qlterm.worlds.model import Floats, Ints

BEST = "Take the best value in the next state's row: max(Q[next_state])."
CHOSEN = "Choose the next action first, use Q[next_state][next_action], and then take that very action."
FIXES = {
    "sarsa": CHOSEN,
    "expected-sarsa": "Weigh each next value by the chance of its action: (1 - epsilon) * max + epsilon * mean.",
    "double-q": "Let one table pick the best next action, and take that action's value from the other.",
}
FORMULA = "Write: Q[s][a] += alpha * (reward + gamma * future - Q[s][a])"


class Future(NamedTuple):
    """What an update takes the next state to be worth."""

    of: Callable[[Samples], Floats]
    method: str = ""  # whose it is, if it is right
    fault: str = ""  # or else what is wrong with it
    kind: str = "wrong-target"


def at(rows: Floats, places: Ints) -> Floats:
    return np.where(places >= 0, rows[np.arange(len(rows)), places], np.nan)


def best(rows: Floats) -> Floats:
    values: Floats = rows.max(axis=1)
    return values


def best_place(rows: Floats) -> Ints:
    """The first of the best, as argmax gives it."""
    return np.where(np.isnan(rows).any(axis=1), -1, np.argsort(-rows, axis=1, kind="stable")[:, 0])


def _number_of_the_best(it: Samples) -> Floats:
    return np.where((places := best_place(it.next)) >= 0, places, np.nan)


def _judged_by(chooser: Floats, judge: Floats) -> Floats:
    """A tie may be broken in any way, so there it is not known."""
    tied = chooser == best(chooser)[:, None]
    alike = np.where(tied, judge, np.inf).min(axis=1) == np.where(tied, judge, -np.inf).max(axis=1)
    return np.where(alike, at(judge, best_place(chooser)), np.nan)


def _expected(epsilon: str | float, others_only: bool) -> Callable[[Samples], Floats]:
    """Some share ε among all actions, and some among the others alone."""

    def of(it: Samples) -> Floats:
        share = it.series(epsilon) if isinstance(epsilon, str) else epsilon
        top, total = best(it.next), it.next.sum(axis=1)
        count = it.next.shape[1]
        rest: Floats = (total - top) / max(1, count - 1) if others_only else total / count
        return (1 - share) * top + share * rest

    return of


def _previous_best(it: Samples) -> Floats:
    """Of the row of one step earlier."""
    ledger, layout = it.sheet.ledger, it.sheet.layout
    moves = [ledger.later(one.move, -1) for one in it.all]
    rows = [layout.row(move.observation) if move else None for move in moves]
    return best(np.array([layout.values(it.sheet.book, row, one.clock) for row, one in zip(rows, it.all, strict=True)]))


Q_LEARNING = Future(lambda it: best(it.next), "q-learning")
SARSA = Future(lambda it: at(it.next, it.next_action), "sarsa")
NOTHING = Future(lambda it: np.zeros(len(it)), fault="leaves the next state's value out, so it learns only rewards")
FLOORED = Future(lambda it: np.maximum(best(it.next), 0), fault="never lets the best next value fall below 0")
WORST = Future(lambda it: it.next.min(axis=1), fault="takes the worst next value, where the best belongs")
MEAN = Future(lambda it: it.next.mean(axis=1), fault="takes the plain mean of the next values, whatever it would do")
WRONG_FUTURES = (
    Future(_number_of_the_best, fault="uses argmax, an action's number, where max belongs"),
    Future(lambda it: best(it.own), fault="takes the best value of the state that it left, not of the one it reached"),
    Future(
        lambda it: at(it.next, it.action), fault="takes the next state's value of the action that it has just taken"
    ),
    Future(lambda it: at(it.own, it.next_action), fault="takes the next action's value in the state that it left"),
    Future(lambda it: it.old, fault="takes the move's own old value for the next state's"),
    Future(lambda it: at(it.next, best_place(it.own)), fault="picks the next action in the state that it left"),
    Future(lambda it: at(it.own, best_place(it.next)), fault="reads the next best action's value in the state it left"),
    WORST,
    MEAN,
    Future(lambda it: it.next.sum(axis=1), fault="adds up all the next values, where one belongs"),
    Future(lambda it: it.next[:, 0], fault="always takes the first action's next value"),
    Future(lambda it: it.next[:, -1], fault="always takes the last action's next value"),
    Future(
        lambda it: np.full(len(it), it.next.shape[1] - 1.0),
        fault="takes the highest action's number for the best value, as max of a dict looks at its keys",
    ),
    FLOORED,
    Future(_previous_best, fault="takes the best value of the state before the one that it left"),
    NOTHING,
)


def right_futures(it: Samples) -> list[Future]:
    futures = [Q_LEARNING, SARSA, Future(lambda it: np.nan_to_num(np.fmax.reduce(it.present, axis=1)), "q-learning")]
    shares: list[str | float] = [name for name in it.named(EPSILON) if 0 < np.nanmin(it.series(name)) < 1]
    shares += [number for number in it.sheet.ledger.literals if 0 < number <= 0.5 and not shares][:6]
    futures += [Future(_expected(share, only), "expected-sarsa") for share in shares for only in (False, True)]
    for other in range(len(it.sheet.partners)):
        futures += _with_partner(other)
    return futures


def _with_partner(other: int) -> list[Future]:
    return [
        Future(lambda it: _judged_by(it.next, it.partners_next[other]), "double-q"),
        Future(lambda it: _judged_by(it.partners_next[other], it.next), "double-q"),
        Future(lambda it: best(it.partners_next[other]), "q-learning"),
        Future(lambda it: at(it.partners_next[other], it.next_action), "sarsa"),
    ]


class Terms(NamedTuple):
    """What a formula is made of. Over n steps, `reward` is their discounted sum, and `discount` is γ to the n."""

    old: Any
    reward: Any
    discount: Any
    future: Any
    gamma: Any
    rewards: Any

    @property
    def target(self) -> Any:
        return self.reward + self.discount * self.future


class Formula(NamedTuple):
    """new = base + α × slope"""

    base_and_slope: Callable[[Terms], tuple[Any, Any]]
    fault: str = ""
    kind: str = "wrong-formula"

    def is_sound_for_other_rewards(self) -> bool:
        """Whether all that is wrong with it is what it makes of the reward."""
        unpaid = Terms(old=2.0, reward=0.0, discount=0.7, future=5.0, gamma=0.7, rewards=np.zeros((1, 1)))
        return bool(self.fault) and all(map(np.isclose, self.base_and_slope(unpaid), (2.0, unpaid.target - 2.0)))


def _towards(target: Callable[[Terms], Any], fault: str = "", kind: str = "wrong-formula") -> Formula:
    return Formula(lambda t: (t.old, target(t) - t.old), fault, kind)


TEXTBOOK = _towards(lambda t: t.target)
MINUS_FUTURE = _towards(lambda t: t.reward - t.discount * t.future, "subtracts the next value, where it should add it")
PILES_UP = Formula(lambda t: (t.old, t.target), "never subtracts the old value, so values pile up")
STORES_THE_CHANGE = Formula(
    lambda t: (0, t.target - t.old), "stores the change in place of the value: it has = where += belongs"
)
WRONG_FORMULAS = (
    PILES_UP,
    STORES_THE_CHANGE,
    Formula(lambda t: (0, t.target), "stores α × the target, and keeps nothing of the old value"),
    Formula(
        lambda t: (t.old, t.reward + t.discount * (t.future - t.old)),
        "has a bracket that lets γ multiply the old value too",
    ),
    Formula(lambda t: (t.old, t.target - 2 * t.old), "takes the old value off twice: by (1 − α), and in the bracket"),
    Formula(lambda t: (2 * t.old, t.target - t.old), "adds the new value to the old one: it has += where = belongs"),
    Formula(lambda t: (t.old, t.old - t.target), "moves the value away from its target: a sign is the wrong way round"),
    Formula(lambda t: (t.old, t.target + t.old), "adds the old value, where it should subtract it"),
    Formula(lambda t: (t.discount * t.future, t.reward), "lacks a bracket, so α multiplies the reward alone"),
    Formula(lambda t: (t.old + t.discount * t.future, t.reward - t.old), "leaves the next value outside α's bracket"),
    Formula(lambda t: (t.old + t.reward, t.discount * t.future - t.old), "leaves the reward outside α's bracket"),
    Formula(lambda t: (t.target, -t.old), "closes α's bracket in the wrong place"),
    _towards(lambda t: t.discount * (t.reward + t.future), "has a bracket that lets γ multiply the reward too"),
    _towards(lambda t: t.discount * t.reward + t.future, "discounts the reward, where γ belongs with the next value"),
    _towards(lambda t: t.discount * t.future, "leaves the reward out"),
    _towards(lambda t: t.discount * t.future - t.reward, "subtracts the reward, where it should add it"),
    _towards(lambda t: t.reward * t.discount * t.future, "multiplies by the reward, where it should add it"),
    _towards(lambda t: t.reward + t.discount - t.future, "has γ − the next value, where γ × belongs", "wrong-target"),
    _towards(lambda t: t.reward + t.discount + t.future, "has γ + the next value, where γ × belongs", "wrong-target"),
    MINUS_FUTURE,
)
WRONG_OVER_MANY_STEPS = (
    _towards(lambda t: t.reward + t.gamma * t.future, "discounts the value n steps on by γ, where γ to the n belongs"),
    _towards(lambda t: t.reward + t.future, "does not discount the value n steps on"),
    _towards(lambda t: t.reward + t.discount / t.gamma * t.future, "discounts the value n steps on once too seldom"),
    _towards(lambda t: t.reward + t.discount * t.gamma * t.future, "discounts the value n steps on once too often"),
    _towards(lambda t: t.rewards.sum(axis=1) + t.discount * t.future, "adds up its n rewards without discounting them"),
    _towards(lambda t: t.gamma * t.reward + t.discount * t.future, "discounts each of its n rewards once too often"),
    _towards(
        lambda t: t.target - t.discount / t.gamma * t.rewards[:, -1], "leaves the last of its n rewards out of the sum"
    ),
)
