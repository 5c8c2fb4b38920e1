"""The lines of a plan in a table: one that --output wrote, or one that a dispatcher typed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from learnopt.io.tables.names import has_word, name_key
from learnopt.io.tables.sheets import is_tab_of
from learnopt.io.tables.table import LABEL_NAMES, SAMPLE_ROWS, Table
from learnopt.io.text import shown
from learnopt.problems.vrp.read.formats.plan_names import VehicleFinder
from learnopt.problems.vrp.write.workbook import HELD, SUMMARY, UNSERVED
from learnopt.routing.stop_finder import (
    Entry,
    Names,
    StopFinder,
    column_key,
)

_STOP = ("stop", *LABEL_NAMES, "customer", "client", "location", "address")
_VEHICLE = ("vehicle", "van", "truck", "lorry", "driver", "courier", "route", "tour")
_SEQUENCE = ("sequence", "seq", "position", "stopnumber", "stopno", "stoporder", "stop", "order")
_STEPS = ("start", "stop", "reload", "break", "end", "unserved", "held")


class Listing(NamedTuple):
    entries: list[Entry]
    notes: list[str]


class Layout(NamedTuple):
    header: list[str]
    """Empty names, if it has none."""
    rows: list[list[str]]
    stop: int

    def matches(self, column: int, names: Names) -> int:
        return sum(bool(row[column] and names.find(row[column])) for row in self.rows)

    def entries(self, vehicles: Iterable[str], step: int | None) -> list[Entry]:
        keys = [column_key(name) for name in self.header]
        # Where the user has a column of the same name, the plan's comes later.
        start, departure = (
            max((c for c, name in enumerate(self.header) if _is_added(name, added)), default=None)
            for added in ("servicestart", "departure")
        )
        return [
            Entry(
                vehicle,
                row[self.stop],
                "" if step is None else row[step].casefold(),
                dict(zip(keys, row, strict=True)),
                start=None if start is None or step is None else row[start],
                departure=None if departure is None else row[departure],
            )
            for vehicle, row in zip(vehicles, self.rows, strict=True)
        ]


def table_listing(table: Table, stops: StopFinder, vehicles: VehicleFinder) -> Listing:
    """A table with a column of vehicles and a column of stops."""
    layout = _layout(table, stops, vehicles)
    if layout is None:
        raise table.error(
            None,
            "no column holds the labels of the instance's stops. Put them in a column called "
            f"{shown(stops.label_column)}, and their vehicles in one called 'vehicle'.",
        )
    if (column := _vehicle_column(layout, vehicles)) is None:
        raise table.error(None, "no column says which vehicle serves a stop. Call one 'vehicle'.")
    return _listing(layout, column, stops)


def workbook_listing(
    sheets: dict[str, Table], stops: StopFinder, vehicles: VehicleFinder
) -> Listing:
    """A sheet for each vehicle, or else one table of them all."""
    is_own = SUMMARY in sheets or UNSERVED in sheets
    routes, unnamed, tables = [], [], []
    for tab, table in sheets.items():
        if tab in (SUMMARY, UNSERVED, HELD):
            continue
        # A tab's name may be cut short, and the title of a copied sheet may be stale.
        title = table.cells(0)[0] if table.title_rows() else ""
        keeps_title = title and (is_tab_of(tab, title) or not vehicles.names.find(tab))
        name = title if keeps_title and (is_own or vehicles.names.find(title)) else tab
        is_vehicle = bool(vehicles.names.find(name))
        layout = _layout(table, stops, vehicles)
        if layout is None:
            if is_vehicle and len(table) > table.title_rows():
                raise table.error(
                    None, f"sheet {shown(tab)} has no column {shown(stops.label_column)}."
                )
            continue
        has_order = _is_added(layout.header[0], "order")
        column = None if is_vehicle or (is_own and has_order) else _vehicle_column(layout, vehicles)
        entries = layout.entries([name] * len(layout.rows), 0 if has_order else None)
        if is_vehicle or (is_own and has_order):
            routes.append(Listing(entries, _stale_numbers(layout, entries, 0) if has_order else []))
        elif layout.matches(layout.stop, stops.labels):
            if column is None:
                unnamed.append(Listing(entries, []))
            else:
                tables.append((tab, _listing(layout, column, stops)))
    first = next(iter(sheets.values()))
    if len(tables) > 1 and not routes:
        tabs = " and ".join(shown(tab) for tab, _ in tables[:4])
        raise first.error(None, f"the sheets {tabs} could each be the plan. Save one on its own.")
    if tables and not routes:
        return tables[0][1]
    if not (routes or len(unnamed) > 1 or UNSERVED in sheets):
        return table_listing(first, stops, vehicles)
    found = routes + unnamed
    return Listing(
        [e for each in found for e in each.entries], [n for each in found for n in each.notes]
    )


def _layout(table: Table, stops: StopFinder, vehicles: VehicleFinder) -> Layout | None:
    rows = [table.row(row) for row in range(len(table))]
    label = name_key(stops.label_column)
    known = {*map(name_key, stops.header), *_STOP, *_VEHICLE, *_SEQUENCE} - {""}
    counts = [sum(name_key(cell) in known for cell in row) for row in rows[:SAMPLE_ROWS]]
    top = counts.index(max(counts)) if any(counts) else table.title_rows()
    is_data = any(stops.labels.find(c) or vehicles.names.find(c) for c in rows[top] if c)
    if is_data and max(counts) < 2 and not {*map(name_key, rows[top])} & {label, *_STOP}:
        header = [""] * table.width
        rows = rows[top:]
    else:
        # Typed route by route, a table may repeat its header.
        header = rows[top]
        rows = [row for row in rows[top + 1 :] if row != rows[top]]
    layout = Layout(header, rows, 0)
    keys = [name_key(name) for name in header]
    named = [column for name in (label, *_STOP) for column, key in enumerate(keys) if key == name]
    if named and keys[named[0]] == label and layout.matches(named[0], stops.labels):
        return layout._replace(stop=named[0])
    others = [
        column
        for column, name in enumerate(header)
        if not has_word(name, _VEHICLE) and not any(_is_added(name, each) for each in _SEQUENCE)
    ]
    # With no names to go by, the vehicle is usually on the left.
    matches = {column: layout.matches(column, stops.labels) for column in named + others[::-1]}
    best = max(matches, key=matches.__getitem__, default=None)
    if best is None or not (matches[best] or best in named):
        shared = {*map(name_key, stops.header)} - {""}
        best = next((column for column in others if keys[column] in shared), None)
    if best is None:
        return None
    return layout._replace(stop=best)


def _vehicle_column(layout: Layout, vehicles: VehicleFinder) -> int | None:
    if _step_column(layout) is not None and _is_added(layout.header[0], "vehicle"):
        return 0
    others = [column for column in range(len(layout.header)) if column != layout.stop]
    named = [column for column in others if has_word(layout.header[column], _VEHICLE)]
    matches = {column: layout.matches(column, vehicles.names) for column in named or others}
    best = max(matches, key=matches.__getitem__, default=None)
    is_only_other = len(others) == 1 and not layout.header[others[0]]
    return best if best is not None and (named or matches[best] or is_only_other) else None


def _step_column(layout: Layout) -> int | None:
    for column, name in enumerate(layout.header):
        if _is_added(name, "step") and any(row[column] in _STEPS for row in layout.rows):
            return column
    return None


def _is_added(name: str, added: str) -> bool:
    return re.fullmatch(rf"{added}\d*", name_key(name)) is not None


def _listing(layout: Layout, vehicle: int, stops: StopFinder) -> Listing:
    step = _step_column(layout)
    names = [row[vehicle] for row in layout.rows]
    notes = []
    filled = list(filter(None, names))
    # As with merged cells, each vehicle may be named only beside its first stop.
    once_each = (
        step is None and filled and names[0] and len(set(filled)) == len(filled) < len(names)
    )
    if once_each:
        notes.append("A row that names no vehicle was given to the one above it.")
    for row in range(1, len(names)):
        if not names[row] and (once_each or (step is not None and not layout.rows[row][step])):
            names[row] = names[row - 1]
    entries = layout.entries(names, step)
    if step is not None:
        orders = (column for column, name in enumerate(layout.header) if _is_added(name, "order"))
        order = next(orders, None)
        return Listing(entries, [] if order is None else _stale_numbers(layout, entries, order))
    keys = [name_key(name) for name in layout.header]
    for column in (c for name in _SEQUENCE for c, key in enumerate(keys) if key == name):
        if column != layout.stop and (ordered := _in_sequence(layout, entries, column, stops)):
            note = f"Stops were put in the order of the column {shown(layout.header[column])}."
            return Listing(ordered, [*notes, note])
    return Listing(entries, notes)


def _numbers(
    layout: Layout, entries: Sequence[Entry], column: int
) -> dict[str, list[float | None]]:
    numbers = defaultdict(list)
    for entry, row in zip(entries, layout.rows, strict=True):
        if entry.vehicle:
            is_number = re.fullmatch(r"[0-9]+([.,][0-9]*)?", row[column])
            numbers[entry.vehicle].append(
                float(row[column].replace(",", ".")) if is_number else None
            )
    return numbers


def _stale_numbers(layout: Layout, entries: Sequence[Entry], column: int) -> list[str]:
    return [
        f"The stops of {shown(vehicle)} were taken in the order of their rows, not their numbers."
        for vehicle, numbers in _numbers(layout, entries, column).items()
        if any(first > second for first, second in pairwise(filter(None, numbers)))
    ]


def _in_sequence(
    layout: Layout, entries: Sequence[Entry], column: int, stops: StopFinder
) -> list[Entry]:
    """Sorted by this column, if it numbers the stops of every route. Otherwise empty."""
    # `order` is as often the customer's order. Those numbers do not begin again in each route.
    may_be_ids = name_key(layout.header[column]) == "order"
    if may_be_ids and layout.header[column] in stops.header:
        return []
    ordered = []
    routes: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        routes[entry.vehicle].append(entry)
    for vehicle, given in _numbers(layout, entries, column).items():
        numbers = [number for number in given if number is not None]
        if len(set(numbers)) < len(given) or (may_be_ids and min(numbers) > 1):
            return []
        by_number = dict(zip(numbers, routes[vehicle], strict=True))
        ordered += [by_number[number] for number in sorted(numbers)]
    return ordered
