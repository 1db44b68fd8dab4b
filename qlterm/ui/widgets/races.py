"""A comparison as a chart and a table, for the app and the command line alike."""

import math

from rich.style import Style

from qlterm.api.comparing import Comparison
from qlterm.learning.records import LENGTHS, RETURNS
from qlterm.ui.lines import Line, fixed, pad, span
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.chart import Series, chart

MARKS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
COLUMNS = {
    "overall_return": "mean return",
    "final_return": "late return",
    "final_steps": "late steps",
    "greedy_success": "greedy wins",
}


def badge(index: int, palette: Palette) -> tuple[str, Style]:
    return MARKS[index % len(MARKS)], palette.series[index % len(palette.series)]


def race_chart(result: Comparison, width: int, height: int, palette: Palette) -> list[Line]:
    row, series = LENGTHS if result.measure == "steps" else RETURNS, []
    for index, variant in enumerate(result.variants):
        mark, style = badge(index, palette)
        series.append(Series(variant.episodes, variant.curves.mean[row], style, variant.curves.band[row], mark))
    end = max((one.x[-1] for one in series if len(one.x)), default=1)
    return chart(series, width, height, end, palette)


def race_table(result: Comparison, width: int, palette: Palette) -> list[Line]:
    names = max(len(variant.label) for variant in result.variants) + 3
    columns = [name for name in COLUMNS if name != "greedy_success" or result.variants[0].world.model]
    if names + 15 * len(columns) > width:
        columns.remove("overall_return" if result.measure == "steps" else "final_steps")
    names = min(names, width - 15 * len(columns))
    lines = [[span(" " * names + "".join(f"{COLUMNS[name]:>15}" for name in columns), palette.muted)]]
    for index, variant in enumerate(result.variants):
        mark, style = badge(index, palette)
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
