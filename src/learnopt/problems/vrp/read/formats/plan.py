"""Reading a plan back: as it was written, edited by hand, or made for another day."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from learnopt.core.errors import InputError
from learnopt.io.json_text import parse_json
from learnopt.io.source import Source
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.reader import read_sheets
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import Window
from learnopt.problems.vrp.read.formats.plan_columns import by_shared_column
from learnopt.problems.vrp.read.formats.plan_json import DEPARTURE, DONE, json_entries
from learnopt.problems.vrp.read.formats.plan_names import VehicleFinder
from learnopt.problems.vrp.read.formats.plan_table import Listing, table_listing, workbook_listing
from learnopt.problems.vrp.read.formats.plan_times import PlanClock
from learnopt.routing.formats.maps import geojson_table, is_geojson, parse_gpx
from learnopt.routing.stop_finder import Entry, StopFinder

_GPX_TIME = re.compile(r"\b(arrive|leave) (.+?)(?:, |$)")


class ReadPlan(NamedTuple):
    routes: dict[int, list[int]]
    """They may break any rule: a stop may be there twice. A depot among them is a reload."""
    unknown_stops: dict[str, str]
    """Labels that no stop of the instance has, each with its vehicle. No route has them."""
    unknown_vehicles: list[str]
    """Names that no vehicle has. Their stops are not in the routes."""
    notes: list[str]
    """A sentence for each choice that was made in reading it."""
    stranded: dict[int, str]
    """The stops of the unknown vehicles, each with that vehicle's name."""
    departures: Mapping[int, Window] = {}
    """For each route whose departure the plan gives, the times that round to it."""
    starts: Mapping[int, float] = {}
    """When each stop's visit begins, where the plan says. It may be rounded."""
    gone: Mapping[str, list[int]] = {}
    """The stops and reloads of each unknown vehicle, after its start if the plan names that."""
    takeovers: Mapping[int, list[int]] = {}
    """Where in each route a reload is at no depot, to take over from a vehicle that broke down."""
    has_done: bool = False
    """Whether it was made with --now, and marks what had been done by then."""


def read_plan(instance: VRP, given: Any) -> ReadPlan:
    """From a path, a frame, a result's `solution`, or a Source of any of these."""
    source = given if isinstance(given, Source) else Source(given)
    depots = {*instance.is_depot.nonzero()[0].tolist()}
    stops = StopFinder(instance.locations, depots)
    vehicles = VehicleFinder(instance)
    entries, notes = by_shared_column(instance, _listing(instance, source, stops, vehicles), stops)
    entries = [e for e in entries if e.vehicle and (e.label or e.step not in ("", "break"))]
    entries = vehicles.with_dates([entry for entry in entries if entry.step != "line"])
    has_done = any(entry.cells.get(DONE) for entry in entries)
    leaves = {entry.vehicle: entry.departure for entry in entries if entry.step == DEPARTURE}
    entries = [entry for entry in entries if entry.step != DEPARTURE]
    names = list(dict.fromkeys(entry.vehicle for entry in entries))
    reader = _Reader(instance, vehicles.positions(names))
    found = stops.take_all([entry.label for entry in entries], entries.__getitem__)
    for entry, stop in zip(entries, found, strict=True):
        if entry.vehicle not in leaves:
            leaves[entry.vehicle] = reader.departure_in(entry, stop)
        reader.add(entry, stop)
    routes = reader.routes()
    departures = {
        vehicle: window
        for name, vehicle in reader.positions.items()
        if vehicle in routes and (window := reader.clock.window(leaves[name], vehicle))
    }
    unknown_vehicles = [name for name in names if name not in reader.positions]
    gone = {name: [stop for stop, _ in reader.calls[name]] for name in unknown_vehicles}
    return ReadPlan(
        routes={vehicle: [stop for stop, _ in calls] for vehicle, calls in routes.items()},
        unknown_stops=reader.unknown,
        unknown_vehicles=unknown_vehicles,
        notes=notes,
        stranded={stop: name for name in gone for stop in gone[name] if stop not in depots},
        departures=departures,
        starts=reader.starts,
        gone=gone,
        takeovers={
            vehicle: [index for index, (_, step) in enumerate(calls) if step == "takeover"]
            for vehicle, calls in routes.items()
        },
        has_done=has_done,
    )


