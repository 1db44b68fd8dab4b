"""Put the latest step into words. The method explains the update itself."""

from types import SimpleNamespace

import numpy as np

from qlterm.analysis.planning import Sweep
from qlterm.analysis.sampled import Stride
from qlterm.lab.frame import Passing
from qlterm.learning.draws import another
from qlterm.learning.method import Lesson, Lit, Recall
from qlterm.learning.policies import is_allowed
from qlterm.learning.records import TERMINATED, TRUNCATED, WON, key_of
from qlterm.learning.run import Run
from qlterm.words import figure, term
from qlterm.worlds.views import WAYS, ArmsView
from qlterm.worlds.world import World

LISTED = 4  # moves, in a line on a backup
SUMMED = 3  # outcomes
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
    if isinstance(world.view, ArmsView):
        return f"pulled {world.view.actions[action].name}, reward {figure(reward)}"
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
    if run.predicts:
        return Lesson(update, f"({run.world.label(update.state)})", run.settings, SimpleNamespace(**run.memory), "V")
    return Lesson(update, cell_of(run.world, update.state, update.action), run.settings, SimpleNamespace(**run.memory))


def cell_of(world: World, state: int, action: int) -> str:
    glyph = world.view.actions[action].glyph
    return f"({glyph})" if world.shape[0] == 1 else f"({world.label(state)},{glyph})"


def lit_by(run: Run) -> tuple[Lit, ...]:
    """The other moves that the latest step had to do with. After a change of settings, that is no longer known."""
    if (last := run.last) is None or (last.update is None and (run.steered or not run.method.waiting)):
        return ()
    draw = another(key_of(run.settings.seed), run.step - 1)
    surprised = bool(last.update and last.update.new != last.update.old)
    memory = SimpleNamespace(**run.memory)
    return tuple(
        run.method.lit(Recall(run.settings, memory, run.world.shape[1], draw, run.time or run.lasted, surprised))
    )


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
    ending = "" if isinstance(run.world.view, ArmsView) else ENDINGS.get(last.flags, "")
    return f"{how} {move}{ending}", run.method.explain(lesson) if lesson else run.method.waiting


def explain_backup(world: World, sweep: Sweep, state: int) -> tuple[tuple[str, str], int]:
    """A line on a state's moves, one that works a move's value out, and the action that this is of."""
    q, actions = sweep.q[state], world.view.actions
    taken = is_allowed(q) if sweep.policy is None or sweep.improving else sweep.policy[state] > 0
    ranked = sorted(np.flatnonzero(taken).tolist(), key=lambda action: -q[action])
    listed = sorted(ranked[:LISTED])
    moves = ", ".join(
        f"{actions[action].glyph}{':' * (actions[action].glyph not in WAYS)} {figure(q[action])}" for action in listed
    )
    moves += ", …" * (len(ranked) > LISTED)
    if sweep.improving:
        assert sweep.policy is not None
        chosen = np.flatnonzero(sweep.policy[state]).tolist()
        result = f"π({world.label(state)}) = {' '.join(actions[action].glyph for action in chosen[:LISTED])}, the best"
    else:
        how = "the best" if sweep.policy is None else "the mean" if len(ranked) > 1 else "the value"
        result = f"V({world.label(state)}) = {figure(sweep.values[state])}, {how}"
    return (f"{result} of {moves}", _worked_out(world, sweep, state, ranked[0])), ranked[0]


def _worked_out(world: World, sweep: Sweep, state: int, action: int) -> str:
    """The mean reward, and the values that can follow, the likeliest first."""
    model = sweep.model
    ways = model.outcomes(state, action)
    carried = np.bincount(model.next_state[ways], model.carry[ways])
    following = sorted(np.flatnonzero(carried).tolist(), key=lambda next_state: -carried[next_state])
    shown = SUMMED - (len(following) > SUMMED)  # the dots take the room of one
    values = [term(sweep.before[next_state]) for next_state in following[:shown]]
    terms = [f"{carried[at]:.2g}×{value}" for at, value in zip(following, values, strict=False)]
    future = f"({' + '.join(terms)}{' + …' * (len(following) > SUMMED)})"
    future = future if len(following) > 1 or 0 < carried.sum() < 1 else values[0] if values else "0"
    paid, worth = figure(model.payoff[state, action]), figure(sweep.q[state, action])
    return f"Q{cell_of(world, state, action)} = {paid} + {sweep.gamma:g} × {future} = {worth}"


def explain_stride(world: World, before: Stride | None, stride: Stride) -> str:
    if before is None or stride.time == 0:
        return "A new episode begins."
    move = move_in_words(world, before.state, stride.action, stride.state, stride.reward)
    if stride.result is None:
        return f"Step {stride.time}: {move}"
    steps = f"{stride.time:,} steps" if stride.time > 1 else "1 step"
    return f"{stride.result.capitalize()} after {steps}, with a return of {figure(stride.gain)}."
