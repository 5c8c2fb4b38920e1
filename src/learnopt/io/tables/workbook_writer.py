"""Writing an xlsx workbook. A cell keeps the type that it was read with, and is never a formula."""

import datetime as dt
import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from learnopt.core.errors import InputError
from learnopt.io.files import replacing
from learnopt.io.tables.cells import Cell, TypedCell
from learnopt.io.tables.table import MAX_COLUMNS, SHEET_ROWS
from learnopt.io.text import shown

_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}|-?(0|[1-9][0-9]*)\.[0-9]*[1-9]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST_CELL = 32_767
_TIME_FORMATS = {
    dt.datetime: "yyyy-mm-dd h:mm:ss",
    dt.date: "yyyy-mm-dd",
    dt.time: "h:mm:ss",
    dt.timedelta: "[hh]:mm:ss",
}


class Style:
    """A look for cells, in XlsxWriter's terms, that goes with any format of numbers."""

    def __init__(self, book: Any, look: Mapping[str, object], as_text: bool = False) -> None:
        """With `as_text`, even a cell that reads as a number stays text."""
        self._book, self._look, self._as_text = book, look, as_text
        self._formats: dict[str | None, Any] = {None: book.add_format(look) if look else None}

    def write_row(self, sheet: Any, row: int, cells: Sequence[Cell]) -> None:
        plain = self._formats[None]
        for column, cell in enumerate(cells):
            if cell is None or cell == "":
                sheet.write_blank(row, column, None, plain)
            elif not isinstance(cell, str):
                self._write_value(sheet, row, column, cell, None)
            elif isinstance(cell, TypedCell) and _can_hold(cell.value):
                self._write_value(sheet, row, column, cell.value, cell.number_format)
            elif not (self._as_text or isinstance(cell, TypedCell)) and _is_plain_number(cell):
                sheet.write_number(row, column, float(cell), plain)
            else:
                sheet.write_string(row, column, _writable(cell), plain)

    def _write_value(self, sheet: Any, row: int, column: int, value: Any, look: str | None) -> None:
        if isinstance(value, dt.date | dt.time | dt.timedelta):
            # XlsxWriter's own would take 1900-01-01, on which 25:00 falls, for no date at all.
            from openpyxl.utils.datetime import to_excel

            look = look or next(f for kind, f in _TIME_FORMATS.items() if isinstance(value, kind))
            value = to_excel(value)
        if look not in self._formats:
            self._formats[look] = self._book.add_format({**self._look, "num_format": look})
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value, self._formats[look])
        elif math.isfinite(value):
            sheet.write_number(row, column, value, self._formats[look])
        else:
            sheet.write_string(row, column, str(value), self._formats[look])


@contextmanager
def new_workbook(path: Path) -> Iterator[Any]:
    """An XlsxWriter workbook, saved at the end of the block."""
    from xlsxwriter import Workbook

    # An archive that meets a full disk complains again when it is collected.
    book = Workbook(content := io.BytesIO(), {"in_memory": True})
    yield book
    book.close()
    with replacing(path) as scratch:
        scratch.write_bytes(content.getbuffer())


def check_fits(rows: Sequence[Sequence[Cell]], path: Path) -> None:
    if len(rows) > SHEET_ROWS or max(map(len, rows)) > MAX_COLUMNS:
        limits = f"{SHEET_ROWS:,} rows and {MAX_COLUMNS:,} columns"
        raise InputError(f"{path}: a sheet holds only {limits}. Write a .csv file.")
    for line, row in enumerate(rows, 1):
        for cell in row:
            if isinstance(cell, str) and 2 * len(cell) > _LONGEST_CELL:
                _check_length(cell, f"{path}, row {line}")


def _check_length(cell: str, place: str) -> None:
    # Excel counts an emoji as two characters.
    if (length := len(cell.encode("utf-16-le", "replace")) // 2) > _LONGEST_CELL:
        raise InputError(
            f"{place}: {shown(cell)} has {length:,} characters, and a "
            f"workbook's cell holds only {_LONGEST_CELL:,}. Write a .csv file."
        )


def _can_hold(value: object) -> bool:
    """As other than text. A workbook has no time zones."""
    return not isinstance(value, str) and getattr(value, "tzinfo", None) is None


def _is_plain_number(text: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(text)) and repr(float(text)).removesuffix(".0") == text


def _writable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text).replace("\r\n", "\n").replace("\r", "\n")
