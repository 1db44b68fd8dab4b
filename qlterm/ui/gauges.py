"""What a snapshot says in numbers and words: each function draws one panel."""

import math

import numpy as np
from rich.style import Style

from qlterm.analysis.finding import percent
from qlterm.lab.explain import figure, update_in_words
from qlterm.lab.snapshot import Snapshot
from qlterm.learning.run import Run
from qlterm.ui.chart import Series, chart, sparkline
from qlterm.ui.lines import Line, compact, fixed, gauge, length, span, spread, wrap
from qlterm.ui.palette import Palette


def status(shot: Snapshot, width: int, palette: Palette) -> list[Line]:
    run, scene = shot.run, shot.scene
    chip = palette.cursor if shot.running or scene.mode == "DRIVING" else palette.text + Style(reverse=True, bold=True)
    left = [span(f" {scene.mode} ", chip), span(" ")]
    if shot.busy:
        left.append(span(f"{shot.busy}…", palette.muted))
    elif scene.tally:
        left.append(span(scene.tally + " · stopped" * (not shot.running), palette.bold))
    else:
        left.append(span("going back" if shot.rewinding else run.method.title, palette.bold))
    counts = f"episode {run.episode:,} · step {run.step:,}"
    if shot.running and scene.mode == "TRAINING" and (shot.rate or shot.speed not in (None, math.inf)):
        steady = shot.speed is not None and shot.speed <= 30
        speed = f"{compact(shot.speed if steady or not shot.rate else shot.rate):>4} steps/s"  # type: ignore[arg-type]
    else:
        speed = "speed " + ("auto" if shot.speed is None else "max" if shot.speed == math.inf else compact(shot.speed))
    fits = length(left) + len(counts) + len(speed) + 5 <= width or not (scene.tally or shot.busy)
    return [spread(left, [span(counts, palette.text), span(f" · {speed} " if fits else " ", palette.muted)], width)]


def exploration(shot: Snapshot, width: int, height: int, palette: Palette) -> list[Line]:
    run, settings, bar = shot.run, shot.run.settings, max(1, width - 11)
    if shot.solving:
        return wrap(f"Value iteration explores nothing: it reads the rules. γ {settings.gamma:g}", width, palette.muted)
    epsilon = round(float(run.cursor["epsilon"]), 6)
    lines = [
        [
            span("ε    ", palette.text),
            *gauge(epsilon, bar, palette.alarm, palette),
            span(f"{fixed(epsilon, 5, 2):>6}", palette.bold),
        ],
        [
            span("done ", palette.text),
            *gauge(run.progress, bar, palette.accent, palette),
            span(f"{run.progress:>6.0%}", palette.bold),
        ],
    ]
    if run.method.preferences:
        lines[0] = [span("no ε: it draws by preference", palette.muted)]
    alpha = f"{settings.alpha:g}" + "↓" * bool(settings.alpha_visits)
    if height < 6:
        return [*lines, [span(f"α {alpha}  γ {settings.gamma:g}  seed {settings.seed}", palette.muted)]]
    budget = [
        f"{compact(n)} {unit}"
        for n, unit in ((settings.steps, "steps"), (settings.episodes, "episodes"))
        if n is not None
    ]
    fading = settings.epsilon_decay < 1 and settings.epsilon > settings.epsilon_min
    facts = {
        "α step size": f"{settings.alpha:g}"
        + f", halved by {settings.alpha_visits:g} tries" * bool(settings.alpha_visits),
        "γ discount": f"{settings.gamma:g}",
        "ε schedule": f"{settings.epsilon:g}" + (f", fading to {settings.epsilon_min:g}" if fading else ", constant"),
        "Q at first": f"{settings.initial_q:g}",
        "stops": "once it stands still" if settings.tolerance is not None else f"after {' or '.join(budget)}",
        "step limit": f"{run.world.max_steps:,} an episode",
        "preset, seed": f"{settings.preset}, {settings.seed}",
    }
    return lines + [[span(f"{name:<14}", palette.muted), span(fact, palette.text)] for name, fact in facts.items()]


