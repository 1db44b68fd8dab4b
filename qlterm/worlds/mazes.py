"""Mazes, drawn with walls and blanks, and maps in symbols whose meaning the user gives."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any, NamedTuple

from qlterm.errors import QltermError
from qlterm.worlds.maps import MAX_LINES, MAX_SIDE, check_rows

LETTERS = "SFHG#C"
BLANK = " "
WALLS = ("#", "X", "█")
USUAL = {letter: letter for letter in LETTERS} | dict.fromkeys(WALLS, "#") | {".": "F", BLANK: "F"}
WORDS = {"START": "S", "GOAL": "G", "HOLE": "H", "WALL": "#", "CLIFF": "C", "FLOOR": "F", "ICE": "F"}
EXAMPLE = "--tiles 0=.,1=#,2=S,3=G"
HINT = "--tiles says what a symbol means, as in E=G for a goal, O=. for floor or +=# for a wall."
QUOTED_ROW = re.compile(r"""["']([^"',]{2,})["']""")
PUNCTUATION = re.compile(r"""^[^\[]{0,200}=\s*|(?:np\.)?array\(|[\[\]()'"]""")
COMMENT = re.compile(r"""(?<=[\]"'])(,|(?=\s))\s{0,40}#\s[^"'\]]{0,200}$""")  # after a row of a Python list
POINT_ZERO = re.compile(r"(?<=\d)\.0*(?:e\+00)?(?!\d)")  # NumPy prints the symbol 1 as 1. or 1.000e+00


class MazeRow(NamedTuple):
    """The symbols of one row, and where in the file it is."""

    line: int
    symbols: list[str]


def read_tiles(tiles: str | Mapping[Any, str]) -> dict[str, str]:
    """The letter that each symbol stands for, from a dict or from text such as `0=.,1=#`."""
    if isinstance(tiles, str):
        pairs = [(symbol, meaning) for symbol, _, meaning in (part.rpartition("=") for part in tiles.split(","))]
    elif isinstance(tiles, Mapping):
        pairs = [(str(symbol), str(meaning)) for symbol, meaning in tiles.items()]
    else:
        raise QltermError(f"tiles is text or a dict, as in {EXAMPLE}.")
    meanings: dict[str, str] = {}
    for symbol, meaning in pairs:
        letter, key = (USUAL | WORDS).get(meaning.strip().upper()), symbol.strip() or BLANK
        if not symbol or letter is None or key in meanings:
            raise QltermError(f"tiles gives each symbol once, as one of S G H C # or . for floor: {EXAMPLE}.")
        meanings[key] = letter
    return meanings


def parse_maze(text: str, meanings: Mapping[str, str] | None = None) -> list[str] | None:
    """The map in `text`, in qlterm's letters. Without `meanings`, None if it is not drawn as a maze."""
    lines = text.splitlines()
    if len(lines) > MAX_LINES:
        raise QltermError(f"A map file may have at most {MAX_LINES:,} lines.")
    known = {symbol.lower(): letter for symbol, letter in USUAL.items()} | USUAL | dict(meanings or {})
    rows = _tidied(_block(_rows(lines), known))
    if meanings and "F" in meanings.values() and BLANK not in meanings:  # floor has a symbol, so a gap is a fault
        del known[BLANK]
    drawn = {symbol.upper() for row in rows for symbol in row.symbols}
    if meanings is None and not _is_maze(rows, drawn):
        return None
    if not rows:
        raise QltermError(f"No row of the file is made of the symbols {', '.join(meanings or ())}.")
    if meanings is None and {"#", "X"} <= drawn:
        raise QltermError("The map has both # and X. Say what X is, with --tiles X=H for holes or X=# for walls.")
    for row in rows:
        for column, symbol in enumerate(row.symbols, 1):
            if symbol not in known:
                what = "An empty tile" if symbol == BLANK else f"Unknown tile {symbol[:20]}"
                raise QltermError(f"{what} at line {row.line}, column {column}. {HINT}")
    letters = _padded(["".join(known[symbol] for symbol in row.symbols) for row in rows], BLANK in drawn)
    check_rows(letters, LETTERS, [row.line for row in rows])
    return letters


def ask_about_digits(text: str) -> None:
    """Refuse a map in numbers, which mean something else to everyone."""
    rows = [set(row.symbols) - {BLANK} for row in _rows(text.splitlines()[: MAX_SIDE + 20])]
    numbers = [row for row in rows if row and all(re.fullmatch(r"-?\d{1,3}", symbol) for symbol in row)]
    if len(numbers) > 1 and len(symbols := sorted({symbol for row in numbers for symbol in row}, key=int)) < 10:
        raise QltermError(
            f"The map is drawn in the digits {', '.join(symbols)}. Say what they mean, with . for floor, "
            f"# for a wall, H for a hole, S for the start and G for the goal. For example: {EXAMPLE}"
        )


def _rows(lines: list[str]) -> list[MazeRow]:
    """Each line as symbols: the cells of a spreadsheet or a list, or else its characters."""
    rows, plain = [], textwrap.dedent("\n".join(line[: 40 * MAX_SIDE] for line in lines)).split("\n")
    for number, line in enumerate(lines, 1):
        line = COMMENT.sub("", line)
        if quoted := QUOTED_ROW.findall(line):
            rows += [MazeRow(number, list(row)) for row in quoted]
        elif re.search(r"[,;\[\]]|\S\t|\d[. ]+[-\d]", line):
            rows += [MazeRow(number, _cells(part)) for part in re.split(r"(?<=])[\s,]*+(?=\[)", line)]
        else:
            rows.append(MazeRow(number, list(plain[number - 1])))
    return rows


def _cells(line: str) -> list[str]:
    listed = "[" in line or "]" in line
    line = POINT_ZERO.sub("", PUNCTUATION.sub("", line.rstrip(" ,") if listed else line))
    return [cell.strip() or BLANK for cell in re.split(r"[,;\t]", line)] if re.search(r"[,;\t]", line) else line.split()


def _block(rows: list[MazeRow], known: Mapping[str, str]) -> list[MazeRow]:
    """From the first line of tiles to the last. One that is mostly tiles stays in, so that its fault is told."""

    def is_tiles(row: MazeRow) -> bool:
        marks = [symbol for symbol in row.symbols if symbol != BLANK]
        return 3 * sum(mark in known for mark in marks) >= 2 * len(marks) > 0

    found = [index for index, row in enumerate(rows) if is_tiles(row)]
    return rows[found[0] : found[-1] + 1] if found else []


def _tidied(block: list[MazeRow]) -> list[MazeRow]:
    """Without the blanks that are only layout."""
    filled = [row for row in block if set(row.symbols) - {BLANK}]
    width = max((len("".join(s[:1] for s in row.symbols).rstrip()) for row in filled), default=0)
    block = [MazeRow(row.line, row.symbols[:width]) for row in block]
    if len(filled) < len(block) and [row.line for row in filled] == [row.line for row in block[::2]]:
        block = block[::2]  # a blank line after each row
    margin = min((len(row.symbols) - len("".join(row.symbols).lstrip()) for row in block), default=0)
    if margin > 0 and all(set(row.symbols[:margin]) <= {BLANK} for row in block):  # indented under a title
        block = [MazeRow(row.line, row.symbols[margin:]) for row in block]
    if len(block) > 1 and all(set(row.symbols[1::2]) <= {BLANK} for row in block) and len(block[0].symbols) > 2:
        block = [MazeRow(row.line, row.symbols[::2]) for row in block]  # a space after each tile
    return block


def _is_maze(rows: list[MazeRow], drawn: set[str]) -> bool:
    """Unlike a lake with a slip of the finger, or with a line of # above it."""
    if "F" not in drawn:
        return bool(drawn & {*WALLS, "."}) and bool(drawn & {"S", "G"})
    mixed = [row for row in rows if "#" in row.symbols and set(row.symbols) - {"#", BLANK}]
    return len(mixed) > 1 and drawn <= USUAL.keys()


def _padded(rows: list[str], blank_floor: bool) -> list[str]:
    """Editors trim blanks from the ends of lines, and leave stray ones beyond a wall."""
    if not blank_floor or len(set(map(len, rows))) == 1:
        return rows
    trimmed = [row.rstrip("F") for row in rows]
    if all(row.endswith("#") for row in trimmed):
        return trimmed
    return [row.ljust(max(map(len, rows)), "F") for row in rows]
