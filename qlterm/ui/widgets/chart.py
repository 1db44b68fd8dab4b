"""Curves in braille dots.

They are drawn here, and not by a plot widget, because `compare` prints the same picture on the command line,
where no Textual app runs to host a widget.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from rich.style import Style

from qlterm.analysis.axes import value_range
from qlterm.ui.glyphs import BRAILLE, DOTS
from qlterm.ui.lines import Line, fixed, span, told
from qlterm.ui.palette import Palette
from qlterm.worlds.model import Floats

AXIS = "The chart's scale: the return of an episode, which is the sum of its rewards."
MARGIN = 6  # for the numbers of the upright axis


class Series(NamedTuple):
    """One curve, with half the width of its confidence band."""

    x: Any
    y: Floats
    style: Style
    band: Floats | None = None
    mark: str = ""  # a letter on the curve, so that colour is not all that tells it apart
    start: float = 0.0  # the x before which nothing is known of it


class Rule(NamedTuple):
    """A dashed line across a chart."""

    level: float
    label: str
    meaning: str


def resample(x: Any, y: Floats, columns: int, end: float, start: float = 0.0) -> Floats:
    """Means over `columns` equal stretches of 0 to `end`; NaN beyond the data."""
    x, y = x[~np.isnan(y)], y[~np.isnan(y)]
    if not len(x):
        return np.full(columns, np.nan)
    edges = np.clip(np.linspace(0, end, columns + 1), start, x[-1])
    area = np.interp(edges, np.r_[start, x], np.r_[0, np.cumsum(y * np.diff(x, prepend=start))])
    widths = np.diff(edges)
    means: Floats = np.diff(area) / np.where(widths > 0, widths, np.nan)
    return means


def chart(
    series: Sequence[Series],
    width: int,
    height: int,
    end: float,
    palette: Palette,
    ruler: Line,
    rule: Rule | None = None,
    limits: tuple[float, float] | None = None,
    axis: str = AXIS,
) -> list[Line]:
    """From x 0 to `end`, over the `ruler` that names the x axis. A curve off the scale lies along its edge."""
    columns, rows = max(1, width - MARGIN), max(1, height - 1)
    curves = [resample(one.x, one.y, 2 * columns, end, one.start) for one in series]
    low, high = limits or value_range(curves, rule.level if rule else None)

    def heights(values: Floats) -> Floats:
        return np.clip(np.rint((high - values) / (high - low) * (4 * rows - 1)), 0, 4 * rows - 1)

    cells = [[span(" ")] * columns for _ in range(rows)]
    if rule:
        ruled = cells[int(heights(np.array(rule.level))) // 4]
        ruled[:] = [span("╌", palette.good)] * columns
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
        joined = np.where(np.isnan(joined), level, joined)
        _draw(cells, np.minimum(level, joined + 1), np.maximum(level, joined - 1), one.style)
    for index, (one, curve) in enumerate(zip(series, curves, strict=True)):
        drawn = np.flatnonzero(~np.isnan(curve[::2]))
        last = drawn[-1] if len(drawn) else 0
        column = max(0, min(last, columns - 2 - index * max(1, min(4, columns // len(series)))))
        if one.mark and not np.isnan(curve[2 * column]):
            cells[int(heights(curve)[2 * column]) // 4][column] = span(one.mark, one.style + Style(bold=True))
    if rule and len(rule.label) < columns:
        ruled[: len(rule.label)] = [told(rule.label, rule.meaning, palette.good), *[span("")] * (len(rule.label) - 1)]
    labels = {rows // 2: high - (high - low) * (rows // 2 + 0.5) / rows, rows - 1: low, 0: high}
    if rows < 5 and rows > 2:
        del labels[rows // 2]
    lines, whole = [], high - low >= 50
    for row, line in enumerate(cells):
        label = (
            told(f"{fixed(round(labels[row]) if whole else labels[row], 5, 2 * (not whole)):>5}", axis, palette.muted)
            if row in labels
            else span(" " * 5)
        )
        lines.append([label, span("┤" if row in labels else "│", palette.muted), *(cell for cell in line if cell.text)])
    return [*lines, [span(" " * MARGIN), *ruler]]


def _draw(cells: list[Line], top: Floats, bottom: Floats, style: Style) -> None:
    """Fill each column of dots from `top` to `bottom`."""
    levels = np.arange(4 * len(cells))[:, None]
    dots = ((levels >= top) & (levels <= bottom)).reshape(len(cells), 4, -1, 2)
    codes = np.einsum("rycx,yx->rc", dots, DOTS)
    for row, column in zip(*np.nonzero(codes), strict=True):
        under = cells[row][column].style
        paper = under.background_style if under and under.bgcolor else None
        cells[row][column] = span(chr(BRAILLE + codes[row, column]), style + paper)
