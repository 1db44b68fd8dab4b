"""The one exception that is meant for people to read."""

from collections.abc import Iterator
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


def printable(text: str) -> str:
    """`text` without the control characters by which a name could command a terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)
