"""Read a user's file, within a size limit."""

import io
import tomllib
from pathlib import Path
from typing import Any

from webencodings import decode

from qlterm.errors import QltermError
from qlterm.worlds.workbooks import is_workbook, workbook_text


def read_bytes(path: Path, limit: int) -> bytes:
    if not path.is_file():
        raise QltermError(f"{path} is not a file." if path.exists() else f"There is no file {path}.")
    try:
        if (size := path.stat().st_size) > limit:
            raise QltermError(f"{path} is too large: the limit for this kind of file is {limit >> 20} MB.")
        with path.open("rb") as file:
            return file.read(size)  # and no more, should it grow
    except OSError as error:
        raise QltermError(f"Cannot read {path}: {error.strerror}.") from error


def as_text(data: bytes) -> str:
    """UTF-8, or whatever a byte-order mark says, or a workbook's cells. A line feed stands between lines."""
    if is_workbook(data):
        return workbook_text(data)
    return io.StringIO(decode(data, "utf-8")[0], newline=None).read().removesuffix("\n")


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise QltermError(f"This is not valid TOML: {error}.") from error
    except (RecursionError, ValueError) as error:
        raise QltermError("A value is nested too deeply, or is too long.") from error
