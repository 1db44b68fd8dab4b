"""An Excel workbook as text, so that it is read as any other sheet is. Formulas give their stored results."""

import io
import warnings
import zipfile
from contextlib import closing
from typing import Any

from qlterm.errors import QltermError

MAX_UNPACKED = 32 << 20
MAX_ROWS = 100_000
MAX_COLUMNS = 300
MAX_SHEETS = 50


def is_workbook(data: bytes) -> bool:
    """A zip archive lists its members' names in plain text, at its end."""
    return data.startswith(b"PK") and b"xl/workbook.xml" in data[-100_000:]


def workbook_text(data: bytes) -> str:
    """The one sheet that holds anything, with tabs between its cells."""
    import openpyxl  # it takes a while to import

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED:
            raise QltermError(f"A workbook may unpack to {MAX_UNPACKED >> 20} MB at most. Save the sheet as CSV.")
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
        ):
            if len(book.worksheets) > MAX_SHEETS:
                raise QltermError(f"A workbook may have {MAX_SHEETS} sheets at most. Save the sheet as CSV.")
            sheets = {sheet.title: text for sheet in book.worksheets if (text := _text(sheet)).strip()}
    except QltermError:
        raise
    except Exception as error:  # zip, XML and openpyxl each fail in many ways of their own
        raise QltermError("This workbook is damaged or cut short.") from error
    if len(sheets) > 1:
        raise QltermError(f"The workbook has several sheets ({', '.join(sheets)}). Save the one you mean as CSV.")
    return next(iter(sheets.values()), "")


def _text(sheet: Any) -> str:
    sheet.reset_dimensions()  # the size that a file states may be false
    lines: list[str] = []
    for row in sheet.iter_rows(values_only=True):
        if len(lines) == MAX_ROWS or len(row) > MAX_COLUMNS:
            raise QltermError(f"A sheet may have {MAX_ROWS:,} rows of {MAX_COLUMNS} cells at most.")
        lines.append("\t".join("" if cell is None else " ".join(str(cell).split()) for cell in row))
    return "\n".join(lines)
