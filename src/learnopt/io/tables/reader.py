"""The one reader of tables: CSV with any usual delimiter, columns between spaces, JSON, xlsx."""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, compress, islice, pairwise, repeat
from operator import add
from pathlib import Path

import numpy as np

from learnopt.core.arrays import Ints
from learnopt.core.errors import InputError
from learnopt.io.json_text import parse_json
from learnopt.io.tables.cells import TypedCell, cell_of
from learnopt.io.tables.grids import Column, Columns, PackedRows
from learnopt.io.tables.kinds import OTHER_WORKBOOKS, are_records, is_workbook
from learnopt.io.tables.numbers import SEPARATOR, is_number, number_pair
from learnopt.io.tables.table import MAX_CELLS, MAX_COLUMNS, SAMPLE_ROWS, Table
from learnopt.io.tables.workbook import Rows, open_sheet, open_sheets
from learnopt.io.text import read_text, suffix_of

_LONGEST_LINE = 2**20
_DEEPEST_RECORD = 4
_DELIMITERS = "\t;|,"
_ANY_DELIMITER = re.compile(f"[{_DELIMITERS}]")
_LINE = re.compile(r"[^\n]+")
_RECORDS = re.compile(r"\s*\[\s*\{")
_DECLARED = re.compile(r'"?sep=([^"\w\n])"?[^\S\n]*(?![^\n])', re.IGNORECASE)
_SPACES = " \t\n\v\f\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
_SPACES += "".join(map(chr, range(0x2000, 0x200B)))
_IN_CELLS = bytes(set(range(256)) - set(b"\0\r"))


def read_table(path: Path, sheet: str | None = None, hidden_rows: str | None = None) -> Table:
    """Every row that is not empty, as text. `Table.with_header` then finds the header."""
    _refuse_other_workbooks(path)
    if is_workbook(path):
        with open_sheet(path, sheet, hidden_rows) as rows:
            return pack_rows(path, rows, None)
    if sheet is not None or hidden_rows is not None:
        option = "--hidden-rows" if sheet is None else "--sheet"
        raise InputError(f"{option} does not apply to {path}, which is not an xlsx workbook.")
    return parse_table(path, read_text(path))


def read_sheets(path: Path) -> dict[str, Table]:
    """Every visible sheet of a workbook that is not empty, by its name. There is at least one."""
    _refuse_other_workbooks(path)
    tables = {}
    cells = 0
    with open_sheets(path) as sheets:
        for name, rows in sheets.items():
            if first := next((row for row in rows if any(row[1])), None):
                tables[name] = table = pack_rows(path, chain([first], rows), None)
                if (cells := cells + len(table) * table.width) > MAX_CELLS:
                    raise _too_many_cells(path)
    if not tables:
        raise InputError(f"{path}: the workbook is empty.")
    return tables


def _refuse_other_workbooks(path: Path) -> None:
    if suffix_of(path) in OTHER_WORKBOOKS:
        raise InputError(
            f"{path}: cannot read this kind of workbook. Save it as .xlsx or CSV UTF-8."
        )


def parse_table(path: Path, text: str) -> Table:
    """The table in a text that `read_text` gave."""
    if _RECORDS.match(text):
        document = parse_json(path, text)
        if not are_records(document):
            raise InputError(
                f"{path}: as a table, this JSON must be a list of objects, a row each."
            )
        return table_of_records(path, document)
    if text.startswith("```"):  # Pasted from Markdown.
        text = re.sub(r"(?m)^```.*", "", text)
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text)
    # With no quotes, every delimiter parts two cells.
    is_plain = delimiter != " " and '"' not in text
    rows = (text.replace(delimiter, SEPARATOR) if is_plain else text).split("\n")
    if (longest := max(map(len, rows))) > _LONGEST_LINE:
        number = next(n for n, line in enumerate(rows, 1) if len(line) > _LONGEST_LINE)
        raise InputError(f"{path}, line {number}: over the limit of 1 MiB for a table's line.")
    if delimiter != " " and len(text) > MAX_CELLS and text.count(delimiter) > MAX_CELLS:
        raise _too_many_cells(path)
    lines: Sequence[int] = range(1, len(rows) + 1)
    if not is_plain or longest > csv.field_size_limit():
        rows, lines = _records(path, text.split("\n") if is_plain else rows, delimiter)
    blank = SEPARATOR + "".join(space for space in _SPACES if space in text)
    grid, lines = filled_rows(rows, lines, blank)
    check_size(path, grid.widths, lines)
    return Table(path, grid, lines, delimiter)


