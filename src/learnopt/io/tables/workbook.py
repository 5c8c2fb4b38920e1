"""The rows of an xlsx workbook's sheet, as text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from learnopt.core.errors import InputError, check_choice
from learnopt.io.tables import sheet_xml
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.table import MAX_CELLS, NOT_COMPUTED, SAMPLE_ROWS, SHEET_ROWS
from learnopt.io.text import MAX_BYTES, read_bytes, shown, too_large

MAX_RATIO = 100
"""Of a large workbook's size unpacked to its size on disk. Real ones stay far below it."""
_SMALL = 4 * 2**20
_CALCULATE = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
_STRICT = b"purl.oclc.org/ooxml/"
# The second row is how a spreadsheet in German, French, Dutch or Spanish writes them to CSV.
_ERROR_VALUE = re.compile(
    r"#(N/A|(NULL|DIV/0|VALUE|REF|NUM|SPILL|CALC|ERROR|FIELD|BUSY|BLOCKED|CONNECT)!|NAME\?|#{3,}"
    r"|NV|N/B|N/D|¡?(WERT|BEZUG|ZAHL|VALEUR|WAARDE|VERW|VALOR|REF|DIV/0)!|¿?(NOM|NAAM|NOMBRE)\?)"
    r"|Err:\d{3}"
)

Rows = Iterator[tuple[int, list[str]]]
"""Each row's line and its cells."""


def failed_formula(cell: str) -> str | None:
    """If the cell is a formula that gave no value, words for that to follow the cell's text."""
    if cell.startswith("="):
        return NOT_COMPUTED
    if _ERROR_VALUE.fullmatch(cell):
        return "a spreadsheet's error value. Correct the formula, or type the value."
    return None


@contextmanager
def open_sheet(path: Path, sheet: str | None, hidden_rows: str | None = None) -> Iterator[Rows]:
    """The sheet of this name, or else the only one that holds numbers."""
    check_choice("--hidden-rows", hidden_rows or "keep", ("skip", "keep"))
    with _open_book(path) as (book, archive):
        chosen = _choose_sheet(path, book, sheet)
        xml = archive.read(chosen._worksheet_path)
        rows = _unmerged(path, _sheet_rows(path, chosen), xml)
        if hidden_rows != "keep":
            hidden = sheet_xml.hidden_rows(xml)
            rows = _visible(path, rows, hidden, skip=hidden_rows == "skip")
        yield rows


@contextmanager
def _open_book(path: Path) -> Iterator[tuple[Any, zipfile.ZipFile]]:
    import openpyxl

    with _open_archive(path) as (content, archive):
        # Read as their text, formulas with no values cannot pass for empty cells or for zeros.
        computed = _has_computed_formulas(archive)
        yield openpyxl.load_workbook(content, read_only=True, data_only=computed), archive


@contextmanager
def _open_archive(path: Path) -> Iterator[tuple[io.BytesIO, zipfile.ZipFile]]:
    content = io.BytesIO(read_bytes(path))
    try:
        archive = zipfile.ZipFile(content)
        _check_size(path, archive, len(content.getbuffer()))
        if "_rels/.rels" in archive.namelist() and _STRICT in archive.read("_rels/.rels"):
            raise InputError(
                f"{path}: it is a Strict Open XML Spreadsheet, which cannot be read. Save it as "
                "an Excel Workbook (.xlsx)."
            )
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield content, archive
    except InputError:
        raise
    except MemoryError:
        raise InputError(
            f"{path}: there is not enough memory to read it. Save it as CSV."
        ) from None
    except Exception as error:  # A damaged workbook fails inside openpyxl in many ways.
        raise InputError(
            f"{path}: not an xlsx workbook, or a damaged or locked one ({error}). Save it again."
        ) from error


def sheet_names(path: Path) -> list[str]:
    """The visible sheets of a workbook that `open_sheet` can read. No cell is read."""
    from openpyxl.reader.excel import ExcelReader

    with _open_archive(path) as (content, _):
        reader = ExcelReader(content, read_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_workbook()
        return [
            sheet.name
            for sheet, part in reader.parser.find_sheets()
            if sheet.state == "visible" and part.target in reader.valid_files
            if "chartsheet" not in part.Type
        ]


def sheets_with_numbers(path: Path) -> list[str]:
    """Those among which `open_sheet` chooses, if it is given no name."""
    with _open_book(path) as (book, _):
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return [sheet.title for sheet in visible if _holds_numbers(path, sheet)]


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Rows]]:
    """Every visible sheet by its name, with any hidden rows."""
    with _open_book(path) as (book, archive):
        yield {
            sheet.title: _unmerged(
                path, _sheet_rows(path, sheet), archive.read(sheet._worksheet_path)
            )
            for sheet in book.worksheets
            if sheet.sheet_state == "visible"
        }


