"""Examine a program's record: find its table, work out its rule, and put each check in its turn."""

import warnings
from dataclasses import replace

import numpy as np

from qlterm.checking import acting, cells, endings, keeping
from qlterm.checking.choices import Choices
from qlterm.checking.fitting import value_of
from qlterm.checking.layout import Layout, Split, Timing, columns_of, find_layout
from qlterm.checking.ledger import Book, Ledger
from qlterm.checking.loose import REDRAWN
from qlterm.checking.returns import study_returns
from qlterm.checking.samples import Samples, Worksheet
from qlterm.checking.updates import study_updates
from qlterm.checking.verdict import KINDS, TITLES, Flaw, Study
from qlterm.errors import QltermError, suggestion

LIKELY = 3  # points, see `keeping.likelihood`
MOST_STUDIED = 6  # tables
SELDOM = "Its table changed too seldom to show its rule."
PLANTED = "With random values planted in its table"


def known_method(name: str | None) -> str | None:
    spelled = name and name.strip().lower().replace("_", "-")
    if spelled is not None and spelled not in TITLES:
        raise QltermError(f"{name} is not a method that qlterm can check for. {suggestion(spelled, TITLES)}")
    return spelled


def examine(ledger: Ledger, expected: str | None = None, planted: Study | None = None, settled: bool = False) -> Study:
    """`expected` is the method that it should be. `planted` is what a run on planted values has shown.

    If it is `settled` that there can be no such run, that is said.
    """
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        study = _study_tables(ledger, expected) if ledger.moves else _without_steps(ledger)
        if planted and study.blanks:
            study = _with_planted(study, planted, ledger)
        elif settled and study.blanks and not study.method:
            _without_planting(study, ledger)
        if study.sheet and study.method and not study.flaws and not ledger.planted:
            study.flaws += filter(None, [acting.check(Choices(study.sheet))])
        elif study.sheet and study.flaws and study.flaws[0].what == REDRAWN:
            study.flaws[0] = acting.keeps_its_action(Choices(study.sheet)) or study.flaws[0]
    if expected and study.verdict == "sound" and expected != study.method:
        what, fix = f"is {study.title}, and not {TITLES[expected]}", f"Write the update of {TITLES[expected]}."
        study.flaws.append(Flaw("wrong-target", what, "", fix))
    add_the_end(study, ledger)
    if study.verdict == "unsure" and not study.doubts:
        study.doubts.append(SELDOM if ledger.moves else "It took no step.")
    study.flaws = sorted(
        {(f.kind, f.what): f for f in reversed(study.flaws)}.values(), key=lambda f: KINDS.index(f.kind)
    )
    return study


def _without_steps(ledger: Ledger) -> Study:
    doubt = "No step was seen. qlterm follows Gymnasium, and any class with step(action), but not into other processes."
    return Study(doubts=[doubt] * ledger.finished, wants_more=True)


def ranked_books(ledger: Ledger) -> list[Book]:
    books = [book for book in ledger.books.values() if book.start is not None or book.cells or keeping.is_named(book)]
    return sorted(books, key=lambda book: -keeping.likelihood(ledger, book))


def _study_tables(ledger: Ledger, expected: str | None) -> Study:
    books = ranked_books(ledger)
    if not books:
        return Study(
            doubts=["No table with a row for each state was found in it, or none of the name that --table gave."],
            wants_more=True,
        )
    likely = keeping.likelihood(ledger, books[0]) >= LIKELY
    if likely and (flaw := keeping.shared_rows(ledger, books[0]) or keeping.wiped(ledger, books[0])):
        return Study(flaws=[flaw], sheet=plain_sheet(ledger, books[0]))
    if likely and (flaw := cells.check(ledger, books[0])):
        return Study(flaws=[flaw], sheet=plain_sheet(ledger, books[0]))
    written = [book for book in books if book.entries and not book.counts and keeping.likelihood(ledger, book) >= 0]
    layouts = {book: layout for book in written[:MOST_STUDIED] if (layout := find_layout(ledger, book))}
    studies = [
        _study_one(Worksheet(ledger, book, layout, _partners(book, layouts)), expected)
        for book, layout in layouts.items()
    ]
    understood = [study for study in studies if study.method and not _is_cut(study)]
    if understood := [study for study in understood if _may_be_blamed(study, understood, books[0])]:
        return _merged(understood, studies)
    study = next((one for one in studies if one.sheet and one.sheet.book is books[0]), None)
    excused = study is not None and study.may_be_sound
    study = Study(sheet=study.sheet, doubts=study.doubts) if study else Study(sheet=plain_sheet(ledger, books[0]))
    if (
        likely
        and not excused
        and (flaw := keeping.integers(ledger, books[0]) or keeping.only_the_last(ledger, books[0]))
    ):
        return replace(study, flaws=[flaw])
    top = keeping.likelihood(ledger, books[0])
    rivals = [book for book in books if keeping.likelihood(ledger, book) >= max(top - 1, 1)]
    study.blanks = {book.name: book.blank for book in rivals if not book.counts}
    study.wants_more = not books[0].entries
    if len(books[0].after) > 200 and books[0] not in layouts:
        study.doubts.append(f"The cells that it writes in {books[0].name} do not follow its states and actions.")
    if not likely:
        study.doubts.append(f"It is not clear that {books[0].name} is its table. --table names that.")
    return study


def _book(study: Study) -> Book:
    assert study.sheet
    return study.sheet.book


def _is_cut(study: Study) -> bool:
    """Cutting to whole numbers can look like any fault."""
    return _book(study).integers and study.reading is not None and bool(study.reading.fault)


