"""How good the policy is, over a log axis of steps: its exact worth, the optimum, and what exploring earns."""

import math

import numpy as np
from rich.style import Style

from qlterm.analysis.axes import value_range
from qlterm.analysis.finding import percent
from qlterm.analysis.prediction import root_mean_square
from qlterm.lab.frame import Frame
from qlterm.ui.lines import Line, compact, fixed, span, told, wrap
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.chart import MARGIN, Rule, Series, chart
from qlterm.worlds.model import Floats

LEAST_DECADES = 2
DEPTH = 5  # times a negative optimum's size that the scale reaches below it; the first policies are far worse
MEANINGS = {
    "greedy": "Exactly what the agent would get on average if it stopped exploring now and only followed its arrows.",
    "sampled": "What the agent gets if it only follows its arrows, as the mean of some test episodes.",
    "exploring": "What its latest 100 episodes of training really earned, random moves and all.",
    "optimal": "What the best possible policy gets here. It is worked out from the rules, and the agent never sees it.",
    "error": "How far the values are from the policy's true ones: the root of the mean square, over all states.",
    "steps": "Steps of training. Each mark is ten times the one before, so that the early learning has room.",
}


def decades(frame: Frame) -> float:
    """The logarithm of the step at the right edge."""
    last = max(frame.progress.step, frame.ghost.steps[-1] if frame.ghost else 1, 1)
    return max(LEAST_DECADES, math.log10(last))


def _series(steps: Floats, values: Floats, style: Style, mark: str) -> Series:
    known = ~np.isnan(values)
    x = np.log10(np.maximum(steps[known], 1.01))
    return Series(x, values[known], style, mark=mark, start=max(0, x[0] - 0.1) if len(x) else 0)


def _spelled(frame: Frame, gain: float) -> str:
    return percent(gain) if frame.world.judged_by_wins else fixed(gain, 6, 3 if 0 < abs(gain) < 0.1 else 2)


def curve(frame: Frame, width: int, height: int, palette: Palette) -> list[Line]:
    steps, greedy, exploring, _ = frame.curve
    exact, flat = frame.exact, palette.flat
    if exact and len(steps) and frame.own_table and frame.judgement and frame.judgement.current:
        greedy = np.r_[greedy[:-1], exact.expected_return]
    series = [
        _series(steps, exploring, palette.accent, "e" if flat else ""),
        _series(steps, greedy, palette.gold, "g" if flat else ""),
    ]
    if ghost := frame.ghost:
        series.insert(0, _series(ghost.steps, ghost.greedy, palette.muted, ""))
    low, high = value_range([one.y for one in series], exact.optimal_return if exact else None)
    rule = None
    if frame.world.judged_by_wins:
        low, high = 0.0, 1.0
    elif exact and exact.optimal_return:
        best, latest = exact.optimal_return, frame.progress.recent or 0.0
        low = min(max(low, min(best - (DEPTH if best < 0 else 2) * abs(best), 1.25 * latest)), best - abs(best))
        high = min(high, best + abs(best)) if best > 0 else max(best, min(high, latest or best))
    if exact and height > 2:  # on a single line, its label would hide the curves
        rule = Rule(exact.optimal_return, f"optimal {_spelled(frame, exact.optimal_return)} ", MEANINGS["optimal"])
    end = decades(frame)
    return chart(series, width, height, end, palette, _ruler(width - MARGIN, end, palette), rule, (low, high))


def error_curve(frame: Frame, width: int, height: int, palette: Palette) -> list[Line]:
    """Under a fixed policy: how far the values are from the true ones, and have been."""
    if (truth := frame.truth) is None:
        waiting = frame.world.solvable and frame.judgement is None
        return wrap("…" if waiting else "The true values are not known, so neither is the error.", width, palette.muted)
    error = root_mean_square(frame.scene.values, truth)
    errors = np.r_[frame.curve.error[:-1], error][: len(frame.curve.steps)]
    series = [_series(frame.curve.steps, errors, palette.gold, "")]
    if ghost := frame.ghost:
        series.insert(0, _series(ghost.steps, ghost.error, palette.muted, ""))
    end, top = decades(frame), max(error, *(one.y.max(initial=1e-9) for one in series))
    ruler = _ruler(width - MARGIN, end, palette)
    lines = chart(series, width, height - 1, end, palette, ruler, limits=(0, top), axis=MEANINGS["error"])
    return [
        *lines,
        [
            span("━ ", palette.gold),
            span("error ", palette.text),
            told(fixed(error, 7), MEANINGS["error"], palette.bold),
        ],
    ]


def _ruler(width: int, end: float, palette: Palette) -> Line:
    """Powers of ten, as many as fit before the word "steps"."""
    line: Line = []
    at = 0
    for power in range(1, int(end) + 1):
        text = compact(10**power).replace(".0", "")
        left = round(power / end * width) - (len(text) + 1) // 2
        if left > at and left + len(text) < width - len("steps"):
            line += [span(" " * (left - at)), told(text, MEANINGS["steps"], palette.muted)]
            at = left + len(text)
    return [*line, span("steps".rjust(max(0, width - at)), palette.muted)]


def greedy_score(frame: Frame, palette: Palette) -> Line:
    key = span("g " if palette.flat else "━ ", palette.gold)
    if not frame.world.solvable:
        mean = frame.judgement.sampled if frame.judgement else None
        if mean is None:
            how = "pause to test" if frame.world.playable else "no score here"
            return [span(f"  greedy policy: {how}", palette.muted)]
        return [span("  greedy policy earns ", palette.text), told(f"≈{mean:.3g}", MEANINGS["sampled"], palette.bold)]
    verb = "wins" if frame.world.judged_by_wins else "earns"
    own = _spelled(frame, frame.exact.expected_return) if frame.exact else "…"
    return [key, span(f"greedy policy {verb} ", palette.text), told(own, MEANINGS["greedy"], palette.bold)]


def exploring_score(frame: Frame, palette: Palette) -> Line:
    verb, recent = "wins" if frame.world.judged_by_wins else "earns", frame.progress.recent
    own = "–" if recent is None else _spelled(frame, recent)
    key = span("e " if palette.flat else "━ ", palette.accent)
    return [key, span(f"exploring, it {verb} ", palette.text), told(own, MEANINGS["exploring"], palette.bold)]


def why_they_differ(frame: Frame) -> str:
    """Said only where exploring earns clearly less. While the policy is poor, ε is not the only cause."""
    exact, recent = frame.exact, frame.progress.recent
    if not exact or recent is None or not frame.own_table or frame.progress.epsilon == 0:
        return ""
    clearly = 0.15 * abs(exact.optimal_return)
    if exact.expected_return - recent <= clearly:
        return ""
    learned = exact.optimal_return - exact.expected_return <= clearly
    return "less, as some moves are random" if learned and frame.progress.epsilon else "less, as it tries things out"
