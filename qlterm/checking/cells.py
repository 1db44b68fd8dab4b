"""Check that each update goes to the cell of the move that it is for."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from qlterm.checking.books import Book
from qlterm.checking.layout import (
    GOOD,
    Boxes,
    Pair,
    Split,
    agreement,
    first_writes,
    is_continuous,
    purity,
    splits,
    waits_for_the_end,
)
from qlterm.checking.ledger import Ledger
from qlterm.checking.verdict import Flaw
from qlterm.recording.events import Atoms, EnvMove

LEAST = 20  # writes that make a case
OWN_CELL = "Write to Q[state][action]: the state in which the move was made, and the action that was taken."


def _spelled(atoms: Atoms | None) -> str:
    parts = [f"{atom:.3g}" if isinstance(atom, float) else str(atom) for atom in atoms or ()]
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def follows(observations: Sequence[Atoms], rows: Sequence[Atoms]) -> bool:
    """Whether the rows are those of the observations."""
    if is_continuous(observations):
        return not Boxes(observations, rows).overlap()
    repeats = len(set(observations)) < 0.9 * len(rows)
    return observations == rows or (repeats and purity(observations, rows) > 0.99)


class Writes:
    """The first write after each move."""

    def __init__(self, ledger: Ledger, book: Book, pairs: list[Pair], split: Split) -> None:
        self.ledger, self.book = ledger, book
        self.moves = [move for move, _ in pairs]
        self.rows = [split.apart(cell)[0] for _, cell in pairs]
        self.columns = [split.apart(cell)[1] for _, cell in pairs]
        self.observations = [move.observation or () for move in self.moves]
        self.indices = {move.step: index for index, move in enumerate(ledger.moves)}

    def flaw(self, what: str, is_wrong: Callable[[int], bool], fix: str = OWN_CELL, blames: bool = True) -> Flaw:
        place = next((place for place in range(len(self.moves)) if is_wrong(place)), 0)
        move = self.moves[place]
        write = self.book.after[self.indices[move.step]][0].write
        evidence = (
            f"At step {move.step:,} it took {_spelled(move.action)} in {_spelled(move.observation)} and reached "
            f"{_spelled(move.arrival)}, but wrote to row {_spelled(self.rows[place])}, "
            f"column {_spelled(self.columns[place])}."
        )
        return Flaw("wrong-cell", what, evidence, fix, write.place if blames else None, move.step)

    def neighbours(self, steps: int) -> list[EnvMove | None]:
        return [self.ledger.later(self.indices[move.step], steps) for move in self.moves]

    def stuck(self) -> Flaw | None:
        rows, seen = defaultdict(set), defaultdict(set)
        for move, row in zip(self.moves, self.rows, strict=True):
            rows[move.episode].add(row)
            seen[move.episode].add(move.observation)
        travelled = [episode for episode in rows if len(seen[episode]) > 1]
        moved = sum(len(seen[episode]) - 1 for episode in travelled)
        if moved < LEAST / 2 or any(len(rows[episode]) > 1 for episode in travelled):
            return None
        if is_continuous(self.observations) and len(set(self.rows)) == 1:
            what = "writes every update to one row: either the state is never advanced, or all its bins are one"
        else:
            what = "never advances its state: all through an episode it writes to one row"
        fix = "End each step with state = next_state."
        return self.flaw(what, lambda at: self.moves[at].time > 1 and self._has_moved(at), fix, blames=False)

    def _has_moved(self, place: int) -> bool:
        return self.observations[place] != self.observations[place - 1]

    def misplaced(self) -> Flaw | None:
        """In the row of another state."""
        if follows(self.observations, self.rows):
            return None
        if follows([move.arrival for move in self.moves], self.rows):
            what = "writes to the row of the state that it reached, and not of the one that it left"
            return self.flaw(what, lambda at: self.moves[at].arrival != self.moves[at].observation)
        later = [place for place, move in enumerate(self.moves) if move.time > 1]
        rows = [self.rows[place] for place in later]
        if len(later) >= LEAST and follows([self.observations[place] for place in later], rows):
            return self._stale_start()
        before = [(move, row) for move, row in zip(self.neighbours(-1), self.rows, strict=True) if move]
        if len(before) >= LEAST and follows([move.observation or () for move, _ in before], [row for _, row in before]):
            return self.flaw("writes to the row of the state before the one that it left", self._has_moved)
        return None

    def _stale_start(self) -> Flaw | None:
        """Only the first step of an episode goes astray."""
        firsts = [place for place, move in enumerate(self.moves) if move.time == 1 and move.step > 1]
        known = {
            seen: row for seen, row, move in zip(self.observations, self.rows, self.moves, strict=True) if move.time > 1
        }
        direct = all(seen == row for seen, row in known.items())
        wrong = {
            place
            for place in firsts
            for seen in [self.observations[place]]
            if self.rows[place] != (seen if direct else known.get(seen, self.rows[place]))
        }
        if len(wrong) < max(3, len(firsts) / 2) and not is_continuous(self.observations):
            return None
        what, fix = "does not take up the state that reset gives", "Begin each episode with state, info = env.reset()."
        return self.flaw(what, lambda place: place in (wrong or firsts), fix, blames=False)

    def miscolumned(self) -> Flaw | None:
        """In the right row, for another action."""
        actions = [move.action for move in self.moves]
        wrong = sum(map(tuple.__ne__, actions, self.columns))
        if not follows(self.observations, self.rows) or wrong < LEAST / 2 or not set(self.columns) <= set(actions):
            return None
        if min(purity(actions, self.columns), purity(self.columns, actions)) > 0.99:
            return None
        what = "writes to the column of another action than the one that it took"
        for steps, which in ((1, "the next action"), (-1, "the action before")):
            others = zip(self.neighbours(steps), self.columns, strict=True)
            if np.mean([move.action == column for move, column in others if move] or [False]) > 0.99:
                what = f"writes to the column of {which}, and not of the one that it took"
        return self.flaw(what, lambda at: actions[at] != self.columns[at])


def check(ledger: Ledger, book: Book) -> Flaw | None:
    """For a table that is written after most steps."""
    if not book.after or waits_for_the_end(ledger, book):
        return None
    if whole := _whole_rows(ledger, book):
        return whole
    pairs = [(move, cell) for move, cell in first_writes(ledger, book) if move.observation is not None]
    if len(pairs) < max(LEAST, GOOD * len(book.after)) or not any(move.time == 1 for move, _ in pairs):
        return None
    holds_state_values = any(cell in (move.observation, move.arrival) for move, cell in pairs)
    if holds_state_values or len(book.entries) > 1.5 * len(book.after):
        return None
    actions = [move.action for move, _ in pairs]
    for split in splits(ledger):
        if all(len(cell) > split.width for _, cell in pairs):
            writes = Writes(ledger, book, pairs, split)
            if min(purity(actions, writes.columns), purity(writes.columns, actions)) > 0.99:
                return writes.stuck() or writes.misplaced()
    split = max(splits(ledger), key=lambda split: agreement(pairs, split))
    return Writes(ledger, book, pairs, Split() if agreement(pairs, split) < GOOD else split).miscolumned()


def _whole_rows(ledger: Ledger, book: Book) -> Flaw | None:
    """An index is missing, or is an array, so that one update goes to many cells."""
    entries = [entries[0] for entries in book.after.values()]
    firsts = [entry for entry in entries if ledger.moves[entry.move].time == 1]
    wide = [entry for entry in entries if len(entry.changes) > 1]
    if len(wide) < max(LEAST, GOOD * len(entries)) or not any(len(entry.changes) > 1 for entry in firsts):
        return None
    shape, sizes = () if book.start is None else book.start.shape, {len(entry.changes) for entry in wide}
    if all(len({cell[:-1] for cell, _, _ in entry.changes}) == 1 for entry in wide):
        what, fix = "writes to every action of a state, and not only to the one that it took", OWN_CELL
    elif len(shape) > 2 and min(sizes) > shape[-1] and len(sizes) <= len(shape):
        what, fix = "writes to whole slices of the table", "Index with a tuple: Q[tuple(state)][action]."
    else:
        return None
    move = ledger.moves[wide[0].move]
    evidence = f"At step {move.step:,} it changed {len(wide[0].changes):,} cells."
    return Flaw("wrong-cell", what, evidence, fix, wide[0].write.place, move.step)
