"""Check that the table keeps what is written to it, and that anything is."""

import ast
import math
import re

from qlterm.checking.blame import line_with
from qlterm.checking.books import Book
from qlterm.checking.layout import waits_for_the_end
from qlterm.checking.ledger import Ledger
from qlterm.checking.verdict import Flaw
from qlterm.recording.events import Place, TableWrite

ENOUGH_STEPS = 1500  # or episodes, after which a table that has not changed is not going to
ENOUGH_EPISODES = 30
PATIENCE = 400_000  # steps of a program that is still running
SOME = 3


def _made_at(ledger: Ledger, book: Book) -> list[tuple[Place, str]]:
    """The lines that assign to the table's name, each with what it assigns."""
    return [
        (Place(file, node.lineno), ast.unparse(node.value))
        for file, tree in ledger.trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).rpartition(".")[2] == book.short_name
    ]


def _only_line(ledger: Ledger, book: Book) -> Place | None:
    lines = _made_at(ledger, book)
    return lines[0][0] if len(lines) == 1 else None


def shared_rows(ledger: Ledger, book: Book) -> Flaw | None:
    entry = next((entry for entry in book.entries if entry.write.shared_rows and len(entry.changes) > 1), None)
    if entry is None:
        return None
    step = ledger.moves[entry.move].step
    return Flaw(
        "table", f"makes all the rows of {book.name} one and the same object",
        f"At step {step:,} one write changed {len(entry.changes):,} rows.",
        "Make a row of its own for each state: [[0.0] * n_actions for _ in range(n_states)]",
        _only_line(ledger, book), step,
    )  # fmt: skip


def integers(ledger: Ledger, book: Book) -> Flaw | None:
    if not book.integers or not book.entries:
        return None
    return Flaw(
        "table", f"makes {book.name} a table of integers, so every update is cut to a whole number", "",
        "Make it of floats: np.zeros(shape), or np.full(shape, 0.0).",
        _only_line(ledger, book), ledger.moves[book.entries[0].move].step,
    )  # fmt: skip


def wiped(ledger: Ledger, book: Book) -> Flaw | None:
    """After nearly every episode. A program that does so now and then is making several runs."""
    if book.start is not None and math.isnan(book.blank):
        wipes = [move for _, move, write in book.writes if write.replaced and len(write.changes) > book.start.size / 2]
    else:
        wipes = [move for _, move, write in book.writes if _is_wipe(book, write)]
    wiped_after = {ledger.moves[index].episode for index in wipes if index >= 0}
    learned_in = {ledger.moves[index].episode for index in book.after}
    if len(wiped_after) < max(SOME, 0.8 * len(learned_in & {ledger.moves[one[0]].episode for one in ledger.episodes})):
        return None
    step = ledger.moves[max(0, wipes[0])].step
    return Flaw(
        "table", f"sets {book.name} back in every episode, so that all it has learned is lost",
        f"That first happened after step {step:,}.", "Make the table once, before the loop over episodes.",
        _only_line(ledger, book), step,
    )  # fmt: skip


def _is_wipe(book: Book, write: TableWrite) -> bool:
    """Whether it is no update, but takes what was learned back to blank, or away."""
    news = [new for _, _, new in write.changes]
    wholesale = write.replaced or len(news) > 1 or math.isnan(news[0])
    had_learned = any(abs(old - book.blank) > 0 for _, old, _ in write.changes)
    return wholesale and had_learned and all(new == book.blank or math.isnan(new) for new in news)


def never_written(ledger: Ledger, book: Book) -> Flaw | None:
    """Unless the table may have been learned before, or in another way."""
    tally = ledger.tally
    if book.entries or book.drifted or (tally.steps < ENOUGH_STEPS and tally.episodes < ENOUGH_EPISODES):
        return None
    drawn = any(re.search(r"rand|uniform|normal", code) for _, code in _made_at(ledger, book))
    if not book.uniform and (not drawn or (ledger.ended and ledger.ended.read_files)):
        return None
    evidence = f"After {tally.steps:,} steps {book.name} is as it began."
    if compares := line_with(ledger, ast.Expr, rf"^[\w.]*{re.escape(book.short_name)}\[.*\] =="):
        return Flaw("no-update", "compares with ==, where it should store", evidence, "Write = or +=.", compares, 1)
    if not ledger.ended and tally.steps < PATIENCE:  # it may be warming up
        return None
    fix = "See that the update is reached, and that it stores into the table itself, not into a copy or a variable."
    return Flaw("no-update", "never writes to its table", evidence, fix, step=1)


def only_the_last(ledger: Ledger, book: Book) -> Flaw | None:
    """The update stands after the loop over steps."""
    lasts = [episode[-1] for episode in ledger.episodes if len(episode) > 2 and episode[-1] in book.after]
    if any(map(ledger.mentions, ("reversed(", "::-1]", "-1, -1)"))):  # it goes back through the episode, and may stop
        return None
    if not ledger.planted or len(lasts) < 2 * SOME or not waits_for_the_end(ledger, book):
        return None
    if any(len(book.after[index]) > 1 or len(book.after[index][0].changes) > 1 for index in lasts):
        return None
    place = book.after[lasts[0]][0].write.place
    return Flaw(
        "no-update", "is reached only once in an episode, so all its other steps are never learned",
        "", "Indent the update, so that it stands within the loop over steps.", place, 1,
    )  # fmt: skip
