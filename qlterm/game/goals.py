"""What a level counts, and what each of its stars asks for."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from qlterm.errors import QltermError, suggestion

ROUNDING = 1e-9
DEMAND = re.compile(r"(?:([^:]+):)?([^:<>=]+)(<=|>=) *(-?\d{1,12}(?:\.\d+)?)(%?)")


class Measure(NamedTuple):
    """Something that can be counted in a try."""

    about: str
    less_is_better: bool = False
    most: float | None = None  # that can be scored; a score of at most 1 is shown as a percentage
    of: Callable[[Any], float] | None = None  # given a `Squad`


class Quantity(NamedTuple):
    """A measure, as a level wants it: high or low, of one team or else of the team that does worst."""

    name: str
    measure: Measure
    less: bool
    team: str = ""

    def __str__(self) -> str:
        return f"{self.team} {self.name}".strip()

    def rank(self, value: float) -> float:
        """Higher is better."""
        return -value if self.less else value

    def figure(self, value: float) -> str:
        if self.measure.most == 1:
            return f"{value:.0%}" if round(value, 2) == round(value, 3) else f"{value:.1%}"
        return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 3) + 0.0:.3g}"

    def spell(self, value: float) -> str:
        return f"{self} {self.figure(value)}"


class Demand(NamedTuple):
    """A bar that a quantity has to reach."""

    quantity: Quantity
    bar: float

    def __str__(self) -> str:
        return f"{self.quantity} {'≤' if self.quantity.less else '≥'} {self.quantity.figure(self.bar)}"

    def met_by(self, value: float) -> bool:
        return self.quantity.rank(value) >= self.quantity.rank(self.bar) - ROUNDING

    def figure(self, value: float) -> str:
        """A near miss is never rounded to the bar itself."""
        text = self.quantity.figure(value)
        hidden_miss = text == self.quantity.figure(self.bar) and not self.met_by(value)
        return f"{'>' if self.quantity.less else '<'}{text}" if hidden_miss else text


Star = tuple[Demand, ...]  # all must be met, and so must those of the stars before it


def stars_earned(stars: Sequence[Star], value_of: Callable[[Quantity], float]) -> int:
    """It asks for no value beyond the first star that is missed, as some take long to work out."""
    for earned, star in enumerate(stars):
        if not all(demand.met_by(value_of(demand.quantity)) for demand in star):
            return earned
    return len(stars)


def quantity_of(name: str, measures: Mapping[str, Measure]) -> Quantity:
    if name not in measures:
        raise QltermError(f"{name} is not a measure for this level. {suggestion(name, measures)}")
    return Quantity(name, measures[name], measures[name].less_is_better)


def read_star(text: str, measures: Mapping[str, Measure], teams: Sequence[str]) -> Star:
    """From such as "wins >= 90%, SARSA: falls <= 5"."""
    demands = []
    for part in text.split(","):
        found = DEMAND.fullmatch(part.strip().replace("≤", "<=").replace("≥", ">="))
        if not found:
            raise QltermError(f"A star asks for such as wins >= 90% or pieces <= 2, not for {part.strip()!r:.40}.")
        team, name, sign, number, percent = (group.strip() for group in found.groups(""))
        if team and team not in teams:
            raise QltermError(f"{team} is not one of this level's teams. {suggestion(team, teams)}")
        quantity = quantity_of(name, measures)._replace(less=sign == "<=", team=team)
        demands.append(Demand(quantity, float(number) / (100 if percent else 1)))
    return tuple(demands)
