"""Random draws, and choosing an action. These functions are inlined into the compiled loop.

Step n's random number is a hash of the seed and n. So there is no generator to save, and a run is the
same however it is sliced, paused or replayed. One draw serves a whole step: its low 24 bits decide
whether to explore, the next 16 which action, and the top 24 what the world does.
"""

import math
from typing import Any

import numpy as np

from qlterm.learning.jit import inlined
from qlterm.learning.records import SCALE, Agent
from qlterm.worlds.model import Floats

U = np.uint64  # as an index, it spares Numba's test for negative ones
GOLDEN = U(0x9E3779B97F4A7C15)
FEW, TURNS = 6, 60  # every number of actions up to FEW divides TURNS
# For each set of actions, written as bits, its members in turn.
MEMBERS = np.array(
    [np.resize([action for action in range(FEW) if bits >> action & 1], TURNS) for bits in range(1 << FEW)], np.uint8
)


@inlined
def mix(bits: Any) -> Any:
    """SplitMix64's output function (Steele, Lea and Flood, 2014)."""
    bits = (bits ^ (bits >> U(30))) * U(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> U(27))) * U(0x94D049BB133111EB)
    return bits ^ (bits >> U(31))


@inlined
def another(draw: Any, purpose: int) -> Any:
    """A further draw, independent of `draw` and of those for other purposes."""
    return mix(draw + U(purpose) * GOLDEN)


@inlined
def uniform(draw: Any) -> float:
    return float(np.int64(draw >> U(11))) / 2.0**53


@inlined
def normal(draw: Any) -> float:
    """Box and Muller's transform."""
    return math.sqrt(-2 * math.log(1 - uniform(draw))) * math.cos(2 * math.pi * uniform(mix(draw)))


@inlined
def pick(draw: Any, count: int) -> Any:
    return (((draw >> U(24)) & U(0xFFFF)) * U(count)) >> U(16)


@inlined
def best_value(table: Floats, state: Any) -> float:
    best: float = table[state, 0]
    for action in range(1, table.shape[1]):
        best = table[state, action] if table[state, action] > best else best
    return best


@inlined
def choose(table: Floats, state: Any, any_will_do: bool, random_ties: int, draw: Any) -> Any:
    """One of the best actions, or of all: a random one, or the first.

    With few actions this takes no branch, for a coin toss is the worst case of a processor's branch predictor.
    """
    best, at_random = best_value(table, state), U(any_will_do | (random_ties != 0))
    if table.shape[1] <= FEW:
        members = U(any_will_do) * U((1 << table.shape[1]) - 1)
        for action in range(table.shape[1]):
            members |= U(table[state, action] >= best) << U(action)
        return U(MEMBERS[members, pick(draw, TURNS) * at_random])
    chosen, count = U(0), 0
    for action in range(table.shape[1]):
        count += any_will_do | (table[state, action] == best)
    skip = np.int64(pick(draw, count) * at_random)
    for action in range(table.shape[1]):
        chosen = U(action) if skip >= 0 else chosen
        skip -= any_will_do | (table[state, action] == best)
    return chosen


@inlined
def epsilon_greedy(agent: Agent, state: Any, epsilon: float, draw: Any) -> tuple[Any, bool]:
    """The action, and whether it was a random one."""
    explored = bool(np.int64(draw & U(SCALE - 1)) < np.int64(epsilon * SCALE))
    return choose(agent.q, state, explored, agent.knobs.random_ties, draw), explored


@inlined
def softmax_total(table: Floats, state: Any, best: float) -> float:
    total = 0.0
    for action in range(table.shape[1]):
        total += math.exp(table[state, action] - best)
    return total


@inlined
def softmax(agent: Agent, state: Any, epsilon: float, draw: Any) -> tuple[Any, bool]:
    """An action with chance proportional to exp(preference), and whether it is not the favourite."""
    best = best_value(agent.q, state)
    left, chosen = uniform(draw << U(24)) * softmax_total(agent.q, state, best), U(0)
    for action in range(agent.q.shape[1]):
        chosen = U(action) if left >= 0 else chosen
        left -= math.exp(agent.q[state, action] - best)
    return chosen, agent.q[state, chosen] < best
