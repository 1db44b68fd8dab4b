"""The clinic: a penguin with one setting gone wrong, three probes to find which, and one cure."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from qlterm.errors import QltermError
from qlterm.game import stored
from qlterm.game.goals import Demand, Measure, Star, quantity_of
from qlterm.game.judging import Try
from qlterm.game.lakes import rearranged, shuffled
from qlterm.game.level import Level, Outcome, Play
from qlterm.game.logbook import path_of
from qlterm.game.measures import OF_WALKERS
from qlterm.game.pieces import Answer
from qlterm.game.verdict import Verdict
from qlterm.lab.draft import Draft

PROBES = 3
MOST_VALUES = 5  # of a knob
UNREPEATED = 5  # patients, among whom no two have the same illness
MOST_LAKES = 20  # that are tried for each cause
# Shares of walkers that win:
SICK = 0.4  # at most, for a patient
CURED = 0.8  # at least
HEALTHY = 0.88  # at least, with every setting as it should be
UNCURED = 0.65  # at most, whatever is done to a setting that is not the cause
WINS = quantity_of("wins", OF_WALKERS)

Guess = tuple[str, Any]  # a knob, and a value for it


class Patient(NamedTuple):
    """A sick agent on a lake of its own, and what would come of every cure."""

    level: Level
    settings: Answer
    cause: str
    landscape: dict[Guess, float]  # the wins

    @property
    def wins(self) -> float:
        return self.landscape[self.cause, self.settings.values[self.cause]]

    def verdict(self, guess: Guess | None = None) -> Verdict:
        return Verdict(self.level, self.settings.with_knob(*guess) if guess else self.settings)


def _examined(level: Level, cause: str, value: Any) -> Patient | None:
    """None unless it is sick, and that setting and no other can cure it."""
    settings = level.start.with_knob(cause, value)
    if (sick := Try(level, settings).value(WINS)) > SICK:
        return None
    landscape = {}
    for name, values in level.knobs.items():
        for other in values:
            changed = settings.with_knob(name, other)
            landscape[name, other] = sick if changed == settings else Try(level, changed).value(WINS)
            if name != cause and landscape[name, other] > UNCURED:
                return None
    return Patient(level, settings, cause, landscape)


def admit(level: Level, dice: random.Random, seen: Sequence[Guess] = ()) -> Patient:
    """The cause is drawn first, so that none is more likely for being easier to bring about.

    An illness that was `seen` is dealt only if no other can be.
    """
    team = level.teams[0]
    stars: list[Star] = [(Demand(WINS, HEALTHY),)]
    for cause in shuffled(list(level.knobs), dice):
        for world in islice(rearranged(team, dice), MOST_LAKES):
            ward = replace(level, teams=[team._replace(world=world, draft=Draft.of(world))], stars=stars, scores=[])
            if Try(ward, ward.start).stars:
                for value in shuffled([it for it in level.knobs[cause][1:] if (cause, it) not in seen], dice):
                    if patient := _examined(ward, cause, value):
                        return patient
    if seen:
        return admit(level, dice)
    raise QltermError("No patient was found with just one cause. Try knobs whose values lie further apart.")


class Rounds(stored.Stamp):
    """Format 1 of what is kept of a clinic."""

    points: Annotated[int, Meta(ge=0, le=10**9)]


class Clinic(Play):
    """The first value of each knob is a healthy one."""

    measures = {"points": Measure("one for each cure and each probe that it did not need, until a cure fails")}

    def __init__(self, level: Level, seed: int | None = None) -> None:
        super().__init__(level)
        self.dice = random.Random(seed)
        self.seen: list[Guess] = []
        self.path = path_of(level)
        self.points = stored.read_to_change(self.path, Rounds(0, format=stored.VERSION)).points
        self.admit()

    @classmethod
    def check(cls, level: Level) -> None:
        super().check(level)
        if len(level.knobs) < 2 or max(map(len, level.knobs.values())) > MOST_VALUES:
            raise QltermError(f"A clinic needs two knobs or more, each of up to {MOST_VALUES} values.")

    def admit(self) -> None:
        self.patient = admit(self.level, self.dice, self.seen[-UNREPEATED:])
        self.seen.append((self.patient.cause, self.patient.settings.values[self.patient.cause]))
        self.probes: list[Guess] = []
        self.cure: Guess | None = None

    def probe(self, guess: Guess) -> None:
        """Once the cure is given, any can be looked at."""
        if self.cure or guess in self.probes:
            return
        if len(self.probes) == PROBES:
            raise QltermError("You have used all three probes. Choose the cure, and press c.")
        self.probes.append(guess)

    @property
    def cured(self) -> bool:
        return self.cure is not None and self.patient.landscape[self.cure] >= CURED

    def prescribe(self, guess: Guess) -> Outcome:
        self.cure = guess
        self.points = self.points + 1 + PROBES - len(self.probes) if self.cured else 0
        return self.level.outcome(self.points)

    def keep(self) -> None:
        stored.write(self.path, Rounds(self.points, format=stored.VERSION))
