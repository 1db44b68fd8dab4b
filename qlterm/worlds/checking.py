"""Check a transition table that somebody else wrote, and say which move is at fault."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.worlds.listing import Outcome, listed_model, with_mask
from qlterm.worlds.model import Bools, Model

MAX_OUTCOMES = 25_000_000
MAX_REWARD = 1e100
SLACK = 1e-5  # by which chances may miss a sum of 1, as those of 32 bits do
Namer = Callable[[int, int], str]  # a state and an action, in words


def by_numbers(state: int, action: int) -> str:
    return f"state {state}, action {action}"


def check_count(outcomes: Any) -> None:
    if outcomes > MAX_OUTCOMES:
        raise QltermError(f"P has {outcomes:,} outcomes, and the limit is {MAX_OUTCOMES:,}.")


def checked_model(model: Model, named: Namer = by_numbers) -> Model:
    """The same, with each move's chances scaled to a sum of exactly 1."""
    states, actions = model.shape

    def refuse(faulty: Bools, values: Any, what: str) -> None:
        if faulty.any():
            place = int(faulty.argmax())
            move = int(np.searchsorted(model.first, place, "right")) - 1
            raise QltermError(f"In {named(*divmod(move, actions))}, {what.format(values[place])}.")

    refuse(~(model.probability >= 0), model.probability, "P has the chance {:g}")
    refuse(~(np.abs(model.reward) < MAX_REWARD), model.reward, "the reward is {:g}")
    refuse((model.next_state < 0) | (model.next_state >= states), model.next_state, "P leads to {}, which is no state")
    sums = model.by_move(model.probability)
    if (wrong := model.allowed & ~(np.abs(sums - 1) <= SLACK)).any():
        state, action = np.argwhere(wrong)[0].tolist()
        others = f" So it is with {wrong.sum() - 1:,} more." if wrong.sum() > 1 else ""
        raise QltermError(f"In {named(state, action)}, the chances sum to {sums[state, action]:.6g}, not 1.{others}")
    if (stuck := ~model.allowed.any(axis=1)).any():
        raise QltermError(f"In {named(int(stuck.argmax()), 0).rpartition(',')[0]}, every action is ruled out.")
    if not (model.start.min() >= 0 and abs(model.start.sum() - 1) <= SLACK):
        raise QltermError(f"The chances of the start must be from 0 up and sum to 1, not to {model.start.sum():g}.")
    if np.abs(sums[model.allowed] - 1).max() > 1e-14:
        model = replace(model, probability=model.probability / model.by_outcome(sums))
    return model if abs(model.start.sum() - 1) <= 1e-12 else replace(model, start=model.start / model.start.sum())


def entries(table: Any) -> list[tuple[Any, Any]]:
    """Of a dict, or of a list by its places."""
    if not isinstance(table, Mapping | Sequence) or isinstance(table, str):
        raise QltermError(f"P[state][action] must be a list of outcomes; {table!r:.40} is no dict or list.")
    return list(table.items() if isinstance(table, Mapping) else enumerate(table))


def read_listing(
    table: Any, shape: tuple[int, int], state_of: Callable[[Any], int], action_of: Callable[[Any], int]
) -> Model:
    """From `P[state][action] = [(chance, next state, reward, terminated), ...]`. It is not checked yet.

    An action that is not listed is ruled out. In a state that lists none, an episode is over.
    """
    states, actions = shape
    check_count(states * actions)
    moves: list[Sequence[Outcome]] = [()] * (states * actions)
    for key, row in entries(table):
        for action, outcomes in entries(row):
            try:
                moves[state_of(key) * actions + action_of(action)] = [
                    (float(chance), state_of(arrival), float(reward), bool(*ends))
                    for chance, arrival, reward, *ends in outcomes
                ]
            except (TypeError, ValueError, LookupError) as error:
                raise QltermError(
                    f"P[{key!r:.30}][{action!r:.30}] must be a list of (chance, next state, reward, terminated), with "
                    f"states and actions that the world has; not {outcomes!r:.60}."
                ) from error
    check_count(sum(map(len, moves)))
    over = np.array([not any(moves[state * actions : (state + 1) * actions]) for state in range(states)])
    return with_endings(listed_model(moves, np.full(states, 1 / states)), over)


def with_endings(model: Model, terminal: Bools) -> Model:
    """An episode ends on entering those states. Each of their own moves is left with one outcome, which pays 0."""
    if not terminal.any():
        return model
    model = with_mask(model, model.allowed & ~terminal[:, None])
    moves = np.flatnonzero(terminal.repeat(model.shape[1]))
    places, ways = model.first[moves], np.where(terminal[:, None], 1, model.ways)
    next_state = np.insert(model.next_state, places, moves // model.shape[1])
    return replace(
        model,
        first=np.r_[0, ways.cumsum()].astype(np.int32),
        probability=np.insert(model.probability, places, 1.0),
        next_state=next_state,
        reward=np.insert(model.reward, places, 0.0),
        noise=np.broadcast_to(0.0, len(next_state)),
        terminated=np.insert(model.terminated, places, True) | terminal.take(next_state, mode="clip"),
        won=np.zeros(len(next_state), bool),
    )
