"""All that is shown of a try: its scores, its walkers, its training, and a word on what went wrong."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from qlterm.effort import breathe
from qlterm.game.goals import Demand
from qlterm.game.judging import Painted, Squad, Try
from qlterm.game.level import Level, Outcome
from qlterm.game.logbook import Logged
from qlterm.game.pieces import Answer
from qlterm.game.walkers import FELL, LATE, WALKERS, WALKING, WON, Crowd
from qlterm.worlds.model import Bools, Floats, Ints

MOMENTS = 36  # of a training that is played back


class Glance(NamedTuple):
    """One moment of a penguin's training."""

    step: int
    state: int
    q: Floats
    visits: Ints
    dreamt: Bools  # the states elsewhere whose values the latest step changed


def glances(squad: Squad) -> list[Glance]:
    """Of the typical seed, more often at first."""
    run, found = squad.untrained.reseeded(squad.seeds[squad.typical]), []
    for step in np.unique(np.ceil(np.linspace(0, 1, MOMENTS + 1)[1:] ** 2 * squad.trained.steps[squad.typical])):
        breathe()
        run.advance(int(step) - 1 - run.step)
        before, here = run.q.copy(), run.state
        run.advance(1)
        dreamt = (run.q != before).any(axis=1) & (squad.dreams > 0)
        dreamt[here] = False
        found.append(Glance(run.step, run.state, run.q.copy(), run.visits.copy(), dreamt))
    return found


class Verdict:
    """Making one does the work, so that a screen has only to draw it."""

    def __init__(self, level: Level, answer: Answer) -> None:
        self.level, self.answer = level, answer
        self.attempt = Try(level, answer)
        self.values = {quantity: self.attempt.value(quantity) for quantity in level.quantities}
        self.stars = self.attempt.stars
        self.crowds = [Crowd(squad) for squad in self.attempt.squads.values()]
        self.glances = [] if isinstance(self.crowds[0].squad, Painted) else list(map(glances, self.squads))

    @property
    def squads(self) -> list[Squad]:
        return [crowd.squad for crowd in self.crowds]

    @property
    def logged(self) -> Logged:
        return Logged(str(self.answer), self.stars, {str(quantity): value for quantity, value in self.values.items()})

    @cached_property
    def missed(self) -> list[Demand]:
        """What the next star asks for, and does not get."""
        demands = [demand for star in self.level.stars[self.stars : self.stars + 1] for demand in star]
        return [demand for demand in demands if not demand.met_by(self.values[demand.quantity])]

    def outcome(self) -> Outcome:
        remark = (self.level.nudge(self.answer.values) or self._remark()) if self.missed else ""
        return Outcome(self.values[self.level.decider], self.stars, remark)

    def _remark(self) -> str:
        """Where too few walkers got somewhere, what became of the others."""
        quantity = self.missed[0].quantity
        if quantity.measure.most != 1 or quantity.less or quantity.measure.of is None:
            return ""
        measure = quantity.measure.of
        crowds = [crowd for crowd in self.crowds if quantity.team in ("", crowd.squad.team.name)]
        crowd = min(crowds, key=lambda crowd: measure(crowd.squad))
        fates = {fate: count for fate, count in crowd.fates().items() if fate not in (WON, quantity.name)}
        if not fates:
            return ""
        fate = max(fates, key=lambda fate: fates[fate])
        who = f"All {WALKERS}" if fates[fate] == WALKERS else f"{fates[fate]} of the {WALKERS}"
        who += f" of team {crowd.squad.team.name}" if crowd.squad.team.name else ""
        if fate in (LATE, WALKING):
            return f"{who} did not finish, and were mostly {crowd.habit()}."
        return f"{who} fell in." if fate == FELL else f"{who} stopped at the {fate}."
