"""Read somebody's own Q-table, by its content and whatever its name; and write ours for other programs."""

import ast
import csv
import io
import json
import re
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qlterm.errors import QltermError
from qlterm.storage.arrays import Archive, read_npy
from qlterm.storage.delimited import MAX_LINES, parse_sheet
from qlterm.storage.pickles import Inert, plain, unpickle
from qlterm.worlds.model import Floats
from qlterm.worlds.spaces import MAX_CELLS
from qlterm.worlds.text import as_text
from qlterm.worlds.world import World

MAX_TEXT = 16 << 20
MAX_PRINTOUT = 1 << 20
MAX_NESTING = 8
TABLE_KEY = re.compile(r"(?i)_?(q|q[-_ ]?(table|values?|matrix)|table)")
PICKLE = re.compile(rb"\x80[\x02-\x05]|c[\w.]+\n\w+\n[(pq]|\([dl]p\d|[}\]]q")
FORMATS = (".csv", ".npy", ".json")


@dataclass(frozen=True, eq=False)
class Table:
    """A table as it was found, before a world gives its rows and columns a meaning."""

    content: Any
    hints: dict[str, Any] = field(default_factory=dict)  # what the file says beside it, such as `env_id`


def parse_table(data: bytes) -> Table:
    if data.startswith(b"version https://git-lfs"):
        raise QltermError("This is a Git LFS pointer, not the table. Fetch the real file with `git lfs pull`.")
    content: Any
    if data.startswith(b"PK"):
        archive = Archive(io.BytesIO(data))
        content = dict(archive) if len(archive) != 1 else archive[next(iter(archive))]
    elif data.startswith(b"\x93NUMPY"):
        content = read_npy(data)
    elif PICKLE.match(data):
        content = plain(unpickle(data))
    else:
        content = _parse_text(data)
    if isinstance(content, Inert):
        raise QltermError(f"This pickle holds {content.name}, not a table; nothing in it was run.")
    if isinstance(content, list) and content and all(isinstance(row, dict) for row in content):  # pandas' records
        content = {str(row.pop("state", index)): row for index, row in enumerate(content)}
    if not isinstance(content, dict):
        return Table(content)
    keys = [key for key in content if isinstance(key, str) and TABLE_KEY.fullmatch(key)]
    if len(keys) > 1:
        raise QltermError(f"The file holds several tables ({', '.join(keys)}). Save just one.")
    if not keys:
        return Table(content)
    hints = {
        key: plain(content[key]) for key in ("env_id", "map_name", "slippery", "is_slippery", "gamma") if key in content
    }
    hints = {key: v.item() if isinstance(v, np.ndarray) and v.size == 1 else v for key, v in hints.items()}
    return Table(plain(content[keys[0]]), {k: v for k, v in hints.items() if isinstance(v, str | int | float)})


def _parse_text(data: bytes) -> Any:
    if len(data) > MAX_TEXT:
        raise QltermError(f"A table as text may have at most {MAX_TEXT >> 20} MB. Save it with np.save.")
    text = as_text(data)
    if re.match(r"(?i)\s*<(!doctype|html)", text):
        raise QltermError("This is a web page, not the table. Download the raw file.")
    if "\x00" in text:
        raise QltermError("This is no kind of file that qlterm reads: .npz, .npy, a pickle, JSON or text.")
    if re.search(r"\s(\.\.\.|…)[\s,]", text):
        raise QltermError("This printout leaves rows out (…). Save the table with np.save instead.")
    opening = re.search(r"""\[\s*([\[{]|(np\.)?array\()|\{\s*(["'(\d]|np\.)""", text[:2000])
    return _parse_literal(text[opening.start() :]) if opening else parse_sheet(text)


def _parse_literal(text: str) -> Any:
    """JSON, or what Python or NumPy prints for a table."""
    if sum(map(text.count, "[{(")) > MAX_LINES or text.count(",") > MAX_CELLS:
        raise QltermError(f"Text may hold {MAX_LINES:,} rows and {MAX_CELLS:,} cells. Save the table with np.save.")
    depth = 0
    for bracket in re.finditer(r"[\[\]{}()]", text):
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
    text = re.sub(r"(?:np\.)?(?:array|float\d+|int\d+)(?=\()|np\.(?=True|False)|(?<=e)_\b|,\s*dtype=\w+", "", text)
    text = re.sub(r"\b(?:nan|inf)\b", "1e999", text)
    text = re.sub(r"(?<=[\d.\]])\s+(?=[-\d.\[])", ",", text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
        line = f" near its line {error.lineno}" if isinstance(error, SyntaxError) else ""
        raise QltermError(f"The table is neither JSON nor a printout of plain numbers{line}.") from error


def export(q: Floats, world: World, suffix: str) -> bytes:
    """The table with every digit, so that it reads back unchanged."""
    if suffix == ".npy":
        np.save(binary := io.BytesIO(), q)
        return binary.getvalue()
    if suffix == ".json":
        return ("[\n" + ",\n".join(map(json.dumps, q.tolist())) + "\n]\n").encode()
    if suffix != ".csv":
        raise QltermError(f"A table is exported as {', '.join(FORMATS)}; end the name with one of them.")
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["state", *(action.name for action in world.layout.actions)])
    writer.writerows([world.numbering.label(state), *row] for state, row in enumerate(q.tolist()))
    return text.getvalue().encode()
