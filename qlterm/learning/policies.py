"""From a table to the actions that it prefers. No other file takes the `argmax` of a table."""

from typing import Any

import numpy as np

from qlterm.worlds.model import Bools, Floats, Ints


def greedy_actions(q: Floats | Bools) -> Any:
    """The lowest-numbered best action of one row, of each row of a table, or of many tables."""
    return q.argmax(axis=-1)


def is_allowed(q: Floats) -> Bools:
    """A move that is ruled out has the value -inf, so it is never the best."""
    return q > -np.inf


def prefers(q: Floats) -> Bools:
    """For each row, whether it prefers any action. A row of equal values does not, and has no arrow."""
    differs: Bools = (q != q[..., :1]).any(axis=-1)
    return differs


def at_random(allowed: Bools) -> Floats:
    """The chances of the policy that takes any move which is allowed."""
    table: Floats = allowed / allowed.sum(axis=-1, keepdims=True)
    return table


def among_the_allowed(weights: Floats, allowed: Bools) -> Floats:
    """Chances in proportion to the weights. Where no move that is allowed has any, the last such is taken."""
    last = allowed & (allowed.cumsum(axis=-1) == allowed.sum(axis=-1, keepdims=True))
    kept = np.where((weights * allowed).any(axis=-1, keepdims=True), weights * allowed, last)
    table: Floats = kept / kept.sum(axis=-1, keepdims=True)
    return table


def chances(policy: Ints, actions: int) -> Floats:
    """The chance of each action in each state, when the policy's is taken."""
    table: Floats = np.eye(actions).take(policy, axis=0)
    return table


def greedy(q: Floats, epsilon: float = 0.0) -> Floats:
    """The chances of a table's greedy policy, when that share of its moves is random."""
    sure = chances(greedy_actions(q), q.shape[-1])
    return (1 - epsilon) * sure + epsilon * at_random(is_allowed(q)) if epsilon else sure


def taken(table: Any, policy: Ints) -> Any:
    """Of anything by state and action, the entry of the policy's action in each state."""
    return np.take_along_axis(table, policy[..., None], axis=-1)[..., 0]


def wrong_arrows(q: Floats, policy: Ints, best: Bools) -> Bools:
    """The states whose arrow is not among the `best`. Where the agent never acts, every action is among them."""
    wrong: Bools = prefers(q) & ~taken(best, policy)
    return wrong
