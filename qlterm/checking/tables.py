"""Study each of a program's tables, and tell which of them count."""

from qlterm.checking import cells, keeping
from qlterm.checking.books import Book
from qlterm.checking.layout import Layout, Split, Timing, columns_of, find_layout
from qlterm.checking.ledger import Ledger
from qlterm.checking.likelihood import LIKELY, is_likely, likelihood, ranked_books
from qlterm.checking.returns import study_returns
from qlterm.checking.samples import Worksheet
from qlterm.checking.updates import PLENTY, study_updates
from qlterm.checking.verdict import Study

MOST_STUDIED = 6  # tables


def study_tables(ledger: Ledger, expected: str | None) -> Study:
    if not (books := ranked_books(ledger)):
        doubt = "No table with a row for each state was found in it, or none of the name that --table gave."
        return Study(doubts=[doubt], wants_more=True)
    first = books[0]
    plain_faults = (keeping.shared_rows, keeping.wiped, cells.check) if is_likely(ledger, first) else ()
    if flaw := next(filter(None, (fault(ledger, first) for fault in plain_faults)), None):
        return Study(flaws=[flaw], sheet=plain_sheet(ledger, first))
    least = max(0, likelihood(ledger, first) - LIKELY)
    written = [book for book in books if book.entries and not book.counts and likelihood(ledger, book) >= least]
    layouts = {book: layout for book in written[:MOST_STUDIED] if (layout := find_layout(ledger, book))}
    sheets = [Worksheet(ledger, book, layout, _partners(book, layouts)) for book, layout in layouts.items()]
    studies = [_study_one(sheet, expected) for sheet in sheets]
    if understood := [one for one in studies if one.method and not _is_cut(one) and _may_be_blamed(one, first)]:
        return _merged(understood, studies)
    return _not_understood(ledger, books, next((study for study in studies if _book(study) is first), None))


def _not_understood(ledger: Ledger, books: list[Book], tried: Study | None) -> Study:
    """`tried` is what came of the likeliest table, if its writes follow the moves at all."""
    first = books[0]
    study = Study(sheet=tried.sheet, doubts=tried.doubts) if tried else Study(sheet=plain_sheet(ledger, first))
    if not is_likely(ledger, first):
        study.doubts.append(f"It is not clear that {first.name} is its table. --table names that.")
    elif not (tried and tried.may_be_sound):
        study.flaws += filter(None, [keeping.integers(ledger, first) or keeping.only_the_last(ledger, first)])
    if not tried and len(first.after) > PLENTY:
        study.doubts.insert(0, f"The cells that it writes in {first.name} do not follow its states and actions.")
    if not study.flaws:
        least = max(likelihood(ledger, first) - 1, 1)
        study.blanks = {one.name: one.blank for one in books if likelihood(ledger, one) >= least and not one.counts}
        study.wants_more = not first.entries
    return study


def _book(study: Study) -> Book:
    assert study.sheet
    return study.sheet.book


def _is_cut(study: Study) -> bool:
    """Cutting to whole numbers can look like any fault."""
    return _book(study).integers and study.reading is not None and bool(study.reading.fault)


def _may_be_blamed(study: Study, likeliest: Book) -> bool:
    """Beside a sound table, one that goes by another name and is not its partner may be a trace or a model."""
    assert study.sheet
    book = study.sheet.book
    if not study.flaws or book.short_name == likeliest.short_name or study.sheet.partners:
        return True
    return likelihood(study.sheet.ledger, book) > 2 * LIKELY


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
            first.others.append(other)
    for other in studies:
        if other is not first and not other.blanks and _book(other).short_name == _book(first).short_name:
            first.doubts += other.doubts
    first.notes, first.doubts = list(dict.fromkeys(first.notes)), list(dict.fromkeys(first.doubts))
    return first
