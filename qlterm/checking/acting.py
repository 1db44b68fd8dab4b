"""Check how a program with a sound update chooses its actions."""

import ast
import math

import numpy as np

from qlterm.checking.blame import line_with
from qlterm.checking.choices import LEAST, Choices
from qlterm.checking.samples import EPSILON
from qlterm.checking.verdict import Flaw

SURE = 6.0  # standard errors
SOON = 30  # episodes: exploring that ends within these has vanished, and not faded
MANY = 1000  # episodes, after which a program that is still running has had its chance
LOW = 0.3  # an ε that nobody would choose as the chance of a greedy move
DRAWS_BY_NUMBER = r"^[\w.]*(randint|randrange|integers|choice)\(.*(- 1|\b[1-9]\]?)\)$"
GREEDY = "With the chance ε take a random action, and otherwise the best one in this state's row."


def check(it: Choices) -> Flaw | None:
    if len(it.moves) < LEAST or it.count < 2:
        return None
    faults = (_takes_the_worst, keeps_its_action, _inverted, _ignores_its_row, _never_explores, _leaves_one_out)
    return next(filter(None, (fault(it) for fault in faults)), None)


def _takes_the_worst(it: Choices) -> Flaw | None:
    share, error = it.spite(it.telling)
    if not share > max(0.05, SURE * error) or it.greed(it.telling & it.late)[0] > 0.05:
        return None
    worst = it.telling & it.took(it.worst)
    return Flaw(
        "acting", "takes the action with the lowest value, where the highest belongs",
        f"It did so in {worst.sum():,} of {it.telling.sum():,} choices in which the values differed.",
        "Use argmax, not argmin.", line_with(it.ledger, ast.Call, r"argmin\("), it.moves[np.flatnonzero(worst)[0]].step,
    )  # fmt: skip


def keeps_its_action(it: Choices) -> Flaw | None:
    """Though its table would have had it change."""
    pairs = [(move, it.ledger.later(index, -1)) for index, move in enumerate(it.ledger.moves)]
    changes = [move.action != before.action for move, before in pairs if before]
    if len(changes) < LEAST or any(changes) or (it.telling & ~it.took(it.best)).sum() < LEAST:
        return None
    what, fix = "keeps one action for a whole episode", "End each step with action = next_action, or choose afresh."
    return Flaw("acting", what, f"In {len(changes):,} steps it never changed within one.", fix, step=it.moves[1].step)


def _inverted(it: Choices) -> Flaw | None:
    """It is greedy as often as it should be random. Some programs call that chance ε, but it is then high, or rises."""
    late = it.telling & it.late
    greedy, error = it.greed(late)
    if np.isnan(greedy):
        return None
    for name, values in sorted(it.shares.items(), key=lambda item: not EPSILON.search(item[0])):
        share = float(np.nanmean(values[late]))
        mirrored = abs(greedy - share) < 0.05 + 3 * error and abs(greedy - (1 - share)) > 0.1 + SURE * error
        fall = np.nanmax(values) - values[late][-1]
        if EPSILON.search(name):
            early, doubt = it.greed(it.telling & ~it.late)  # a program that never uses its ε is not greedy at all
            before = math.nan if np.isnan(early) else float(np.nanmean(values[it.telling & ~it.late]))
            uses_it = min(early, before) > 3 * doubt and abs(early - before) < 0.03 + 3 * doubt
            wrong = mirrored and (fall > 0.02 or (uses_it and _should_be_greedy(it)))
        else:  # by any other name, its greed must be seen to fall with it
            wrong = mirrored and fall > LOW and it.greed(it.telling & (values > share + LOW))[0] > greedy + LOW
        if wrong:
            evidence = f"With `{name}` at {share:.2g}, about {1 - np.clip(greedy, 0, 1):.0%} of its moves are random."
            fix = "Explore when random() < epsilon, and take the best action otherwise."
            step = it.moves[np.flatnonzero(late)[0]].step
            return Flaw("acting", "has its test of ε the wrong way round", evidence, fix, step=step)
    return None


