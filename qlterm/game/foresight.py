"""Guess quickly what walls would do, to choose the daily lake. No learner sees this, and no score comes of it."""

import numpy as np

from qlterm.game.answers import state_of
from qlterm.game.level import Level, model_of
from qlterm.game.pieces import Answer
from qlterm.learning.policies import greedy_actions
from qlterm.worlds.model import Floats, Ints

SWEEPS = 28


def foresee(level: Level, layouts: list[Answer]) -> dict[str, Floats]:
    """The `wins` and the `walk` of an optimal policy under each layout, by value iteration on all of them at once.

    The lake has no wind, and is as slippery everywhere. So a wall only turns a move into it into a bump.
    """
    model, gamma = model_of(level.world), level.teams[0].settings["gamma"]
    live = np.flatnonzero(model.live)
    moves = model.first[:-1].reshape(model.shape)[live]
    ways = moves[..., None] + np.arange(model.ways.max())  # the outcomes, by live state, action and slip
    walls = np.zeros((len(layouts), model.shape[0]), bool)
    for row, layout in zip(walls, layouts, strict=True):
        row[[state_of(level, piece.spot) for piece in layout.pieces]] = True
    arrivals = np.where(walls[:, model.next_state[ways]], live[:, None, None], model.next_state[ways])
    arrivals += model.shape[0] * np.arange(len(layouts))[:, None, None, None]  # into the flat tables below
    chance, values = model.probability[ways][0, 0], np.zeros(walls.shape)
    payoff = model.payoff[live]

    def mean_of(table: Floats, arrivals: Ints) -> Floats:
        ahead = table.take(arrivals)
        return (
            ahead[..., 0] if len(chance) == 1 else (ahead.reshape(-1, len(chance)) @ chance).reshape(ahead.shape[:-1])
        )

    for _ in range(SWEEPS):
        q = payoff + gamma * mean_of(values, arrivals)
        values[:, live] = np.maximum.reduce(list(np.moveaxis(q, -1, 0)))
    policy = greedy_actions(q)
    arrivals = np.take_along_axis(arrivals, policy[..., None, None], axis=2)[:, :, 0]
    found = {}
    for name, each_step in (("wins", model.mean(model.won)[live, policy]), ("walk", 1.0)):
        totals = np.zeros(walls.shape)
        for _ in range(SWEEPS):
            totals[:, live] = each_step + mean_of(totals, arrivals)
        found[name] = totals @ model.start
    return found
