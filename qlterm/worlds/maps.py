"""Lake maps: read as people keep them, checked, or made at random."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qlterm.errors import QltermError

MAX_SIDE = 256
MAX_LINES = 70_000  # the largest map, as JSON with a line for each tile
LAKE = "SFHG"

# What stands between tiles in spaced rows, spreadsheets, Markdown, Python, JSON and NumPy's printout.
FILLER = re.compile(r"""dtype=[^)]*|\b(?:np\.|numpy\.)?(?:as)?array\(|\bb(?=['"])|[\s,;|'"`\[\](){}]""")
# What comes before the rows in `desc = [`, `{"map": [` or `gym.make(..., desc=[`; but not in `S = start`.
ASSIGNMENT = re.compile(r"""^[^\[]{0,200}?[=:]\s{0,9}(?=(?:[\w.]{1,20}\()?[\[(]|"{3}|'{3})""")
# What comes after them: a comment, `(S: starting point)` or `, is_slippery=False)`.
REMARK = re.compile(r"""(?<=[,\]"'\s])(#\s|\((?!.{0,9}['"]))(?=[^#(]{0,80}[a-z]{2}).*|(?<=]),\s?\w{1,30}=.*""")
NOT_TILES = re.compile(r"\s*+(# .*?\w\w.*|sep=.|```\w*)\s*+|(?=.*?---)[\s|:-]++")
WORD = re.compile(r"\w{2,}")
QUOTES = str.maketrans("“”‘’", "\"\"''")


class Row(NamedTuple):
    """A row of a map, and the line of the file that it was on."""

    line: int
    tiles: str


def parse_map(text: str) -> list[str]:
    """The rows of the one map in `text`, which may have a title above and notes below."""
    if re.search(r"\[\s{0,99}\[", text):  # a row in brackets may run over lines; those below keep their numbers
        text = re.sub(r"\[[^][]*]", lambda row: row[0].replace("\n", " ") + "\n" * row[0].count("\n"), text)
    if len(lines := text.splitlines()) > MAX_LINES:
        raise QltermError(f"A map file may have at most {MAX_LINES:,} lines.")
    rows = [Row(number, tiles) for number, line in enumerate(lines, 1) for tiles in _split(line)]
    clean = [index for index, row in enumerate(rows) if row.tiles and not row.tiles.strip(LAKE)]
    if not clean:
        hint = next((row for row in rows if _resembles(row.tiles, len(row.tiles))), None)
        if hint:
            check_rows([hint.tiles], LAKE, [hint.line])
        raise QltermError("No map found: a map is rows of S (start), F (frozen), H (hole) and G (goal).")
    width = Counter(len(rows[index].tiles) for index in clean).most_common(1)[0][0]
    # A line that could be a damaged row stays in, so that it is reported and never taken for a note.
    suspects = [i for i, row in enumerate(rows) if _resembles(row.tiles, width)]
    first, last = min(clean + suspects), max(clean + suspects)
    while first > 0 and _could_be_row(rows[first - 1], lines, width):
        first -= 1
    while last + 1 < len(rows) and _could_be_row(rows[last + 1], lines, width):
        last += 1
    block = rows[first : last + 1]
    _refuse_second_map(block)
    block = [row for row in block if row.tiles]
    check_rows([row.tiles for row in block], LAKE, [row.line for row in block])
    return [row.tiles for row in block]


def _split(line: str) -> list[str]:
    """The rows on one line: more than one where a whole list is written on it."""
    if NOT_TILES.fullmatch(line):
        return [""]
    line, assigned = ASSIGNMENT.subn("", REMARK.sub("", line.translate(QUOTES)))
    pieces, words = re.split(r"(?<=[\])])[\s,]*+(?=[\[(])", line), WORD.findall(FILLER.sub(" ", line))
    if len(pieces) == 1 and len(words) > 1 and _resembles("".join(words).upper(), 0) and min(map(len, words)) > 1:
        pieces = (
            FILLER.sub(" ", line).split() if len(set(map(len, words))) == 1 or "'" in line or '"' in line else pieces
        )
    return [""] * assigned + [FILLER.sub("", piece).upper() for piece in pieces]


def _resembles(tiles: str, width: int) -> bool:
    """Whether most of a line is tiles, and it is about as long as a row."""
    return 2 * sum(map(tiles.count, LAKE)) + (len(tiles) == width > 1) > max(len(tiles), width / 2)


def _could_be_row(row: Row, lines: list[str], width: int) -> bool:
    """Whether a line that touches the map has a row's length, and is not plainly made of words."""
    return len(row.tiles) == width and not re.search(r"[A-Z][a-z]|[^\W\d]{2} +\w|:", lines[row.line - 1])


def _refuse_second_map(block: list[Row]) -> None:
    """A gap is only spacing if every row has one, or if there is no whole map on each side of it."""
    starts, goals = ([i for i, row in enumerate(block) if tile in row.tiles] for tile in "SG")
    if starts and goals and any(upper.tiles and lower.tiles for upper, lower in pairwise(block)):
        for gap in range(max(starts[0], goals[0]), min(starts[-1], goals[-1])):
            if not block[gap].tiles:
                line = next(row.line for row in block[gap:] if row.tiles)
                raise QltermError(f"There are two maps in one file: another begins at line {line}. Keep one.")


def check_rows(rows: Sequence[str], letters: str, lines: Sequence[int] | None = None, start: str = "S") -> None:
    """Refuse a map with an unknown letter, a ragged edge, no start or too many tiles."""
    if not rows or not all(isinstance(row, str) and row for row in rows):
        raise QltermError("The map must be rows of letters, and none may be empty.")
    width = Counter(map(len, rows)).most_common(1)[0][0]
    if max(width, len(rows)) > MAX_SIDE:
        raise QltermError(f"The map is {len(rows)}x{width}; the limit is {MAX_SIDE}x{MAX_SIDE}.")
    for line, row in zip(lines or range(1, len(rows) + 1), rows, strict=True):
        if odd := re.search(f"[^{re.escape(letters)}]", row):
            raise QltermError(
                f"Unknown tile {odd[0]} at line {line}, column {odd.start() + 1}: the tiles are {', '.join(letters)}."
            )
        if len(row) != width:
            raise QltermError(f"The map is ragged: line {line} has {len(row)} tiles, the others {width}.")
    if not any(letter in row for row in rows for letter in start):
        raise QltermError("The map has no S: mark the tile on which the agent starts.")


def solvable(rows: Sequence[str]) -> bool:
    """Whether a walk around holes, walls and cliffs leads from some S to some G."""
    width = len(rows[0]) + 1
    tiles = list("#".join(["#" * (width - 1), *rows, "#" * width]))
    frontier = [at for at, tile in enumerate(tiles) if tile == "S"]
    for at in frontier:
        for near in (at - 1, at + 1, at - width, at + width):
            if tiles[near] == "G":
                return True
            if tiles[near] not in "#HCS":
                tiles[near] = "#"
                frontier.append(near)
    return False


def random_lake(size: int, seed: int) -> list[str]:
    """A solvable lake, one fifth holes: the one that Gymnasium's `generate_random_map` makes, but sooner."""
    generator = np.random.default_rng(seed)
    while True:
        tiles = generator.choice(["F", "H"], (size, size), p=[0.8, 1 - 0.8])
        tiles[0, 0], tiles[-1, -1] = "S", "G"
        if solvable(rows := ["".join(row) for row in tiles]):
            return rows
