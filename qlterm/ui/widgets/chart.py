"""Curves in braille dots.

They are drawn here, and not by a plot widget, because `compare` prints the same picture on the command line,
where no Textual app runs to host a widget.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from rich.segment import Segment
from rich.style import Style

from qlterm.ui.glyphs import BRAILLE
from qlterm.ui.lines import Line, compact, fixed, span, spread
from qlterm.ui.palette import Palette
from qlterm.worlds.model import Floats

DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
MARGIN = 7  # for the numbers of the upright axis


class Series(NamedTuple):
    """One curve, with half the width of its confidence band."""

    x: Any
    y: Floats
    style: Style
    band: Floats | None = None
    mark: str = ""  # a letter on the curve, so that colour is not all that tells it apart


def resample(x: Any, y: Floats, columns: int, end: float) -> Floats:
    """Means over `columns` equal stretches of 0 to `end`; NaN beyond the data."""
    x, y = x[~np.isnan(y)], y[~np.isnan(y)]
    if not len(x):
        return np.full(columns, np.nan)
    edges = np.minimum(np.linspace(0, end, columns + 1), x[-1])
    area = np.interp(edges, np.r_[0, x], np.r_[0, np.cumsum(y * np.diff(x, prepend=0))])
    widths = np.diff(edges)
    means: Floats = np.diff(area) / np.where(widths > 0, widths, np.nan)
    return means


def value_range(curves: Sequence[Floats], also: float | None = None) -> tuple[float, float]:
    """The first episodes are often a hundred times worse than the rest, and may run off the scale."""
    values = np.concatenate([curve[~np.isnan(curve)] for curve in curves] + [np.array([] if also is None else [also])])
    if not len(values):
        return 0.0, 1.0
    low, high = np.sort(values)[[len(values) // 10, -1 - len(values) // 10]]
    reach = 1.5 * (high - low) + 0.5 * min(abs(low), abs(high)) or np.inf
    low, high = min(0, max(values.min(), low - reach)), min(values.max(), high + reach)
    low, high = (low, high) if also is None else (min(low, also), max(high, also))
    return (
        (float(low), float(high)) if high - low > 1e-9 else (float(min(low, 0)), float(max(high, low + 1e-9, 0) or 1))
    )


def sparkline(series: Sequence[Series], width: int, end: float, top: float | None, track: Style) -> Line:
    """One row of bars; later series are drawn over earlier ones."""
    curves = [resample(one.x, one.y, width, end) for one in series]
    low, high = value_range(curves, top)
    line = [span("▁", track)] * width
    for one, curve in zip(series, curves, strict=True):
        for column, share in enumerate(np.clip((curve - low) / (high - low), 0, 1).tolist()):
            if share >= 0:  # not NaN
                line[column] = Segment("▁▂▃▄▅▆▇█"[round(7 * share)], one.style)
    return list(Segment.simplify(line))


def chart(
    series: Sequence[Series], width: int, height: int, end: float, palette: Palette, rule: float | None = None
) -> list[Line]:
    """With axes, and a dashed line at `rule`."""
    columns, rows = max(1, width - MARGIN), max(1, height - 1)
    curves = [resample(one.x, one.y, 2 * columns, end) for one in series]
    low, high = value_range(curves, rule)

    def heights(values: Floats) -> Floats:
        return np.clip(np.rint((high - values) / (high - low) * (4 * rows - 1)), 0, 4 * rows - 1)

    cells = [[span(" ")] * columns for _ in range(rows)]
    if rule is not None:
        cells[int(heights(np.array(rule))) // 4] = [span("╌", palette.good)] * columns
    for one in series:
        if one.band is not None:
            top, bottom = (heights(resample(one.x, one.y + side * one.band, columns, end)) for side in (1, -1))
            middles = 4 * np.arange(rows)[:, None] + 1.5
            for row, column in zip(
                *np.nonzero((middles >= top - 1) & (middles <= bottom + 1) & (bottom > top)), strict=True
            ):
                cells[row][column] = palette.band(one.style)
    for one, curve in zip(series, curves, strict=True):
        level = heights(curve)
        joined = np.r_[level[:1], level[:-1]]
        _draw(cells, np.minimum(level, joined + 1), np.maximum(level, joined - 1), one.style)
    for index, (one, curve) in enumerate(zip(series, curves, strict=True)):
        column = max(0, columns - 2 - index * max(1, min(4, columns // len(series))))
        if one.mark and not np.isnan(curve[2 * column]):
            cells[int(heights(curve)[2 * column]) // 4][column] = span(one.mark, one.style + Style(bold=True))
    labels = {rows // 2: high - (high - low) * (rows // 2 + 0.5) / rows, rows - 1: low, 0: high}
    lines = [
        [
            span(f"{fixed(labels[row], 5, 2):>5} ┤" if row in labels else "      │", palette.muted),
            *Segment.simplify(line),
        ]
        for row, line in enumerate(cells)
    ]
    return [*lines, spread([span("      0", palette.muted)], [span(f"{compact(end)} episodes", palette.muted)], width)]


def _draw(cells: list[Line], top: Floats, bottom: Floats, style: Style) -> None:
    """Fill each column of dots from `top` to `bottom`."""
    levels = np.arange(4 * len(cells))[:, None]
    dots = ((levels >= top) & (levels <= bottom)).reshape(len(cells), 4, -1, 2)
    codes = np.einsum("rycx,yx->rc", dots, DOTS)
    for row, column in zip(*np.nonzero(codes), strict=True):
        under = cells[row][column].style
        paper = under.background_style if under and under.bgcolor else None
        cells[row][column] = span(chr(BRAILLE + codes[row, column]), style + paper)
