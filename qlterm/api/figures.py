"""Curves as a figure. matplotlib is slow to import, so it loads only when one is drawn."""

import io
from typing import Any, NamedTuple

import numpy as np

from qlterm.analysis.axes import value_range


class Plotted(NamedTuple):
    """One line of a plot, with half the width of its 95% band."""

    label: str
    x: Any
    mean: Any
    band: Any


class Plot(NamedTuple):
    """Some lines, and the names of their axes."""

    lines: list[Plotted]
    x: str
    y: str
    dotted: bool = False  # each has few points, which are marked
    limits: tuple[float, float] | None = None  # of y


def figure_of(plot: Plot, title: str, kind: str, size: tuple[float, float] = (8, 4.5)) -> bytes:
    """`kind` is png or svg, and `size` is in inches."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    for index, (label, x, mean, band) in enumerate(plot.lines):
        stroke = ["-", "--", ":"][index // 10 % 3]
        (line,) = axes.plot(x, mean, stroke, marker="o" if plot.dotted else "", label=label.replace("$", r"\$"))
        shown = mean <= (plot.limits or (0, np.inf))[1]  # the band of a run that has blown up would fill the figure
        axes.fill_between(x, mean - band, mean + band, shown, color=line.get_color(), alpha=0.2, lw=0)
    low, high = plot.limits or value_range([line.mean for line in plot.lines])
    margin = (high - low) / 20
    axes.set(xlabel=plot.x, ylabel=plot.y, ylim=(low - margin, high + margin))
    axes.set_title(title, parse_math=False)
    figure.legend(loc="outside right upper")
    figure.savefig(picture := io.BytesIO(), format=kind, dpi=150)
    return picture.getvalue()
