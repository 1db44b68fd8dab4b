"""Join what a run on planted values has shown to what the real one has."""

from dataclasses import replace

from qlterm.checking import endings, keeping
from qlterm.checking.books import Book
from qlterm.checking.fitting import value_of
from qlterm.checking.layout import Timing
from qlterm.checking.ledger import Ledger
from qlterm.checking.likelihood import is_likely
from qlterm.checking.samples import Samples, Worksheet
from qlterm.checking.verdict import Flaw, Study

SELDOM = "Its table changed too seldom to show its rule."
PLANTED = "In a second run, with random values planted in its table"


def with_planted(real: Study, planted: Study, ledger: Ledger) -> Study:
    """The rule is the planted run's; all that depends on true values is judged in the real one."""
    if real.sheet is None or (theirs := planted.sheet) is None:
        return real
    flaws = [_as_planted(flaw, theirs.ledger, ledger) for flaw in planted.flaws if flaw.kind != "crash"]
    book = next((one for one in ledger.books.values() if one.name == theirs.book.name), real.sheet.book)
    if not planted.method and not flaws:
        return real if real.method else _still_bare(real, planted, book)
    if real.method:  # it was run again only to settle a point
        return replace(real, flaws=[*real.flaws, *flaws], doubts=planted.doubts, method=planted.method or real.method)
    layout = theirs.layout
    if real.sheet.book is book and layout.rows:
        layout = replace(layout, rows=layout.rows | real.sheet.layout.rows)
    sheet = Worksheet(ledger, book, layout)
    study = replace(planted, flaws=flaws, sheet=sheet, blanks={}, wants_more=not ledger.tally.paid and not flaws)
    study.notes = [*planted.notes, "Its table stayed too bare to show the rule, so it was run again on random values."]
    if planted.reading and not flaws and layout.timing == Timing("first"):
        samples = Samples(sheet, list(filter(None, map(sheet.own_sample, book.after))))
        if len(samples):
            endings.check(study, planted.reading, samples, value_of(planted.reading.alpha, samples))
    return study


def _still_bare(real: Study, planted: Study, book: Book) -> Study:
    """If not even random values were moved, nothing is being written."""
    assert real.sheet and planted.sheet
    ledger = real.sheet.ledger
    written = [one for one in ledger.books.values() if one.entries and one.name in real.blanks]
    untouched = not (planted.sheet.book.entries or written) and is_likely(ledger, book)
    flaws = filter(None, [keeping.never_written(ledger, book)] if untouched else [])
    return replace(real, flaws=list(flaws), doubts=real.doubts or planted.doubts)


def without_planting(study: Study, ledger: Ledger) -> None:
    """A table that was paid in the middle of an episode, and did not move, is not being written."""
    assert study.sheet
    book = study.sheet.book
    paid = sum(move.reward != 0 and not ledger.is_last(index) for index, move in enumerate(ledger.moves))
    if paid >= keeping.SOME and not book.integers and (flaw := keeping.never_written(ledger, book)):
        study.flaws.append(flaw)
    elif not study.doubts:
        study.doubts.append(f"{SELDOM} `qlterm check` can tell more, as it runs the program again on random values.")


def _as_planted(flaw: Flaw, planted: Ledger, real: Ledger) -> Flaw:
    """The planted run had a scratch folder of its own, and other steps."""
    place = flaw.place
    if place and (text := planted.sources.get(place.file)) is not None:
        place = place._replace(file=next((file for file, own in real.sources.items() if own == text), place.file))
        real.sources[place.file] = text
    evidence = f"{PLANTED}: {flaw.evidence[0].lower()}{flaw.evidence[1:]}" if flaw.evidence else ""
    wins = (move.step for move in real.moves if move.terminated and move.reward and flaw.kind == "terminal")
    return flaw._replace(evidence=evidence, place=place, step=next(wins, None))
