"""What a frame says in numbers and words: each function draws one panel."""

import math

import numpy as np
from rich.style import Style

from qlterm.analysis.finding import percent
from qlterm.lab.frame import Frame, Mode
from qlterm.ui.lines import Line, compact, fixed, gauge, length, span, spread, wrap
from qlterm.ui.palette import Palette
from qlterm.ui.widgets.chart import Series, chart, sparkline
from qlterm.words import figure

STEADY = 30  # steps a second, up to which the speed that was asked for is the speed


def status(frame: Frame, width: int, palette: Palette) -> list[Line]:
    progress, tally = frame.progress, frame.scene.tally
    lively = frame.running or frame.mode is Mode.DRIVING
    left = [
        span(f" {frame.status} ", palette.cursor if lively else palette.text + Style(reverse=True, bold=True)),
        span(" "),
    ]
    if frame.busy:
        left.append(span(f"{frame.busy}…", palette.muted))
    elif tally:
        left.append(span(tally if frame.running else f"{tally} · stopped", palette.bold))
    else:
        left.append(span("going back" if frame.mode is Mode.REWINDING else frame.account.title, palette.bold))
    counts, speed = f"episode {progress.episode:,} · step {progress.step:,}", _speed(frame)
    fits = length(left) + len(counts) + len(speed) + 5 <= width or not (tally or frame.busy)
    return [spread(left, [span(counts, palette.text), span(f" · {speed} " if fits else " ", palette.muted)], width)]


def _speed(frame: Frame) -> str:
    """As measured while it trains, and otherwise as asked for."""
    asked = frame.speed
    if frame.running and frame.mode is Mode.TRAINING:
        if asked is not None and asked < math.inf and (asked <= STEADY or not frame.rate):
            return f"{compact(asked):>4} steps/s"
        if frame.rate:
            return f"{compact(frame.rate):>4} steps/s"
    return "speed " + ("auto" if asked is None else "max" if asked == math.inf else compact(asked))


def exploration(frame: Frame, width: int, height: int, palette: Palette) -> list[Line]:
    progress, settings = frame.progress, frame.progress.settings
    if frame.account.in_place_of_training:
        return wrap(frame.account.in_place_of_training, width, palette.muted)

    def meter(name: str, share: float, style: Style, number: str) -> Line:
        bar = gauge(share, max(1, width - 11), style, palette)
        return [span(f"{name:<5}", palette.text), *bar, span(f"{number:>6}", palette.bold)]

    if progress.epsilon is None:
        lines = [[span(frame.account.in_place_of_epsilon, palette.muted)]]
    else:
        epsilon = round(progress.epsilon, 6)
        lines = [meter("ε", epsilon, palette.alarm, fixed(epsilon, 5, 2))]
    lines.append(meter("done", progress.share, palette.accent, f"{progress.share:.0%}"))
    if height < 6:
        alpha = f"{settings.alpha:g}↓" if settings.alpha_visits else f"{settings.alpha:g}"
        return [*lines, [span(f"α {alpha}  γ {settings.gamma:g}  seed {settings.seed}", palette.muted)]]
    return lines + [
        [span(f"{name:<14}", palette.muted), span(fact, palette.text)] for name, fact in _facts(frame).items()
    ]


def _facts(frame: Frame) -> dict[str, str]:
    settings = frame.progress.settings
    budget = [f"{compact(settings[unit])} {unit}" for unit in ("steps", "episodes") if settings[unit] is not None]
    halving = f", halved by {settings.alpha_visits:g} tries" if settings.alpha_visits else ""
    fading = f"fading to {settings.epsilon_min:g}" if settings.fading else "constant"
    return {
        "α step size": f"{settings.alpha:g}{halving}",
        "γ discount": f"{settings.gamma:g}",
        "ε schedule": f"{settings.epsilon:g}, {fading}",
        "Q at first": f"{settings.initial_q:g}",
        "stops": "once it stands still" if settings.tolerance is not None else f"after {' or '.join(budget)}",
        "step limit": f"{frame.world.max_steps:,} an episode",
        "preset, seed": f"{settings.preset}, {settings.seed}",
    }


