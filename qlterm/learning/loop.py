"""The one training loop: for a single step, a billion, a driven move or a step of a real environment."""

from collections import namedtuple
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from qlterm.learning.draws import another
from qlterm.learning.engines import Arrival
from qlterm.learning.jit import compile_now, interpreted, splice
from qlterm.learning.records import BINS, COLUMNS, LENGTHS, RECENT, RETURNS, TERMINATED, WINS, WON
from qlterm.learning.rules import Agent, Step, Update, best_or_any
from qlterm.marks import firsts, inlined, signed, unsigned

RESET_DUE = -1


class Log(NamedTuple):
    """Where the loop keeps its place, and what it has done."""

    cursor: Any
    totals: Any
    recent: Any
    report: Any


class Stop(NamedTuple):
    """The loop returns at whichever of these comes first."""

    step: int
    episode: int


class Surroundings(NamedTuple):
    """Where the agent is: an engine, its arrays, and this agent's path."""

    compiled: bool
    begin: Any
    move: Any
    arrays: Any
    path: Any


class Build(NamedTuple):
    """What one loop is compiled for."""

    rule: Callable[..., Any]
    chooses_first: bool
    choose: Callable[..., Any]
    chance: Callable[..., Any]
    expected: Callable[..., Any]
    memory: tuple[str, ...]  # the names of its arrays
    actions: int
    begin: Callable[..., Any]  # these two are the engine's
    move: Callable[..., Any]
    compiled: bool
    masked: bool  # some moves may be ruled out
    interpreted: bool
    by_state: bool = False  # see `Agent`
    opens_at_random: bool = False  # an episode's first move is any, as exploring starts need


@inlined
def close_episode(knobs: Any, log: Log, gain: float, time: int, flags: int) -> None:
    """Enter it in the history, and let ε decay."""
    cursor, totals = log.cursor, log.totals
    if cursor.episode >> cursor.shift == BINS:  # the history is full: neighbours merge
        for row in range(BINS):
            for column in range(COLUMNS):
                totals[row, column] = totals[2 * row, column] + totals[2 * row + 1, column] if 2 * row < BINS else 0
        cursor.shift += 1
    won = (flags & WON) != 0
    latest = totals[unsigned(cursor.episode >> cursor.shift)]
    latest[RETURNS] += gain
    latest[LENGTHS] += time
    latest[WINS] += won
    log.recent[unsigned(cursor.episode) % unsigned(RECENT)] = gain
    cursor.wins += won
    cursor.episode += 1
    cursor.lasted = time
    if cursor.epsilon > knobs.epsilon_min and knobs.epsilon_decay < 1:
        decayed = knobs.epsilon * knobs.epsilon_decay ** float(cursor.episode - cursor.origin)
        cursor.epsilon = max(knobs.epsilon_min, decayed)


@inlined
def note(report: Any, step: Step, explored: bool, flags: int, update: Update) -> None:
    report.state = step.state
    report.action = step.action
    report.explored = explored
    report.driven = False
    report.next_state = step.next_state
    report.reward = step.reward
    report.flags = flags
    report.changed_state = update.state
    report.changed_action = update.action
    report.old = update.old
    report.alpha = update.alpha
    report.paid = update.paid
    report.future = update.future
    report.new = update.new


