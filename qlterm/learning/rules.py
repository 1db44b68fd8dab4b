"""What update rules are made of. The rules themselves are in `methods/`, one to a file.

A rule takes the agent and one step, changes the table, and returns the numbers that it used.
"""

import math
from typing import Any, NamedTuple

from qlterm.learning.draws import pick
from qlterm.marks import inlined, signed, tabulated, unsigned

FEW = 6  # actions, among which a choice is looked up in a table
TURNS = 60  # every number up to FEW divides this, so each member of a set gets as many turns


class Agent(NamedTuple):
    """All that a rule or a way of acting may read or change."""

    q: Any  # (states, actions)
    visits: Any  # (states, actions); the step being learned from is counted already
    memory: Any  # the arrays that the method and the way of acting declared, by name
    knobs: Any  # alpha, gamma and their own settings, by name
    chance: Any  # the two functions of the way of acting: see `Explorer`
    expected: Any
    masked: bool = False  # some moves may be ruled out, and have the value -inf
    by_state: bool = False  # it learns a fixed policy's state values, and all moves of a state hold that value


class Step(NamedTuple):
    """One move of the agent, and what came of it."""

    state: Any
    action: Any
    reward: float
    next_state: Any
    next_action: Any  # only for a method that `chooses_first`
    terminated: bool
    over: bool  # terminated, or cut off by the step limit
    time: int  # steps into the episode, this one included
    epsilon: float
    draw: Any


class Update(NamedTuple):
    """One change to the table: new = old + alpha * (paid + gamma * future - old)."""

    state: int
    action: int
    old: float
    alpha: float
    paid: float
    future: float
    new: float


class Imagined(NamedTuple):
    """A move that a planner makes up, with all that `nudge` needs to learn from it."""

    state: Any
    action: Any
    reward: float


NO_UPDATE = Update(state=-1, action=0, old=0.0, alpha=0.0, paid=0.0, future=0.0, new=0.0)


@inlined
def allows(agent: Agent, state: Any, action: Any) -> bool:
    """Whether the world lets the agent make that move."""
    return not agent.masked or agent.q[state, action] > -math.inf


@inlined
def visits_to(agent: Agent, state: Any) -> int:
    total = 0
    for action in range(agent.q.shape[1]):
        total += agent.visits[state, action]
    return total


@inlined
def step_size(agent: Agent, state: Any, action: Any) -> float:
    """α, or α k / (k + earlier tries): noise averages out, yet early errors are soon forgotten."""
    alpha: float = agent.knobs.alpha
    if agent.knobs.alpha_visits > 0:
        tries = visits_to(agent, state) if agent.by_state else agent.visits[state, action]
        alpha *= agent.knobs.alpha_visits / (agent.knobs.alpha_visits + max(tries, 1) - 1)
    return alpha


@inlined
def store(agent: Agent, table: Any, state: Any, action: Any, value: float) -> None:
    """With state values, this is all that turns SARSA into TD(0), and Monte Carlo control into prediction."""
    table[state, action] = value
    for other in range(agent.q.shape[1] if agent.by_state else 0):
        table[state, other] = value if table[state, other] > -math.inf else -math.inf


@inlined
def nudge(agent: Agent, table: Any, move: Any, future: float) -> Update:
    """Take a move's value part of the way towards its reward plus the discounted future."""
    old = table[move.state, move.action]
    alpha = step_size(agent, move.state, move.action)
    new = old + alpha * (move.reward + agent.knobs.gamma * future - old)
    store(agent, table, move.state, move.action, new)
    return Update(signed(move.state), signed(move.action), old, alpha, move.reward, future, new)


@inlined
def remember(move: Any, step: Step) -> None:
    """Copy a step into a record with the fields of `Sizes.move`."""
    move.state = step.state
    move.action = step.action
    move.reward = step.reward
    move.next_state = step.next_state
    move.terminated = step.terminated


@inlined
def best_of(table: Any, state: Any, actions: int) -> float:
    best: float = table[state, 0]
    for action in range(1, actions):
        best = table[state, action] if table[state, action] > best else best
    return best


@inlined
def best_value(table: Any, state: Any) -> float:
    return best_of(table, state, table.shape[1])


@inlined
def best_action(agent: Agent, table: Any, state: Any, draw: Any) -> Any:
    """Ties go as the settings say."""
    return best_or_any(agent, table, state, False, draw)


@tabulated(TURNS, 1 << FEW)
def member(turn: int, bits: int) -> int:
    """Of a set of a few actions, written as bits, each member in turn."""
    actions = [action for action in range(FEW) if bits >> action & 1] or [0]
    return actions[turn % len(actions)]


@inlined
def best_or_any(agent: Agent, table: Any, state: Any, any_will_do: bool, draw: Any) -> Any:
    """One of the best actions, or of all that are allowed: a random one, or the first.

    With few actions this takes no branch, as a processor could not foresee which is the best.
    """
    actions = agent.q.shape[1]  # which the compiler knows, as it does not know the width of a table in memory
    best = best_of(table, state, actions)
    at_random = unsigned(any_will_do | (agent.knobs.random_ties != 0))
    if actions <= FEW:
        allowed = candidates = unsigned(0)
        for action in range(actions):
            allowed |= unsigned(allows(agent, state, action)) << unsigned(action)
            candidates |= unsigned(table[state, action] >= best) << unsigned(action)
        candidates |= unsigned(any_will_do) * allowed
        return unsigned(member(pick(draw, TURNS) * at_random, candidates))
    chosen, count = unsigned(0), 0
    for action in range(actions):
        count += (any_will_do & allows(agent, state, action)) | (table[state, action] == best)
    skip = signed(pick(draw, count) * at_random)
    for action in range(actions):
        chosen = unsigned(action) if skip >= 0 else chosen
        skip -= (any_will_do & allows(agent, state, action)) | (table[state, action] == best)
    return chosen
