"""How the loop moves through each kind of world: by a table, by a simulation, by a bandit's arms, or by being told.

An engine is two compiled functions, and the arrays that they read.

    begin(arrays, path, draw) gives the first state of an episode
    move(arrays, path, time, state, action, draw) gives an `Arrival`

In `path` an engine keeps what the state's number leaves out.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlterm.learning.draws import FOR_NOISE, FOR_START, another, normal, uniform, worlds_share
from qlterm.learning.packing import pack
from qlterm.learning.records import TERMINATED, WON
from qlterm.marks import inlined, signed, unsigned
from qlterm.worlds.dynamics import Arms, Simulation
from qlterm.worlds.model import Floats, Model
from qlterm.worlds.spaces import Numbering, bin_of
from qlterm.worlds.world import World

TRAIL = 512  # steps of an episode that a continuous world's path holds; later ones start again at its top

Compiled = Callable[..., Any]


class Arrival(NamedTuple):
    """What came of a move."""

    next_state: Any
    reward: float
    flags: int


class Engine(NamedTuple):
    """A world as the loop moves through it."""

    begin: Compiled
    move: Compiled
    arrays: tuple[NDArray[Any], ...]


@lru_cache(maxsize=4)
def engine_of(
    compiled: Model | Simulation | Arms | None, numbering: Numbering, tailored: bool = True, anywhere: bool = False
) -> Engine:
    """One that is not `tailored` is slower, but serves any table with as many actions without compiling again.

    With `anywhere`, an episode begins in any state of a table that the agent can act in.
    """
    if isinstance(compiled, Arms):
        return Engine(_nowhere, _pull, ())
    if compiled is None:
        return Engine(_nowhere, _no_move, ())
    if isinstance(compiled, Simulation):
        axes = [
            (axis.low, axis.per_unit, axis.size, *start)
            for axis, start in zip(numbering.axes, compiled.starts, strict=True)
        ]
        return Engine(*_simulated(compiled.step, len(axes)), (compiled.constants, np.array(axes)))
    truth = compiled.truth
    packed = pack(replace(truth, start=truth.live / truth.live.sum()) if anywhere else truth, may_share=tailored)
    move = _by_one_die(numbering.actions, len(packed.thresholds)) if packed.one_die else _by_own_die(numbering.actions)
    arrays = packed.outcomes, packed.thresholds, packed.first, packed.starts
    if compiled.hidden:
        return Engine(_begin_hidden, _hidden(move), (*arrays, compiled.hidden.rows))
    return Engine(_draw_start, move, arrays)


def fresh_path(world: World) -> Floats:
    """A bandit's means; in a continuous world, the observation at each time of the episode; or else the true state."""
    if isinstance(arms := world.dynamics.compiled, Arms):
        return np.array([arms.means], np.float64)
    return np.zeros((TRAIL, len(world.numbering.sizes)) if world.numbering.ranges else (1, 1))


def episode_in(path: Floats, time: int, ended: bool) -> Floats:
    """The observations up to that time, in order. Once it has `ended`, the next episode's first has the top place."""
    places = [moment % TRAIL for moment in range(max(0, time - TRAIL + 1), time + 1)]
    return path[[place for place in places if place or not ended]]


# A world that is not compiled: the caller sets the state, and hands in what came of each move.


@inlined
def _nowhere(arrays: Any, path: Any, draw: Any) -> Any:
    return unsigned(0)


@inlined
def _no_move(arrays: Any, path: Any, time: int, state: Any, action: Any, draw: Any) -> Arrival:
    return Arrival(unsigned(0), 0.0, 0)


# A bandit


@inlined
def _pull(arrays: Any, path: Any, time: int, state: Any, action: Any, draw: Any) -> Arrival:
    return Arrival(unsigned(0), path[0, action] + normal(another(draw, FOR_NOISE)), TERMINATED)


# A table


