"""A kind of level from outside the package: make the learner see as much of the map as it can."""

from qlterm.errors import QltermError
from qlterm.game.goals import Measure
from qlterm.game.kinds import KINDS
from qlterm.game.workshop import Building


def tiles_seen(squad):
    return squad.trained.arrays.visits.any(axis=2).sum(axis=1).mean()


class Sightseeing(Building):
    measures = {"tiles": Measure("the tiles that it saw in training", of=tiles_seen)}

    @classmethod
    def check(cls, level):
        super().check(level)
        if level.stars[-1][0].bar > level.world.model.live.sum():
            raise QltermError("The map has too few tiles for three stars.")


KINDS["sightseeing"] = Sightseeing
