"""Random draws, and choosing an action. These functions are inlined into the compiled loop.

Step n's random number is a hash of the seed and n. So there is no generator to save, and a run is the
same however it is sliced, paused or replayed. One draw serves a whole step: its low 24 bits decide
whether to explore, the next 16 which action, and the top 24 what the world does.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba.extending import register_jitable

from qlterm.learning.records import SCALE, Agent
from qlterm.worlds.model import Floats

Function = TypeVar("Function", bound=Callable[..., Any])
U = np.uint64  # as an index, it spares Numba's test for negative ones
GOLDEN = U(0x9E3779B97F4A7C15)


def inlined(function: Function) -> Function:
    return cast(Function, register_jitable(forceinline=True, error_model="numpy")(function))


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
def best_action(table: Floats, state: Any, random_ties: int, draw: Any) -> Any:
    best, first, ties = best_value(table, state), U(0), 0
    for action in range(table.shape[1] - 1, -1, -1):
        first = U(action) if table[state, action] == best else first
        ties += table[state, action] == best
    if ties > 1 and random_ties:
        skip = np.int64(pick(draw, ties))
        for action in range(table.shape[1]):
            first = U(action) if skip >= 0 else first
            skip -= table[state, action] == best
    return first


@inlined
def epsilon_greedy(agent: Agent, state: Any, epsilon: float, draw: Any) -> tuple[Any, bool]:
    """The action, and whether it was a random one."""
    greedy = best_action(agent.q, state, agent.knobs.random_ties, draw)
    explored = np.int64(draw & U(SCALE - 1)) < np.int64(epsilon * SCALE)
    # A mask, not a branch: a coin toss is the worst case for the processor's branch predictor.
    return greedy ^ ((greedy ^ pick(draw, agent.q.shape[1])) & U(-np.int64(explored))), bool(explored)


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