def _should_be_greedy(it: Choices) -> bool:
    """Whether ε is low by now, and not on its way up."""
    changing = [values for values in it.epsilons if np.nanstd(values) > 1e-12]
    late = [np.nanmean(values[it.late]) for values in changing or it.epsilons]
    rises = any(values[it.late][-1] > np.nanmin(values) + 1e-9 for values in changing)
    return bool(late and max(late) <= LOW and not rises)


def _ignores_its_row(it: Choices) -> Flaw | None:
    late = it.telling & it.late
    greedy, error = it.greed(late)
    if not _should_be_greedy(it) or np.isnan(greedy) or greedy > 2 * LOW:
        return None
    before = Choices(it.sheet, back=1)
    by_the_last = before.greed(before.telling & before.late)[0] > greedy + 0.15 + 3 * error
    in_a_rut = greedy + SURE * error < LOW and (np.diff(it.taken[it.late]) == 0).mean() > 1 - LOW
    if not (by_the_last or in_a_rut):
        return None
    what = "chooses by the row of the state before" if by_the_last else "does not choose by its state's row"
    evidence = f"ε is low, yet only {it.took(it.best)[late].mean():.0%} of its moves are a best one."
    step = it.moves[np.flatnonzero(late)[0]].step
    return Flaw("acting", what, evidence, GREEDY, step=step)


def _leaves_one_out(it: Choices) -> Flaw | None:
    """Its random moves never include some action. That may be meant, so a line must look like the cause."""
    random = ~it.took(it.best) | (it.tied & (it.taken != 0))
    open_to_chance = ~it.best | (it.tied[:, None] & (np.arange(it.count) > 0))
    chances = (random[:, None] & open_to_chance).sum(axis=0) / (it.count - 1)  # how often each would have been drawn
    drawn = np.bincount(it.taken[random], minlength=it.count)
    places = [it.layout.place(move.action) for move in it.ledger.moves]
    absent = ~np.isin(np.arange(it.count), places) & (np.count_nonzero(np.diff(places)) > LEAST * it.count)
    never = np.flatnonzero(absent | ((chances > SURE**2 / 2) & (drawn <= 0.02 * chances)))
    if not len(never) or not (line := line_with(it.ledger, ast.Call, DRAWS_BY_NUMBER)):
        return None
    name = " or ".join(str(it.layout.columns[action][0]) for action in never)
    return Flaw(
        "acting", f"never explores action {name}", f"None of its random moves, in {len(places):,} steps, was that.",
        "Draw from all the actions. np.random.randint(0, n) leaves n out already, so it needs no n - 1.",
        line, it.moves[LEAST - 1].step,
    )  # fmt: skip


def _never_explores(it: Choices) -> Flaw | None:
    """It keeps to the first action, and gave up exploring before that had had a chance."""
    tally = it.ledger.tally
    begun = np.array([move.episode > SOON for move in it.moves])
    if begun.sum() < LEAST or not (it.ledger.finished or tally.episodes >= MANY):
        return None
    habit = (it.taken == 0)[begun].mean()
    first_best = it.best & (it.best.cumsum(axis=1) == 1)
    greedy = min(part.mean() for part in np.array_split(it.took(first_best)[begun], 4))
    vanished = it.epsilon is not None and np.nanmax(it.epsilon) > 2 * np.nanmax(it.epsilon[begun])
    stuck = habit > 0.85 and greedy > 0.97 and (vanished or greedy > 0.99)
    unpaid = habit > 0.8 and not tally.paid and (vanished or habit > 0.97 or it.ledger.finished)
    if not (stuck or unpaid):
        return None
    evidence = f"After episode {SOON}, {habit:.0%} of its moves were action {it.layout.columns[0][0]}"
    evidence += "." if tally.paid else f", and in {tally.episodes:,} episodes it was never paid."
    what = "hardly explores, and takes the first action whenever values are equal"
    if vanished and it.epsilon is not None:
        floor = np.nanmax(it.epsilon[begun])
        episode = it.moves[np.flatnonzero(it.epsilon <= floor)[0]].episode
        what = f"stops exploring at once: ε is down to {floor:.2g} by episode {episode}"
    fix = "Let ε fall slowly, over most of the episodes, and break ties at random: argmax always gives the first."
    return Flaw("acting", what, evidence, fix, step=it.moves[np.flatnonzero(begun)[0]].step)
