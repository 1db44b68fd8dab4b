"""The one exception that is meant for people to read."""


class QltermError(ValueError):
    """Bad input. The message names the cause and, where there is one, the mend."""


def printable(text: str) -> str:
    """`text` without the control characters by which a name could command a terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)
