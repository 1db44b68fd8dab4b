"""The two compiled kernels of exact analysis: Bellman's backup, and following a policy forwards."""

from typing import Any

import numpy as np

from qlterm.learning.acting import U
from qlterm.learning.jit import compiled, inlined
from qlterm.worlds.model import Floats, Ints

NEGLIGIBLE = 1e-25


@compiled
def sweep(
    payoff: Floats, carry: Floats, next_state: Ints, order: Ints, gamma: float, values: Floats, out: Floats
) -> float:
    """One sweep of value iteration (Sutton and Barto, Section 4.4). Returns the largest relative change.

    `payoff[s, a]` is a move's mean reward; `carry[s, a, k]` is the chance that it goes on to
    `next_state[s, a, k]`. With `out` the same as `values`, later states see the earlier ones' new values.
    """
    change = 0.0
    for state in order:
        best = -np.inf
        for action in range(payoff.shape[1]):
            future = 0.0
            for way in range(carry.shape[2]):
                future += carry[state, action, way] * values[next_state[state, action, way]]
            best = max(best, payoff[state, action] + gamma * future)
        change = max(change, abs(best - values[state]) / (abs(best) + NEGLIGIBLE))
        out[state] = best
    return change


@compiled
def follow_each(
    policies: Floats, model: Any, start: Floats, gamma: float, limit: int, horizon: int,
    mass: Floats, places: Ints, results: Floats,
) -> None:  # fmt: skip
    for n in range(len(policies)):
        for column, result in enumerate(follow(policies[n], model, start, gamma, limit, horizon, mass, places)):
            results[n, column] = result


@inlined
def follow(
    policy: Floats, model: Any, start: Floats, gamma: float, limit: int, horizon: int, mass: Floats, places: Ints
) -> tuple[float, float, float, float, float]:
    """Push the chance of being in each state through time, under `policy[s, a]`.

    `mass` and `places` are (2, states) of scratch. Returns the expected return, the chance of a win and
    of being cut off, all within `limit` steps; the discounted value within `horizon` steps; and how
    much the last step still added to that.
    """
    (probability, next_state, reward, terminated, won), count = model, 0
    for first in range(len(start)):
        mass[0, first], mass[1, first], places[0, count] = start[first], 0.0, first
        count += start[first] > 0
    gain = success = cut = value = earned = 0.0
    discount = 1.0
    for time in range(horizon):
        now, then, reached = U(time % 2), U(1 - time % 2), 0
        earned = wins = alive = 0.0
        for place in range(count):
            state = U(places[now, place])
            here, mass[now, state] = mass[now, state], 0.0
            for action in range(policy.shape[1]):
                for way in range(probability.shape[2] if policy[state, action] else 0):
                    chance = here * policy[state, action] * probability[state, action, way]
                    earned += chance * reward[state, action, way]
                    wins += chance * won[state, action, way]
                    if chance > NEGLIGIBLE and not terminated[state, action, way]:
                        target = U(next_state[state, action, way])
                        if mass[then, target] == 0:
                            places[then, U(reached)] = target
                            reached += 1
                        mass[then, target] += chance
                        alive += chance
        if time < limit:
            gain, success, cut = gain + earned, success + wins, alive
        value, discount, count = value + discount * earned, discount * gamma, reached
        if alive * (1.0 if time < limit else discount) < 1e-15:
            return gain, success, cut, value, 0.0
    return gain, success, cut, value, discount * earned
