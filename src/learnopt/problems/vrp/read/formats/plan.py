"""Reading a plan back: as it was written, edited by hand, or made for another day."""

from collections import defaultdict
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

from learnopt.core.errors import InputError
from learnopt.io.json_text import parse_json
from learnopt.io.source import Source
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.grids import Column
from learnopt.io.tables.reader import read_sheets
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import vehicle_names
from learnopt.problems.vrp.read.formats.plan_columns import by_shared_column
from learnopt.problems.vrp.read.formats.plan_names import VehicleFinder
from learnopt.problems.vrp.read.formats.plan_table import Listing, table_listing, workbook_listing
from learnopt.routing.formats.maps import geojson_table, is_geojson, parse_gpx
from learnopt.routing.stop_finder import Entry, StopFinder


class ReadPlan(NamedTuple):
    routes: dict[int, list[int]]
    """They may break any rule: a stop may be there twice, and a depot between two stops."""
    unknown_stops: dict[str, str]
    """Labels that no stop of the instance has, each with its vehicle. No route has them."""
    unknown_vehicles: list[str]
    """Names that no vehicle has. Their stops are not in the routes."""
    notes: list[str]
    """A sentence for each choice that was made in reading it."""
    stranded: dict[int, str]
    """The stops of the unknown vehicles, each with that vehicle's name."""


def read_plan(instance: VRP, given: Any) -> ReadPlan:
    """From a path, a frame, a result's `solution`, or a Source of any of these."""
    source = given if isinstance(given, Source) else Source(given)
    depots = {*instance.is_depot.nonzero()[0].tolist()}
    stops, vehicles = StopFinder(instance.locations, depots), VehicleFinder(instance)
    entries, notes = by_shared_column(instance, _listing(instance, source, stops, vehicles), stops)
    entries = [e for e in entries if e.vehicle and (e.label or e.step not in ("", "break"))]
    entries = [entry for entry in entries if entry.step != "line"]
    names = list(dict.fromkeys(entry.vehicle for entry in entries))
    positions = vehicles.positions(names)
    routes, unknown, stranded = defaultdict[int, list[int]](list), dict[str, str](), {}
    found = stops.take_all([entry.label for entry in entries], entries.__getitem__)
    for entry, stop in zip(entries, found, strict=True):
        # A new stop may have been typed over a copy of such a row.
        if entry.step in ("start", "break", "end") and (stop is None or stop in depots):
            continue
        if stop is None:
            unknown |= {entry.label: entry.vehicle} if entry.label else {}
        elif entry.vehicle in positions:
            route = routes[positions[entry.vehicle]]
            # A plan may list each line of an order, and they are one visit.
            if not (stop in instance.order_lines and stop in route):
                route.append(stop)
        else:
            stranded[stop] = entry.vehicle
    for route in routes.values():
        for end in (-1, 0):
            while route and instance.is_depot[route[end]]:
                route.pop(end)
    return ReadPlan(
        {vehicle: route for vehicle, route in sorted(routes.items()) if route},
        unknown,
        [name for name in names if name not in positions],
        notes,
        stranded,
    )


def _listing(instance: VRP, source: Source, stops: StopFinder, vehicles: VehicleFinder) -> Listing:
    if source.is_object:
        return Listing(_json_entries(instance, source.path, source.value), [])
    if source.is_file and source.text is None and "sheet" not in source.options:
        return workbook_listing(read_sheets(source.path), stops, vehicles)
    text = (source.text or "").lstrip()
    if source.suffix == ".gpx":
        return Listing(_gpx_entries(source.path, text), [])
    if source.suffix in (".json", ".geojson") or text.startswith("{"):
        document = parse_json(source.path, source.text or "")
        if is_geojson(document):
            return table_listing(geojson_table(source.path, document), stops, vehicles)
        return Listing(_json_entries(instance, source.path, document), [])
    if source.suffix == ".html":
        raise InputError(f"{source.path}: a page cannot be read back. Give a file of --output.")
    return table_listing(source.table, stops, vehicles)


def _json_entries(instance: VRP, path: Path, document: Any) -> list[Entry]:
    routes = document.get("solution") if isinstance(document, dict) else document
    if not isinstance(routes, list):
        raise InputError(f"{path}: it has no list of routes as its `solution`, as --json gives.")
    names = vehicle_names(instance)
    vehicles, all_labels, all_hints = list[str](), list[object](), list[int | None]()
    for number, route in enumerate(routes):
        route = route if isinstance(route, dict) else {"stops": route}
        positions, labels = route.get("stops", []), route.get("labels")
        is_list = isinstance(positions, list) and isinstance(labels, list | None)
        if not (
            is_list and route.keys() & {"stops", "labels"} and set(map(type, positions)) <= {int}
        ):
            raise InputError(
                f"{path}, route {number + 1}: a route needs `labels`, a list of names, or "
                "`stops`, a list of positions from 0."
            )
        vehicle, name = route.get("vehicle", number), cell_of(route.get("name"))
        if type(vehicle) is int and 0 <= vehicle < len(names):
            # Its position tells apart vehicles that have one name.
            name = names[vehicle] if name in ("", instance.vehicle_name(vehicle)) else name
        elif not name:
            name = f"vehicle at position {vehicle}" if type(vehicle) is int else str(vehicle)
        if labels is None:
            labels = [
                instance.labels_of([p])[0] if 0 <= p < instance.size else f"stop at position {p}"
                for p in positions
            ]
        hints = positions if len(positions) == len(labels) else [None] * len(labels)
        vehicles += [name] * len(labels)
        all_labels += labels
        all_hints += hints
    return list(
        map(Entry, vehicles, Column(all_labels).texts, repeat("stop"), repeat({}), all_hints)
    )


def _gpx_entries(path: Path, text: str) -> list[Entry]:
    root, entries = parse_gpx(path, text), []
    routes = root.findall("{*}rte")
    if not routes and root.get("creator") != "learnopt":
        raise InputError(f"{path}: it has no routes. Tracks and waypoints are not read as a plan.")
    for number, route in enumerate(routes, 1):
        vehicle = cell_of(route.findtext("{*}name")) or str(number)
        for point in route.iterfind("{*}rtept"):
            label, step = (cell_of(point.findtext(f"{{*}}{tag}")) for tag in ("name", "type"))
            entries.append(Entry(vehicle, label, step, dict(point.attrib)))
    return entries