def filled_rows(
    packed: list[str], lines: Sequence[int], blank: str = SEPARATOR
) -> tuple[PackedRows, Sequence[int]]:
    """A text's rows that hold more than the characters in `blank`, and their lines."""
    if packed and not packed[-1]:
        packed = packed[:-1]
        lines = lines[:-1]
    if not all(map(str.strip, packed, repeat(blank))):
        filled = list(map(bool, map(str.strip, packed, repeat(blank))))
        packed = list(compress(packed, filled))
        lines = array("i", compress(lines, filled))
    # `read_text` leaves no carriage return, so one can mark the end of each row.
    marks = "\r".join([*packed, ""]).encode(errors="replace").translate(None, _IN_CELLS)
    widths = np.diff(np.flatnonzero(np.frombuffer(marks, np.uint8)), prepend=-1)
    return PackedRows(packed, widths), lines


def pack_rows(path: Path, rows: Rows, delimiter: str | None) -> Table:
    """A table of the rows that are not empty. The delimiter is None unless they came from text."""
    packed = []
    lines = array("i")
    widths = array("q")
    types = []
    widest = 0
    for line, cells in rows:
        if any(cells):
            packed.append(SEPARATOR.join(cells))
            lines.append(line)
            widths.append(len(cells))
            if delimiter is None:
                types.append({c: cell for c, cell in enumerate(cells) if type(cell) is TypedCell})
            widest = max(widest, len(cells))
            if widest > MAX_COLUMNS or widest * len(packed) > MAX_CELLS:
                break
    check_size(path, counts := np.array(widths), lines)
    if delimiter is None:
        # A sheet leaves out the empty cells at the end of a row.
        packed = [row + SEPARATOR * (widest - n) for row, n in zip(packed, widths, strict=True)]
        counts[:] = widest
    return Table(path, PackedRows(packed, counts, types if any(types) else ()), lines, delimiter)


def table_of_columns(
    path: Path, names: list[str] | None, columns: Sequence[Column], lines: Sequence[int]
) -> Table:
    """As `pack_rows`, for values. Their row of `names` is on no line."""
    empty = np.ones(len(lines), bool)
    for column in sorted(columns, key=lambda column: column.values.dtype == object):
        if not (empty := empty & column.empty_rows()).any():
            break
    if empty.any():
        columns = [Column(column.values[~empty]) for column in columns]
        lines = list(compress(lines, (~empty).tolist()))
    if not (names and any(names)):
        names = None
    else:
        lines = range(-1, len(lines)) if lines == range(len(lines)) else [-1, *lines]
    check_size(path, np.full(len(lines), len(columns)), lines)
    return Table(path, Columns(columns, names), lines)


def table_of_records(path: Path, records: Sequence[Mapping[object, object]]) -> Table:
    """The keys are the header, and messages count the records from 0."""
    rows = [dict(_flat("", record)) for record in records]
    names = list(dict.fromkeys(chain.from_iterable(rows))) or [""]
    check_size(path, np.full(len(rows), len(names)), range(len(rows)))
    columns = [Column([row.get(name) for row in rows]) for name in names]
    return table_of_columns(path, names, columns, range(len(rows)))


def _flat(name: str, value: object, depth: int = 0) -> Iterator[tuple[str, object]]:
    """A record's fields. One inside another has both names, and a list is one cell."""
    if isinstance(value, Mapping) and depth < _DEEPEST_RECORD:
        for key, inner in value.items():
            yield from _flat(f"{name} {cell_of(key)}".strip(), inner, depth + 1)
    elif isinstance(value, list | tuple | set):
        yield name, ", ".join(map(str, value))
    else:
        yield name, value