def _has_computed_formulas(archive: zipfile.ZipFile) -> bool:
    names = archive.namelist()
    asks = any(_CALCULATE.search(archive.read(n)) for n in names if n.endswith("workbook.xml"))
    parts = (archive.read(name) for name in names if name.endswith(".xml"))
    return not any(sheet_xml.lacks_results(part, asks) for part in parts if b"sheetData" in part)


def _unmerged(path: Path, rows: Rows, xml: bytes) -> Rows:
    """A merged cell's value holds for its whole range, except in a title or a header."""
    waiting = sorted(sheet_xml.merged_ranges(xml), key=lambda each: each.top, reverse=True)
    begun: list[tuple[sheet_xml.MergedRange, str]] = []
    is_below_header, count = False, 0
    for line, cells in rows:
        if not (waiting or begun):
            yield line, cells
            continue
        filled = [cell for cell in cells if cell]
        is_data = is_below_header or (len(filled) > 1 and any(map(is_number, filled)))
        is_below_header = is_below_header or len(filled) > 1
        begun = [(merged, value) for merged, value in begun if merged.bottom >= line]
        while waiting and waiting[-1].top <= line:
            merged = waiting.pop()
            is_title = len(filled) == 1 and len(merged.columns) > 1
            if is_data and not is_title and merged.columns.start < len(cells):
                begun.append((merged, cells[merged.columns.start]))
        count += sum(len(merged.columns) for merged, _ in begun)
        if count > MAX_CELLS:
            raise InputError(f"{path}: its merged cells are over the limit of {MAX_CELLS:,}.")
        # A row with nothing of its own only makes the row above it taller.
        for merged, value in begun if filled else ():
            cells += [""] * (merged.columns.stop - len(cells))
            cells[merged.columns.start : merged.columns.stop] = [value] * len(merged.columns)
        yield line, cells


def _visible(path: Path, rows: Rows, hidden: set[int], skip: bool) -> Rows:
    filled = []
    for line, cells in rows:
        if line not in hidden:
            yield line, cells
        elif any(cells):
            filled.append(line)
    if filled and not skip:
        others = f", as are {len(filled) - 1:,} more" if len(filled) > 1 else ""
        raise InputError(
            f"{path}, row {filled[0]}: this row is hidden or filtered out{others}. Give "
            "--hidden-rows skip to leave such rows out, or --hidden-rows keep to use them."
        )


def _check_size(path: Path, archive: zipfile.ZipFile, packed: int) -> None:
    members = archive.infolist()
    unpacked = sum(member.file_size for member in members)
    if unpacked > MAX_BYTES:
        raise too_large(path)
    if unpacked > max(_SMALL, MAX_RATIO * packed):
        raise InputError(
            f"{path}: it unpacks to over the limit of {MAX_RATIO} times its size. Save it as CSV."
        )
    # With any other compression, zipfile unpacks all that is there, whatever size was claimed.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise zipfile.BadZipFile("it is compressed as no workbook is")
    if (damaged := archive.testzip()) is not None:
        raise zipfile.BadZipFile(f"{shown(damaged)} is not as it was saved")


def _choose_sheet(path: Path, book: Any, wanted: str | None) -> Any:
    sheets = book.worksheets
    if wanted is not None:
        found = [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]
    else:
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        found = [s for s in visible if len(visible) > 1 and _holds_numbers(path, s)] or visible[:1]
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
        if count > MAX_CELLS or line > SHEET_ROWS:
            raise InputError(f"{path}: it is over the limit of {MAX_CELLS:,} cells or 2^20 rows.")
        yield line, ["" if cell.value is None else _cell_text(cell) for cell in row]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if cell.data_type == "f":
        # An array formula is an object that holds its text.
        return str(getattr(value, "text", value))
    text = cell_of(value, cell.number_format)
    # An id such as 007 is often the number 7 in the format 000.
    if cell.data_type == "n" and text.isdecimal() and set(cell.number_format) == {"0"}:
        return text.zfill(len(cell.number_format))
    return text
