"""What stands beside a level's board: its demands, the walkers' fates, and the level's own idea in numbers."""

from collections.abc import Callable, Mapping

import numpy as np

from qlterm.game.goals import Quantity, stars_earned
from qlterm.game.judging import Painted, Squad
from qlterm.game.level import Level
from qlterm.game.logbook import Logbook
from qlterm.game.measures import bumps
from qlterm.game.offers import offers
from qlterm.game.verdict import Verdict
from qlterm.game.walkers import FELL, WALKERS, WON, Crowd
from qlterm.lab.draft import COIN
from qlterm.ui.lines import Line, fixed, gauge, span, spread
from qlterm.ui.palette import Palette
from qlterm.ui.screens.game.level import stars
from qlterm.ui.widgets.tile import WALKERS as GLYPHS
from qlterm.words import figure


def demands(
    level: Level, values: Mapping[Quantity, float], width: int, palette: Palette, placed: int | None
) -> list[Line]:
    """Each star, what it asks for, and what the latest try made of that.

    If the board has been changed since, `placed` is the number of pieces on it, and the other scores are stale.
    """
    earned, lines = stars_earned(level.stars, values.__getitem__) if values else 0, []
    for number, star in enumerate(level.stars):
        for place, demand in enumerate(star):
            mark = span(
                "& " if place else "★ " if number < earned else "☆ ", palette.gold if number < earned else palette.muted
            )
            got: Line = []
            if values:
                counted = placed if demand.quantity.name in ("pieces", "turns") else None
                met = demand.met_by(value := values[demand.quantity] if counted is None else counted)
                style = palette.muted if placed != counted else palette.good if met else palette.alarm
                got = [span(f"{demand.figure(value)} {'✓' if met else '✗'}", style)]
                if met and number > earned:  # it counts only once the stars before it are earned
                    got = [span(f"{demand.figure(value)}  ", palette.muted)]
            each = " each" * (len(level.teams) > 1 and not demand.quantity.team and demand.quantity.measure.most == 1)
            lines.append(spread([mark, span(str(demand), palette.text), span(each, palette.muted)], got, width))
    return lines


def latest_tries(logbook: Logbook, width: int, height: int, palette: Palette) -> list[Line]:
    """As many as there is room for, the newest first, each with the first score in which it fell short."""
    lines = []
    for number, logged in [*enumerate(logbook.tries, 1)][::-1][: max(0, height)]:
        asked = [demand for star in logbook.level.stars for demand in star]
        missed = (it for it in asked if not it.met_by(logged.value(it.quantity)))
        quantity = next(missed, asked[-1]).quantity
        score = span(quantity.spell(logged.value(quantity)), palette.muted)
        lines.append(spread([span(f"try {number} ", palette.muted), *stars(logged.stars, palette)], [score], width))
    return lines


def listed(things: list[str], width: int, palette: Palette) -> list[Line]:
    """As many to a line as fit."""
    lines: list[str] = []
    for thing in things:
        fits = lines and len(lines[-1]) + len(thing) + 2 <= width
        lines.append(f"{lines.pop()}  {thing}" if fits else thing)
    return [[span(line, palette.muted)] for line in lines]


def _row(name: str, value: str, width: int, palette: Palette) -> Line:
    return spread([span(name, palette.muted)], [span(value, palette.text)], width)


def _team(number: int, crowd: Crowd, palette: Palette) -> Line:
    name = crowd.squad.team.name
    return [span(GLYPHS[number], palette.team(number)), span(f" {name} ", palette.bold)] if name else []


def fates(verdict: Verdict, time: float, width: int, palette: Palette) -> list[Line]:
    """Counted as they arrive."""
    lines = []
    room = max(len(crowd.squad.team.name) + 3 if crowd.squad.team.name else 0 for crowd in verdict.crowds)
    for number, crowd in enumerate(verdict.crowds):
        for place, (fate, count) in enumerate(crowd.fates(time).items()):
            team = [] if place else _team(number, crowd, palette)
            style = palette.good if fate == WON else palette.alarm if fate == FELL else palette.accent
            bar = gauge(count / WALKERS, max(1, width - room - 12), style, palette)
            name = span(f"{' ' * (room - sum(len(part.text) for part in team))}{fate[:7]:<8}", palette.text)
            lines.append([*team, name, *bar, span(f"{count:>4}", palette.text)])
    return lines


