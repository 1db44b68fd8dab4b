"""What the checks in `claims/` have to go on: the level's own runs."""

from functools import cached_property

from qlterm.game import answers, census
from qlterm.game.judging import Try
from qlterm.game.kinds import KINDS
from qlterm.game.measures import bumps


class Seen:
    """What comes of one answer."""

    def __init__(self, level, answer):
        self.level, self.answer = level, answers.check(level, answer)
        self.attempt = Try(level, answer)

    @property
    def stars(self):
        return self.attempt.stars

    def squad(self, team=""):
        return self.attempt.squads[team]

    def __call__(self, measure, team=""):
        return KINDS[self.level.kind].measures_in([self.squad(team).world])[measure].of(self.squad(team))

    def passes(self, row, column, team=""):
        """The share of walkers that ever step onto that tile."""
        squad = self.squad(team)
        return squad.share(squad.model.next_state == answers.state_of(self.level, (row, column)))

    def bumping(self, team=""):
        """The share of the walkers' steps that lead nowhere."""
        return self.squad(team).total(bumps(self.squad(team))) / self("walk", team)

    def q(self, row, column, team=""):
        """The learned values of left, down, right and up there, as the mean of the seeds."""
        return self.squad(team).trained.arrays.q[:, answers.state_of(self.level, (row, column))].mean(axis=0)

    def without(self, *spots):
        """With the pieces at those (row, column) taken away."""
        return Seen(
            self.level, self.answer._replace(pieces=tuple(p for p in self.answer.pieces if p.spot not in spots))
        )


class Evidence:
    def __init__(self, level):
        self.level = level

    def at(self, text):
        return Seen(self.level, self.level.start.read(text))

    @cached_property
    def start(self):
        return Seen(self.level, self.level.start)

    @cached_property
    def solved(self):
        return self.at(self.level.solution)

    @cached_property
    def census(self):
        return census.shipped(self.level)
