"""One ASCII character for each of ours, so that a picture keeps its shape on any terminal."""

import unicodedata
from functools import cache

STAND_INS = {
    "<": "←◀‹≤", ">": "→▶›≥", "^": "↑▲", "v": "↓▼", "-": "─━−–—╌▄▅", "|": "│▏▎▊▐▌", "+": "╭╮╰╯┌┐└┘├┤┬┴┼±•✓",
    "#": "█▓▇┃▀", "=": "▆", ":": "▒", ".": "░·…▂▃", "_": "▁▔", "*": "★", "o": "☆○", "x": "×✗", "P": "☺",
    "a": "α", "g": "γ", "e": "ε", "p": "π", "'": "‘’", '"': "“”", "~": "≈", "%": "♦",
    "F": "↖", "7": "↗", "L": "↙", "J": "↘", "l": "λ", "d": "δ", "k": "κ", "t": "τ", "E": "Σ", "O": "●", "V": "√",
}  # fmt: skip
_TABLE = {glyph: plain for plain, glyphs in STAND_INS.items() for glyph in glyphs}
BRAILLE = 0x2800
DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # of a Braille cell, by row and column


@cache
def _stand_in(glyph: str) -> str:
    if 0 <= (dots := ord(glyph) - BRAILLE) < 256:
        high, low = dots & 0x1B, dots & 0xE4
        return ":" if high and low else "'" if high else "." if low else " "
    return _TABLE.get(glyph) or unicodedata.normalize("NFKD", glyph).encode("ascii", "ignore").decode()[:1] or "?"


def with_plain_bounds(text: str) -> str:
    """One character cannot say "at most", so the space after it is used too."""
    return text.replace("≤ ", "<=").replace("≥ ", ">=")


def to_ascii(text: str) -> str:
    return text if text.isascii() else "".join(map(_stand_in, text))