def _may_be_blamed(study: Study, studies: list[Study], likeliest: Book) -> bool:
    """Beside a sound table, one that goes by another name and is not its partner may be a trace or a model."""
    assert study.sheet
    book = study.sheet.book
    if not study.flaws or book is likeliest or study.sheet.partners:
        return True
    has_kin = any(book.short_name == _book(other).short_name for other in studies if other is not study)
    return has_kin or keeping.likelihood(study.sheet.ledger, book) > 2 * LIKELY


def plain_sheet(ledger: Ledger, book: Book) -> Worksheet:
    """Where its writes tell nothing, an observation is taken to be its own row."""
    actions, shape = ledger.made_at(0).actions, () if book.start is None else book.start.shape
    split = Split(actions_first=bool(shape) and shape[0] == actions != shape[-1])
    columns = columns_of(book, split) or sorted({move.action for move in ledger.moves}, key=repr)
    return Worksheet(ledger, book, Layout(split, Timing("first"), columns))


def _partners(book: Book, layouts: dict[Book, Layout]) -> list[Book]:
    """Tables that take turns with it, within the same episodes."""
    span = range(book.entries[0].move, book.entries[-1].move)
    alike = [other for other, layout in layouts.items() if other is not book and layout.timing == layouts[book].timing]
    taking_turns = [other for other in alike if len(other.after.keys() & book.after.keys()) < 0.1 * len(book.after)]
    return [other for other in taking_turns if sum(index in span for index in other.after) > len(other.after) / 2][:1]


def _study_one(sheet: Worksheet, expected: str | None) -> Study:
    for partner in sheet.partners:  # each has shown only some of the rows
        for index, (first, *_) in partner.after.items():
            sheet.layout.learn(sheet.ledger.moves[index], first.changes[0][0])
    return study_returns(sheet) if sheet.layout.timing.when == "end" else study_updates(sheet, expected)


def _merged(understood: list[Study], studies: list[Study]) -> Study:
    """Of several agents, the first that is at fault stands for all, or else the first."""
    first, *others = sorted(understood, key=lambda study: (not study.flaws, _book(study).entries[0].clock))
    assert first.sheet
    for other in others:
        first.flaws += other.flaws
        if _book(other) not in first.sheet.partners:
            first.notes.append(f"It trains another table too: {other.rule}.")
            first.several = True
    for other in studies:
        if other is not first and not other.blanks and _book(other).short_name == _book(first).short_name:
            first.doubts += other.doubts
    first.notes, first.doubts = list(dict.fromkeys(first.notes)), list(dict.fromkeys(first.doubts))
    return first


def _with_planted(real: Study, planted: Study, ledger: Ledger) -> Study:
    """The rule is the planted run's; all that depends on true values is judged in the real one."""
    assert real.sheet
    book = real.sheet.book
    if planted.sheet:
        book = next((one for one in ledger.books.values() if one.name == planted.sheet.book.name), book)
    flaws = [_as_planted(f, planted.sheet.ledger, ledger) for f in planted.flaws if f.kind != "crash" and planted.sheet]
    if not planted.method and not flaws and real.method:
        return real
    if not planted.method and not flaws:
        unchanged = planted.sheet is not None and not planted.sheet.book.entries
        others = any(one.entries and not one.counts and one.name in real.blanks for one in ledger.books.values())
        likely = keeping.likelihood(ledger, book) >= LIKELY
        flaw = keeping.never_written(ledger, book) if unchanged and likely and not others else None
        return replace(real, flaws=[flaw] if flaw else [], doubts=real.doubts or planted.doubts)
    assert planted.sheet
    layout = planted.sheet.layout
    if real.sheet.book is book:
        layout.rows = layout.rows | real.sheet.layout.rows if layout.rows else {}
    sheet = Worksheet(ledger, book, layout)
    study = replace(planted, flaws=flaws, sheet=sheet, blanks={}, wants_more=not ledger.tally.paid and not flaws)
    study.notes = [*planted.notes, "Its table stayed too bare to show the rule, so it was run again on random values."]
    if real.method:  # it was run again only to settle a point
        return replace(real, flaws=[*real.flaws, *flaws], doubts=planted.doubts, method=planted.method or real.method)
    if planted.reading and not flaws and layout.timing == Timing("first"):
        samples = Samples(sheet, [one for index in book.after if (one := sheet.own_sample(index))])
        if len(samples):
            endings.check(study, planted.reading, samples, value_of(planted.reading.alpha, samples))
    return study


def _without_planting(study: Study, ledger: Ledger) -> None:
    """A table that was paid in the middle of an episode, and did not move, is not being written."""
    assert study.sheet
    paid = sum(move.reward != 0 and not ledger.is_last(index) for index, move in enumerate(ledger.moves))
    if (
        paid >= keeping.SOME
        and (flaw := keeping.never_written(ledger, study.sheet.book))
        and not study.sheet.book.integers
    ):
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


def add_the_end(study: Study, ledger: Ledger) -> None:
    ended = ledger.ended
    if ended and (crash := ended.crash):
        error = f"{crash.error}: {crash.message}".rstrip(": .")
        if crash.excuse:
            study.doubts.insert(0, f"It stopped with {error}. That may be no fault of its own: {crash.excuse}.")
        else:
            place = crash.stack[0] if crash.stack else None
            study.flaws.append(Flaw("crash", f"raised {error}", "", crash.hint, place, ledger.tally.steps))
    elif ended and ended.why:
        study.doubts.insert(0, f"It was stopped, as {ended.why}.")
