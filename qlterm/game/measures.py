"""What can be counted of a squad. Each is exact for every seed, and then the mean of the seeds."""

from functools import partial

import numpy as np

from qlterm.game.goals import Measure
from qlterm.game.judging import Squad
from qlterm.worlds.model import Bools
from qlterm.worlds.world import World


def arrivals(squad: Squad, label: str) -> Bools:
    """By outcome: onto a tile of that label."""
    view = squad.world.view
    there = np.array([view.tile(*view.spot(state), state).label == label for state in range(squad.model.shape[0])])
    arriving: Bools = there[squad.model.next_state]
    return arriving


def bumps(squad: Squad) -> Bools:
    """By outcome: nowhere."""
    model = squad.model
    stays: Bools = model.next_state == model.by_outcome(np.arange(model.shape[0]))
    return stays & ~model.terminated


def _mean(field: str, squad: Squad) -> float:
    return float(squad.walked[field].mean())


def _pieces(squad: Squad) -> float:
    return len(squad.answer.pieces)


def _reaching(label: str, squad: Squad) -> float:
    return squad.share(arrivals(squad, label))


OF_WALKERS = {
    "wins": Measure("the share of walkers that get the fish", most=1, of=partial(_mean, "success")),
    "return": Measure("the rewards that a walker collects", of=partial(_mean, "gain")),
    "splash": Measure("the share of walkers that fall", True, 1, lambda squad: squad.share(squad.falling)),
    "late": Measure("the share of walkers that run out of time", True, 1, partial(_mean, "cut")),
    "walk": Measure("the steps that a walker takes", True, of=lambda squad: squad.total(squad.model.probability > 0)),
}
OF_LEARNERS = OF_WALKERS | {
    "pieces": Measure("the pieces on the board", less_is_better=True, of=_pieces),
    "steps": Measure("the steps of training until it is within 5% of its best", True, of=Squad.steps_to_learn),
    "falls": Measure("the falls in 100 episodes of training", less_is_better=True, of=Squad.falls),
}
OF_PAINTINGS = OF_WALKERS | {"turns": Measure("the arrows that you have turned", less_is_better=True, of=_pieces)}


def of_tiles(worlds: list[World]) -> dict[str, Measure]:
    """A tile's label, if that is a word, counts the walkers who get there."""
    labels = [tile.label for world in worlds for tile in world.view.legend.values() if tile.label.isalpha()]
    return {
        label: Measure(f"the share of walkers that reach the {label}", most=1, of=partial(_reaching, label))
        for label in labels
        if label != "cliff"  # nobody ever stands there; `splash` counts those
    }
