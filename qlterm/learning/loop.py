"""The one training loop: for a single step, a billion, a driven move or a step of a real environment."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

from qlterm.learning import rules
from qlterm.learning.acting import GOLDEN, U, another, epsilon_greedy, inlined, mix, normal, softmax, uniform
from qlterm.learning.methods import Method
from qlterm.learning.records import RECENT, TERMINATED, TRUNCATED, WON, Agent
from qlterm.learning.rules import Step

# Numba's cache notices edits to this file only, so the inlined files go into its key.
SOURCES = zlib.crc32(b"".join((Path(__file__).parent / f"{n}.py").read_bytes() for n in ("acting", "records", "rules")))


@inlined
def draw_for(knobs: Any, step: int) -> Any:
    return mix(knobs.key + U(step) * GOLDEN)


@inlined
def draw_start(starts: Any, draw: Any) -> int:
    """Bisect `starts`, whose rows are a state and the chance of it or an earlier one."""
    low, high, chance = 0, len(starts) - 1, uniform(another(draw, 1))
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if chance < starts[middle, 1] else (middle + 1, high)
    return int(starts[low, 0])


@inlined
def draw_outcome(outcomes: Any, state: Any, action: Any, draw: Any) -> Any:
    index = U(0)
    for earlier in range(outcomes.shape[2] - 1):
        index += U(draw >> U(40) >= outcomes[state, action, earlier].below)
    return outcomes[state, action, index]


@inlined
def close_episode(cursor: Any, knobs: Any, history: Any, recent: Any, gain: float, time: int, flags: int) -> None:
    row, won = U(cursor.episode >> cursor.shift), (flags & WON) != 0
    history[row, 0] += gain
    history[row, 1] += time
    history[row, 2] += won
    recent[U(cursor.episode) % U(RECENT)] = gain
    cursor.wins += won
    cursor.cuts += (flags & TERMINATED) == 0
    cursor.episode += 1
    if cursor.epsilon > knobs.epsilon_min and knobs.epsilon_decay < 1:
        decayed = knobs.epsilon * knobs.epsilon_decay ** float(cursor.episode - cursor.origin)
        cursor.epsilon = max(knobs.epsilon_min, decayed)


@cache
def compiled_loop(method: Method, actions: int, ways: int) -> Callable[..., int]:
    """The loop for one method and shape of world, compiled on its first call and cached on disk.

    `ways` is the most outcomes that a move has. With 0 there is no model: the caller steps the real
    environment and hands in what came of it, one step a call.
    """
    rule, looks_ahead, sources = getattr(rules, method.rule), method.looks_ahead, SOURCES
    sizes = actions, actions, actions, actions, ways
    act = softmax if method.preferences else epsilon_greedy

    def loop(  # type: ignore[no-untyped-def]
        q, visits, twins, moves, pairs, all_knobs, cursors, history, recent, report, outcomes, starts,
        last_step, last_episode, next_state, reward, flags,
    ):  # fmt: skip
        """Train until `last_step` or `last_episode`. Returns the next action, or -1 if a reset is due."""
        _ = sources
        # Past this test the sizes are constants, so the compiler unrolls every loop over actions and outcomes.
        if (q.shape[1], visits.shape[1], twins.shape[2], outcomes.shape[1], outcomes.shape[2]) != sizes:
            raise ValueError("These arrays are not the shape that the loop was compiled for.")
        knobs, cursor = all_knobs[0], cursors[0]
        agent = Agent(q, visits, twins, moves, pairs, knobs, cursor)
        count, time, gain, rewarded = cursor.step, cursor.time, cursor.gain, cursor.rewarded
        state, action, explored = U(cursor.state), U(cursor.action), cursor.explored != 0
        next_state, draw, epsilon = U(next_state), draw_for(knobs, count), cursor.epsilon
        if cursor.state < 0:
            state = U(draw_start(starts, draw))
        if cursor.action < 0:
            action, explored = act(agent, state, epsilon, draw)
        last_step = last_step if cursor.episode < last_episode else count

        while count < last_step:
            if ways:
                outcome = draw_outcome(outcomes, state, action, draw)
                next_state, reward, flags = U(outcome.next_state), outcome.reward, np.int64(outcome.flags)
                if outcome.noise:
                    reward += outcome.noise * normal(another(draw, 2))
            count, time, gain, rewarded = count + 1, time + 1, gain + reward, rewarded | (reward != 0)
            visits[state, action] += 1
            over, next_draw = flags != 0 or time >= knobs.max_steps, draw_for(knobs, count)
            next_action, next_explored = action, explored
            if looks_ahead:
                next_action, next_explored = act(agent, next_state, epsilon, next_draw)
            terminated = (flags & TERMINATED) != 0
            update = rule(agent, Step(state, action, reward, next_state, next_action, terminated, over, epsilon, draw))

            if over:
                close_episode(cursor, knobs, history, recent, gain, time, flags)
                time, gain, epsilon, flags = 0, 0.0, cursor.epsilon, flags if terminated else TRUNCATED
                last_step = last_step if cursor.episode < last_episode else count
            if count == last_step:
                report[0], report[1], report[2], report[3] = state, action, explored, next_state
                report[4], report[5], report[6], report[7] = reward, flags, update.state, update.action
                report[8], report[9], report[10] = update.old, update.alpha, update.paid
                report[11], report[12], report[13] = update.future, update.new, update.detail

            draw = next_draw
            state = U(draw_start(starts, draw)) if over else next_state
            if looks_ahead and not over:
                action, explored = next_action, next_explored
            else:
                action, explored = act(agent, state, epsilon, draw)

        due = not ways and time == 0 and count > cursor.step
        cursor.step, cursor.time, cursor.gain, cursor.rewarded = count, time, gain, rewarded
        cursor.state, cursor.action, cursor.explored = np.int64(state), np.int64(action), explored
        return -1 if due else np.int64(action)

    # Each variant gets its own cache files: two processes that add to one index can mix up its entries.
    loop.__qualname__ = f"{method.rule}_{actions}_{ways}"
    compiled: Callable[..., int] = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(loop)
    return compiled
