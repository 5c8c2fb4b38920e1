"""How a table writes its numbers, so that outputs and options agree with it."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from learnopt.core.errors import InputError
from learnopt.io.tables.cells import TypedCell, typed_cell
from learnopt.io.tables.numbers import is_number
from learnopt.io.tables.table import Reading, Table

_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_SIGNED = re.compile(r"(?:([$€£¥]\s?))?(.*?)(\s?[$€£¥°])?")
_CODE = re.compile(r"0\d|\+|.*[eE]|(\D*\d){16}")
"""It may be an id or a telephone number, or has more digits than a workbook keeps."""
_OTHER_MARK = {".": ",", ",": "."}


def decimal_mark(table: Table) -> str:
    """That of the numbers that were read, or else of the other ones, or else the delimiter's."""
    others = table.numeric_columns() if table.delimiter in (";", "\t") else []
    for columns in (list(table.readings), others):
        cells = (cell for column in columns for cell in table.sample_columns[column])
        if marks := {_mark_in(cell) for cell in cells if is_number(cell)} - {None}:
            return "," if marks == {","} else "."
    for column, reading in table.readings.items():
        if any(map(_EITHER.fullmatch, table.sample_columns[column])):
            for cell, value in _values(table, column, reading):
                if either := _EITHER.fullmatch(cell):
                    return either[1] if abs(value) < 1000 else _OTHER_MARK[either[1]]
    return "," if table.delimiter == ";" else "."


def shown_decimal_mark(table: Table) -> str | None:
    """That of a text file's numbers, if those that can be read only one way all have the same."""
    cells = (cell for column in table.numeric_columns() for cell in table.sample_columns[column])
    marks = {_mark_in(cell) for cell in cells if is_number(cell)} - {None}
    return marks.pop() if len(marks) == 1 and table.delimiter else None


def without_thousands(cells: list[str], decimal_mark: str | None) -> list[str]:
    """For amounts of goods, with the marks removed from those such as 3,200 that are thousands.

    They are if the mark is not the file's decimal mark, or if it is a comma among whole hundreds.
    """
    marks = {match[1] for match in map(_EITHER.fullmatch, cells) if match}
    others = [cell for cell in cells if is_number(cell) and not _EITHER.fullmatch(cell)]
    if len(marks) != 1 or any(_mark_in(cell) in marks for cell in others):
        return cells
    if decimal_mark is None:
        are_round = all(cell.endswith("0") for cell in cells if _EITHER.fullmatch(cell))
        are_thousands = (
            marks == {","} and are_round and all(re.fullmatch(r"0|\d{3,}", c) for c in others)
        )
    else:
        are_thousands = decimal_mark not in marks
    if not are_thousands:
        return cells
    return [re.sub("[.,]", "", cell) if _EITHER.fullmatch(cell) else cell for cell in cells]


def refuse_ambiguous(option: str, given: object, table: Table) -> None:
    """Beside a table with decimal commas, a typed 1.200 may be in its notation or a program's."""
    either = _EITHER.fullmatch(given.strip()) if isinstance(given, str) else None
    if either and either[1] == "." and decimal_mark(table) == ",":
        text = either[0]
        whole = either[0].replace(".", "")
        decimal = f"{float(text):g}" if text.endswith("0") else f"{text}0"
        raise InputError(
            f"{option} {text} could be {float(text):g} or {whole}, since {table.path} has decimal "
            f"commas. Write {decimal} or {whole}."
        )


def number_cells(table: Table | None) -> dict[str, dict[str, TypedCell]]:
    """By column name and text, the cells of a text file that a workbook should get as numbers.

    They are those that were read as numbers, and other columns of money or with decimal commas.
    """
    if table is None or table.delimiter is None:
        return {}
    readings = dict(table.readings)
    label = table.label_column(table.readings)
    marks = "$€£¥" + "," * (decimal_mark(table) == ",")
    for column in set(table.numeric_columns()) - {*readings, label}:
        cells = set(table.column(column)) - {""}
        is_marked = any(mark in cell for cell in cells for mark in marks)
        if is_marked and all(is_number(cell) and not _CODE.match(cell) for cell in cells):
            readings[column] = Reading((column,))
    return {
        table.column_name(column): dict(_typed(_values(table, column, reading)))
        for column, reading in readings.items()
    }


def _mark_in(number: str) -> str | None:
    """The decimal mark that a number shows, if it can be read only one way."""
    digits = re.sub(r"[^\d.,]", "", re.split("[eE]", number)[0])
    marks = re.findall("[.,]", digits)
    if not marks or _EITHER.fullmatch(digits):
        return None
    return _OTHER_MARK[marks[-1]] if marks.count(marks[-1]) > 1 else marks[-1]


def _values(table: Table, column: int, reading: Reading) -> Iterator[tuple[str, float]]:
    """Nothing, if the column can be read two ways."""
    with suppress(InputError):
        values = table.values_by(reading)[:, reading.columns.index(column)]
        yield from zip(table.column(column), values.tolist(), strict=True)


def _typed(values: Iterable[tuple[str, float]]) -> Iterator[tuple[str, TypedCell]]:
    for cell, value in values:
        parts = _SIGNED.fullmatch(cell)
        if parts and math.isfinite(value) and not _CODE.match(cell):
            before, after = (f'"{sign}"' if sign else "" for sign in (parts[1], parts[3]))
            digits = "General" if "°" in after else "#,##0.00"
            look = f"{before}{digits}{after}" if before or after else None
            yield cell, typed_cell(cell, value, look)
