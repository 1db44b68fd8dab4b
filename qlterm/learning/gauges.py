"""Readings that are taken inside the loop, for the curves of a comparison. No rule looks at them."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from qlterm.learning.rules import Agent, Step, Update, best_value
from qlterm.marks import inlined, signed
from qlterm.worlds.model import Floats, Ints

Gauge = Callable[[Agent, Step], None]
COUNT, POINT = range(2)  # the entries of `gauge_place`: events so far, and readings so far


def gauge_memory(due: Ints, truth: Floats | None = None) -> dict[str, Any]:
    """A reading is taken at each count of events that is `due`. Those that are never reached stay NaN."""
    return {
        "gauge_due": np.r_[due, 0].astype(np.int64),
        "gauge_readings": np.full(len(due), np.nan),
        "gauge_place": np.zeros(2, np.int64),
        "gauge_own": np.zeros(1) if truth is None else truth,
    }


@cache
def gauged(rule: Callable[..., Update], gauge: Gauge) -> Callable[..., Update]:
    @inlined
    def rule_and_gauge(agent: Agent, step: Step) -> Update:
        update = rule(agent, step)
        gauge(agent, step)
        return update

    return rule_and_gauge


@inlined
def _is_due(memory: Any) -> bool:
    """Count one more event."""
    memory.gauge_place[COUNT] += 1
    due: bool = memory.gauge_place[COUNT] == memory.gauge_due[memory.gauge_place[POINT]]
    return due


@inlined
def _read(memory: Any, reading: float) -> None:
    memory.gauge_readings[memory.gauge_place[POINT]] = reading
    memory.gauge_place[POINT] += 1


@inlined
def first_move(agent: Agent, step: Step) -> None:
    """By episode: its first pair, as state × actions + action."""
    if step.time == 1 and _is_due(agent.memory):
        _read(agent.memory, signed(step.state) * agent.q.shape[1] + signed(step.action))


@inlined
def error(agent: Agent, step: Step) -> None:
    """By episode: the root mean square distance from the true values, over the states in which those are not NaN."""
    if step.over and _is_due(agent.memory):
        squares, states = 0.0, 0
        for state, truth in enumerate(agent.memory.gauge_own):
            if not math.isnan(truth):
                squares += (best_value(agent.q, state) - truth) ** 2
                states += 1
        _read(agent.memory, math.sqrt(squares / states))


@inlined
def earnings(agent: Agent, step: Step) -> None:
    """By step: all rewards so far."""
    agent.memory.gauge_own[0] += step.reward
    if _is_due(agent.memory):
        _read(agent.memory, agent.memory.gauge_own[0])
