"""The update rules, each written once. Sections are those of Sutton and Barto, 2nd edition.

A rule takes the agent and one step, changes the table, and returns the numbers that it used.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from qlterm.learning.acting import U, another, best_value, choose, softmax_total, uniform
from qlterm.learning.jit import inlined
from qlterm.learning.records import TERMINATED, Agent
from qlterm.worlds.model import Floats


class Step(NamedTuple):
    state: Any
    action: Any
    reward: float
    next_state: Any
    next_action: Any  # only for a method that looks ahead
    terminated: bool
    over: bool  # terminated, or cut off by the step limit
    epsilon: float
    draw: Any


class Update(NamedTuple):
    """new = old + alpha * (paid + gamma * future - old), at a state that is -1 if nothing changed."""

    state: int
    action: int
    old: float
    alpha: float
    paid: float
    future: float
    new: float
    detail: float


WAITING = Update(-1, 0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
BASELINE_SAMPLES = 50  # REINFORCE's baseline is a mean of about this many latest returns
NOVELTY = 30  # tries of a move after which its bonus for being new has halved
FORGETTING = 1e-4  # times α and curiosity: the share of a curious REINFORCE's preferences that an update takes away
LARGEST_STEP = 0.1  # and the most that one update moves them


@inlined
def step_size(agent: Agent, state: Any, action: Any) -> float:
    """α, or α k / (k + earlier tries): noise averages out, yet early errors are soon forgotten."""
    alpha: float = agent.knobs.alpha
    if agent.knobs.alpha_visits > 0:
        alpha *= agent.knobs.alpha_visits / (agent.knobs.alpha_visits + agent.visits[state, action] - 1)
    return alpha


@inlined
def nudge(agent: Agent, table: Floats, move: Any, future: float, detail: float = 0.0) -> Update:
    """Move a value part of the way towards the reward plus the discounted future."""
    old, alpha = table[move.state, move.action], step_size(agent, move.state, move.action)
    new = old + alpha * (move.reward + agent.knobs.gamma * future - old)
    table[move.state, move.action] = new
    return Update(int(np.int64(move.state)), int(np.int64(move.action)), old, alpha, move.reward, future, new, detail)


@inlined
def q_learning(agent: Agent, step: Step) -> Update:
    """Section 6.5."""
    return nudge(agent, agent.q, step, 0.0 if step.terminated else best_value(agent.q, step.next_state))


@inlined
def sarsa(agent: Agent, step: Step) -> Update:
    """Section 6.4."""
    return nudge(agent, agent.q, step, 0.0 if step.terminated else agent.q[step.next_state, step.next_action])


@inlined
def expected_sarsa(agent: Agent, step: Step) -> Update:
    """Section 6.6."""
    total = 0.0
    for action in range(agent.q.shape[1]):
        total += agent.q[step.next_state, action]
    best = best_value(agent.q, step.next_state)
    expected = (1 - step.epsilon) * best + step.epsilon / agent.q.shape[1] * total
    return nudge(agent, agent.q, step, 0.0 if step.terminated else expected)


@inlined
def double_q(agent: Agent, step: Step) -> Update:
    """Section 6.7. The agent acts on the mean of the two tables."""
    draw = another(step.draw, 3)
    coin = draw & U(1)
    mine, other = agent.twins[coin], agent.twins[U(1) - coin]
    favourite = choose(mine, step.next_state, False, agent.knobs.random_ties, draw)
    update = nudge(agent, mine, step, 0.0 if step.terminated else other[step.next_state, favourite], float(coin))
    agent.q[step.state, step.action] = (update.new + other[step.state, step.action]) / 2
    return update


@inlined
def remember(move: Any, step: Step) -> None:
    move.state, move.action, move.reward, move.next_state = (step.state, step.action, step.reward, step.next_state)
    move.flags = TERMINATED if step.terminated else 0


@inlined
def dyna_q(agent: Agent, step: Step) -> Update:
    """Section 8.2. In a random world the model holds each pair's latest outcomes, not just the last."""
    update = q_learning(agent, step)
    tried, tries, depth = agent.pairs[0], agent.pairs[1], len(agent.moves) // agent.q.size
    pair = np.int64(step.state) * agent.q.shape[1] + np.int64(step.action)
    if tries[pair] == 0:
        tried[agent.cursor.stored] = pair
        agent.cursor.stored += 1
    remember(agent.moves[pair * depth + tries[pair] % depth], step)
    tries[pair] += 1
    for plan in range(agent.knobs.planning_steps):
        draw = another(step.draw, 3 + plan)
        pair = tried[int(uniform(draw) * agent.cursor.stored)]
        move = agent.moves[pair * depth + int(uniform(draw << U(40)) * min(tries[pair], depth))]
        nudge(agent, agent.q, move, 0.0 if move.flags else best_value(agent.q, move.next_state))
    return update