def train(
    agent: Agent,
    choose: Any,
    rule: Any,
    chooses_first: bool,
    opens_at_random: bool,
    log: Log,
    world: Surroundings,
    stop: Stop,
    real: Arrival,
) -> int:
    """Train until `stop`. Returns the next action, or RESET_DUE.

    For a world that is not compiled, the caller steps the environment and hands in what came of it as `real`,
    one step a call.
    """
    knobs, cursor = agent.knobs, log.cursor
    compiled, begin, move, arrays, path = world
    # What changes at every step is held in variables, which the processor keeps in registers.
    count, time = cursor.step, cursor.time
    gain, rewarded = cursor.gain, cursor.rewarded
    epsilon = cursor.epsilon
    draw = another(knobs.key, count)
    state = unsigned(cursor.state) if cursor.state >= 0 else begin(arrays, path, draw)
    action, explored = unsigned(cursor.action), cursor.explored != 0
    if cursor.action < 0:
        chosen, explored = choose(agent, state, epsilon, draw)
        action = unsigned(chosen)  # a way of acting may give any kind of whole number
        if opens_at_random and time == 0:
            action, explored = best_or_any(agent, agent.q, state, True, draw), True

    last_step = stop.step if cursor.episode < stop.episode else count
    while count < last_step:
        # Move.
        next_state, reward, flags = move(arrays, path, time, state, action, draw) if compiled else real
        count += 1
        time += 1
        gain += reward
        rewarded |= reward != 0
        agent.visits[state, action] += 1
        terminated = (flags & TERMINATED) != 0
        over = flags != 0 or time >= knobs.max_steps

        # Learn.
        next_draw = another(knobs.key, count)
        next_action, next_explored = action, explored
        if chooses_first:
            chosen, next_explored = choose(agent, next_state, epsilon, next_draw)
            next_action = unsigned(chosen)
        step = Step(state, action, reward, next_state, next_action, terminated, over, time, epsilon, draw)
        update = rule(agent, step)

        # Keep the books.
        if over:
            flags = flags if terminated else knobs.timed_out
            close_episode(knobs, log, gain, time, flags)
            time, gain = 0, 0.0
            epsilon = cursor.epsilon
            last_step = last_step if cursor.episode < stop.episode else count
        if count == last_step:
            note(log.report, step, explored, flags, update)

        # Choose.
        draw = next_draw
        state = begin(arrays, path, draw) if over else next_state
        if chooses_first and not over:
            action, explored = next_action, next_explored
        else:
            chosen, explored = choose(agent, state, epsilon, draw)
            action = unsigned(chosen)
            if opens_at_random and over:
                action, explored = best_or_any(agent, agent.q, state, True, draw), True

    reset_due = not compiled and time == 0 and count > cursor.step
    cursor.step, cursor.time = count, time
    cursor.gain, cursor.rewarded = gain, rewarded
    cursor.state = signed(state)
    cursor.action, cursor.explored = signed(action), explored
    return RESET_DUE if reset_due else signed(action)


@cache
def _named(names: tuple[str, ...]) -> Any:
    """One class for the same names, so that what was compiled for one world serves the next."""
    return namedtuple("Memory", names)


@lru_cache(maxsize=256)
def compiled_loop(build: Build) -> Callable[..., int]:
    """`train` for many agents at once, compiled on its first call and cached on disk.

    It takes `Arrays` with a first axis of agents, the engine's arrays, and the parts of a stop and an arrival.
    """
    rule, chooses_first = build.rule, build.chooses_first
    choose, opens_at_random = build.choose, build.opens_at_random
    chance, expected = build.chance, build.expected
    begin, move = build.begin, build.move
    compiled, masked = build.compiled, build.masked
    by_state = build.by_state
    sizes = (build.actions, build.actions)
    named = _named(build.memory)
    train_one = train if build.interpreted else splice(train)

    def loop(  # type: ignore[no-untyped-def]
        q, visits, knobs, cursor, totals, recent, report, path, memory,
        arrays, last_step, last_episode, next_state, reward, flags,
    ):  # fmt: skip
        # Past this test the sizes are constants, so the compiler unrolls every loop over actions.
        if (q.shape[2], visits.shape[2]) != sizes:
            raise ValueError("These arrays are not the shape that the loop was compiled for.")
        stop, real = Stop(last_step, last_episode), Arrival(unsigned(next_state), reward, flags)
        action = RESET_DUE
        for n in range(len(q)):
            agent = Agent(q[n], visits[n], named(*firsts(memory, n)), knobs[n, 0], chance, expected, masked, by_state)
            log = Log(cursor[n, 0], totals[n], recent[n], report[n, 0])
            world = Surroundings(compiled, begin, move, arrays, path[n])
            action = train_one(agent, choose, rule, chooses_first, opens_at_random, log, world, stop, real)
        return action

    return interpreted(loop) if build.interpreted else compile_now(loop)
