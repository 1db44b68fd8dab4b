"""What stands beside a level's board: its demands, the walkers' fates, and the level's own idea in numbers."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import groupby

import numpy as np

from qlterm.game.goals import Quantity, stars_earned
from qlterm.game.judging import Painted, Squad
from qlterm.game.level import Level
from qlterm.game.logbook import Logbook
from qlterm.game.verdict import Verdict
from qlterm.game.walkers import FELL, WALKERS, WON, Crowd
from qlterm.ui.lines import Line, fixed, gauge, span, spread
from qlterm.ui.palette import Palette
from qlterm.ui.screens.game.level import stars
from qlterm.ui.widgets.tile import WALKERS as GLYPHS
from qlterm.words import figure

MOST_STARTS = 4  # for which each ending's worth is given


def demands(
    level: Level, values: Mapping[Quantity, float], width: int, palette: Palette, stale: bool = False
) -> list[Line]:
    """Each star, what it asks for, and what the latest try made of that."""
    earned, lines = stars_earned(level.stars, values.__getitem__) if values else 0, []
    for number, star in enumerate(level.stars):
        for place, demand in enumerate(star):
            mark = span(
                "  " if place else "★ " if number < earned else "☆ ", palette.gold if number < earned else palette.muted
            )
            got: Line = []
            if values:
                met = demand.met_by(value := values[demand.quantity])
                style = palette.muted if stale else palette.good if met else palette.alarm
                got = [span(f"{demand.figure(value)} {'✓' if met else '✗'}", style)]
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

    lines = [_each(verdict, "walkers' falls", of_walkers, width, palette)]
    if not isinstance(verdict.squads[0], Painted):
        in_training = _each(
            verdict, "falls in training", lambda it: f"{it.squad.falls_in_training.mean():>3,.0f}", width, palette
        )
        lines.append(in_training)
    return lines


def payouts(verdict: Verdict, time: float, width: int, palette: Palette) -> list[Line]:
    """What the penguins believe that a walk is worth, beside the truth."""

    def believed(crowd: Crowd) -> str:
        return fixed(crowd.squad.trained.arrays.q.max(axis=2).mean(axis=0) @ crowd.squad.model.start, 5, 2)

    def coins(crowd: Crowd) -> str:
        view, model = crowd.view, crowd.squad.model
        there = np.array([view.tile(*view.spot(state), state).kind == "prize" for state in range(model.shape[0])])
        paid = there[model.next_state] & (model.reward != crowd.squad.draft.step_reward)
        return f"{crowd.times(paid, time) / WALKERS:.1f}"

    lines = [_each(verdict, "coins a walker", coins, width, palette)] * any(
        "$" in "".join(crowd.view.rows) for crowd in verdict.crowds
    )
    if isinstance(verdict.squads[0], Painted):
        return lines
    return [
        *lines,
        _each(verdict, "it expects", believed, width, palette),
        _each(verdict, "it really gets", lambda crowd: fixed(crowd.squad.discounted, 5, 2), width, palette),
    ]


def offers(squad: Squad, width: int, palette: Palette) -> list[Line]:
    """What each ending is worth from each start by the shortest way, if no move slips and nothing else is picked up."""
    model, view = squad.model, squad.world.view
    starts, gamma = np.flatnonzero(model.start), squad.untrained.settings.gamma
    if len(starts) > MOST_STARTS or model.intended is None:
        return []
    meant = np.zeros(len(model.reward), bool)
    meant[model.intended] = True
    endings = np.flatnonzero(meant & model.terminated & model.possible & ~squad.falling)
    names = [WON if model.won[it] else view.tile(*view.spot(int(model.next_state[it])), 0).label for it in endings]
    leaves = model.by_outcome(np.arange(model.shape[0]))
    depths = [replace(model, start=np.eye(model.shape[0])[start]).reach(meant & ~model.terminated) for start in starts]
    each_step, lines = squad.draft.step_reward, []
    for name, named in groupby(sorted(zip(names, endings.tolist(), strict=True)), key=lambda pair: pair[0]):
        outcomes, cells = [outcome for _, outcome in named], []
        for depth in depths:
            ways = [(int(depth[leaves[it]]), model.reward[it]) for it in outcomes if depth[leaves[it]] >= 0]
            far, paid = min(ways, default=(0, 0))
            worth, steps = each_step * sum(gamma**n for n in range(far)) + gamma**far * paid, far + 1
            cells.append("–" if not ways else fixed(worth, 5, 2) + f" in {steps:>2}" * (len(starts) <= 2))
        lines.append(_row(name, " ".join(f"{cell:>{11 if len(starts) <= 2 else 5}}" for cell in cells), width, palette))
    heading = "worth by the shortest way" if len(starts) == 1 else "shortest way, from each start"
    if "$" in "".join(view.rows) or model.slippery:
        heading = f"shortest way, without {'slips' if model.slippery else 'coins'}"
    return [[span(heading, palette.muted)], *lines] if len(lines) > 1 else []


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
    spent = [_row("real steps", f"{steps:,.0f}", width, palette)]
    spent.append(
        _row(f"dreams, at {figure(squad.level.dream_cost)} each", f"{steps * squad.dreams:,.0f}", width, palette)
    )
    return [*spent, *search(verdict, time, width, palette)]


Gauge = Callable[[Verdict, float, int, Palette], list[Line]]
IDEAS: dict[str, Gauge] = {"falls": falls, "payouts": payouts, "search": search, "dreams": dreams}
