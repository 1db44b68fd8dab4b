"""Check the last step of an episode. After a true ending nothing follows; after a time limit, the world would go on."""

import ast
import re
from collections import Counter

import numpy as np

from qlterm.checking.fitting import SHAPED, Fit, RuleReading
from qlterm.checking.formulas import FORMULA, Q_LEARNING
from qlterm.checking.lasts import Lasts, are_usual
from qlterm.checking.samples import GAMMA, Samples, Worksheet
from qlterm.checking.verdict import Flaw, Study
from qlterm.words import figure
from qlterm.worlds.model import Floats

SOME = 3  # endings that make a case
SOME_CUT = 0.05  # of the episodes, from which a time limit counts...
OFTEN_CUT = 0.5  # ...and where `step` has only one flag for both
OVER = re.compile(r"(?i)(int\(|float\()?(is_)?(done|term\w*|finished|ended|over)\)?")
MASK = "Make the target: reward + gamma * future * (not terminated)"
KEEP = "Leave the next value out only when the step is terminated. When it is truncated, keep it."
KEEP_IN_GYM = 'Keep the next value when info.get("TimeLimit.truncated") is true.'


def check(study: Study, reading: RuleReading, it: Samples, alphas: Floats) -> None:
    ledger = it.sheet.ledger
    moves = ledger.moves[: len(ledger.moves) - (not ledger.finished)]  # the very last may not have been learned yet
    ended = [index for index, move in enumerate(moves) if move.terminated]
    cut = [index for index, move in enumerate(moves) if move.truncated and not move.terminated]
    if flaw := _skipped(study, it.sheet, ended):
        study.flaws.append(flaw)
        return
    if it.steps > 1 or it.sheet.layout.timing.lag:
        study.notes.append("The targets of an episode's last steps were not checked.")
        return
    lasts, cuts = Lasts(reading, ended, it, alphas), Lasts(reading, cut, it, alphas)
    book = it.sheet.book
    if (
        book.start is not None
        and book.blank == 0
        and lasts.terms.future.any()
        and np.isin(lasts.terms.future, book.start).all()
    ):
        study.notes.append("It gives some endings a value in the table, which qlterm does not judge.")
        return
    if not ledger.planted:
        study.flaws += filter(None, [_past_the_end(study, lasts), _cut_short(study, cuts, lasts)])
    study.flaws += filter(None, [_unpaid(lasts, it, reading)])
    study.wants_more |= len(ended) < 2 * SOME and bool(ledger.made_at(0).env_id)
    if not ended and ledger.made_at(0).env_id and not ledger.planted:
        study.notes.append("No episode was seen to reach an end, other than a time limit, so that case is unchecked.")


def _skipped(study: Study, sheet: Worksheet, ended: list[int]) -> Flaw | None:
    ledger, book = sheet.ledger, sheet.book
    written = {index for one in (book, *sheet.partners) for index in one.after}
    lagging = {index + 1 for index in ended} if sheet.layout.timing.lag else set()
    if not written or written & {*ended, *lagging}:
        return None
    learning = {ledger.moves[index].episode for index in written}
    first, last = min(written), max(written)
    idle = []  # endings in training, each with the value that it left alone
    for index in ended:
        move, cell = ledger.moves[index], sheet.layout.cell(ledger.moves[index])
        alone = move.time > 1 and not ledger.later(index, -1)  # the rest of its episode was not recorded
        if move.episode in learning or (alone and first < index < last):
            old = book.value(cell, ledger.clocks[index]) if cell and sheet.layout.timing.when == "first" else np.nan
            idle.append((move, np.nan_to_num(old, nan=book.blank)))
    due = [(move, old) for move, old in idle if not np.isclose(old, move.reward)]
    # Those values may be right already, or a program may set them to 0 outright.
    if len(due) < SOME or (not ledger.planted and book.blank == 0 and all(old == 0 > one.reward for one, old in due)):
        study.blanks = {book.name: book.blank} if len(idle) >= SOME else study.blanks
        return None
    move = max(due, key=lambda one: one[0].reward)[0]
    evidence = f"Step {move.step:,} ended one with a reward of {figure(move.reward)}, and its value did not change."
    fix = "Update the table first, and leave the loop after that."
    return Flaw("terminal", "never learns from the step that ends an episode", evidence, fix, step=move.step)


def _past_the_end(study: Study, lasts: Lasts) -> Flaw | None:
    if not len(lasts.it):
        return None
    borrowed = lasts.borrowed()
    material = np.abs(borrowed) > lasts.scale
    unexplained = lasts.known & ~lasts.reward_alone & ~are_usual(lasts.target) & np.isnan(borrowed)
    if unexplained.sum() > np.isfinite(borrowed).sum():
        study.notes.append("The targets of an episode's last steps were not understood, so they are unchecked.")
        return None
    if material.sum() < SOME:
        if np.isfinite(borrowed).sum() >= SOME:
            study.notes.append("It adds the next value after an episode's end too, but those values are small here.")
        return None
    first = int(np.flatnonzero(material)[0])
    paid = figure(round(lasts.target[first] - lasts.terms.discount[first] * borrowed[first], 6))
    evidence = f"{lasts.evidence(first)}, and not the reward alone, {paid}."
    return lasts.flaw(first, "adds a next value after the episode has ended", evidence, MASK)


