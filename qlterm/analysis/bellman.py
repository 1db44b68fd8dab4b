"""The compiled kernels of the solver: Bellman's backup of every move, and of a policy's moves alone."""

from typing import Any, NamedTuple

import numpy as np

from qlterm.learning.jit import compiled
from qlterm.marks import inlined, unsigned
from qlterm.worlds.model import Floats, Indices

ON_ICE = 3  # outcomes of a move


class Moves(NamedTuple):
    """What a backup needs of some moves. Move m's outcomes are those from `begin[m]` up to `end[m]`."""

    payoff: Floats  # the mean reward
    begin: Indices
    end: Indices
    carry: Floats  # by outcome: the chance that the episode goes on...
    next_state: Indices  # ...in this state


@inlined
def worth(moves: Any, move: Any, gamma: float, values: Floats) -> Any:
    payoff, begin, end, carry, next_state = moves
    first, ways = unsigned(begin[move]), unsigned(end[move] - begin[move])
    future = 0.0
    if ways == unsigned(ON_ICE):  # the same loop, but the compiler knows its length, which saves a quarter of the time
        for way in range(ON_ICE):
            future += carry[first + unsigned(way)] * values[unsigned(next_state[first + unsigned(way)])]
    else:
        for outcome in range(first, first + ways):
            future += carry[outcome] * values[unsigned(next_state[outcome])]
    return payoff[move] + gamma * future


@compiled
def improve(
    moves: Any, order: Indices, gamma: float, epsilon: float, values: Floats, out: Floats, policy: Indices
) -> None:
    """One sweep of value iteration (Sutton and Barto, Section 4.4), which also notes each state's best action.

    With `out` the same as `values`, later states see the earlier ones' new values.
    With `epsilon`, that share of moves is random, so it finds the best ε-soft policy (Section 5.4).
    """
    actions = len(moves[0]) // len(values)
    for state in order:
        best, favourite = -np.inf, 0
        total, allowed = 0.0, 0
        for action in range(actions):
            value = worth(moves, unsigned(state * actions + action), gamma, values)
            favourite = action if value > best else favourite
            best = value if value > best else best
            if epsilon > 0 and value > -np.inf:
                total, allowed = total + value, allowed + 1
        out[unsigned(state)] = best + epsilon * (total / allowed - best) if epsilon > 0 else best
        policy[unsigned(state)] = favourite


@compiled
def evaluate(chosen: Any, order: Indices, gamma: float, sweeps: int, values: Floats, out: Floats) -> None:
    """Sweeps of policy evaluation (Section 4.1). `chosen` has one move for each state."""
    for _ in range(sweeps):
        for state in order:
            out[unsigned(state)] = worth(chosen, unsigned(state), gamma, values)


@compiled
def copy_moves(moves: Any, states: Any, policy: Indices, chosen: Any) -> None:
    """Put those states' moves into `chosen`. Side by side in memory, they are swept three times as fast."""
    payoff, begin, end, carry, next_state = moves
    own_payoff, own_begin, own_end, own_carry, own_next_state = chosen
    actions = len(payoff) // len(policy)
    for state in states:
        move, place = state * actions + policy[state], unsigned(own_begin[state])
        for outcome in range(unsigned(begin[move]), unsigned(end[move])):
            own_carry[place] = carry[outcome]
            own_next_state[place] = next_state[outcome]
            place += unsigned(1)
        own_payoff[state], own_end[state] = payoff[move], place


@compiled
def lead(chosen: Any, rank: Indices, weights: Floats) -> float:
    """Above 0 if the moves of the states with most weight lead mainly to states of a higher rank."""
    _, begin, end, carry, next_state = chosen
    total = 0.0
    for state in range(len(rank)):
        for outcome in range(unsigned(begin[state]), unsigned(end[state] if weights[state] else 0)):
            total += abs(weights[state]) * carry[outcome] * np.sign(rank[unsigned(next_state[outcome])] - rank[state])
    return total
