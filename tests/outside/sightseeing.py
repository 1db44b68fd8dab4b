"""A kind of level from outside the package: make the learner see as much of the map as it can."""

from qlterm.errors import QltermError
from qlterm.game.kinds import KINDS
from qlterm.game.level import Measure
from qlterm.game.workshop import Tuning


def tiles_seen(run):
    run.advance()
    return int(run.known.sum())


class Sightseeing(Tuning):
    measures = {"tiles": Measure("tiles seen", of=tiles_seen)}

    @classmethod
    def check(cls, level):
        super().check(level)
        if level.stars[-1] > level.world.model.live.sum():
            raise QltermError("The map has too few tiles for three stars.")

    def remark(self, typical):
        return f"It missed {typical.world.model.live.sum() - typical.known.sum()} tiles."


KINDS["sightseeing"] = Sightseeing
