"""What a frame says in numbers and words: each function draws one panel."""

import math

from rich.style import Style

from qlterm.lab.frame import Frame, Mode
from qlterm.ui.lines import Line, compact, fixed, gauge, length, span, spread, told, wrap
from qlterm.ui.palette import Palette
from qlterm.ui.widgets import curve
from qlterm.ui.widgets.sheets import is_summed_up
from qlterm.words import figure, tries

TERMS = ("reward", "discounted", "target", "baseline", "surprise", "change")  # of an update taken apart, in order
MEANINGS = {
    "ε": "Epsilon: the chance that the next move is picked at random, to find out something, and not by the table.",
    "α": "Alpha, the step size: how far an update takes a value towards its target. At 1 it goes all the way.",
    "γ": "Gamma, the discount: a reward that lies a step further off counts this many times as much.",
    "seed": "The random numbers of this run all follow from its seed. The same seed gives the same table.",
    "stops": "When training ends.",
    "trained": "How much of the planned training is done.",
    "world": "The world's name, and how often a move there goes astray, if any does.",
    "episode": "Episodes so far. One is a single attempt: from the start to a goal, a hole or the step limit.",
    "step": "Moves so far, in all episodes together. The table can change at each.",
    "speed": "Moves a second. + and - change it.",
    "tally": "How the policy has fared so far in this showing.",
    "move": "The latest move: the state it was made in, the state it led to, and the reward that the world paid.",
    "update": "What was learned from the latest move, or the way that the policy takes.",
    "story": "The caption speaks of this very run. Its numbers are those of the board and of the formula above it.",
    "cell": "Which value has changed: the one in this state's row, for this move.",
    "old": "What the table held for this move before the step.",
    "reward": "What the world paid for this very move.",
    "future": "What the table says the next state is worth. The move borrows this, which is how value spreads.",
    "new": "What the table holds for this move now.",
    "discounted": "What the next state is thought to be worth, times γ because it is a step away.",
    "target": "What this one move turned out to be worth: its reward, and what it led to.",
    "baseline": "What the agent expected before this move.",
    "surprise": "How much better or worse the move turned out than was expected.",
    "dial": "A number of the world. It is changed only for solving: your run's world stays as it is.",
    "queue": "A move that waits to be replayed, and how far its value is from its target. The furthest go first.",
    "change": "How far the table's value has moved.",
}
MEANINGS |= {"alpha": MEANINGS["α"], "gamma": MEANINGS["γ"]}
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
        left.append(told(tally if frame.running else f"{tally} · stopped", MEANINGS["tally"], palette.bold))
    else:
        left.append(span("going back" if frame.mode is Mode.REWINDING else frame.account.title, palette.bold))
    counts = [
        told(f"episode {progress.episode:,} · ", MEANINGS["episode"], palette.text),
        told(f"step {progress.step:,}", MEANINGS["step"], palette.text),
    ][bool(frame.account.dials) :]
    speed = _speed(frame)
    fits = length(left) + length(counts) + len(speed) + 5 <= width or not (tally or frame.busy)
    return [spread(left, [*counts, told(f" · {speed} " if fits else " ", MEANINGS["speed"], palette.muted)], width)]


def _speed(frame: Frame) -> str:
    """As measured while it trains, and otherwise as asked for."""
    asked = frame.speed
    if frame.running and frame.mode is Mode.TRAINING:
        if asked is not None and asked < math.inf and (asked <= STEADY or not frame.rate):
            return f"{compact(asked):>4} steps/s"
        if frame.caption and frame.step_seconds:
            return "slowly"
        if frame.rate:
            return f"{compact(frame.rate):>4} steps/s"
    return "speed " + ("auto" if asked is None else "max" if asked == math.inf else compact(asked))


def _meter(name: str, share: float, number: str, words: str, width: int, style: Style, palette: Palette) -> Line:
    bar = gauge(share, max(1, min(20, width - len(name) - len(words) - 7)), style, palette)
    return [
        span(f"{name} ", palette.text),
        told(f"{number:>4}", MEANINGS[name], palette.bold),
        span(" "),
        *bar,
        span(f" {words}", palette.muted),
    ]


def epsilon(frame: Frame, width: int, palette: Palette) -> Line:
    if (share := frame.progress.epsilon) is None:
        return [span(frame.account.in_place_of_epsilon, palette.muted)]
    words = "random moves" if width < 40 else "of moves are random"
    if frame.mode is Mode.PLAYBACK:
        words = "only in training"
    return _meter("ε", share, fixed(round(share, 6), 4, 2), words, width, palette.alarm, palette)


def exploration(frame: Frame, width: int, height: int, palette: Palette) -> list[Line]:
    """ε, and the settings in words."""
    if frame.account.in_place_of_training:
        return wrap(frame.account.in_place_of_training, width, palette.muted, MEANINGS["γ"])
    settings = frame.progress.settings
    budget = [f"{compact(settings[unit])} {unit}" for unit in ("steps", "episodes") if settings[unit] is not None]
    halving = f", halved by {tries(settings.alpha_visits)}" if settings.alpha_visits else ""
    facts = {
        "α": (f"{settings.alpha:g}", f"is the step size{halving}"),
        "γ": (f"{settings.gamma:g}", "discounts a reward by each step"),
        "stops": (
            "",
            "once the table stands still" if settings.tolerance is not None else f"after {' or '.join(budget)}",
        ),
    }
    lines = [epsilon(frame, width, palette)]
    for name, (number, words) in facts.items():
        figure_ = [told(f"{number:>4} ", MEANINGS[name], palette.bold)] if number else []
        lines.append([span(f"{name} ", palette.text), *figure_, told(words, MEANINGS[name], palette.muted)])
    return lines