def reward(frame: Frame, width: int, height: int, palette: Palette) -> list[Line]:
    scores = _scores(frame, width, palette)
    if frame.account.in_place_of_episodes:
        return [*wrap(frame.account.in_place_of_episodes, width, palette.muted), scores]
    history = frame.progress.history
    best = frame.exact.optimal_return if frame.exact else 1.0 if frame.world.judged_by_wins else None
    mean = float(history.recent.mean()) if len(history.recent) else None
    low, high = min(0.0, history.returns.min(initial=0)), max(best or 0.0, history.returns.max(initial=-np.inf))
    share = (mean - low) / (high - low) if mean is not None and high > low else 0.0
    recent = [span("last 100 ", palette.text), *gauge(share, min(max(1, width - 16), 30), palette.good, palette)]
    recent.append(span(f"{'–' if mean is None else fixed(mean, 6, 2):>7}", palette.bold))
    series = [Series(history.episodes, history.returns, palette.accent)]
    if frame.ghost:
        series.insert(0, Series(frame.ghost.episodes, frame.ghost.returns, palette.muted))
    if height < 5:
        curve = sparkline(series, max(1, width - 9), curve_end(frame), best, palette.track)
        return [recent, [span("curve    ", palette.text), *curve], scores]
    heading = [spread(recent, scores, width)] if width > 92 else [recent, scores]
    return heading + chart(series, width, height - len(heading), curve_end(frame), palette, best)


def curve_end(frame: Frame) -> int:
    """The episode at the right edge of the curve."""
    return max(frame.progress.episode, int(frame.ghost.episodes[-1]) if frame.ghost else 0, 10)


def _scores(frame: Frame, width: int, palette: Palette) -> Line:
    if not frame.world.solvable:
        mean = frame.judgement.sampled if frame.judgement else None
        sampled = "when it rests" if mean is None else f"≈ {mean:.3g}"
        return [span("greedy policy, sampled ", palette.text), span(sampled, palette.bold)]
    exact, wins = frame.exact, frame.world.judged_by_wins
    if not exact:
        own = best = "…"
    elif wins:
        own, best = percent(exact.success), percent(exact.optimal_success)
    else:
        own, best = fixed(exact.expected_return, 6, 2), fixed(exact.optimal_return, 6, 2)
    scores = [span(own, palette.bold), span(" · optimal ", palette.muted), span(best, palette.good)]
    verb = "wins" if wins else "earns"
    subject = "greedy policy" if length(scores) + len(verb) + 15 <= width else "greedy"
    return [span(f"{subject} {verb} ", palette.text), *scores]


def update(frame: Frame, width: int, palette: Palette) -> list[Line]:
    """The latest update, taken apart. The lines that draw a conclusion stand out."""
    account = frame.account
    if not account.terms:
        return [*wrap(account.about, width, palette.text), [], *wrap(account.formula, width, palette.muted)]
    lines = []
    for name, value in account.terms.items():
        style = palette.bold if name.startswith(("=", "so ")) else palette.text
        lines.append(spread([span(name, style)], [span(figure(value), style)], width))
    return lines


def story(frame: Frame, width: int, palette: Palette, hint: tuple[str, str]) -> list[Line]:
    """Two lines on the latest step, and one for news or for why it is not learning."""
    first, second = frame.scene.lines if any(frame.scene.lines) else hint
    lines = [[span(f" {first}", palette.text)], [span(f" {second}", palette.accent)]]
    if notice := frame.notice:  # a long one takes the other lines too
        text = marked(notice.text.replace("\n", " "), notice.tone)
        news = [[span(" "), *line] for line in wrap(text, width - 2, palette.tone(notice.tone))][:3]
        return lines[: 3 - len(news)] + news
    if not frame.own_table and frame.exact and frame.exact.optimal_value is None:
        lines.append([span(" ! At γ 1 these values are unbounded, so no sweep will be the last.", palette.alarm)])
    if finding := frame.finding:
        style = palette.muted if finding.tone == "calm" else palette.tone(finding.tone)
        lines.append([span(f" {marked(finding.line, finding.tone)}", style)])
    return lines


def marked(text: str, tone: str) -> str:
    """An alarm has a sign, so that colour is not all that tells it."""
    return f"! {text}" if tone == "alarm" else text
