"""Read somebody's own Q-table, by its content and whatever its name."""

import ast
import io
import json
import re
import warnings
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.storage.arrays import DAMAGED, MAX_BYTES, Archive, read_npy
from qlterm.storage.delimited import MAX_LINES, drawn_policy, parse_sheet
from qlterm.storage.pickles import Inert, plain, unpickle
from qlterm.storage.sheets import Sheet, SheetRow
from qlterm.worlds.spaces import MAX_CELLS
from qlterm.worlds.text import as_text
from qlterm.worlds.workbooks import is_workbook

MAX_TEXT = 16 << 20
MAX_PRINTOUT = 1 << 20
MAX_NESTING = 8
MAX_INFLATED = 32 << 20
# What a table is called among other things, by what that says it holds. The first kind that is there is taken.
KEYS = {
    None: re.compile(r"(?i)_?(q|q[-_ ]?(table|values?|matrix)|table)"),
    "values": re.compile(r"(?i)_?(v|v[-_ ]?table|(state[-_ ]?)?values|value[-_ ]?(function|table))"),
    "policy": re.compile(r"(?i)_?(pi|policy)"),
}
HINTS = ("env_id", "map_name", "slippery", "is_slippery", "gamma")
STATED_GAMMA = re.compile(r"(?i)(?:gamma|γ)\s{0,3}[=:]\s{0,3}(0?\.\d{1,9}|1(?:\.0)?)\b")
COMPRESSED = (b"\x1f\x8b", b"x\x01", b"x^", b"x\x9c", b"x\xda")  # gzip, and zlib as joblib uses it
STRING = r""" "(?:[^"\\\n]|\\.)*+"? | '[^'\n]*+'? """  # the brackets and dots in one are only text
PICKLE = re.compile(rb"\x80[\x02-\x05]|c[\w.]+\n\w+\n[(pq]|\([dl]p\d|[}\]]q")


@dataclass(frozen=True, eq=False)
class Table:
    """A table as it was found, before a world gives its rows and columns a meaning."""

    content: Any
    hints: dict[str, Any] = field(default_factory=dict)  # what the file says beside it, such as `env_id`
    policy: Any = None  # one that the file holds as well


def parse_table(data: bytes) -> Table:
    if len(data) > MAX_BYTES:
        raise QltermError(f"A table may have at most {MAX_BYTES >> 20} MB.")
    if data.startswith(b"version https://git-lfs"):
        raise QltermError("This is a Git LFS pointer, not the table. Fetch the real file with `git lfs pull`.")
    if data.startswith(COMPRESSED):
        data = _inflated(data)
    if data.startswith(b"PK") and not is_workbook(data):
        archive = Archive(io.BytesIO(data))
        return _table_in(archive[next(iter(archive))] if len(archive) == 1 else dict(archive))
    if data.startswith(b"\x93NUMPY"):
        return _table_in(read_npy(data))
    return _table_in(plain(unpickle(data))) if PICKLE.match(data) else _parse_text(data)


def _table_in(content: Any) -> Table:
    """`content` is the table, or holds it under a usual name."""
    if isinstance(content, Inert):
        raise QltermError(f"This pickle holds {content.name}, not a table; nothing in it was run.")
    found = _named_tables(content) if isinstance(content, dict) else {}
    if not found:
        return Table(_unframed(content))
    holds, table = next(iter(found.items()))
    hints = _hints(content) | ({"holds": holds} if holds else {})
    return Table(table, hints, None if holds == "policy" else found.get("policy"))


def _named_tables(content: dict[Any, Any]) -> dict[str | None, Any]:
    found: dict[str | None, Any] = {}
    for holds, name in KEYS.items():
        keys = [key for key in content if isinstance(key, str) and name.fullmatch(key)]
        if len(keys) > 1 and not found:
            raise QltermError(f"The file holds several tables ({', '.join(keys)}). Save just one.")
        if len(keys) == 1 and isinstance(table := plain(content[keys[0]]), dict | list | np.ndarray):
            found[holds] = _unframed(table)
    return found


def _inflated(data: bytes) -> bytes:
    inflater = zlib.decompressobj(wbits=32 + zlib.MAX_WBITS)  # whichever of the two headers it has
    try:
        data = inflater.decompress(data, MAX_INFLATED)
    except zlib.error as error:
        raise QltermError(DAMAGED) from error
    if not inflater.eof:
        raise QltermError(f"The file is cut short, or unpacks to over {MAX_INFLATED >> 20} MB.")
    return data


def _hints(content: dict[Any, Any]) -> dict[str, Any]:
    hints = {key: plain(content[key]) for key in HINTS if key in content}
    hints = {key: v.item() if isinstance(v, np.ndarray) and v.size == 1 else v for key, v in hints.items()}
    return {key: value for key, value in hints.items() if isinstance(value, str | int | float)}


