"""Where a table keeps its cells: as rows of text, or as columns of a frame's own values."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, repeat
from numbers import Number
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from learnopt.core.arrays import Floats, Ints
from learnopt.io.tables.cells import TypedCell, cell_of
from learnopt.io.tables.numbers import SEPARATOR

_CELLS_AT_ONCE = 2**18
"""A larger table is split anew each time, in parts that stay in the processor's cache."""
_CELLS_FOR_ONE_COLUMN = 2**20
"""The same limit where one column is asked for, since the others will be too."""
_CELLS_A_PART = 2**14
_FEW_CELLS = 2**12
_NARROW = 16
_NUMBERS = {int, float, type(None)}
_UNCHANGING = str | Number | dt.date | dt.time | dt.timedelta | None
_LATEST: "WeakKeyDictionary[PackedRows, NDArray[np.object_]]" = WeakKeyDictionary()
"""The cells of the table that was split last. The others take no memory for theirs."""


class Grid(Protocol):
    """Cells as text, with no space around them. A short row's missing cells count as empty."""

    @property
    def widths(self) -> Ints:
        """How many cells each row has."""

    def below(self, rows: int) -> "Grid": ...

    def only(self, rows: Sequence[int]) -> "Grid": ...

    def cell(self, row: int, column: int) -> str: ...

    def row(self, row: int) -> list[str]:
        """As long as it is, with a TypedCell wherever the text alone would lose a type."""

    def texts(self, columns: Sequence[int]) -> Iterator[list[str]]:
        """The cells of these columns, row after row, in one or more pieces."""

    def typed(self, width: int) -> list[list[str]]:
        """So many columns, with their cells as `row` gives them."""

    def numbers(self, columns: Sequence[int]) -> Floats | None:
        """Shape (rows, columns), with NaN where empty, if these columns were never text."""


class PackedRows:
    """Each row's cells joined by SEPARATOR, which takes a fraction of the memory of a list."""

    def __init__(
        self, packed: Sequence[str], widths: Ints, types: Sequence[Mapping[int, TypedCell]] = ()
    ) -> None:
        """`types` has, for each row of a workbook, its typed cells by their columns."""
        self._packed, self.widths, self._types = packed, widths, types

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]]) -> "PackedRows":
        rows = list(rows)
        widths = np.array([len(row) or 1 for row in rows], np.int64)
        types = [{c: cell for c, cell in enumerate(row) if type(cell) is TypedCell} for row in rows]
        return cls(list(map(SEPARATOR.join, rows)), widths, types if any(types) else ())

    def below(self, rows: int) -> "PackedRows":
        return self.part(slice(rows, None))

    def only(self, rows: Sequence[int]) -> "PackedRows":
        types = [self._types[row] for row in rows] if self._types else ()
        return PackedRows([self._packed[row] for row in rows], self.widths[list(rows)], types)

    def part(self, rows: slice) -> "PackedRows":
        return PackedRows(self._packed[rows], self.widths[rows], self._types[rows])

    def cell(self, row: int, column: int) -> str:
        return "".join(self._packed[row].split(SEPARATOR, column + 1)[column : column + 1]).strip()

    def row(self, row: int) -> list[str]:
        cells = list(map(str.strip, self._packed[row].split(SEPARATOR)))
        if self._types:
            for column, cell in self._types[row].items():
                cells[column] = cell
        return cells

    def texts(self, columns: Sequence[int]) -> Iterator[list[str]]:
        widest, wanted = int(self.widths.max(initial=1)), np.array(columns)
        most = _CELLS_FOR_ONE_COLUMN if len(columns) == 1 else _CELLS_AT_ONCE
        if widest * len(self._packed) <= most or self in _LATEST:
            yield self._picked(wanted)
        elif len(columns) == 1 and widest > _NARROW:
            yield list(map(self.cell, range(len(self._packed)), repeat(columns[0])))
        else:
            step = _CELLS_A_PART // widest + 1
            for first in range(0, len(self._packed), step):
                yield self.part(slice(first, first + step))._picked(wanted)

    def typed(self, width: int) -> list[list[str]]:
        cells = list(chain.from_iterable(self.texts(range(width))))
        for row, types in enumerate(self._types):
            for column in types.keys() & range(width):
                cells[row * width + column] = types[column]
        return [cells[column::width] for column in range(width)]

    def numbers(self, columns: Sequence[int]) -> None:
        return None

    def _picked(self, columns: Ints) -> list[str]:
        if (cells := _LATEST.get(self)) is None:
            # The last one is empty, and stands for those that a row lacks.
            split = SEPARATOR.join([*self._packed, ""]).split(SEPARATOR)
            cells = np.fromiter(split, object, len(split))
            if len(cells) > _FEW_CELLS:
                _LATEST.clear()
                _LATEST[self] = cells
        widths = self.widths[:, None]
        places = np.cumsum(widths, axis=0) - widths + columns
        places[columns >= widths] = -1
        return list(map(str.strip, cells[places.ravel()].tolist()))


