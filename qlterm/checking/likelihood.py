"""Which of a program's arrays and dicts is likely to be its table of values."""

import math
import re

from qlterm.checking.books import Book
from qlterm.checking.ledger import Ledger

LIKE_A_TABLE = re.compile(r"(?i)(^|[._])q|q$|table|tabl?a|value|knowledge")
LIKE_ANOTHER = re.compile(
    r"(?i)count|visit|trace|elig|policy|return|model|reward|grid|map|bin|hist|stat[si]|(^|\.)(n|e|z|c|r|pi)$"
)
LIKELY = 3  # points


def is_named(book: Book) -> bool:
    """As a table would be."""
    return any(LIKE_A_TABLE.search(name.rpartition(".")[2]) for name in book.names)


def likelihood(ledger: Ledger, book: Book) -> int:
    """Points for being the table."""
    made = ledger.made_at(0)
    actions = made.actions or len({move.action for move in ledger.moves})
    shape = () if book.start is None else book.start.shape
    names = [name.rpartition(".")[2] for name in book.names]
    points = 3 * is_named(book) - 3 * all(map(LIKE_ANOTHER.search, names))
    points += 2 * (actions in shape[:1] + shape[-1:] or (not shape and len(book.cells) >= 2 * actions))
    points += 2 * bool(book.entries) - 5 * book.counts
    return points + (not math.isnan(book.blank) and bool(shape or book.cells))


def ranked_books(ledger: Ledger) -> list[Book]:
    books = [book for book in ledger.books.values() if book.start is not None or book.cells or is_named(book)]
    return sorted(books, key=lambda book: -likelihood(ledger, book))


def is_likely(ledger: Ledger, book: Book) -> bool:
    """Enough so to be blamed for what it lacks."""
    return likelihood(ledger, book) >= LIKELY
