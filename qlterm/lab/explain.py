"""Put the latest step into words, with the numbers that its update really used."""

from qlterm.analysis.sampled import Stride
from qlterm.learning.records import TERMINATED, TRUNCATED, WON, Report
from qlterm.learning.run import Run
from qlterm.worlds.world import World


def figure(value: float) -> str:
    """Three significant decimals, with a true minus sign."""
    size = abs(value := float(f"{value:.12g}"))  # 0.30000000000000004 is 0.3
    text = f"{value + 0.0:g}" if size < 1e6 and value == round(value, 3) else f"{value:.{3 if size < 100 else 1}f}"
    return (f"{value:.2e}" if 0 < size < 0.005 and value != round(value, 3) else text).replace("-", "−")


def _term(value: float) -> str:
    return f"({figure(value)})" if value < 0 else figure(value)


def slipped(world: World, state: int, action: int, arrival: int) -> bool:
    model, way = world.model, world.layout.straight
    if model is None or not model.slippery or model.probability[state, action].max() == 1:
        return False
    return bool(model.next_state[state, action, way] != arrival)


def _move(world: World, state: int, action: int, arrival: int, reward: float) -> str:
    label, (name, glyph) = world.numbering.label, world.layout.actions[action]
    verb = "slipped to" if slipped(world, state, action, arrival) else "stayed in" if state == arrival else "reached"
    chosen = name if glyph.isalnum() else f"{glyph} {name}"
    return f"chose {chosen} in {label(state)}, {verb} {label(arrival)}, reward {figure(reward)}"


def explain_step(run: Run, driven: bool = False) -> tuple[str, str]:
    if (last := run.last) is None:
        return "", ""
    how = "Explored:" if last.explored else "Exploited:"
    if run.method.preferences:
        how = "Took a chance:" if last.explored else "Took the favourite:"
    ending = {TERMINATED: ". Episode over", TERMINATED | WON: ". A win!", TRUNCATED: ". Out of steps"}
    move = _move(run.world, last.state, last.action, last.next_state, last.reward)
    return f"{'You' if driven else how} {move}{ending.get(last.flags, '')}", _update(run, last)


def _update(run: Run, last: Report) -> str:
    method, world = run.method, run.world
    if last.changed_state < 0:
        return f"{method.title} changes nothing until the episode ends."
    cell = f"({world.numbering.label(last.changed_state)},{world.layout.actions[last.changed_action].glyph})"
    old, alpha, new = figure(last.old), figure(last.alpha), figure(last.new)
    target = f"{figure(last.paid)} + {run.settings.gamma:g} × {_term(last.future)}"
    if method.preferences:
        gain = figure(last.paid + run.settings.gamma * last.future)
        if run.settings.curious:  # then preferences also fade a little, and a step has a limit
            return f"h{cell} goes from {old} to {new}: return with curiosity {gain}, usual {figure(last.detail)}"
        return f"h{cell} = {old} + {alpha} × (return {gain} − usual {_term(last.detail)}) × (1 − π) = {new}"
    table, aside = "Q", ""
    if method.memory == "twins":
        table = "Q" + "AB"[int(last.detail)]
    elif method.memory == "episode" and last.detail > 1:
        aside = f", and {last.detail - 1:,.0f} more"
    elif method.memory == "model":
        aside = f", then {run.settings.planning_steps} replays"
    aside += ", with curiosity" * run.settings.curious
    return f"{table}{cell} = {old} + {alpha} × ({target} − {_term(last.old)}) = {new}{aside}"


def update_in_words(run: Run) -> str:
    """The same update without numbers, for where there is room."""
    if run.method.preferences:
        return "preference = old + α × (return − usual return) × (1 − chance of the move)"
    return f"new = old + α × (reward + γ × {run.method.future} − old)"


def explain_stride(world: World, before: Stride | None, stride: Stride) -> str:
    if before is None or stride.time == 0:
        return "A new episode begins."
    move = _move(world, before.state, stride.action, stride.state, stride.reward)
    if stride.result is None:
        return f"Step {stride.time}: {move}"
    steps = f"{stride.time:,} steps" if stride.time > 1 else "1 step"
    return f"{stride.result.capitalize()} after {steps}, with a return of {figure(stride.gain)}."