def _unframed(content: Any) -> Any:
    """A data frame as pandas writes it in JSON, by records, as a table or split, becomes a sheet."""
    if isinstance(content, dict) and content.keys() == {"schema", "data"}:
        content = content["data"]
    if isinstance(content, list) and content and all(isinstance(row, dict) for row in content):
        names = sorted(content[0], key=lambda name: name != "state")
        content = {"columns": names, "data": [[row.get(name, "") for name in names] for row in content]}
    if not (isinstance(content, dict) and content.keys() - {"index"} == {"columns", "data"}):
        return content
    try:
        header, rows = list(content["columns"]), [list(row) for row in content["data"][:MAX_LINES]]
        if "index" in content:
            header, rows = ["", *header], [[key, *row] for key, row in zip(content["index"], rows, strict=True)]
        if len(header) * len(rows) > MAX_CELLS or {len(row) for row in rows} != {len(header)} or not header:
            raise ValueError
    except (TypeError, ValueError, LookupError) as error:
        raise QltermError("The columns, index and data of this frame differ in size.") from error
    return Sheet([*map(_cell, header)], [SheetRow(number, [*map(_cell, row)]) for number, row in enumerate(rows, 1)])


def _cell(value: Any) -> str:
    value = plain(value)
    if isinstance(value, list | tuple):  # a state in parts; one level only, as a pickled list can hold itself
        return str(tuple(part for part in value[:8] if isinstance(part, int | str)))
    return str(value)[:100] if isinstance(value, str | int | float) else "nan"


def _parse_text(data: bytes) -> Table:
    if len(data) > MAX_TEXT:
        raise QltermError(f"A table as text may have at most {MAX_TEXT >> 20} MB. Save it with np.save.")
    text = as_text(data)
    if re.match(r"(?i)\s*<(!doctype|html)", text):
        raise QltermError("This is a web page, not the table. Download the raw file.")
    if "\x00" in text:
        raise QltermError("This is no kind of file that qlterm reads: .npz, .npy, a pickle, JSON or text.")
    if any(found[1] for found in re.finditer(rf"(?x) {STRING} | \s(\.\.\.|…)[\s,]", text)):
        raise QltermError("This printout leaves rows out (…). Save the table with np.save instead.")
    text, policy = drawn_policy(text)
    opening = re.search(r"""\[\s*([\[{]|(np\.)?array\()|\{\s*(["'(\d]|np\.)""", text[:2000])
    if opening is None and text.count("[") == 1:  # a single list: state values, or a policy
        opening = re.search(r"\[(?=[^]]*+]\)?\s*+\Z)", text)
    table = _table_in(_parse_literal(text[opening.start() :]) if opening else parse_sheet(text))
    stated = STATED_GAMMA.search(text[:500])
    return Table(table.content, ({"gamma": stated[1]} if stated else {}) | table.hints, policy or table.policy)


def _parse_literal(text: str) -> Any:
    """JSON, or what Python or NumPy prints for a table."""
    if sum(map(text.count, "[{(")) > MAX_LINES or text.count(",") > MAX_CELLS:
        raise QltermError(f"Text may hold {MAX_LINES:,} rows and {MAX_CELLS:,} cells. Save the table with np.save.")
    depth = 0
    for bracket in re.finditer(rf"(?x) {STRING} | [\[\]{{}}()]", text):
        if bracket[0][0] in "\"'":
            continue
        if (depth := depth + (1 if bracket[0] in "[{(" else -1)) > MAX_NESTING:
            raise QltermError(f"The file nests more than {MAX_NESTING} deep, which no table does.")
        if depth == 0:
            break
    else:
        raise QltermError("A bracket is never closed: the file is cut short.")
    text, rest = text[: bracket.end()], text[bracket.end() :]
    if re.search(r"\[\s*\[|\{", rest):
        raise QltermError("The file holds more than one table. Save just one.")
    try:
        return json.loads(text)
    except ValueError:
        if len(text) > MAX_PRINTOUT:
            raise QltermError(f"This is not JSON, and a printout may have at most {MAX_PRINTOUT >> 20} MB.") from None
    text = re.sub(r"(?:np\.)?(?:array|float\d+|int\d+)(?=\()|np\.(?=True|False)|(?<=e)_\b|,\s*dtype=[\w<>']+", "", text)
    text = re.sub(r"\bnan\b", "None", re.sub(r"\binf\b", "1e999", text))
    text = re.sub(r"(?:(?<=[\d.\]'])|(?<=None))\s+(?=[-\d.\[']|None)", ",", text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
        line = f" near its line {error.lineno}" if isinstance(error, SyntaxError) else ""
        raise QltermError(f"The table is neither JSON nor a printout of plain numbers{line}.") from error