def settings_note(frame: Frame, palette: Palette, roomy: bool) -> Line:
    """For under the table. In a roomy window α and γ are with the gauges."""
    settings = frame.progress.settings
    if not frame.own_table and frame.account.dials:
        return [span("*best", palette.muted)] * (not is_summed_up(frame.world))
    facts = {"α": f"{settings.alpha:g}" + ("↓" if settings.alpha_visits else ""), "γ": f"{settings.gamma:g}"}
    facts = {} if roomy else facts
    best = [span("*best", palette.muted)] * (not (frame.scene.by_state or is_summed_up(frame.world)))
    line = [told(f"{name} {text} ", MEANINGS[name], palette.muted) for name, text in facts.items()]
    return [*line, told(f"seed {settings.seed} ", MEANINGS["seed"], palette.muted), *best]


def reward(frame: Frame, width: int, height: int, palette: Palette) -> list[Line]:
    """The curve, over the two scores that it ends in. With one line of room, it has no ruler."""
    greedy = curve.greedy_score(frame, palette)
    if frame.account.in_place_of_episodes:
        best = (
            [[span(f"  an optimal one: {fixed(frame.exact.optimal_return, 6, 2)}", palette.good)]]
            if frame.exact and not frame.world.judged_by_wins
            else []
        )
        return [*wrap(frame.account.in_place_of_episodes, width, palette.muted), [], greedy, *best][:height]
    scores = [greedy, curve.exploring_score(frame, palette)]
    room = max(0, height - len(scores))
    return [*curve.curve(frame, width, room, palette)[:room], *scores]


def dials(frame: Frame, width: int, height: int, palette: Palette) -> list[Line]:
    """What can be turned while a world is being solved, over the score of its arrows."""
    lines = []
    for place, (name, value) in enumerate(frame.account.dials):
        here = place == frame.account.chosen
        shown = told(f"◀ {value} ▶" if here else f"{value}  ", MEANINGS.get(name, MEANINGS["dial"]))
        lines.append(
            spread([span(name, palette.text)], [shown._replace(style=palette.cursor if here else palette.bold)], width)
        )
    return [*lines, *[[]] * (height > len(lines) + 1), curve.greedy_score(frame, palette)]


def queue(frame: Frame, width: int, palette: Palette) -> list[Line]:
    """The moves that prioritised sweeping will replay next."""
    lines = []
    for rank, (state, action, _, priority) in enumerate((one for one in frame.scene.lit if one.why == "queued"), 1):
        move = f"{rank:>2}  {frame.world.view.actions[action].name} in {frame.world.label(state)}"
        lines.append(
            spread(
                [told(move, MEANINGS["queue"], palette.text)],
                [told(figure(priority), MEANINGS["queue"], palette.bold)],
                width,
            )
        )
    return lines


def update(frame: Frame, width: int, palette: Palette) -> list[Line]:
    """The latest update, taken apart. The lines that draw a conclusion stand out."""
    account = frame.account
    if not account.terms:
        return [*wrap(account.about, width, palette.text), [], *wrap(account.formula, width, palette.muted)]
    lines = []
    usual = len(account.terms) == len(TERMS)
    for place, (name, value) in enumerate(account.terms.items()):
        term = TERMS[place] if usual else ""
        style = palette.bold if name.startswith(("=", "so ")) else palette.text
        shown = _term_style(frame, term, palette)
        meaning = MEANINGS.get(term) or f"A part of the latest update: {name.lstrip('=+− ')}."
        lines.append(spread([span(name, style)], [told(figure(value), meaning, shown or style)], width))
    return lines


def _term_style(frame: Frame, term: str, palette: Palette) -> Style | None:
    """The colour that ties a term to the board, while there is time to see that."""
    passing = frame.scene.passing
    return palette.terms[term] if passing and frame.step_seconds and term in (passing.term, "new") else None


def story(frame: Frame, width: int, height: int, palette: Palette, hint: tuple[str, str]) -> list[Line]:
    """Two lines on the latest step; then the story's caption, news, or why it is not learning."""
    scene = frame.scene
    first, second = scene.lines if any(scene.lines) else hint
    formula = [
        told(text, MEANINGS.get(term, MEANINGS["update"]), _term_style(frame, term, palette) or palette.accent)
        for text, term in scene.formula
    ]
    lines = [
        [told(first, MEANINGS["move"], palette.text)],
        formula or [told(second, MEANINGS["update"], palette.accent)],
    ]
    below = wrap(frame.caption, width - 2, palette.gold + Style(bold=True), MEANINGS["story"]) if frame.caption else []
    if below and height <= len(lines):  # the caption comes first
        lines = []
    if notice := frame.notice:  # a long one takes the other lines too
        below = wrap(marked(notice.text.replace("\n", " "), notice.tone), width - 2, palette.tone(notice.tone))[:height]
        lines = lines[: height - len(below)]
    elif not frame.own_table and frame.exact and frame.exact.optimal_value is None and not frame.account.evaluates:
        below = [[span("! At γ 1 these values are unbounded, so no sweep will be the last.", palette.alarm)]]
    elif (finding := frame.finding) and (not frame.caption or frame.mode is Mode.PLAYBACK):
        style = palette.muted if finding.tone == "calm" else palette.tone(finding.tone)
        below += wrap(marked(finding.line, finding.tone), width - 2, style, finding.detail)
    return [[span(" "), *line] for line in (*lines, *below)]


def marked(text: str, tone: str) -> str:
    """An alarm has a sign, so that colour is not all that tells it."""
    return f"! {text}" if tone == "alarm" else text