def check_size(path: Path, widths: Ints, lines: Sequence[int]) -> None:
    if not len(widths):
        raise InputError(f"{path}: the table is empty.")
    if (widest := int(widths.max())) > MAX_COLUMNS:
        line = lines[int(np.argmax(widths > MAX_COLUMNS))]
        raise InputError(f"{path}, line {line}: over the limit of {MAX_COLUMNS:,} columns.")
    if widest * len(widths) > MAX_CELLS:
        raise _too_many_cells(path)


def _too_many_cells(path: Path) -> InputError:
    return InputError(f"{path}: it has more than the limit of {MAX_CELLS:,} cells.")


def _split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = map(str.strip, map(str.replace, lines, repeat("\t"), repeat(" ")))
    return csv.reader(map(add, lines, repeat("\n")), delimiter=delimiter, skipinitialspace=True)


def _records(path: Path, lines: list[str], delimiter: str) -> tuple[list[str], Sequence[int]]:
    """The packed rows, and the line on which each begins."""
    packed: list[str] = []
    unclosed, failed = 'a quote (") is never closed. Remove it, or add the closing one.', False
    try:
        packed.extend(map(SEPARATOR.join, _split(lines, delimiter)))
    except csv.Error:
        failed = True
    starts: Sequence[int] = range(1, len(packed) + 2)
    if "\n" in "".join(packed):
        starts = list(accumulate((row.count("\n") + 1 for row in packed), initial=1))
        for start, end in pairwise(starts):
            # Left alone, a stray quote would swallow the rows up to the next one.
            if end > start + 1 and not _well_quoted(
                "\n".join(lines[start - 1 : end - 1]), delimiter
            ):
                raise InputError(f"{path}, line {start}: {unclosed}")
    if failed:
        raise InputError(f"{path}, line {starts[-1]}: a cell is too long, or {unclosed}")
    return packed, starts[:-1]


def _well_quoted(record: str, delimiter: str) -> bool:
    try:
        list(csv.reader([record], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _delimiter(text: str) -> str:
    """The delimiter that splits most lines and leaves the most numbers whole."""
    lines = (line[0] for line in _LINE.finditer(text))
    sample = [line[:4096] for line in islice(filter(str.strip, lines), SAMPLE_ROWS)]
    sample = [line for line in sample if not line.startswith("#")] or sample
    with_digits = sum(any(map(str.isdigit, line)) for line in sample)
    whole = "".join(sample)
    # With no quotes each line is a row, and one reader can split them all.
    pieces = [[line] for line in sample] if '"' in whole else [sample]
    fitting: dict[str, list[list[str]]] = {}
    for delimiter in [*(each for each in _DELIMITERS if each in whole), " "]:
        rows = [row for piece in pieces for row in _split(piece, delimiter) if len(row) > 1]
        if delimiter == " " and fitting:
            # Spaces also stand inside names, so they count only where nothing else is left over.
            rows = [row for row in rows if not any(map(_holds_delimiter, map(str.strip, row)))]
        if not rows or 2 * len(rows) < with_digits or (delimiter == " " and "\t" in fitting):
            continue
        if (
            delimiter == " "
            and (count := _numbers_in(rows, delimiter)) <= len(rows)
            and (not count or (len(sample[0].split()) == 1 and max(map(len, rows)) < 3))
        ):
            continue  # One column of names, some of them of several words.
        fitting[delimiter] = rows
    if len(fitting) < 2:
        return next(iter(fitting), ",")
    scores = {
        each: (_numbers_in(rows, each), len(rows), each != ",") for each, rows in fitting.items()
    }
    return max(scores, key=scores.__getitem__)


def _numbers_in(rows: list[list[str]], delimiter: str) -> int:
    cells = map(str.strip, chain.from_iterable(rows))
    return sum(is_number(cell) or 2 * _is_pair(cell, delimiter) for cell in cells)


def _is_pair(cell: str, delimiter: str) -> bool:
    """Two numbers with a semicolon between them are more likely two cells."""
    return (delimiter == "\t" or ";" not in cell) and number_pair(cell) is not None


def _holds_delimiter(cell: str) -> bool:
    return _ANY_DELIMITER.search(cell) is not None and not is_number(cell)
