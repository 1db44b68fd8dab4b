"""Where an answer stands among all: a histogram for each score."""

import math
from collections.abc import Mapping
from itertools import pairwise

from qlterm.game.census import Census, Spread
from qlterm.game.goals import Quantity
from qlterm.game.level import Level
from qlterm.ui.lines import Line, span, spread, wrap
from qlterm.ui.palette import Palette

BLOCKS = " ▁▂▃▄▅▆▇█"


def _edges(found: Spread, width: int) -> list[int]:
    """The cell at which each bar begins, and that at which the last one ends."""
    return [bar * width // len(found.counts) for bar in range(len(found.counts) + 1)]


def _histogram(found: Spread, yours: int | None, width: int, height: int, palette: Palette) -> list[Line]:
    """Heights go by the logarithm, as the best answers are few."""
    eighths, tallest = len(BLOCKS) - 1, math.log(2 * max(found.counts))
    lines: list[Line] = [[] for _ in range(height)]
    for bar, (left, right) in enumerate(pairwise(_edges(found, width))):
        count, across = found.counts[bar], right - left
        level = math.ceil(eighths * height * math.log(2 * count) / tallest) if count else 0
        for row, line in enumerate(reversed(lines)):
            block = BLOCKS[max(0, min(level - eighths * row, eighths))]
            text = (block * (across - (across > 2))).ljust(across)
            line.append(span(text, palette.gold if bar == yours else palette.accent))
    return lines


def _axis(quantity: Quantity, found: Spread, yours: int | None, width: int, palette: Palette) -> Line:
    """Its two ends, which give way to the mark of one's own score."""
    low, high = quantity.figure(found.low), quantity.figure(found.high) if found.high > found.low else ""
    if yours is None:
        return [span(low + high.rjust(width - len(low)), palette.muted)]
    at = (sum(_edges(found, width)[yours : yours + 2]) - 1) // 2
    before, after = low if at > len(low) else "", high if at + 1 < width - len(high) else ""
    mark = span("▲", palette.gold)
    return [span(before.ljust(at), palette.muted), mark, span(after.rjust(width - at - 1), palette.muted)]


def histograms(
    level: Level, census: Census, values: Mapping[Quantity, float], width: int, height: int, palette: Palette
) -> list[Line]:
    """`values` are those of the latest try. Unless that does the whole job, it has a place only in the level's aim."""
    done = bool(values) and level.is_done(values.__getitem__)
    of = (
        f"all {census.answers:,} answers" if census.complete else f"{census.tried:,} drawn from {_many(census.answers)}"
    )
    counts = [
        part
        for number, count in enumerate(census.by_stars)
        for part in (span("★" * number or "☆", palette.gold), span(f"{count:,} ", palette.text))
    ]
    lines = [*wrap(f"Of {of}:", width, palette.muted), counts]
    shown = [quantity for quantity in level.quantities if str(quantity) in census.spreads]
    tall = max(1, min(3, (height - len(lines) - 1) // max(1, len(shown)) - 2))
    for quantity in shown:
        found, value = census.spreads[str(quantity)], values.get(quantity) if done or quantity == level.aim else None
        if quantity != level.aim and quantity == shown[1 if level.aim in shown else 0]:
            lines.append([span("Of those that do the job:", palette.muted)])
        yours = None if value is None else found.bar_of(value)
        best = f"{'optimal' if census.complete else 'best known'} {quantity.figure(found.best)}"
        standing = census.standing(quantity, value) if done and value is not None else ""
        title = [
            span(str(quantity), palette.bold),
            span("" if value is None else f" {quantity.figure(value)}", palette.gold),
        ]
        lines.append(spread(title, [span(standing, palette.good) if standing else span(best, palette.muted)], width))
        if any(found.counts):
            lines += [*_histogram(found, yours, width, tall, palette), _axis(quantity, found, yours, width, palette)]
    return lines


def _many(count: int) -> str:
    return f"{count:,}" if count < 10**9 else f"10^{len(str(count)) - 1} or more"