@inlined
def first_above(thresholds: Any, begin: Any, count: Any, share: Any) -> Any:
    """Of that many thresholds, bisect for the first that lies above `share`, or else the last. No branch is on luck."""
    place, left = unsigned(begin), unsigned(count)
    while left > unsigned(1):
        half = left >> unsigned(1)
        place += half * unsigned(share >= thresholds[place + half - unsigned(1)])
        left -= half
    return place


@inlined
def _draw_start(arrays: Any, path: Any, draw: Any) -> Any:
    starts = arrays[3]
    return unsigned(starts[first_above(starts["threshold"], 0, len(starts), uniform(another(draw, FOR_START)))].state)


@inlined
def _arrival(outcome: Any, draw: Any) -> Arrival:
    reward = outcome.reward
    if outcome.noise:
        reward += outcome.noise * normal(another(draw, FOR_NOISE))
    return Arrival(unsigned(outcome.next_state), reward, signed(outcome.flags))


@cache
def _by_one_die(actions: int, ways: int) -> Compiled:
    @inlined
    def move(arrays: Any, path: Any, time: int, state: Any, action: Any, draw: Any) -> Arrival:
        outcomes, thresholds = arrays[:2]
        way = unsigned(0)
        for passed in range(ways - 1):
            way += unsigned(worlds_share(draw) >= thresholds[passed])
        return _arrival(outcomes[(state * unsigned(ways) + way) * unsigned(actions) + action], draw)

    return move


@cache
def _by_own_die(actions: int) -> Compiled:
    @inlined
    def move(arrays: Any, path: Any, time: int, state: Any, action: Any, draw: Any) -> Arrival:
        outcomes, thresholds, first = arrays[:3]
        pair = state * unsigned(actions) + action
        ways = first[pair + unsigned(1)] - first[pair]
        return _arrival(outcomes[first_above(thresholds, first[pair], ways, worlds_share(draw))], draw)

    return move


# A table of true states, of which the agent is told only the rows that they look like


@inlined
def _hide(arrays: Any, path: Any, true_state: Any) -> Any:
    path[0, 0] = signed(true_state)
    return unsigned(arrays[4][true_state])


@inlined
def _begin_hidden(arrays: Any, path: Any, draw: Any) -> Any:
    return _hide(arrays, path, _draw_start(arrays, path, draw))


@cache
def _hidden(true_move: Compiled) -> Compiled:
    @inlined
    def move(arrays: Any, path: Any, time: int, state: Any, action: Any, draw: Any) -> Arrival:
        true_state, reward, flags = true_move(arrays, path, time, unsigned(signed(path[0, 0])), action, draw)
        return Arrival(_hide(arrays, path, true_state), reward, flags)

    return move


# A simulation

LOW, PER_UNIT, SIZE, LEAST_START, MOST_START = range(5)  # the columns of its `axes`


@cache
def _simulated(step: Compiled, numbers: int) -> tuple[Compiled, Compiled]:
    @inlined
    def row_of(axes: Any, now: Any) -> Any:
        """Gymnasium rounds an observation to 32 bits, which can decide the bin."""
        row = 0
        for axis in range(numbers):
            size = signed(axes[axis, SIZE])
            row = row * size + bin_of(np.float32(now[axis]), axes[axis, LOW], axes[axis, PER_UNIT], size)
        return unsigned(row)

    @inlined
    def begin(arrays: Any, path: Any, draw: Any) -> Any:
        _, axes = arrays
        for axis in range(numbers):
            least, most = axes[axis, LEAST_START], axes[axis, MOST_START]
            path[0, axis] = least + (most - least) * uniform(another(another(draw, FOR_START), axis))
        return row_of(axes, path[0])

    @inlined
    def move(arrays: Any, path: Any, time: int, state: Any, action: Any, draw: Any) -> Arrival:
        constants, axes = arrays
        now, then = path[unsigned(time) % unsigned(TRAIL)], path[unsigned(time + 1) % unsigned(TRAIL)]
        reward, terminated, won = step(constants, now, signed(action), then)
        return Arrival(row_of(axes, then), reward, terminated * TERMINATED + won * WON)

    return begin, move