def _unpaid(lasts: Lasts, others: Samples, reading: RuleReading) -> Flaw | None:
    """An ending's own reward is dropped or discounted. One that only pays what every step pays may be given any."""
    it = lasts.it
    usual = Counter(others.rewards[:, 0].tolist()).most_common(1)[0][0]
    prized = (it.rewards[:, 0] != usual) & (it.rewards[:, 0] != 0) & lasts.known
    if prized.sum() < SOME or reading.reward == SHAPED:
        return None
    first = int(np.flatnonzero(prized)[0])
    evidence = f"{lasts.evidence(first)}, though the reward was {figure(it.rewards[first, 0])}."
    if (lasts.near(0.0) | (it.new == 0))[prized].all():
        return lasts.flaw(first, "drops the reward of the step that ends an episode", evidence, MASK)
    if (lasts.near(lasts.terms.discount * it.rewards[:, 0]) & ~lasts.reward_alone)[prized].all():
        return lasts.flaw(first, "lets γ multiply the reward too", evidence, FORMULA, "wrong-formula")
    return None


def _cut_short(study: Study, cuts: Lasts, lasts: Lasts) -> Flaw | None:
    """Most programs take a time limit for an ending, and where that is rare it does no harm."""
    it = cuts.it
    if len(it) < SOME:
        return None
    ledger = it.sheet.ledger
    # Behind a program's own bins the next value is not known, but it is much like the move's own.
    material = np.abs(np.where(np.isnan(cuts.terms.future), it.old, cuts.terms.future)) > cuts.scale
    dropped = cuts.reward_alone & material
    invented = are_usual(it.new) & (np.abs(it.new - it.old) > cuts.scale) & ~cuts.reward_alone
    invented |= are_usual(cuts.target) & cuts.known & ~cuts.reward_alone & (np.abs(cuts.target) > 0)
    invented &= ~np.isfinite(cuts.borrowed()) & (len(np.unique(it.old)) >= SOME)
    invented &= (it.new > it.old) | np.isin(cuts.target.round(4), lasts.target.round(4))  # a penalty may be meant
    wrong = dropped if dropped.sum() >= invented.sum() else invented
    if wrong.sum() < max(SOME, 0.5 * (material | wrong).sum()):
        return None
    share, tells = (
        1 - ledger.tally.terminated / max(1, ledger.tally.episodes),
        ledger.made_at(it.all[0].move).values == 5,
    )
    if share < (SOME_CUT if tells else OFTEN_CUT):
        study.notes.append("It takes a time limit for an ending, which is too rare here to matter.")
        return None
    first = int(np.flatnonzero(wrong)[0])
    evidence = (
        f"Step {it.moves[first].step:,} was only cut off, and a value went from {figure(it.old[first])} to "
        f"{figure(it.new[first])} as if nothing could follow. Of its episodes, {share:.0%} ended so."
    )
    return cuts.flaw(first, "takes the time limit for a true ending", evidence, KEEP if tells else KEEP_IN_GYM)


def inverted_mask(sheet: Worksheet, fit: Fit, others: Samples) -> Flaw | None:
    """For a program that leaves the next value out on the way: whether it has it at the end instead."""
    ended = [index for index, move in enumerate(sheet.ledger.moves) if move.terminated or move.truncated]
    lasts = Lasts(RuleReading(fit.reading.formula, Q_LEARNING, 1.0, alpha=fit.reading.alpha), ended, others, fit.alpha)
    seen = lasts.known & ~lasts.reward_alone & (np.abs(lasts.terms.future) > 0)
    nodes = (node for tree in sheet.ledger.trees.values() for node in ast.walk(tree))
    if seen.sum() < SOME and not any(map(_discounts_when_over, nodes)):
        return None
    what = "has its test for the end the wrong way round: it adds the next value only when the episode is over"
    return Flaw("terminal", what, "", MASK, step=others.moves[0].step)


def _discounts_when_over(node: ast.AST) -> bool:
    """As in `gamma * future * done`, or `if done:` with γ under it."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        flags, rest = [node.left, node.right], list[ast.AST]([node])
    elif isinstance(node, ast.If | ast.IfExp):
        flags, rest = [node.test], [*node.body] if isinstance(node.body, list) else [node.body]
    else:
        return False
    words = [word for part in rest for word in re.findall(r"\w+", ast.unparse(part))]
    return any(OVER.fullmatch(ast.unparse(flag)) for flag in flags) and any(map(GAMMA.search, words))