class _Reader:
    """Gathers a plan's lines into routes."""

    def __init__(self, instance: VRP, positions: dict[str, int]) -> None:
        self.instance = instance
        self.positions = positions
        self.clock = PlanClock(instance)
        self.calls = defaultdict[int | str, list[tuple[int, str]]](list)
        """Each stop with its step, by the vehicle's position, or its name if it has none."""
        self.unknown: dict[str, str] = {}
        self.starts: dict[int, float] = {}

    def departure_in(self, first: Entry, stop: int | None) -> str | float | None:
        """What the first line of a route says of it. An open route begins with its first visit."""
        if first.step == "start" or (stop is not None and self.instance.is_depot[stop]):
            return first.departure if first.step != "reload" else None
        vehicle = self.positions.get(first.vehicle)
        is_open = vehicle is not None and self.instance.vehicle(vehicle).start is None
        return first.start if is_open else None

    def add(self, entry: Entry, stop: int | None) -> None:
        instance = self.instance
        vehicle = self.positions.get(entry.vehicle)
        calls = self.calls[entry.vehicle if vehicle is None else vehicle]
        if stop is None and entry.step == "reload" and vehicle is not None:
            stop = next(iter(instance.vehicle(vehicle).reload_depots), None)
        if stop is None:
            if entry.label and entry.step not in ("start", "reload", "break", "end"):
                self.unknown[entry.label] = entry.vehicle
        elif instance.is_depot[stop]:
            is_call = entry.step not in ("start", "break", "end")
            if is_call or (entry.step == "start" and not calls):
                calls.append((stop, "reload" if entry.step == "reload" else "depot"))
        # A plan may list each line of an order, and they are one visit.
        elif not (stop in instance.order_lines and stop in dict(calls)):
            # Whatever its step: a new stop may have been typed over a copy of any row.
            calls.append((stop, "takeover" if entry.step == "reload" else "stop"))
            if entry.step == "reload":
                return
            if (start := self.clock.time(entry.start, vehicle)) is not None:
                self.starts.setdefault(stop, start)
            elif (end := self.clock.time(entry.departure, vehicle)) is not None:
                self.starts.setdefault(stop, end - float(instance.stops.service[stop]))

    def routes(self) -> dict[int, list[tuple[int, str]]]:
        """A depot at either end is the route's own, unless its step says that it is a reload."""
        routes = {}
        for vehicle in sorted(set(self.positions.values())):
            calls = self.calls[vehicle]
            if any(step in ("stop", "takeover") for _, step in calls):
                kept = [line for line, (_, step) in enumerate(calls) if step != "depot"]
                routes[vehicle] = calls[kept[0] : kept[-1] + 1]
        return routes


def _listing(instance: VRP, source: Source, stops: StopFinder, vehicles: VehicleFinder) -> Listing:
    if source.is_object:
        return Listing(json_entries(instance, source.path, source.value, vehicles), [])
    if source.is_file and source.text is None and "sheet" not in source.options:
        return workbook_listing(read_sheets(source.path), stops, vehicles)
    text = (source.text or "").lstrip()
    if source.suffix == ".gpx":
        return Listing(_gpx_entries(source.path, text), [])
    if source.suffix in (".json", ".geojson") or text.startswith("{"):
        document = parse_json(source.path, source.text or "")
        if is_geojson(document):
            return table_listing(geojson_table(source.path, document), stops, vehicles)
        return Listing(json_entries(instance, source.path, document, vehicles), [])
    if source.suffix == ".html":
        raise InputError(f"{source.path}: a page cannot be read back. Give a file of --output.")
    return table_listing(source.table, stops, vehicles)


def _gpx_entries(path: Path, text: str) -> list[Entry]:
    root = parse_gpx(path, text)
    entries = list[Entry]()
    routes = root.findall("{*}rte")
    if not routes and root.get("creator") != "learnopt":
        raise InputError(f"{path}: it has no routes. Tracks and waypoints are not read as a plan.")
    for number, route in enumerate(routes, 1):
        vehicle = cell_of(route.findtext("{*}name")) or str(number)
        for point in route.iterfind("{*}rtept"):
            label, step = (cell_of(point.findtext(f"{{*}}{tag}")) for tag in ("name", "type"))
            description = point.findtext("{*}desc") or ""
            times = {verb: time.replace(",", "") for verb, time in _GPX_TIME.findall(description)}
            # An arrival is the visit's start only where no drive comes before it.
            is_first = not entries or entries[-1].vehicle != vehicle
            start = times.get("arrive") if is_first else None
            cells = dict(point.attrib)
            entries.append(Entry(vehicle, label, step, cells, None, start, times.get("leave")))
    return entries
