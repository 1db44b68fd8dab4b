"""Put the latest step into words. The method explains the update itself."""

from types import SimpleNamespace

from qlterm.analysis.sampled import Stride
from qlterm.lab.frame import Passing
from qlterm.learning.method import Lesson
from qlterm.learning.records import TERMINATED, TRUNCATED, WON
from qlterm.learning.run import Run
from qlterm.words import figure
from qlterm.worlds.world import World

ENDINGS = {
    TERMINATED: ". Episode over",
    TERMINATED | WON: ". A win!",
    TRUNCATED: ". Out of steps",
    TRUNCATED | WON: ". It lasted!",
}


def slipped(world: World, state: int, action: int, arrival: int) -> bool:
    model = world.model
    if model is None or model.intended is None:
        return False
    return bool(model.probability[model.intended[state, action]] < 1 and model.meant[state, action] != arrival)


def move_in_words(world: World, state: int, action: int, arrival: int, reward: float) -> str:
    label = world.label
    name, glyph = world.view.actions[action]
    if slipped(world, state, action, arrival):
        verb = "slipped to"
    elif state == arrival:
        verb = "stayed in"
    else:
        verb = "reached"
    chosen = name if glyph.isalnum() else f"{glyph} {name}"
    return f"chose {chosen} in {label(state)}, {verb} {label(arrival)}, reward {figure(reward)}"


def lesson_of(run: Run) -> Lesson | None:
    """None unless the latest step changed the table."""
    if (last := run.last) is None or (update := last.update) is None:
        return None
    cell = f"({run.world.label(update.state)},{run.world.view.actions[update.action].glyph})"
    return Lesson(update, cell, run.settings, SimpleNamespace(**run.memory))


def in_pieces(line: str, lesson: Lesson) -> tuple[tuple[str, str], ...]:
    """A method's line, with the usual formula taken apart if it is there."""
    before, formula, after = line.partition(lesson.sum)
    return ((before, "cell"), *lesson.parts, (after, "")) if formula else ()


def passing_of(run: Run) -> Passing | None:
    """None unless the latest step changed the value of its own move."""
    last = run.last
    if last is None or (update := last.update) is None or update.new == update.old or run.holds == "policy":
        return None
    if not run.method.takes_apart:
        return None
    if (update.state, update.action) != (last.state, last.action) or (run.method.waiting and update.future):
        return None
    borrowed = update.future != 0
    amount = update.future if borrowed else update.paid
    return Passing(
        last.next_state, last.state, last.action, "future" if borrowed else "reward", amount, update.old, update.new
    )


def explain_step(run: Run) -> tuple[str, str]:
    """A line on the move, and one on the update."""
    if (last := run.last) is None:
        return "", ""
    how = "You" if last.driven else f"{run.explorer.explored if last.explored else run.explorer.exploited}:"
    move = move_in_words(run.world, last.state, last.action, last.next_state, last.reward)
    lesson = lesson_of(run)
    return f"{how} {move}{ENDINGS.get(last.flags, '')}", run.method.explain(lesson) if lesson else run.method.waiting


def explain_stride(world: World, before: Stride | None, stride: Stride) -> str:
    if before is None or stride.time == 0:
        return "A new episode begins."
    move = move_in_words(world, before.state, stride.action, stride.state, stride.reward)
    if stride.result is None:
        return f"Step {stride.time}: {move}"
    steps = f"{stride.time:,} steps" if stride.time > 1 else "1 step"
    return f"{stride.result.capitalize()} after {steps}, with a return of {figure(stride.gain)}."
