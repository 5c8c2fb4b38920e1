"""Where the vehicles start, reload and end: at rows of the stops, or at places of their own."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from learnopt.core.errors import InputError
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.notation import decimal_mark
from learnopt.io.tables.numbers import number_pair
from learnopt.io.tables.table import Table
from learnopt.io.tables.vocabulary.cells import direction_of
from learnopt.io.text import shown
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.doubts import Doubt
from learnopt.problems.vrp.read.sheets.rows.first_depot import (
    ANYWHERE,
    LOADS,
    asking_rows,
    first_depot,
    is_called_depot,
    jobs,
)
from learnopt.problems.vrp.read.sheets.rows.labels import Labels
from learnopt.problems.vrp.read.sheets.sheet import Sheet, listed
from learnopt.routing.formats.coordinates import Layout, read_points

_Place = tuple[float, float]


class Depots:
    """A depot is known by its row of the stops. A place that has no row gets one after the last."""

    def __init__(
        self,
        stops: Sheet,
        vehicles: Sheet,
        labels: Labels,
        layout: Layout,
        options: FleetOptions,
        listed_rows: Sequence[int],
    ) -> None:
        """`listed_rows` came from a sheet of depots."""
        self._stops, self._vehicles, self._labels, self._layout = stops, vehicles, labels, layout
        if options.open and options.end is not None and str(options.end).casefold() != ANYWHERE:
            raise InputError("--open and --end exclude each other: an open route ends at a stop.")
        self.doubts: list[Doubt] = []
        self._added: dict[_Place, int] = {}
        self._added_names: list[str] = []
        typed = stops.distinct("direction").rows_where(lambda cell: direction_of(cell) == "depot")
        self._marked = [*typed, *listed_rows]
        self.reasons = dict.fromkeys(self._marked, "called one")
        """Why each row is a depot. A vehicle marks its own even if it is off duty."""
        self.starts = self._ends("start", options.start, None)
        self.ends = self._ends("end", options.end, self.starts)
        for row, returns in enumerate(vehicles.answers("returns")):
            if options.open or (vehicles.cells("returns")[row] and not returns):
                self.ends[row] = None
        self.reloads = [self._reloads(row) for row in range(len(vehicles))]
        if self._added and is_called_depot(stops, labels, 0) and not jobs(stops)[0]:
            self.reasons.setdefault(0, "called one")

    def with_added_rows(self) -> Table:
        """The stops' table."""
        table, label = self._stops.table, self._stops.roles.get("label")
        if not self._added:
            return table
        rows = list(map(table.row, range(len(table))))
        for place, name in zip(self._added, self._added_names, strict=True):
            cells = self._cells_of(place) | ({} if label is None else {label: name})
            rows.append([cells.get(column, "") for column in range(table.width)])
        return table.with_rows(rows, [*table.lines, *[-1] * len(self._added)])

    def _cells_of(self, place: _Place) -> dict[int, str]:
        """Written as the stops' own coordinates are."""
        table, axes = self._stops.table, self._layout.coordinates
        if len(axes) > 1:
            cells = (cell_of(value).replace(".", decimal_mark(table)) for value in place)
            return dict(zip(axes, cells, strict=False))
        first = table.only([0])
        as_written = number_pair(first.row(0)[axes[0]])
        is_in_order = as_written == tuple(read_points(first, self._layout)[0])
        return {axes[0]: "{:.7f}, {:.7f}".format(*(place if is_in_order else place[::-1]))}

    def _ends(
        self, role: str, given: object, usual: Sequence[int | None] | None
    ) -> list[int | None]:
        """For each vehicle. `given` is the option, and `usual` is for those that have neither."""
        sheet, places = self._vehicles, self._coordinates(role)
        cells = sheet.cells(role)
        is_said = [bool(cell or place) for cell, place in zip(cells, places, strict=True)]
        if given is not None and all(is_said):
            sheet.fault(None, f"--{role} does not apply, since each vehicle has its own.")
        if given is not None:
            parts = given if isinstance(given, tuple | list) else [given]
            text = ", ".join(map(str, parts)).strip()
            option = Sheet.of_option(f"--{role}", {"the depot": text}, sheet.faults)
            option.roles = {role: 0}
            usual = [self._depot(option, role, 0, text, None)] * len(sheet)
        elif usual is None:
            usual = [None if all(is_said) else self._first_depot()] * len(sheet)
        return [
            self._depot(sheet, role, row, cells[row], places[row]) if is_said[row] else usual[row]
            for row in range(len(sheet))
        ]

    def _first_depot(self) -> int:
        row, doubt = first_depot(self._stops, self._labels, self._marked)
        self.doubts += [doubt] if doubt else []
        self.reasons.setdefault(row, "the first row, and no start is given")
        return row

    def _coordinates(self, role: str) -> list[_Place | None]:
        sheet, roles = self._vehicles, [f"{role}_lat", f"{role}_lon"]
        places: list[_Place | None] = [None] * len(sheet)
        pairs = list(zip(*map(sheet.cells, roles), strict=True))
        for row in (row for row, pair in enumerate(pairs) if any(pair) and not all(pair)):
            sheet.fault(row, f"it needs both {' and '.join(map(sheet.title, roles))}.")
        if rows := [row for row, pair in enumerate(pairs) if all(pair)]:
            with sheet.faults.collecting():
                columns = [sheet.roles[each] for each in roles]
                values = sheet.table.only(rows).numbers(columns, ungrouped=True)
                for row, (latitude, longitude) in zip(rows, values.tolist(), strict=True):
                    places[row] = latitude, longitude
        return places

    def _depot(
        self, sheet: Sheet, role: str, row: int, cell: str, place: _Place | None
    ) -> int | None:
        if place is None and not self._labels.rows_called(cell):
            if cell.casefold() == ANYWHERE:
                return None
            if place := number_pair(cell):
                cell = ""
        if place is None:
            found = self._labels.find(sheet, role, row, cell)
        elif cause := self._why_unusable(place, sheet):
            sheet.fault(row, cause)
            return None
        else:
            owner = sheet.cells("name")[row]
            label = f"{role.title()} of {owner}" if owner else role.title()
            found = self._row_at(place, cell or label)
        if found is not None:
            self.reasons.setdefault(found, f"a vehicle's {role}")
        return found

    def _why_unusable(self, place: _Place, sheet: Sheet) -> str | None:
        layout = self._layout
        if not layout.coordinates or (sheet is self._vehicles and not layout.geographic):
            return "this place has coordinates, so the stops need latitudes and longitudes."
        if layout.geographic and (abs(place[0]) > 90 or abs(place[1]) > 360):
            return f"{place[0]:g}, {place[1]:g} is no latitude and longitude. Are they swapped?"
        return None

    def _row_at(self, place: _Place, name: str) -> int:
        """A row that is there and is no job, or else a new one."""
        if place in self._idle_rows:
            return self._idle_rows[place]
        if place not in self._added:
            self._added[place] = len(self._added)
            # Several homes may all be called `Home`.
            count = sum(each.partition(" #")[0] == name for each in self._added_names[-1000:])
            self._added_names.append(f"{name} #{count + 1}" if count else name)
        elif name.startswith("Start of") and name != self._added_names[self._added[place]]:
            self._added_names[self._added[place]] = "Depot"
        return len(self._stops) + self._added[place]

    @cached_property
    def _idle_rows(self) -> dict[_Place, int]:
        """The rows that are called depots, or that have no work where others have, by place."""
        stops, is_job = self._stops, jobs(self._stops)
        rows = np.flatnonzero(~is_job).tolist()
        if not is_job.any():
            rows = [row for row in rows[:1000] if is_called_depot(stops, self._labels, row)]
        with suppress(InputError):
            points = read_points(stops.table.only(rows), self._layout).tolist() if rows else []
            return {(point[0], point[1]): row for point, row in zip(points, rows, strict=True)}
        return {}

    def _reloads(self, row: int) -> tuple[int, ...]:
        sheet, found = self._vehicles, []
        if not (cell := sheet.cells("reload_at")[row]):
            return ()
        for label in [cell] if self._labels.rows_called(cell) else listed(cell):
            if (depot := self._labels.find(sheet, "reload_at", row, label)) is None:
                continue
            if depot not in self.reasons and asking_rows(self._stops, LOADS)[depot]:
                sheet.fault(
                    row,
                    f"{sheet.title('reload_at')} is {shown(label)}, which has a load, and so is no "
                    "depot. Name a depot, or give the place a row of its own with no load.",
                )
                continue
            self.reasons.setdefault(depot, "where a vehicle reloads")
            found.append(depot)
        return tuple(dict.fromkeys(found))
