"""The one reader of tables: CSV with any usual delimiter, columns between spaces, and xlsx."""

import csv
import io
import re
import warnings
import zipfile
from array import array
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from learnopt.core.errors import InputError
from learnopt.core.table import SAMPLE_ROWS, Table
from learnopt.core.table_numbers import SEPARATOR, is_number
from learnopt.core.text import MAX_BYTES, read_bytes, read_text, shown, suffix_of, too_large

MAX_CELLS = 50_000_000
MAX_COLUMNS = 16_384
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", *_OTHER_WORKBOOKS)
_SHEET_ROWS = 2**20
_LONGEST_LINE = 2**20
_UNCOMPUTED = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f>[^<]*</f>(<v ?/>|<v></v>)?</c>')
_DELIMITERS = "\t;|,"

Rows = Iterator[tuple[int, list[str]]]
"""Each row's line and its cells."""


def is_workbook(path: Path) -> bool:
    return suffix_of(path) in WORKBOOK_SUFFIXES


def read_table(path: Path, sheet: str | None = None) -> Table:
    """Every row that is not empty, as text. `Table.with_header` then finds the header."""
    if suffix_of(path) in _OTHER_WORKBOOKS:
        raise InputError(
            f"{path}: cannot read this kind of workbook. Save it as .xlsx or CSV UTF-8."
        )
    if is_workbook(path):
        return _read_workbook(path, sheet)
    if sheet is not None:
        raise InputError(f"--sheet does not apply to {path}, which is not an xlsx workbook.")
    return parse_table(path, read_text(path))


def parse_table(path: Path, text: str) -> Table:
    """The table in a text that `read_text` gave."""
    lines = text.split("\n")
    if declared := re.fullmatch(r'"?sep=([^"\w])"?\s*', lines[0], re.IGNORECASE):
        lines[0] = ""
    for number, line in enumerate(lines, 1):
        if len(line) > _LONGEST_LINE:
            raise InputError(f"{path}, line {number}: over the limit of 1 MiB for a table's line.")
    delimiter = declared[1] if declared else _delimiter(lines)
    if delimiter != " " and text.count(delimiter) > MAX_CELLS:
        raise _too_many_cells(path)
    return _pack(path, _text_rows(path, lines, delimiter), delimiter)


def _pack(path: Path, rows: Rows, delimiter: str | None) -> Table:
    packed, lines, widest = [], array("i"), 0
    for line, cells in rows:
        if any(cells):
            packed.append(SEPARATOR.join(cells))
            lines.append(line)
            widest = max(widest, len(cells))
            if widest > MAX_COLUMNS:
                raise InputError(f"{path}, line {line}: over the limit of {MAX_COLUMNS:,} columns.")
            if widest * len(packed) > MAX_CELLS:
                raise _too_many_cells(path)
    if not packed:
        raise InputError(f"{path}: the table is empty.")
    if delimiter is None:
        # A sheet leaves out the empty cells at the end of a row.
        packed = [row + SEPARATOR * (widest - 1 - row.count(SEPARATOR)) for row in packed]
    return Table(path, packed, lines, delimiter)


def _too_many_cells(path: Path) -> InputError:
    return InputError(f"{path}: it has more than the limit of {MAX_CELLS:,} cells.")


def _split(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)


def _text_rows(path: Path, lines: list[str], delimiter: str) -> Rows:
    reader, line = _split(lines, delimiter), 1
    unclosed = 'a quote (") is never closed. Remove it, or add the closing one.'
    try:
        for cells in reader:
            if reader.line_num > line or '"' in lines[line - 1]:
                # Left alone, a stray quote would swallow the rows up to the next one.
                quoted = "\n".join(lines[line - 1 : reader.line_num])
                if any("\n" in cell for cell in cells) and not _well_quoted(quoted, delimiter):
                    raise InputError(f"{path}, line {line}: {unclosed}")
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"{path}, line {line}: a cell is too long, or {unclosed}") from None


def _well_quoted(record: str, delimiter: str) -> bool:
    try:
        list(csv.reader([record], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _delimiter(lines: list[str]) -> str:
    """The delimiter that splits most lines and leaves the most numbers whole."""
    sample = [line[:4096] for line in islice(filter(str.strip, lines), SAMPLE_ROWS)]
    sample = [line for line in sample if not line.startswith("#")] or sample
    numbers: dict[str, tuple[int, bool]] = {}
    for delimiter in _DELIMITERS + " ":
        rows = [next(_split([line], delimiter)) for line in sample]
        rows = [[cell.strip() for cell in row] for row in rows if len(row) > 1]
        if delimiter == " " and numbers:
            # Spaces also stand inside names, so they count only where nothing else is left over.
            rows = [row for row in rows if not any(map(_holds_delimiter, row))]
        count = sum(is_number(cell) for row in rows for cell in row)
        with_digits = sum(any(map(str.isdigit, line)) for line in sample)
        if rows and 2 * len(rows) >= with_digits and not (delimiter == " " and "\t" in numbers):
            numbers[delimiter] = (count, delimiter != ",")
    return max(numbers, key=numbers.__getitem__, default=",")


def _holds_delimiter(cell: str) -> bool:
    return not is_number(cell) and any(delimiter in cell for delimiter in _DELIMITERS)


def _read_workbook(path: Path, sheet: str | None) -> Table:
    import openpyxl

    content = io.BytesIO(read_bytes(path))
    try:
        archive = zipfile.ZipFile(content)
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise too_large(path)
        # A script saves formulas with no values. Read as their text, they cannot pass for empty.
        sheets = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
        computed = not any(map(_UNCOMPUTED.search, sheets))
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            book = openpyxl.load_workbook(content, read_only=True, data_only=computed)
            return _pack(path, _sheet_rows(path, _choose_sheet(path, book, sheet)), None)
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails inside openpyxl in many ways.
        raise InputError(
            f"{path}: not an xlsx workbook, or a damaged or locked one ({error}). Save it again."
        ) from error


def _choose_sheet(path: Path, book: Any, wanted: str | None) -> Any:
    sheets = book.worksheets
    if wanted is not None:
        found = [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]
    else:
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        found = [sheet for sheet in visible if _holds_numbers(path, sheet)] or visible[:1]
    if len(found) == 1:
        return found[0]
    cause = "several sheets hold numbers" if found else f"there is no sheet {shown(wanted or '')}"
    names = ", ".join(shown(sheet.title) for sheet in found or sheets)
    raise InputError(f"{path}: {cause}. Choose one with --sheet: {names}.")


def _holds_numbers(path: Path, sheet: Any) -> bool:
    rows = (cells for _, cells in _sheet_rows(path, sheet) if any(cells))
    return any(len(cells) > 1 and any(map(is_number, cells)) for cells in islice(rows, SAMPLE_ROWS))


def _sheet_rows(path: Path, sheet: Any) -> Rows:
    # Some programs write a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    count = 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        count += len(row)
        if count > MAX_CELLS or line > _SHEET_ROWS:
            raise InputError(f"{path}: it is over the limit of {MAX_CELLS:,} cells or 2^20 rows.")
        yield line, ["" if cell.value is None else _cell_text(cell) for cell in row]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    # An id such as 007 is often the number 7 in the format 000.
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return str(value).removesuffix(" 00:00:00").strip()