class Column:
    """Values that become text only if they are asked for as text. None and NaN are empty."""

    def __init__(self, values: NDArray[Any] | Sequence[object]) -> None:
        """An array becomes the column's own."""
        if not isinstance(values, np.ndarray):
            values = np.fromiter(values, object, len(values))
        self.values = values
        self._kinds: set[type] = set(map(type, values)) if values.dtype == object else {float}
        if not all(issubclass(kind, _UNCHANGING) for kind in self._kinds):
            kept = (each if isinstance(each, _UNCHANGING) else cell_of(each) for each in values)
            self.values = np.fromiter(kept, object, len(values))

    def __reduce__(self) -> tuple[Any, ...]:
        return Column, (self.values,)

    @cached_property
    def numbers(self) -> Floats | None:
        try:
            # Adding 0 makes -0 the 0 that its text is.
            return self.values.astype(float) + 0.0 if self._kinds <= _NUMBERS else None
        except OverflowError:
            return None

    @cached_property
    def typed(self) -> list[str]:
        values = self.values.tolist()
        if self.values.dtype.kind != "f" and self._kinds <= {*_NUMBERS, str}:
            # A value that comes many times is looked at once.
            return list(map({each: cell_of(each) for each in set(values)}.__getitem__, values))
        return list(map(cell_of, values))

    @cached_property
    def texts(self) -> list[str]:
        if self._kinds == {str} and "\0" not in "".join(values := self.values.tolist()):
            return list(map(str.strip, values))
        return list(map(str, self.typed))

    def empty_rows(self) -> NDArray[np.bool_]:
        if self.numbers is not None:
            return np.isnan(self.numbers)
        return ~np.fromiter(map(bool, self.texts), bool, len(self.values))


class Columns:
    """Columns of one length from their row `first` on, perhaps below a row of names."""

    def __init__(self, columns: Sequence[Column], names: list[str] | None, first: int = 0) -> None:
        self._columns, self._top, self._first = columns, [] if names is None else [names], first
        self.widths = np.full(len(self._top) + len(columns[0].values) - first, len(columns))

    def below(self, rows: int) -> "Columns":
        return Columns(self._columns, None, self._first + rows - len(self._top)) if rows else self

    def only(self, rows: Sequence[int]) -> PackedRows:
        return PackedRows.of(map(self.row, rows))

    def cell(self, row: int, column: int) -> str:
        return "".join(self._cells(row, slice(column, column + 1)))

    def row(self, row: int) -> list[str]:
        return self._cells(row, slice(None))

    def texts(self, columns: Sequence[int]) -> Iterator[list[str]]:
        cells = [""] * (len(self.widths) * len(columns))
        for place, column in enumerate(columns):
            if column < len(self._columns):
                cells[place :: len(columns)] = self._whole(column, self._columns[column].texts)
        yield cells

    def typed(self, width: int) -> list[list[str]]:
        columns = [self._whole(c, each.typed) for c, each in enumerate(self._columns[:width])]
        return columns + [[""] * len(self.widths)] * (width - len(columns))

    def numbers(self, columns: Sequence[int]) -> Floats | None:
        if self._top or max(columns) >= len(self._columns):
            return None
        found = [each for c in columns if (each := self._columns[c].numbers) is not None]
        return np.column_stack(found)[self._first :] if len(found) == len(columns) else None

    def _whole(self, column: int, cells: list[str]) -> list[str]:
        return [names[column] for names in self._top] + cells[self._first :]

    def _cells(self, row: int, columns: slice) -> list[str]:
        row = range(len(self.widths))[row] - len(self._top)
        if row < 0:
            return self._top[0][columns]
        return [cell_of(each.values.item(self._first + row)) for each in self._columns[columns]]
