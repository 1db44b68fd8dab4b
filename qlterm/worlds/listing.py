"""From a list of every move's outcomes, as Gymnasium's toy-text worlds keep in `P`, to a model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from qlterm.worlds.model import Bools, Floats, Hidden, Model

Outcome = tuple[float, int, float, bool]  # a chance, a next state, a reward, and whether the episode ends
PARTS = 4


def listed_model(moves: Sequence[Sequence[Outcome]], start: Any) -> Model:
    """`moves` has those of the first state, then those of the second, and so on. It knows no wins."""
    numbers = np.fromiter(chain.from_iterable(chain.from_iterable(moves)), np.float64)
    probability, next_state, reward, ended = numbers.reshape(-1, PARTS).T
    first = np.cumsum([0, *map(len, moves)])
    return plain_model(first, start, probability, next_state, reward, ended > 0)


def plain_model(first: Any, start: Any, probability: Any, next_state: Any, reward: Any, terminated: Any) -> Model:
    """Without noise or wins. The arrays are copied, so that nobody can change them afterwards."""
    return Model(
        first=np.array(first, np.int32),
        start=np.array(start, np.float64),
        probability=np.array(probability, np.float64),
        next_state=np.array(next_state, np.int32),
        reward=np.array(reward, np.float64),
        noise=np.broadcast_to(0.0, len(reward)),
        terminated=np.array(terminated, bool),
        won=np.zeros(len(reward), bool),
        has_wins=False,
    )


def read_model(env: Any, goals: Bools | None = None, noise: Floats | None = None, intended: int | None = None) -> Model:
    """Read the `P` and `initial_state_distrib` of an environment whose class is known.

    `goals` and `noise` are by the state arrived in; without `goals`, every end of an episode is a win.
    `intended` is the place in a move's list of the outcome that was meant.
    """
    states, actions = len(env.P), len(env.P[0])
    moves = [env.P[state][action] for state in range(states) for action in range(actions)]
    model = listed_model(moves, env.initial_state_distrib)
    if noise is not None:
        entered = model.next_state != model.by_outcome(np.arange(states))
        model = replace(model, noise=noise[model.next_state] * entered)
    if intended is not None:
        meant = np.minimum(model.first[:-1] + intended, model.first[1:] - 1)
        model = replace(model, intended=meant.reshape(model.shape).astype(np.int64))
    return replace(model, won=model.terminated & (True if goals is None else goals[model.next_state]), has_wins=True)


def with_mask(model: Model, allowed: Bools) -> Model:
    """Without the moves that are not `allowed`, by state and action."""
    if allowed.all():
        return model
    if hidden := model.hidden:
        return Hidden(with_mask(hidden.model, allowed[hidden.rows]), hidden.rows).as_seen()
    kept = model.by_outcome(allowed)
    intended = None if model.intended is None else (kept.cumsum() - 1)[model.intended] * allowed
    return replace(model.only(kept, model.ways * allowed), intended=intended)
