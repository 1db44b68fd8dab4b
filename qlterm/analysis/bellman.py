"""The two compiled kernels of exact analysis: Bellman's backup, and following a policy forwards."""

from typing import Any

import numpy as np

from qlterm.learning.jit import compiled
from qlterm.learning.marks import inlined, unsigned
from qlterm.worlds.model import Floats, Ints

NEGLIGIBLE = 1e-25
GONE = 1e-15  # with less chance than this of still being under way, a walk is over


@compiled
def sweep(
    payoff: Floats, carry: Floats, next_state: Ints, order: Ints, gamma: float, epsilon: float,
    values: Floats, out: Floats,
) -> float:  # fmt: skip
    """One sweep of value iteration (Sutton and Barto, Section 4.4). Returns the largest relative change.

    `payoff[s, a]` is a move's mean reward; `carry[s, a, k]` is the chance that it goes on to
    `next_state[s, a, k]`. With `out` the same as `values`, later states see the earlier ones' new values.
    With `epsilon`, that share of moves is random, so it finds the best ε-soft policy (Section 5.4).
    """
    change = 0.0
    for state in order:
        best, total = -np.inf, 0.0
        for action in range(payoff.shape[1]):
            future = 0.0
            for way in range(carry.shape[2]):
                future += carry[state, action, way] * values[next_state[state, action, way]]
            worth = payoff[state, action] + gamma * future
            best, total = max(best, worth), total + worth
        if epsilon > 0:
            best += epsilon * (total / payoff.shape[1] - best)
        change = max(change, abs(best - values[state]) / (abs(best) + NEGLIGIBLE))
        out[state] = best
    return change


@compiled
def follow_each(
    policies: Floats, model: Any, gamma: float, limit: int, until: int, work: int,
    mass: Floats, places: Ints, walks: Any,
) -> bool:  # fmt: skip
    """Take each policy's walk on to the time `until`. False if `work` states were visited first: call it again."""
    for n in range(len(policies)):
        walk = walks[n]
        while walk.time < until and walk.count > 0:
            if work <= 0:
                return False
            work -= walk.count
            follow(policies[n], model, gamma, limit, mass[n], places[n], walk)
    return True


@inlined
def follow(policy: Floats, model: Any, gamma: float, limit: int, mass: Floats, places: Ints, walk: Any) -> None:
    """Push the chance of being in each state one step on, under `policy[s, a]`, and add to the walk's sums.

    `mass` and `places` are (2, states): the chances, and the `walk.count` states that have any, now and next.
    """
    probability, next_state, reward, terminated, won = model
    now = unsigned(walk.time % 2)
    then = unsigned(1 - walk.time % 2)
    reached = 0
    earned = turnover = wins = alive = 0.0
    for place in range(walk.count):
        state = unsigned(places[now, place])
        here, mass[now, state] = mass[now, state], 0.0
        for action in range(policy.shape[1]):
            for way in range(probability.shape[2] if policy[state, action] else 0):
                chance = here * policy[state, action] * probability[state, action, way]
                earned += chance * reward[state, action, way]
                turnover += chance * abs(reward[state, action, way])
                wins += chance * won[state, action, way]
                if chance > NEGLIGIBLE and not terminated[state, action, way]:
                    target = unsigned(next_state[state, action, way])
                    if mass[then, target] == 0:
                        places[then, unsigned(reached)] = target
                        reached += 1
                    mass[then, target] += chance
                    alive += chance
    counted = walk.time < limit
    if counted:
        walk.gain += earned
        walk.success += wins
        walk.cut = alive
    walk.value += walk.discount * earned
    walk.turnover += walk.discount * turnover
    walk.discount *= gamma
    walk.time += 1
    walk.count = reached if alive * (1.0 if counted else walk.discount) >= GONE else 0
