"""The one exception that is meant for people to read."""

import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path


class QltermError(ValueError):
    """Bad input. The message names the cause and, where there is one, the mend."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before the message of any error within."""
    try:
        yield
    except QltermError as error:
        error.args = (f"{path.name}: {error}",)  # a new error would form a cycle that keeps the file in memory
        raise


def suggestion(word: str, known: Collection[str]) -> str:
    """A sentence that offers the nearest known word, or all of them."""
    close = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."


def printable(text: str) -> str:
    """`text` without the control characters by which a name could command a terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)
