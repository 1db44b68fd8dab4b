"""Find a table in delimited text: with or without title, header and index, with any usual separator."""

import csv
import re

from qlterm.errors import QltermError
from qlterm.storage.actions import ARROWS, is_action_word
from qlterm.storage.sheets import Sheet, SheetRow, counts

NUMBER = re.compile(r"(?i)[-+]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)|true|false")
TUPLE = re.compile(r"\((?:[-\d, ]|True|False)+\)")
# `Q(0, 1): 0.5`, `Q[0][left] = 0.5` or `State 3: down`
LABELLED = re.compile(r"\s*([^:=\d]{0,20}\d[^:=]{0,60}?)\s*(?::|=|->)\s*([^\s,;]{1,40}),?\s*")
DRAWN = re.compile(r" *+(?:[^\s\d] ++)++[^\s\d] *+")  # single signs with spaces between
SEPARATORS = ";\t| ,"  # where two find as many numbers, the earlier is taken: 0,5;0,2 has decimal commas
MAX_LINES, MAX_LINE = 300_000, 10_000
NO_TABLE = "There is no table of numbers in this file."


def parse_sheet(text: str) -> Sheet:
    texts = text.replace("−", "-").split("\n")
    if len(texts) > MAX_LINES or max(map(len, texts)) > MAX_LINE:
        raise QltermError(f"Text may have {MAX_LINES:,} lines of {MAX_LINE:,} characters. Save the table with np.save.")
    if 2 * sum(bool(LABELLED.fullmatch(line)) for line in _probe(texts)) > len(_probe(texts)):
        texts = [_unlabelled(line) for line in texts]
    elif "[" in text:  # printed row by row: `State 0: [0.1 0.2 ]`
        texts = [_unbracketed(line, indexed=texts[0].startswith(",")) for line in texts]
    separator = max(SEPARATORS, key=lambda mark: _data_found(_probe(texts), mark))
    filled = ((number, line) for number, line in enumerate(texts, 1) if line.strip(f'{SEPARATORS}-:=+"'))
    lines = [SheetRow(number, cells) for number, line in filled if (cells := _cells(line, separator))]
    is_data = _is_data if any(map(_is_data, lines)) else _is_moves
    if (first := next((index for index, line in enumerate(lines) if is_data(line)), None)) is None:
        raise QltermError(NO_TABLE)
    end = len(lines) - next(index for index, line in enumerate(reversed(lines)) if is_data(line))
    width = len(lines[(first + end) // 2].cells)
    first -= first > 0 and _is_damaged_row(lines[first - 1], width)
    end += end < len(lines) and _is_damaged_row(lines[end], width)
    above, rows = lines[:first], lines[first:end]
    # pandas heads its columns with their numbers, and leaves the corner empty or out.
    corner, *numbered = [""] * (width - len(rows[0].cells)) + rows[0].cells
    if len(rows) > 1 and numbered and counts(numbered) and not (NUMBER.fullmatch(corner) or TUPLE.fullmatch(corner)):
        above, rows = rows[:1], rows[1:]
    # A line below that begins with a number is a damaged row, not a note.
    for row in rows + [line for line in lines[end : end + 1] if NUMBER.fullmatch(line.cells[0])]:
        if len(row.cells) != width:
            raise QltermError(f"Line {row.number} has {len(row.cells)} cells, the others {width}.")
    header = next((line.cells for line in reversed(above) if width - 1 <= len(line.cells) <= width), [])
    return Sheet([""] * (width - len(header)) + header if header else [], rows)


def drawn_policy(text: str) -> tuple[str, list[list[str]] | None]:
    """A text without the policy that is drawn in it beside numbers, and that policy's rows."""
    lines = text.split("\n", MAX_LINES)
    drawn = [bool(DRAWN.fullmatch(line)) and _is_moves(SheetRow(0, line.split())) for line in lines]
    rest = "\n".join("" if picture else line for line, picture in zip(lines, drawn, strict=True))
    if sum(drawn) < 2 or not re.search(r"\d\.\d*[\s,;]+-?\d+\.", rest):
        return text, None
    return rest, [line.split() for line, picture in zip(lines, drawn, strict=True) if picture]


def _is_damaged_row(line: SheetRow, width: int) -> bool:
    """One as wide as the table that begins with a number or a state must not pass for a header or a note."""
    return len(line.cells) == width > 1 and bool(NUMBER.fullmatch(line.cells[0]) or TUPLE.fullmatch(line.cells[0]))


def _probe(texts: list[str]) -> list[str]:
    """A few lines from all over the file."""
    return [line[:2000] for line in texts[:: max(1, len(texts) // 40)][:80] if line.strip()]


def _unlabelled(line: str) -> str:
    """A line that gives one value, as cells: its state, the name of its action if it has one, and the value."""
    if not (parts := LABELLED.fullmatch(line)):
        return line
    state = _state(re.findall(r"\d+|True|False", parts[1]))
    action = re.findall(rf"[,\[]\s*['\"]?(?!True|False)([^\W\d]+|[{ARROWS}])['\"]?[\])]$", parts[1])
    return "\t".join([state, *action, parts[2]])


def _unbracketed(line: str, indexed: bool) -> str:
    """With `indexed`, pandas has numbered the lines, which says nothing if a state follows."""
    label, bracket, row = line.partition("[")
    cells = row.replace(",", " ").rstrip(' ])"').split()
    numbers = re.findall(r"\d+|True|False", re.sub(r"np\.[a-z]+\d*", "", label))
    state = _state(numbers[indexed and len(numbers) > 1 :])
    return "\t".join([state, *cells] if state else cells) if bracket and line.rstrip(' ,)"').endswith("]") else line


def _state(parts: list[str]) -> str:
    return f"({','.join(parts)})" if len(parts) > 1 else "".join(parts)


def _is_data(line: SheetRow) -> bool:
    """Mostly numbers, states and actions, unlike a title, a header or a note."""
    return not line.cells[0].startswith("#") and 2 * _count_data(line.cells) > len(line.cells)


def _is_moves(line: SheetRow) -> bool:
    """A row of a policy that is written in arrows or words, with a letter on each hole and goal."""
    moves = sum(map(is_action_word, line.cells))
    return moves > 0 and moves + sum(len(cell) == 1 and not is_action_word(cell) for cell in line.cells) == len(
        line.cells
    )


def _count_data(cells: list[str]) -> int:
    others = [cell for cell in cells if not (NUMBER.fullmatch(cell) or TUPLE.fullmatch(cell))]
    data = len(cells) - len(others)
    marks = sum(cell in ("H", "G") for cell in others)  # on the holes and goals of a map of values
    return data and data + (marks or sum(map(is_action_word, others)) == 1)


def _data_found(lines: list[str], separator: str) -> float:
    """A line that splits cleanly into several data counts for more than any that half does."""
    split = [_cells(line, separator) for line in lines]
    numbers = sum((_count_data(cells) / len(cells)) ** 2 for cells in split if _count_data(cells) > 1)
    return numbers or sum(len(cells) > 1 and _is_moves(SheetRow(0, cells)) for cells in split) / 1000


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip(" |")
    if line.startswith("# ") and not re.search(r"\d", line):  # np.savetxt's header
        line = line[2:]
    if re.fullmatch(rf"[{ARROWS}vHG#·.]*[{ARROWS}][{ARROWS}vHG#·.]*", line[:300]):  # arrows with nothing between them
        return list(line)
    try:
        reader = csv.reader([line], delimiter=separator, skipinitialspace=True)
        cells = line.split() if separator == " " else next(reader, [])
    except csv.Error as error:
        raise QltermError(NO_TABLE) from error
    cells = [cell.strip().strip("\"'") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
