"""The one writer of tables. A user's text never becomes a formula or changes its type."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count, repeat
from operator import add
from pathlib import Path
from typing import Any

from learnopt.core.errors import check_choice
from learnopt.io.files import replacing
from learnopt.io.tables.cells import Cell, TypedCell
from learnopt.io.tables.notation import decimal_mark, number_cells
from learnopt.io.tables.numbers import SEPARATOR, is_number
from learnopt.io.tables.table import Table
from learnopt.io.tables.workbook_writer import Style, check_fits, new_workbook

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_ROWS_AT_ONCE = 2**16
_PERHAPS_FORMULA = re.compile(r"\0\s*+(?!-[0-9]++(?:[.,][0-9]++)?\0)[=+@-]")


def write_table(
    path: Path, header: Sequence[str], columns: Sequence[Sequence[Cell]], like: Table | None = None
) -> None:
    """Write CSV, TSV or xlsx by extension. Numbers follow the table that it is `like`."""
    suffix = path.suffix.lower()
    check_choice("table extension", suffix, TABLE_SUFFIXES)
    if suffix == ".xlsx":
        rows = [header, *zip(*with_numbers(header, columns, number_cells(like)), strict=True)]
        check_fits(rows, path)
        with new_workbook(path) as book:
            sheet, style = book.add_worksheet("Sheet"), Style(book, {})
            for row, cells in enumerate(rows):
                style.write_row(sheet, row, cells)
        return
    mark, own = (".", ",") if like is None else (decimal_mark(like), like.delimiter)
    # Where the decimal mark is a comma, spreadsheets expect semicolons.
    semicolons = own == ";" or (mark == "," and own != ",")
    delimiter = "\t" if suffix == ".tsv" else ";" if semicolons else ","
    text = _text(header, columns, delimiter, mark)
    with replacing(path) as scratch:
        # Excel reads accents only after a byte-order mark, which others would rather not see.
        scratch.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig", "replace"))


def named_rows(header: Sequence[str], columns: Sequence[Sequence[Cell]]) -> list[dict[str, Cell]]:
    return list(map(dict, map(zip, repeat(header), zip(*columns, strict=True))))


def unused_name(name: str, header: Sequence[str]) -> str:
    """A name for an added column that is not one of the user's own."""
    taken = {cell.casefold() for cell in header}
    names = chain([name], (f"{name}_{copy}" for copy in count(2)))
    return next(each for each in names if each.casefold() not in taken)


def with_numbers(
    header: Sequence[str],
    columns: Sequence[Sequence[Cell]],
    numbers: Mapping[str, Mapping[str, Cell]],
) -> list[Sequence[Cell]]:
    """The columns for a workbook. `numbers` is what `number_cells` gives."""
    return [
        [numbers[name].get(c, c) if isinstance(c, str) else c for c in cells]
        if name in numbers
        else cells
        for name, cells in zip(header, columns, strict=True)
    ]


def _text(
    header: Sequence[str], columns: Sequence[Sequence[Cell]], delimiter: str, mark: str
) -> str:
    writer = csv.writer(file := io.StringIO(newline=""), delimiter=delimiter)
    writer.writerow(_as_text(header, mark))
    for first in range(0, max(map(len, columns), default=0), _ROWS_AT_ONCE):
        parts = [_as_text(cells[first : first + _ROWS_AT_ONCE], mark) for cells in columns]
        writer.writerows(zip(*parts, strict=True))
    return file.getvalue()


def _as_text(cells: Sequence[Any], mark: str) -> Iterable[Cell]:
    """None and whole numbers stay, as `csv` writes them well. Each other cell is looked at once."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {int}:
        return cells
    is_text = kinds <= {str, TypedCell}
    if is_text and not _PERHAPS_FORMULA.search(SEPARATOR.join(["", *filter(None, cells), ""])):
        return cells
    distinct = set(cells) - {None}
    texts = {cell: _harmless(cell) for cell in distinct if isinstance(cell, str)}
    numbers = distinct - texts.keys()
    # Adding 0 makes -0 the 0 that it equals.
    written = SEPARATOR.join([*map(str, map(add, numbers, repeat(0))), ""])
    written = written.replace(f".0{SEPARATOR}", SEPARATOR).replace(".", mark)
    return map((texts | dict(zip(numbers, written.split(SEPARATOR), strict=False))).get, cells)


def _harmless(cell: str) -> str:
    is_formula = cell.lstrip()[:1] in {"=", "+", "-", "@"} and not is_number(cell)
    return f"'{cell}" if is_formula else cell
