"""A comparison as a chart and a table, for the app and the command line alike."""

import math

import numpy as np
from rich.style import Style

from qlterm.api.results import Comparison
from qlterm.ui.lines import Line, compact, fixed, pad, span, spread
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.chart import MARGIN, Series, chart
from qlterm.worlds.views import ArmsView

MARKS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
BANDED = 4  # lines; the bands of more would hide each other
COLUMNS = {"overall_return": "mean return", "final_return": "late return", "final_steps": "late steps"}


def columns_of(result: Comparison) -> dict[str, str]:
    """The greedy policy is told by its wins, or where those say little, by its return."""
    world, measures = result.variants[0].world, result.measures
    if "error" in measures:
        return {"overall_error": "mean error", "final_error": "final error"}
    if isinstance(world.view, ArmsView):
        return {"overall_return": "mean reward", "final_return": "late reward", "final_optimal": "late optimal"}
    if "earnings" in measures:
        return {"final_earnings": "all rewards", "final_steps": "late steps"}
    if "optimal" in measures or "mistakes" in measures:
        return {"overall_return": "mean return", "final_return": "late return", "final_optimal": "late optimal"}
    if world.model and world.has_goal:
        return COLUMNS | {"greedy_success": "greedy wins"}
    return COLUMNS | {"greedy_return": "greedy return"} if world.dynamics.compiled else COLUMNS


def badge(index: int, palette: Palette) -> tuple[str, Style]:
    return MARKS[index % len(MARKS)], palette.series[index % len(palette.series)]


def badges(result: Comparison, palette: Palette) -> list[tuple[str, Style]]:
    """For each variant of the standings, the letter and colour of the line that it lies on."""
    if not result.against:
        return [badge(index, palette) for index in range(len(result.variants))]
    lines = [line.label for line in result.plot().lines]
    return [badge(lines.index(result.group_of(variant)), palette) for variant in result.standings]


def race_title(result: Comparison) -> str:
    plot = result.plot()
    return f"Mean {plot.y}" + ", with 95% bands" * (len(plot.lines) <= BANDED)


def race_chart(result: Comparison, width: int, height: int, palette: Palette) -> list[Line]:
    plot, series = result.plot(), []
    first = min(line.x[0] for line in plot.lines) if result.against else 0
    last = max((line.x[-1] for line in plot.lines if len(line.x)), default=1)
    for index, (_, x, mean, band) in enumerate(plot.lines):
        mark, style = badge(index, palette)
        if result.against:  # straight lines between the few points
            fine = np.linspace(first, last, 4 * width)[1:]
            mean, band = np.interp(fine, x, mean), np.interp(fine, x, band)
            x = fine
            if plot.limits:  # it leaves the chart, and does not lie along its edge
                mean, band = (np.where(mean > plot.limits[1], np.nan, part) for part in (mean, band))
        series.append(Series(x - first, mean, style, band if len(plot.lines) <= BANDED else None, mark))
    ends = (f"{plot.x} {first:g}", f"{plot.x} {last:g}") if result.against else ("0", f"{compact(last)} {plot.x}s")
    ruler = spread([span(ends[0], palette.muted)], [span(ends[1], palette.muted)], width - MARGIN)
    return chart(
        series, width, height, last - first or 1, palette, ruler, limits=plot.limits, axis=f"The mean {plot.y}."
    )


def race_table(result: Comparison, width: int, palette: Palette) -> list[Line]:
    names = max(len(variant.label) for variant in result.standings) + 3
    titles = columns_of(result)
    columns = list(titles)
    if names + 15 * len(columns) > width and titles.keys() >= COLUMNS.keys():
        columns.remove("overall_return" if result.measure == "steps" else "final_steps")
    names = min(names, width - 15 * len(columns))
    lines = [[span(" " * names + "".join(f"{titles[name]:>15}" for name in columns), palette.muted)]]
    for variant, (mark, style) in zip(result.standings, badges(result, palette), strict=True):
        line = pad([span(f"{mark} ", style + Style(bold=True)), span(variant.label, style)], names)
        for mean, band in map(variant.summary, columns):
            places = 1 if abs(mean) >= 10 else 3
            text = (
                ("–", "")
                if math.isnan(mean)
                else (fixed(mean, 7, places), "" if math.isnan(band) else f" ±{fixed(round(band, places), 5, places)}")
            )
            line += [span(f"{text[0]:>8}", palette.text), span(f"{text[1]:<7}", palette.muted)]
        lines.append(line)
    return lines