def _each(verdict: Verdict, name: str, of: Callable[[Crowd], str], width: int, palette: Palette) -> Line:
    """One figure for each team, in that team's colour if there are several."""
    several = len(verdict.crowds) > 1
    parts = [
        part
        for number, crowd in enumerate(verdict.crowds)
        for part in (span(" "), span(of(crowd), palette.team(number) if several else palette.text))
    ]
    return spread([span(name, palette.muted)], parts[1:], width)


def falls(verdict: Verdict, time: float, width: int, palette: Palette) -> list[Line]:
    def of_walkers(crowd: Crowd) -> str:
        return f"{crowd.times(crowd.squad.falling, time):>3}"

    def in_training(crowd: Crowd) -> str:
        return f"{crowd.squad.falls_in_training.mean():>3,.0f}"

    lines = [_each(verdict, "walkers' falls", of_walkers, width, palette)]
    if isinstance(verdict.squads[0], Painted):
        return lines
    return [*lines, _each(verdict, "falls in training", in_training, width, palette)]


def payouts(verdict: Verdict, time: float, width: int, palette: Palette) -> list[Line]:
    """What the penguins believe that a walk is worth, beside the truth."""

    def believed(crowd: Crowd) -> str:
        return fixed(crowd.squad.trained.arrays.q.max(axis=2).mean(axis=0) @ crowd.squad.model.start, 5, 2)

    def coins(crowd: Crowd) -> str:
        there = np.array(list("".join(crowd.view.rows))) == COIN
        return f"{crowd.times(there[crowd.squad.model.next_state] & ~bumps(crowd.squad), time) / WALKERS:.1f}"

    has_coins = any(COIN in "".join(crowd.view.rows) for crowd in verdict.crowds)
    lines = [_each(verdict, "coins a walker", coins, width, palette)] if has_coins else []
    if isinstance(verdict.squads[0], Painted):
        return lines
    return [
        *lines,
        _each(verdict, "it expects", believed, width, palette),
        _each(verdict, "at its γ it gets", lambda crowd: fixed(crowd.squad.discounted, 5, 2), width, palette),
    ]


def choices(squad: Squad, width: int, palette: Palette) -> list[Line]:
    """Where there is more than one ending, what each offers. The starts come in reading order."""
    found, lines = offers(squad), []
    for name, its in found.items() if len(found) > 1 else ():
        worths = [fixed(offer.worth, 5, 2) if offer else "–" for offer in its]
        steps = [f" in {offer.steps:>2}" if offer else " " * 6 for offer in its] if len(its) <= 2 else [""] * len(its)
        lines.append(
            _row(name, " ".join(f"{worth:>5}{far}" for worth, far in zip(worths, steps, strict=True)), width, palette)
        )
    heading = (
        "shortest way, from each start" if np.count_nonzero(squad.model.start) > 1 else "worth by the shortest way"
    )
    if squad.model.slippery or COIN in "".join(squad.world.view.rows):
        heading = f"shortest way, without {'slips' if squad.model.slippery else 'coins'}"
    return [[span(heading, palette.muted)], *lines] if lines else []


def search(verdict: Verdict, time: float, width: int, palette: Palette) -> list[Line]:
    def found(crowd: Crowd) -> str:
        return f"{(crowd.squad.trained.wins > 0).sum()} of {len(crowd.squad.seeds)}"

    def tried(crowd: Crowd) -> str:
        return f"{(crowd.squad.trained.arrays.visits[:, crowd.squad.model.live] > 0).mean():.0%}"

    return [
        _each(verdict, "ever found the fish", found, width, palette),
        _each(verdict, "moves ever tried", tried, width, palette),
    ]


def dreams(verdict: Verdict, time: float, width: int, palette: Palette) -> list[Line]:
    """How the budget was spent."""
    squad = verdict.squads[0]
    steps = float(squad.trained.steps.mean())
    return [
        _row("real steps", f"{steps:,.0f}", width, palette),
        _row(f"dreams, at {figure(squad.level.dream_cost)} each", f"{steps * squad.dreams:,.0f}", width, palette),
        *search(verdict, time, width, palette),
    ]


Gauge = Callable[[Verdict, float, int, Palette], list[Line]]
IDEAS: dict[str, Gauge] = {"falls": falls, "payouts": payouts, "search": search, "dreams": dreams}
