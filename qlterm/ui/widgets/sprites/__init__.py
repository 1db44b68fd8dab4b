"""Small pictures, one to a file in this folder.

A file's first line says how it fits a tile (centre, stretch or repeat), and what it is. The same picture follows in
ever larger sizes, with blank lines between. A letter is a pixel of that colour in `INKS`, and a dot is clear.
"""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from qlterm.ui.canvas import CLEAR, Pixels, numbered

# All are among the 256 colours, so they look the same there, and cost fewer bytes.
INKS = {
    "k": 233,  # black
    "G": 238,  # dark grey
    "g": 245,  # grey
    "w": 231,  # white
    "i": 153,  # ice
    "c": 117,  # spray
    "b": 25,  # a ripple
    "n": 17,  # deep water
    "r": 160,  # red
    "o": 208,  # orange
    "y": 220,  # yellow
    "Y": 172,  # dark yellow
    "s": 209,  # salmon
    "d": 167,  # dark salmon
    "t": 137,  # rock
    "T": 94,  # dark rock
    "e": 223,  # skin
    "m": 163,  # magenta
}


@cache
def _read(name: str) -> tuple[str, list[Pixels]]:
    heading, *sizes = (Path(__file__).parent / f"{name}.txt").read_text("utf-8").strip().split("\n\n")
    colours = {letter: numbered(number) for letter, number in INKS.items()} | {".": CLEAR}
    pictures = [np.array([[colours[letter] for letter in row] for row in size.split()]) for size in sizes]
    return heading.partition(":")[0], pictures


@lru_cache(maxsize=256)
def sprite(name: str, width: int, height: int) -> Pixels:
    """For a space of that many pixels: filling it, or else as large as fits."""
    fit, pictures = _read(name)
    fitting = [picture for picture in pictures if picture.shape[0] <= height and picture.shape[1] <= width]
    picture: Pixels = fitting[-1] if fitting else pictures[0]
    rows, columns = picture.shape
    if fit == "stretch":  # each pixel is the one that lies nearest to its middle
        ys = (2 * np.arange(height) + 1) * rows // (2 * height)
        xs = (2 * np.arange(width) + 1) * columns // (2 * width)
    elif fit == "repeat":
        ys, xs = np.arange(height) % rows, np.arange(width) % columns
    else:
        scale = max(1, min(height // rows, width // columns))
        ys, xs = np.arange(rows).repeat(scale), np.arange(columns).repeat(scale)
    scaled: Pixels = picture.take(ys, axis=0).take(xs, axis=1)
    return scaled
