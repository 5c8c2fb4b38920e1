"""A table of text cells that know their lines: its header, its columns and its numbers."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.errors import InputError
from learnopt.io.tables.cells import Cell
from learnopt.io.tables.faults import refuse_all
from learnopt.io.tables.grids import Grid, PackedRows
from learnopt.io.tables.names import has_word, name_key, row_of_names, split_columns
from learnopt.io.tables.numbers import (
    SEPARATOR,
    AmbiguousNumberError,
    in_plain_notation,
    is_number,
    number_pair,
)
from learnopt.io.tables.times import duration_minutes
from learnopt.io.tables.units import says_no_unit, unit_in_brackets, unit_of_cell
from learnopt.io.text import shown

MAX_CELLS = 50_000_000
MAX_COLUMNS = 16_384
SHEET_ROWS = 2**20
SAMPLE_ROWS = 50
"""The layout is judged from this many rows at the top."""
LABEL_NAMES = ("name", "label", "id")
NOT_COMPUTED = "a formula with no saved result. Recalculate the file in a spreadsheet, and save it."
_GROUPS = ("driver", "vehicle", "van", "truck", "courier", "route", "day", "date", "time", "status")
_BLOCK = 2**17


class Reading(NamedTuple):
    """Columns that are read as numbers together, so that each settles the others' notation."""

    columns: tuple[int, ...]
    ungrouped: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of a file that are not empty. `read_table` makes one, with no header yet."""

    path: Path
    grid: Grid = field(repr=False)
    lines: Sequence[int] = field(repr=False)
    """Each row's line in the file, or row in the sheet, from 1."""
    delimiter: str | None = None
    """None for a workbook or a frame."""
    header: tuple[str, ...] | None = None
    sheet: str | None = None
    """For messages, where several sheets of a workbook are read."""
    index: Ints | None = field(default=None, repr=False)
    """By line, a frame's index of numbers, where that is not one of its columns."""
    readings: dict[int, Reading] = field(default_factory=dict, repr=False)
    """How each column has been read as numbers so far. Tables made from this one share it."""
    roles: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Those of --role, by the column's name or its number from 1."""
    placed_by: "tuple[Table, Mapping[int, int]] | None" = field(default=None, repr=False)
    """Another table that gave coordinates, with its row for each line that took them."""

    @classmethod
    def of_cells(cls, path: Path, header: Sequence[str], rows: Sequence[Sequence[str]]) -> "Table":
        """Rows that stand in no file, such as an option's values."""
        return cls(path, PackedRows.of(rows), [-1] * len(rows), ",", tuple(header))

    def __len__(self) -> int:
        return len(self.lines)

    def __getstate__(self) -> dict[str, object]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def width(self) -> int:
        if self.header is not None:
            return len(self.header)
        return int(self.grid.widths.max(initial=1))

    @cached_property
    def given_roles(self) -> dict[int, str]:
        """The role of each column that --role names."""
        return {c: role for name, role in self.roles.items() for c in self.columns_called(name)}

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What each column is read as: its role of --role, or else its name in the header."""
        return tuple(self.given_roles.get(c, name) for c, name in enumerate(self.header or ()))

    def columns_called(self, name: str) -> list[int]:
        """By the whole name, or else by the number from 1, or else by the `name_key`."""
        header = list(enumerate(self.header or ()))
        found = [column for column, cell in header if cell.casefold() == name.casefold()]
        if not found and name.isdecimal() and len(name) < 9 and 1 <= int(name) <= self.width:
            return [int(name) - 1]
        return found or [c for c, cell in header if name_key(cell) == name_key(name) != ""]

    def cells(self, row: int) -> list[str]:
        """A row as it is in the file, however long."""
        return list(map(str, self.grid.row(row)))

    def row(self, row: int) -> list[str]:
        """A row at the table's width, with the types of a workbook's or a frame's cells."""
        cells = self.grid.row(row)
        return cells if len(cells) == self.width else (cells + [""] * self.width)[: self.width]

    def column(self, column: int) -> list[str]:
        return list(chain.from_iterable(self.grid.texts([column])))

    def columns_at(self, rows: Sequence[int]) -> list[list[Cell]]:
        """For each column, what `row` has in it for these rows."""
        return [list(map(cells.__getitem__, rows)) for cells in self.grid.typed(self.width)]

    def margins(self) -> tuple[int, int]:
        """The first column that is not empty, and the one after the last."""
        widest = int(self.grid.widths.max())
        first = widest
        end = 0
        for row in range(len(self)):
            start, stop = _filled_span(self.grid.row(row))
            first = min(first, start)
            end = max(end, stop)
            if (first, end) == (0, widest):
                break
        return first, end

    def column_name(self, column: int) -> str:
        return (
            self.header[column] if self.header and self.header[column] else f"column {column + 1}"
        )

    def error(self, row: int | None, message: str) -> InputError:
        """An error that names the file and, given a row, its line."""
        file = f"{self.path}, sheet {shown(self.sheet)}" if self.sheet else self.path
        if row is None or self.lines[row] < 0:
            return InputError(f"{file}: {message}")
        place = "line" if self.delimiter else "row"
        return InputError(f"{file}, {place} {self.lines[row]}: {message}")

    def place_error(self, row: int, message: str) -> InputError:
        """An error in a row's coordinates, which names the file and the line that gave them."""
        other, rows = self.placed_by or (self, {})
        line = self.lines[row]
        return other.error(rows[line], message) if line in rows else self.error(row, message)

    def below(self, rows: int) -> "Table":
        """The table without its first rows."""
        if rows not in self._parts:
            self._parts[rows] = replace(self, grid=self.grid.below(rows), lines=self.lines[rows:])
        return self._parts[rows]

    def only(self, rows: Sequence[int]) -> "Table":
        return replace(self, grid=self.grid.only(rows), lines=[self.lines[row] for row in rows])

    def with_rows(self, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> "Table":
        return replace(self, grid=PackedRows.of(rows), lines=lines)

    @cached_property
    def _parts(self) -> dict[int | tuple[str, ...], "Table"]:
        """What `below` and `under` gave. Each problem asks again, and shares what was sampled."""
        return {}

    def title_rows(self) -> int:
        """How many rows at the top hold one piece of text and nothing else."""
        for row in range(len(self)):
            filled = [cell for cell in self.cells(row) if cell]
            if not self._is_comment(row) and (len(filled) > 1 or is_number(filled[0])):
                return row
        return 0

    def with_header(
        self, names: Collection[str], columns: str | Sequence[str] | None = None
    ) -> "Table":
        """The rows of data, without the title and with the header if there is one.

        `names` are the caller's usual column names, in lower case, and `columns` is --columns.
        """
        if self.width == 1 and not is_number(self.cells(0)[0]) and len(self) > 1:
            return self.below(1).under(self.cells(0))
        asked = [name for name in (*split_columns(columns), *self.roles) if not name.isdecimal()]
        sample = map(self.cells, range(min(len(self), SAMPLE_ROWS)))
        top = row_of_names(sample, {*names, *map(name_key, asked)})
        if top is None:
            top = self.title_rows()
            if any(map(_is_data, self.cells(top))):
                return self._without_title(top)
        if top == len(self) - 1:
            raise self.error(top, "there are no rows of data below this header.")
        # NumPy writes its header as a comment.
        header = self.cells(top)[self.delimiter == " " and self._is_comment(top) :]
        return self.below(top + 1).under(header)._without_units()

    def under(self, header: Sequence[str]) -> "Table":
        """The same rows with a header. A longer row is an error, as its cells may have shifted."""
        if (names := tuple(header)) in self._parts:
            return self._parts[names]
        suspects = np.flatnonzero(self.grid.widths > len(header)).tolist()
        refuse_all(
            self.error(
                row,
                f"this row has {count} cells, and only {len(header)} columns have names. "
                "Name them all, and put quotes around any cell that holds the delimiter.",
            )
            for row in suspects
            if (count := _filled_span(self.grid.row(row))[1]) > len(header)
        )
        return self._parts.setdefault(names, replace(self, header=names))

    def named_by(self, given: list[str]) -> tuple["Table", list[str]]:
        """With no header in the file, names in --columns are one, and nothing is left to choose."""
        if self.header is None and not all(map(str.isdecimal, given)):
            return self.under(given), []
        return self, given

    def check_even(self) -> None:
        """Refuse a row with fewer or more cells than most, unless the extra ones are empty."""
        if not len(self) or not np.ptp(self.grid.widths):
            return
        counts = self.grid.widths.tolist()
        usual = Counter(counts).most_common(1)[0][0]
        filled = self.margins()[1]
        refuse_all(
            self.error(row, f"this row has {count} cells, and others have {usual}. Make them even.")
            for row, count in enumerate(counts)
            if count < min(usual, filled) or (count > usual and any(self.cells(row)[usual:]))
        )

    def find(self, names: Collection[str]) -> int | None:
        """The one column that has one of these usual names, or else has one as a word."""
        found = self.matches(names)
        if len(found) > 1:
            listed = " and ".join(f"{shown(self.column_name(c))} ({c + 1})" for c in found[:4])
            raise self.error(
                None,
                f"the columns {listed} could each be the {next(iter(names))}. "
                "Choose with --columns, by name or by number.",
            )
        return found[0] if found else None

    def matches(self, names: Collection[str]) -> list[int]:
        """Every column that `find` would consider."""
        header = list(enumerate(self.names))
        exact = [column for column, name in header if name_key(name) in names]
        given = [column for column in exact if column in self.given_roles]
        return given or exact or [column for column, name in header if has_word(name, names)]

    def choose(self, columns: str | Sequence[str]) -> list[int]:
        """The columns that --columns gives, each by its name or its number from 1."""
        chosen = [self._column_called(name) for name in split_columns(columns)]
        if len(set(chosen)) < len(chosen):
            raise self.error(None, "--columns gives the same column twice.")
        return chosen

    def numeric_columns(self) -> list[int]:
        """The columns in which at least half of the filled cells near the top are numbers."""
        return list(self._numeric_columns)

    @cached_property
    def _numeric_columns(self) -> list[int]:
        return [
            column
            for column, cells in enumerate(self.sample_columns)
            if cells and are_mostly(is_number, cells)
        ]

    def text_columns(self) -> list[int]:
        numeric = set(self.numeric_columns())
        return [c for c, cells in enumerate(self.sample_columns) if cells and c not in numeric]

    def label_column(self, used: Collection[int], names: Sequence[str] = ()) -> int | None:
        """The column that names the rows: by its header, or else the first one of text.

        A column that groups the rows, such as their driver or their day, does not name them.
        """
        for column, role in self.given_roles.items():
            if role in LABEL_NAMES:
                return column
        used = {*used, *self.given_roles}
        keys = list(map(name_key, self.names))
        named = [c for name in (*LABEL_NAMES, *names) for c, key in enumerate(keys) if key == name]
        worded = [c for name in LABEL_NAMES for c in self.matches([name])]
        distinct = {
            column: len(set(self.sample_columns[column]))
            for column in named + worded + self.text_columns()
            if column not in used
            and self.sample_columns[column]
            and (column in named or not has_word(self.column_name(column), _GROUPS))
        }
        most = max(distinct.values(), default=0)
        enough = (
            c for c, count in distinct.items() if count >= most * (0.5 if c in named else 0.8)
        )
        return next(enough, None)

    def numbers(self, columns: Sequence[int], ungrouped: bool = False) -> Floats:
        """Shape (rows, columns). Any cell that is not a finite number is an error.

        In `ungrouped` numbers, such as degrees, any mark is a decimal one.
        """
        values = self.numbers_or_nan(columns, ungrouped=ungrouped)
        if (bad := ~np.isfinite(values)).any():
            rows = np.flatnonzero(bad.any(axis=1))
            refuse_all(self.not_a_number(int(row), columns[bad[row].argmax()]) for row in rows)
        return values

    def numbers_or_nan(
        self, columns: Sequence[int], missing: Collection[str] = (), ungrouped: bool = False
    ) -> Floats:
        """Shape (rows, columns): inf for the `missing` words, and NaN for any other text."""
        reading = Reading(tuple(columns), ungrouped)
        values = self.values_by(reading, missing)
        self.readings.update(dict.fromkeys(columns, reading))
        return values

    def values_by(self, reading: Reading, missing: Collection[str] = ()) -> Floats:
        """As `numbers_or_nan`, without adding to `readings`."""
        columns, ungrouped = reading
        if (values := self.grid.numbers(columns)) is not None:
            return np.where(np.isnan(values), math.inf, values) if "" in missing else values
        values = np.empty(len(self) * len(columns))
        done = 0
        for cells in self._plain_blocks(columns, ungrouped):
            values[done : done + len(cells)] = _floats(cells, missing)
            done += len(cells)
        return values.reshape(len(self), len(columns))

    def number_texts(self, columns: Sequence[int]) -> list[list[str]]:
        """Each column's finite numbers in plain notation, for callers that must not round."""
        self.numbers(columns)
        cells = [cell for block in self._plain_blocks(columns) for cell in block]
        return [cells[column :: len(columns)] for column in range(len(columns))]

    def not_a_number(self, row: int, column: int) -> InputError:
        cell = self.row(row)[column]
        name = self.column_name(column)
        if not cell:
            return self.error(row, f"{name} is empty. Fill it in, or delete the row.")
        if cell.startswith("="):
            return self.error(row, f"{name} is {shown(cell)}, {NOT_COMPUTED}")
        return self.error(row, f"{name} is {shown(cell)}, which is not a finite number.")

    def _plain_blocks(self, columns: Sequence[int], ungrouped: bool = False) -> Iterator[list[str]]:
        """The cells of these columns, row after row, some thousands at a time."""
        pieces = []
        for cells in filter(None, self.grid.texts(columns)):
            pieces.append(SEPARATOR.join(cells))
        written = SEPARATOR.join(["", *pieces, ""])
        try:
            text = in_plain_notation(written, self.delimiter, len(columns), ungrouped)
        except AmbiguousNumberError as error:
            row, column = divmod(error.position, len(columns))
            raise self.error(row, f"{self.row(row)[columns[column]]} {error}") from None
        if len(pieces) == 1 and text == written:
            yield cells
            return
        start = 1
        while start < len(text):
            end = text.index(SEPARATOR, min(start + _BLOCK, len(text) - 1))
            yield text[start:end].split(SEPARATOR)
            start = end + 1

    @cached_property
    def sample_columns(self) -> list[list[str]]:
        """Each column's filled cells near the top."""
        sample = map(self.row, range(min(len(self), SAMPLE_ROWS)))
        return [[cell for cell in cells if cell] for cells in zip(*sample, strict=True)]

    def _is_comment(self, row: int) -> bool:
        """Only `# ` begins one: #1 is a label, and #N/A is a spreadsheet's error."""
        first, *rest = self.cells(row)
        if self.delimiter == " ":
            return first == "#"
        return first.startswith("# ") and not any(map(is_number, rest))

    def _without_units(self) -> "Table":
        """A row of units below the header joins it: `kg` under `weight` makes `weight (kg)`."""
        if len(self) < 2 or not any(units := list(map(unit_of_cell, self.row(0)))):
            return self
        rest = self.below(1)
        header = list(self.header or ())
        measured = [any(map(_is_data, cells)) for cells in rest.sample_columns]
        for column, (cell, unit) in enumerate(zip(self.row(0), units, strict=True)):
            named = unit_in_brackets(header[column])
            if unit and measured[column] and named in (None, unit):
                header[column] += "" if named else f" ({unit})"
            elif not says_no_unit(cell):
                return self
        return replace(rest, header=tuple(header))

    def _without_title(self, top: int) -> "Table":
        table = self.below(top)
        of_text = set(table.text_columns())
        for row in range(top):
            column, text = next((c, cell) for c, cell in enumerate(self.cells(row)) if cell)
            if not self._is_comment(row) and column in of_text:
                raise self.error(
                    row,
                    f"{shown(text)} could be a title, or a row whose numbers are missing. "
                    "Put a header row below a title, or fill in the row.",
                )
        return table

    def _column_called(self, name: str) -> int:
        found = self.columns_called(name)
        if len(found) == 1:
            return found[0]
        if found:
            raise self.error(None, f"several columns are called {shown(name)}. Give its number.")
        known = f"Its columns are: {self.listed_header()}." if self.header else "It has no header."
        raise self.error(
            None,
            f"there is no column {shown(name)}. {known} "
            f"--columns also takes numbers, from 1 to {self.width}.",
        )

    def listed_header(self) -> str:
        header = self.header or ()
        return ", ".join(map(shown, header[:20])) + (", ..." if len(header) > 20 else "")


def are_mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    """Whether at least half of the cells pass. It stops as soon as that is so."""
    needed = (len(cells) + 1) // 2
    return len(list(islice(filter(test, cells), needed))) == needed


def _is_data(cell: str) -> bool:
    """Whether a cell is not one that a header would have."""
    is_time = ":" in cell and duration_minutes(cell) is not None
    return is_number(cell) or is_time or number_pair(cell) is not None


def _filled_span(cells: list[str]) -> tuple[int, int]:
    """The first cell that is not empty, and the one after the last."""
    packed = SEPARATOR.join(cells)
    return len(packed) - len(packed.lstrip(SEPARATOR)), packed.rstrip(SEPARATOR).count(
        SEPARATOR
    ) + 1


def _floats(cells: list[str], missing: Collection[str]) -> Floats:
    try:
        return np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        read = {c: math.inf if c.lower() in missing else _float_or_nan(c) for c in {*cells}}
        return np.fromiter(map(read.__getitem__, cells), float, len(cells))


def _float_or_nan(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan
