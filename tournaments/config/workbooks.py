"""Reads an Excel workbook as the CSV file that Excel would save."""

import csv
import io
import warnings
import zipfile
from itertools import islice

from tournaments.model import text
from tournaments.model.setup import MB

MAX_UNPACKED = 64 * MB
MAX_ROWS = 20_000
MAX_COLUMNS = 200


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in data


def first_sheet(data: bytes) -> str:
    """Return the sheet that was showing when it was saved.

    `ValueError` says why it cannot be read.
    """
    from openpyxl import load_workbook

    out = io.StringIO()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                raise ValueError(f"it unpacks to more than {text.size(MAX_UNPACKED)}")
        with warnings.catch_warnings(action="ignore"):  # They are about styles, which are not read.
            workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheet = workbook.active or workbook.worksheets[0]
            rows = islice(sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True), MAX_ROWS + 1)
            cells = [[_as_shown(value) for value in row] for row in rows]
    except Exception as error:  # A damaged workbook can make openpyxl raise anything.
        raise ValueError(f"it is not a workbook that can be read: {error}") from None
    if any(cells[MAX_ROWS:][0] if cells[MAX_ROWS:] else ()):
        raise ValueError(f"it has more than {MAX_ROWS:,} rows, which is the limit")
    width = max((n for row in cells for n, cell in enumerate(row, 1) if cell), default=0)
    csv.writer(out, "excel-tab", lineterminator="\n").writerows(row[:width] for row in cells)
    return out.getvalue()


def _as_shown(value: object) -> str:
    """Return a cell's text. An ID that Excel holds as a number has no decimal point."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else " ".join(str(value).split())
