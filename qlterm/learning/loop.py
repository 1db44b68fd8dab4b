"""The one training loop: for a single step, a billion, a driven move or a step of a real environment."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from qlterm.learning import rules
from qlterm.learning.acting import GOLDEN, U, another, epsilon_greedy, mix, normal, softmax, uniform
from qlterm.learning.jit import compiled, inlined
from qlterm.learning.methods import Method
from qlterm.learning.records import BINS, RECENT, TERMINATED, TRUNCATED, WON, Agent
from qlterm.learning.rules import Step, Update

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
def roll(bounds: Any, faces: int, draw: Any) -> Any:
    face = U(0)
    for bound in range(faces - 1):
        face += U(np.int64(draw >> U(40)) >= bounds[bound])
    return face


@inlined
def close_episode(agent: Agent, totals: Any, recent: Any, gain: float, time: int, flags: int) -> None:
    cursor, knobs = agent.cursor, agent.knobs
    if cursor.episode >> cursor.shift == BINS:  # the history is full: neighbours merge
        for row in range(BINS):
            for column in range(3):
                totals[row, column] = totals[2 * row, column] + totals[2 * row + 1, column] if 2 * row < BINS else 0
        cursor.shift += 1
    latest, won = totals[U(cursor.episode >> cursor.shift)], (flags & WON) != 0
    latest[0] += gain
    latest[1] += time
    latest[2] += won
    recent[U(cursor.episode) % U(RECENT)] = gain
    cursor.wins += won
    cursor.episode += 1
    if cursor.epsilon > knobs.epsilon_min and knobs.epsilon_decay < 1:
        decayed = knobs.epsilon * knobs.epsilon_decay ** float(cursor.episode - cursor.origin)
        cursor.epsilon = max(knobs.epsilon_min, decayed)


@inlined
def note(report: Any, step: Step, explored: bool, flags: int, update: Update) -> None:
    """In the order of `Report`'s fields."""
    report[0], report[1], report[2], report[3] = step.state, step.action, explored, step.next_state
    report[4], report[5], report[6], report[7] = step.reward, flags, update.state, update.action
    report[8], report[9], report[10] = update.old, update.alpha, update.paid
    report[11], report[12], report[13] = update.future, update.new, update.detail


@inlined
def train(agent: Agent, act: Any, rule: Any, looks_ahead: bool, logs: Any, world: Any, until: Any, real: Any) -> int:
    """Train `until` a step or an episode. Returns the next action, or -1 if a reset is due.

    A world with no outcomes has no model: the caller steps the real environment and hands in what came
    of it as `real`, one step a call.
    """
    (totals, recent, report), (outcomes, bounds, starts) = logs, world
    last_step, last_episode = until
    knobs, cursor, modelled = agent.knobs, agent.cursor, outcomes.shape[2] > 0
    count, time, gain, rewarded, epsilon = cursor.step, cursor.time, cursor.gain, cursor.rewarded, cursor.epsilon
    next_state, reward, flags, draw = U(real[0]), real[1], real[2], draw_for(knobs, count)
    state = U(cursor.state if cursor.state >= 0 else draw_start(starts, draw))
    action, explored = U(cursor.action), cursor.explored != 0
    if cursor.action < 0:
        action, explored = act(agent, state, epsilon, draw)
    last_step = last_step if cursor.episode < last_episode else count

    while count < last_step:
        if modelled:
            outcome = outcomes[state, action, roll(bounds, outcomes.shape[2], draw)]
            next_state, reward, flags = U(outcome.next_state), outcome.reward, np.int64(outcome.flags)
            if outcome.noise:
                reward += outcome.noise * normal(another(draw, 2))
        count, time, gain, rewarded = count + 1, time + 1, gain + reward, rewarded | (reward != 0)
        agent.visits[state, action] += 1
        terminated, over = (flags & TERMINATED) != 0, flags != 0 or time >= knobs.max_steps
        next_draw, next_action, next_explored = draw_for(knobs, count), action, explored
        if looks_ahead:
            next_action, next_explored = act(agent, next_state, epsilon, next_draw)
        step = Step(state, action, reward, next_state, next_action, terminated, over, epsilon, draw)
        update = rule(agent, step)

        if over:
            close_episode(agent, totals, recent, gain, time, flags)
            time, gain, epsilon, flags = 0, 0.0, cursor.epsilon, flags if terminated else TRUNCATED
            last_step = last_step if cursor.episode < last_episode else count
        if count == last_step:
            note(report, step, explored, flags, update)

        draw = next_draw
        state = U(draw_start(starts, draw)) if over else next_state
        if looks_ahead and not over:
            action, explored = next_action, next_explored
        else:
            action, explored = act(agent, state, epsilon, draw)

    due = not modelled and time == 0 and count > cursor.step
    cursor.step, cursor.time, cursor.gain, cursor.rewarded = count, time, gain, rewarded
    cursor.state, cursor.action, cursor.explored = np.int64(state), np.int64(action), explored
    return -1 if due else int(np.int64(action))


@cache
def compiled_loop(method: Method, actions: int, faces: int) -> Callable[..., int]:
    """`train` for one method and shape of world, compiled on its first call and cached on disk.

    `faces` are those of the world's die. The arrays of LOOPED come with a first axis of agents.
    """
    rule, looks_ahead, sources = getattr(rules, method.rule), method.looks_ahead, SOURCES
    act, sizes = softmax if method.preferences else epsilon_greedy, (actions, actions, actions, actions, faces)

    def loop(  # type: ignore[no-untyped-def]
        q, visits, twins, moves, pairs, knobs, cursors, totals, recent, report, outcomes, bounds, starts,
        last_step, last_episode, next_state, reward, flags,
    ):  # fmt: skip
        _, action = sources, -1
        # Past this test the sizes are constants, so the compiler unrolls every loop over actions and outcomes.
        if (q.shape[2], visits.shape[2], twins.shape[3], outcomes.shape[1], outcomes.shape[2]) != sizes:
            raise ValueError("These arrays are not the shape that the loop was compiled for.")
        for n in range(len(q)):
            agent = Agent(q[n], visits[n], twins[n], moves[n], pairs[n], knobs[n, 0], cursors[n, 0])
            logs, real = (totals[n], recent[n], report[n]), (next_state, reward, flags)
            action = train(
                agent, act, rule, looks_ahead, logs, (outcomes, bounds, starts), (last_step, last_episode), real
            )
        return action

    # Each variant gets its own cache files: two processes that add to one index can mix up its entries.
    loop.__qualname__ = f"{method.rule}_{actions}_{faces}"
    return compiled(loop)
