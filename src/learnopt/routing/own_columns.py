"""The columns that describe each stop in an output: the user's own, or else made ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnopt.io.tables.cells import Cell, TypedCell
from learnopt.io.tables.names import name_key
from learnopt.io.tables.writer import unused_name
from learnopt.routing.formats.coordinates import LATITUDE, LONGITUDE, X, Y, Z
from learnopt.routing.locations import Locations

COORDINATES = (*LATITUDE, *LONGITUDE, *X, *Y, *Z)


@dataclass(frozen=True)
class OwnColumns:
    header: list[str]
    at: Callable[[Sequence[int]], list[list[Cell]]]
    """Each column's cells for these stops."""
    size: int
    label: int
    """The column that holds the labels. It is added if the user's table has none."""

    def row(self, stop: int) -> list[Cell]:
        return [cells[stop] for cells in self._columns]

    def details_of(self, stop: int) -> list[tuple[str, str]]:
        """The filled cells that tell a driver more than the label and the map do, by name."""
        return self.details_in(self.row(stop))

    def details_in(self, cells: Sequence[Cell]) -> list[tuple[str, str]]:
        return [(self.header[c], _text(cells[c])) for c in self._details if cells[c]]

    def order_lines(self, stop: int, lines: Sequence[Sequence[str]]) -> list[list[Cell]]:
        """The rows that were merged into a stop, less the cells that only repeat the stop's."""
        merged = self.row(stop)
        rows: list[list[Cell]] = []
        for line in lines:
            # A column of labels may have been put before the user's own.
            cells = [*[None] * (len(merged) - len(line)), *line]
            rows.append([None if c == m else c for c, m in zip(cells, merged, strict=True)])
        return rows

    @cached_property
    def _columns(self) -> list[list[Cell]]:
        return self.at(range(self.size))

    @cached_property
    def _details(self) -> list[int]:
        names = enumerate(self.header)
        return [c for c, name in names if c != self.label and name_key(name) not in COORDINATES]


def _text(cell: Cell) -> str:
    """A workbook's time of day is read with its seconds, which nobody typed."""
    is_time = isinstance(cell, TypedCell) and not isinstance(cell.value, str)
    return str(cell).removesuffix(":00" * is_time)


def own_columns(locations: Locations) -> OwnColumns:
    if (table := locations.source) is None:
        return made_columns(locations)
    size = locations.size
    header = [table.column_name(column) for column in range(table.width)]
    for column, first in enumerate(table.row(0) if locations.labels else ()):
        if [first] == locations.labels_of([0]) and table.column(column) == list(
            locations.labels or ()
        ):
            return OwnColumns(header, table.columns_at, size, column)
    header.insert(0, unused_name("stop", header))
    return OwnColumns(header, lambda s: [[*locations.labels_of(s)], *table.columns_at(s)], size, 0)


def made_columns(locations: Locations) -> OwnColumns:
    """The label and any coordinates, for stops that came from no table."""
    if (points := locations.latlon) is not None:
        names = ["latitude", "longitude"]
    else:
        points = np.empty((locations.size, 0)) if locations.points is None else locations.points
        names = ["x", "y", "z"][: points.shape[1]]

    def at(stops: Sequence[int]) -> list[list[Cell]]:
        return [[*locations.labels_of(stops)], *points[list(stops)].T.tolist()]

    return OwnColumns(["stop", *names], at, locations.size, 0)
