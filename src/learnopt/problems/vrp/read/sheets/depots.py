"""Where the vehicles start, reload and end: at rows of the stops, or at places of their own."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from learnopt.core.errors import InputError
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.notation import decimal_mark
from learnopt.io.tables.numbers import number_pair
from learnopt.io.tables.table import Table
from learnopt.io.tables.vocabulary.cells import answer_of, direction_of
from learnopt.io.tables.vocabulary.words import all_concepts_in, says
from learnopt.io.text import shown
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.labels import Labels
from learnopt.problems.vrp.read.sheets.question import Doubt, typed
from learnopt.problems.vrp.read.sheets.roles import order_column
from learnopt.problems.vrp.read.sheets.sheet import Sheet, listed
from learnopt.routing.formats.coordinates import Layout, read_points

ANYWHERE = "anywhere"
_LOADS = ("demand", "pickup")
_OF_JOBS = (
    *("service", "setup", "skills", "skill", "vehicle", "priority", "rank", "prize"),
    *("picked_up_at", "appointment", "direction", "release"),
)
_Place = tuple[float, float]


class Depots:
    """A depot is known by its row of the stops. A place that has no row gets one after the last."""

    def __init__(
        self, stops: Sheet, vehicles: Sheet, labels: Labels, layout: Layout, options: FleetOptions
    ) -> None:
        self._stops, self._vehicles, self._labels, self._layout = stops, vehicles, labels, layout
        if options.open and options.end is not None and str(options.end).casefold() != ANYWHERE:
            raise InputError("--open and --end exclude each other: an open route ends at a stop.")
        self.doubts: list[Doubt] = []
        self._added: dict[_Place, tuple[int, str]] = {}
        self._marked = stops.distinct("direction").rows_where(lambda c: direction_of(c) == "depot")
        self.reasons = dict.fromkeys(self._marked, "called one")
        """Why each row is a depot. A vehicle marks its own even if it is off duty."""
        self.starts = self._ends("start", options.start, None)
        ends = self._ends("end", options.end, self.starts)
        self.ends = [None] * len(vehicles) if options.open else ends
        self.reloads = [self._reloads(row) for row in range(len(vehicles))]
        if (
            self._added
            and stops.has("label")
            and _is_only_depot(labels.of(0))
            and not self._is_job[0]
        ):
            self.reasons.setdefault(0, "called one")

    def with_added_rows(self) -> Table:
        """The stops' table."""
        table, label = self._stops.table, self._stops.roles.get("label")
        if not self._added:
            return table
        rows, mark, axes = (
            list(map(table.row, range(len(table)))),
            decimal_mark(table),
            self._layout.coordinates,
        )
        for place, (_, name) in self._added.items():
            cells = {} if label is None else {label: name}
            if len(axes) == 1:
                cells[axes[0]] = (
                    f"POINT ({place[1]} {place[0]})"
                    if table.column(axes[0])[0].upper().startswith("POINT")
                    else f"{place[0]}, {place[1]}"
                )
            else:
                cells |= {
                    c: cell_of(value).replace(".", mark)
                    for c, value in zip(axes, place, strict=False)
                }
            rows.append([cells.get(column, "") for column in range(table.width)])
        return table.with_rows(rows, [*table.lines, *[-1] * len(self._added)])

    def _ends(
        self, role: str, given: object, usual: Sequence[int | None] | None
    ) -> list[int | None]:
        sheet, places = self._vehicles, self._coordinates(role)
        cells = sheet.cells(role)
        is_said = [bool(cell or place) for cell, place in zip(cells, places, strict=True)]
        if given is not None and all(is_said):
            sheet.fault(None, f"--{role} does not apply, since each vehicle has its own.")
        if given is not None:
            text = (
                ", ".join(map(str, given))
                if isinstance(given, tuple | list)
                else str(given).strip()
            )
            option = Sheet.of_option(f"--{role}", {"the depot": text}, sheet.faults)
            option.roles = {role: 0}
            usual = [self._depot(option, role, 0, text, None)] * len(sheet)
        elif usual is None:
            usual = [None if all(is_said) else self._first_depot()] * len(sheet)
        return [
            self._depot(sheet, role, row, cells[row], places[row]) if is_said[row] else usual[row]
            for row in range(len(sheet))
        ]

    def _coordinates(self, role: str) -> list[_Place | None]:
        sheet, roles = self._vehicles, [f"{role}_lat", f"{role}_lon"]
        places: list[_Place | None] = [None] * len(sheet)
        pairs = list(zip(*map(sheet.cells, roles), strict=True))
        for row in (row for row, pair in enumerate(pairs) if any(pair) and not all(pair)):
            sheet.fault(row, f"it needs both {' and '.join(map(sheet.title, roles))}.")
        if rows := [row for row, pair in enumerate(pairs) if all(pair)]:
            with sheet.faults.collecting():
                values = sheet.table.only(rows).numbers([sheet.roles[r] for r in roles], True)
                for row, (latitude, longitude) in zip(rows, values.tolist(), strict=True):
                    places[row] = latitude, longitude
        return places

    def _depot(
        self, sheet: Sheet, role: str, row: int, cell: str, place: _Place | None
    ) -> int | None:
        if place is None and not self._labels.rows_called(cell):
            if cell.casefold() == ANYWHERE:
                return None
            place = number_pair(cell)
            cell = "" if place else cell
        if place is None:
            found = self._labels.find(sheet, role, row, cell)
        else:
            owner = sheet.cells("name")[row]
            found = self._at(
                place, cell or (f"{role.title()} of {owner}" if owner else role.title()), sheet, row
            )
        if found is not None:
            self.reasons.setdefault(found, f"a vehicle's {role}")
        return found

    def _at(self, place: _Place, name: str, sheet: Sheet, row: int) -> int | None:
        """A row that is there and is no job, or else a new one."""
        if not self._layout.coordinates or (
            sheet is self._vehicles and not self._layout.geographic
        ):
            sheet.fault(
                row, "this place has coordinates, so the stops need latitudes and longitudes."
            )
            return None
        if self._layout.geographic and (abs(place[0]) > 90 or abs(place[1]) > 360):
            sheet.fault(
                row, f"{place[0]:g}, {place[1]:g} is no latitude and longitude. Are they swapped?"
            )
            return None
        if place in self._idle_rows:
            return self._idle_rows[place]
        if (
            place in self._added
            and self._added[place][1] != name
            and name.startswith(("Start of", "End of"))
        ):
            self._added[place] = (
                self._added[place][0],
                re.sub(r"^(Start|End) of .*", "Depot", self._added[place][1])
                if name.startswith("Start")
                else self._added[place][1],
            )
        return self._added.setdefault(place, (len(self._stops) + len(self._added), name))[0]

    @cached_property
    def _idle_rows(self) -> dict[_Place, int]:
        """The rows that are called depots, or that have no work where others have, by place."""
        has_work = self._is_job.any()
        rows = [
            r
            for r in np.flatnonzero(~self._is_job).tolist()
            if has_work or _is_depot(self._labels.of(r))
        ]
        try:
            points = (
                read_points(self._stops.table.only(rows), self._layout).tolist() if rows else []
            )
        except InputError:
            return {}
        return {(point[0], point[1]): row for point, row in zip(points, rows, strict=True)}

    def _reloads(self, row: int) -> tuple[int, ...]:
        sheet, found = self._vehicles, []
        cell = sheet.cells("reload_at")[row]
        for label in [cell] if not cell or self._labels.rows_called(cell) else listed(cell):
            depot = self._labels.find(sheet, "reload_at", row, label) if label else None
            if depot is not None and depot not in self.reasons and self._has(_LOADS)[depot]:
                sheet.fault(
                    row,
                    f"{sheet.title('reload_at')} is {shown(label)}, which has a load, and so is no "
                    "depot. Name a depot, or give the place a row of its own with no load.",
                )
            elif depot is not None:
                self.reasons.setdefault(depot, "where a vehicle reloads")
                found.append(depot)
        return tuple(dict.fromkeys(found))

    def _first_depot(self) -> int:
        """For vehicles of which nothing says where they start."""
        stops, labels, loaded = self._stops, self._labels, self._has(_LOADS)
        if len(self._marked) == 1:
            return self._marked[0]
        self.reasons.setdefault(0, "the first row, and no start is given")
        is_called = any(_is_only_depot(stops.column(c)[0]) for c in stops.notes)
        if not self._marked and (
            _is_depot(labels.of(0))
            or is_called
            or (
                not loaded[0]
                and loaded[1:].all()
                and len(stops) > 1
                and not self._is_numbered_alike()
            )
        ):
            return 0
        idle = np.flatnonzero(~self._is_job).tolist()
        named = [row for row in idle[:1000] if _is_only_depot(labels.of(row))]
        others = self._marked or named or (idle if len(idle) == 1 else [])
        if self._is_job[0] or self._is_numbered_alike() or named or self._marked:
            if not others:
                others = [
                    r for r in np.flatnonzero(~loaded)[:1000].tolist() if _is_depot(labels.of(r))
                ]
            self._ask(others[0] if others else None)
        return 0

    def _ask(self, likely: int | None) -> None:
        first = shown(self._labels.of(0))
        message = (
            f"where do the vehicles start? The first row would be the depot, but {first} looks "
            "like a stop to serve. Put a row for the depot first, or give --start with a label, "
            f"with LAT,LON or with {ANYWHERE}."
        )
        if self._marked:
            message = "it has several depots. Give the vehicles a column `start`, or give --start."
        guess = [typed("--start", ANYWHERE if likely is None else self._labels.of(likely))]
        self.doubts.append(Doubt(str(self._stops.table.error(0, message)), guess))

    def _is_numbered_alike(self) -> bool:
        """Whether the first row has an order's number that is written like those of the others."""
        if (column := order_column(self._stops)) is None or len(self._stops) < 2:
            return False
        first, *others = (re.sub(r"\d+", "0", cell) for cell in self._stops.column(column)[:100])
        is_zero = not re.search("[1-9]", self._stops.column(column)[0])
        return not is_zero and 2 * Counter(others)[first] > len(others)

    @cached_property
    def _is_job(self) -> np.ndarray:
        is_job = self._has((*_LOADS, *_OF_JOBS))
        is_job[self._marked] = False
        return is_job

    def _has(self, roles: tuple[str, ...]) -> np.ndarray:
        return has_any(self._stops, roles)


def has_any(stops: Sheet, roles: tuple[str, ...]) -> np.ndarray:
    """For each row, whether a column with one of these roles asks for anything."""
    found = np.zeros(len(stops), bool)
    for key in stops.roles:
        if key in roles or re.split("[_ ]", key)[0] in {*roles} & {*_LOADS, "skill", "skills"}:
            found[stops.distinct(key).rows_where(asks_for_something)] = True
    return found


def asks_for_something(cell: str) -> bool:
    is_zero = re.fullmatch(r"[0.,:]*\s?([^\W\d]{1,8})?", cell) and cell.startswith("0")
    return not (is_zero or answer_of(cell) is False or says(cell, "all"))


def _is_depot(label: str) -> bool:
    return "depot" in all_concepts_in(label)


def _is_only_depot(label: str) -> bool:
    """As `Depot` and `Main depot` are, and `Garage` or `Office supplies` need not be."""
    return (
        re.search(
            r"(?i)\b(d[eé]p[oô]t|dep[oó]sito|warehouse|lager|magaz\w+|almac[eé]n|entrepôt)\b", label
        )
        is not None
    )