def reward(shot: Snapshot, width: int, height: int, palette: Palette) -> list[Line]:
    if shot.solving:
        return [*wrap("No episodes: it works the values out.", width, palette.muted), _judgement(shot, width, palette)]
    history, exact, model = shot.run.history, shot.verdict and shot.verdict.exact, shot.run.world.model
    best = exact.optimal_return if exact else 1.0 if model and model.judged_by_wins else None
    mean = float(history.recent.mean()) if len(history.recent) else None
    low, high = (min(0.0, history.returns.min(initial=0)), max(best or 0.0, history.returns.max(initial=-np.inf)))
    share = 0.0 if mean is None else (mean - low) / (high - low) if high > low else 0.0
    recent = [span("last 100 ", palette.text), *gauge(share, min(max(1, width - 16), 30), palette.good, palette)]
    recent.append(span(f"{'–' if mean is None else fixed(mean, 6, 2):>7}", palette.bold))
    series = [Series(history.episodes, history.returns, palette.accent)]
    if shot.ghost:
        series.insert(0, Series(shot.ghost.episodes, shot.ghost.returns, palette.muted))
    if height < 5:
        curve = sparkline(series, max(1, width - 9), curve_end(shot), best, palette.track)
        return [recent, [span("curve    ", palette.text), *curve], _judgement(shot, width, palette)]
    top = spread(recent, _judgement(shot, width, palette), width) if width > 92 else _judgement(shot, width, palette)
    heading = [top] if width > 92 else [recent, top]
    return heading + chart(series, width, height - len(heading), curve_end(shot), palette, best)


def curve_end(shot: Snapshot) -> int:
    """The episode at the right edge of the curve."""
    return max(shot.run.episode, int(shot.ghost.episodes[-1]) if shot.ghost else 0, 10)


def _judgement(shot: Snapshot, width: int, palette: Palette) -> Line:
    verdict, model = shot.verdict, shot.run.world.model
    if model is None:
        sampled = "when it rests" if verdict is None or verdict.sampled is None else f"≈ {verdict.sampled:.3g}"
        return [span("greedy policy, sampled ", palette.text), span(sampled, palette.bold)]
    exact, wins = verdict and verdict.exact, model.judged_by_wins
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


def update(shot: Snapshot, width: int, palette: Palette) -> list[Line]:
    """The latest update, taken apart."""
    run, last = shot.run, shot.run.last
    words = wrap(update_in_words(run), width, palette.muted)
    if shot.solving:
        return wrap("Each sweep sets every value from those of the states that can follow it.", width, palette.text)
    if last is None or last.changed_state < 0 or shot.scene.tally:
        return [*wrap(run.method.about, width, palette.text), [], *words]
    target = last.paid + run.settings.gamma * last.future
    parts = {
        "reward" + " + curiosity" * run.settings.curious: last.paid,
        f"+ γ × {run.method.future}": run.settings.gamma * last.future,
        "= target": target,
        "− usual return" if run.method.preferences else "− old value": last.detail
        if run.method.preferences
        else last.old,
        "= surprise": target - (last.detail if run.method.preferences else last.old),
        f"so it moves by{_factors(run)}": last.new - last.old,
    }
    styles = {name: palette.bold if name[0] in "=s" else palette.text for name in parts}
    return [
        spread([span(name, styles[name])], [span(figure(value), styles[name])], width) for name, value in parts.items()
    ]


def _factors(run: Run) -> str:
    """A curious REINFORCE also limits its step and forgets a little, so no one product gives its move."""
    if run.method.preferences:
        return "" if run.settings.curious else " α × surprise × (1 − π)"
    return " α × surprise"


def story(shot: Snapshot, width: int, palette: Palette, hint: tuple[str, str]) -> list[Line]:
    """Two lines on the latest step, and one for news or for why it is not learning."""
    first, second = shot.scene.lines if any(shot.scene.lines) else hint
    lines = [[span(f" {first}", palette.text)], [span(f" {second}", palette.accent)]]
    finding = shot.verdict and shot.verdict.finding
    if shot.notice:  # a long one takes the other lines too
        marked = {"alarm": "! "}.get(shot.notice.tone, "") + shot.notice.text.replace("\n", " ")
        news = [[span(" "), *line] for line in wrap(marked, width - 2, palette.tone(shot.notice.tone))][:3]
        return lines[: 3 - len(news)] + news
    if shot.solving and shot.verdict and shot.verdict.exact and shot.verdict.exact.optimal_value is None:
        lines.append([span(" ! At γ 1 these values are unbounded, so no sweep will be the last.", palette.alarm)])
    if finding:
        style = palette.muted if finding.tone == "calm" else palette.tone(finding.tone)
        lines.append([span(f" {'! ' * (finding.tone == 'alarm')}{finding.line}", style)])
    return lines