@inlined
def finished_episode(agent: Agent, step: Step) -> int:
    """Note the step. Returns the number of moves to learn from: none until the episode is over.

    A return holds only what was really paid, so a hopeful table cannot draw these methods to far places. A bonus
    for new moves can. Without it they learn to jump into the nearest hole wherever steps cost something.
    """
    moves: int = agent.cursor.stored + 1
    remember(agent.moves[moves - 1], step)
    if agent.knobs.curiosity > 0:
        earlier_tries = agent.visits[step.state, step.action] - 1
        agent.moves[moves - 1].reward += agent.knobs.curiosity * NOVELTY / (NOVELTY + earlier_tries)
    agent.cursor.stored = 0 if step.over else moves
    return moves if step.over else 0


@inlined
def monte_carlo(agent: Agent, step: Step) -> Update:
    """Section 5.4, on every visit."""
    update, moves = WAITING, finished_episode(agent, step)
    future = 0.0 if step.terminated else best_value(agent.q, step.next_state)
    for time in range(moves - 1, -1, -1):
        update = nudge(agent, agent.q, agent.moves[time], future, float(moves))
        future = update.paid + agent.knobs.gamma * future
    return update


@inlined
def reinforce(agent: Agent, step: Step) -> Update:
    """Section 13.4, with each state's mean return as its baseline and, as is usual, without the factor γ^t.

    Only a state's first visit in an episode counts. Otherwise a state that the agent lingers in learns
    far faster than the rest, and on the cliff it learns never to leave the start.
    With curiosity, a step has a limit and preferences fade. Otherwise the bonus, or one very bad episode,
    would harden them for good.
    """
    theta, baseline, samples, first = agent.q, agent.twins[0, :, 0], agent.twins[1, :, 0], agent.pairs[0]
    update, moves = WAITING, finished_episode(agent, step)
    keeps = max(0.0, 1 - FORGETTING * agent.knobs.alpha * agent.knobs.curiosity)
    limit = LARGEST_STEP if agent.knobs.curiosity > 0 else math.inf
    for time in range(moves - 1, -1, -1):
        first[agent.moves[time].state] = time
    gain = 0.0 if step.terminated else baseline[step.next_state]
    for time in range(moves - 1, -1, -1):
        move, future = agent.moves[time], gain
        state, action, gain = (np.int64(move.state), np.int64(move.action), move.reward + agent.knobs.gamma * gain)
        if first[state] == time:
            samples[state] = min(samples[state] + 1, BASELINE_SAMPLES)
            baseline[state] += (gain - baseline[state]) / samples[state]
            old, alpha, best = theta[state, action], agent.knobs.alpha, best_value(theta, state)
            total, push = softmax_total(theta, state, best), min(max(alpha * (gain - baseline[state]), -limit), limit)
            for other in range(theta.shape[1]):
                chance = math.exp(theta[state, other] - best) / total
                theta[state, other] = keeps * (theta[state, other] + push * ((other == action) - chance))
            new = theta[state, action]
            update = Update(int(state), int(action), old, alpha, move.reward, future, new, baseline[state])
    return update
