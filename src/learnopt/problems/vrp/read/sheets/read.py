"""A fleet's day from a table of stops, a table of vehicles and the options."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from learnopt.io.source import Source
from learnopt.io.tables.faults import Faults
from learnopt.io.tables.names import name_key, split_columns
from learnopt.io.tables.table import Table
from learnopt.problems.vrp.model.instance import MAX_STOPS, VRP
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets import names, stops
from learnopt.problems.vrp.read.sheets.clock import Clock, Periods
from learnopt.problems.vrp.read.sheets.earlier_plan import stops_of_table
from learnopt.problems.vrp.read.sheets.labels import Labels
from learnopt.problems.vrp.read.sheets.loads import USUAL_LOADS, Load, find_loads, unlimited_loads
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.problems.vrp.read.sheets.skills import Skills, read_skills
from learnopt.problems.vrp.read.sheets.sources import stops_content, vehicles_table
from learnopt.problems.vrp.read.sheets.travel import Travel
from learnopt.problems.vrp.read.sheets.vehicles import FleetReader
from learnopt.routing.formats import coordinates
from learnopt.routing.formats import read as places
from learnopt.routing.formats.stops import LABELS, NAMES, parse_stops
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric
from learnopt.routing.options import LocationOptions

_MOST_FAULTS = 100
_COORDINATES = {
    "latitude": coordinates.LATITUDE,
    "longitude": coordinates.LONGITUDE,
    "x": coordinates.X,
    "y": coordinates.Y,
    "z": coordinates.Z,
}


def read_day(source: Source, options: FleetOptions) -> VRP:
    """Every fault of both tables is reported in one error."""
    faults, reading = Faults(_MOST_FAULTS), replace(LocationOptions.among(options), cost=None)
    content = stops_content(source, options)
    content = stops_of_table(content) if isinstance(content, Table) else content
    if isinstance(content, Table) and places.holds_stops(content, reading):
        known = {*NAMES, *map(name_key, names.STOP_RULES), *USUAL_LOADS}
        table = content.with_header(known, options.columns)
        table, chosen = table.named_by(split_columns(options.columns))
        matrix, reading = None, replace(reading, columns=chosen)
    else:
        reading = replace(reading, sheet=None, hidden_rows=None)
        matrix = places.locations_in(source.path, content, reading)
        table = replace(Table.of_cells(source.path, [], [[""]] * matrix.size), delimiter=None)
    if len(table) > MAX_STOPS:
        raise table.error(None, f"{len(table):,} stops are over a fleet's limit of {MAX_STOPS:,}.")
    stop_sheet, fleet_sheet = Sheet(table, faults), Sheet(vehicles_table(source, options), faults)
    taken = table.choose(reading.columns or ()) if matrix is None else []
    stop_sheet.roles = {f"chosen {column}": column for column in taken}
    names.assign_roles(stop_sheet, names.STOP_NAMES)
    names.assign_roles(fleet_sheet, names.VEHICLE_NAMES)
    loads = find_loads(stop_sheet, fleet_sheet, options.capacity)
    stop_sheet.roles = {r: c for r, c in stop_sheet.roles.items() if c not in taken}
    locations = matrix or _locations(stop_sheet, reading)
    with _without_places(stop_sheet, taken):
        skills = read_skills(stop_sheet, fleet_sheet)
        _refuse_unknown_rules(stop_sheet, fleet_sheet, loads, locations)
    instance = _instance(stop_sheet, fleet_sheet, loads, skills, locations, options)
    faults.check()
    stop_sheet.roles |= _place_roles(stop_sheet, locations, taken)
    notes = [stop_sheet.note("stops")] * bool(table.header)
    notes += [fleet_sheet.note("vehicles")] * (options.vehicle_count is None)
    return replace(instance, notes=(*notes, *unlimited_loads(stop_sheet), *instance.notes))


def _locations(sheet: Sheet, options: LocationOptions) -> Locations:
    """If they cannot be read, only their labels, so that the other faults can still be found."""
    table, rules = sheet.table, list(sheet.roles.values())
    label = table.label_column(rules, LABELS)
    labels = None if label is None else table.column(label)
    found = Locations(Metric.EXACT, np.empty((len(table), 0)), labels=labels, source=table)
    with sheet.faults.collecting():
        kind, alone = places.own_format(options), options.matrix is None
        read = parse_stops(table, kind, options.columns, need_coordinates=alone, not_labels=rules)
        found = replace(found, labels=read.labels)
        return read if alone else places.with_matrix(read, table.path, options)
    return found


def _place_roles(sheet: Sheet, locations: Locations, chosen: list[int]) -> dict[str, int]:
    """The columns of the labels and the coordinates."""
    table, free = sheet.table, sheet.free_columns()
    found = [c for c in free if table.row(0)[c] == locations.labels_of([0])[0]]
    named = [column for column in found if table.column(column) == locations.labels]
    roles = dict(zip(["name"], named, strict=False))
    if locations.points is None or not free:
        return roles
    axes = list(_COORDINATES)[:2] if locations.latlon is not None else list(_COORDINATES)[2:]
    columns = [column for column in chosen if column not in roles.values()]
    if not columns:
        columns = [c for axis in axes for c in table.matches(_COORDINATES[axis])[:1]]
    if len(columns) < 2:
        return roles | dict(
            zip(["place"], columns or coordinates.pair_columns(table), strict=False)
        )
    columns.sort(
        key=lambda column: column in table.matches(_COORDINATES[axes[1]]) and len(columns) < 3
    )
    return roles | dict(zip(axes, columns, strict=False))


@contextmanager
def _without_places(sheet: Sheet, chosen: list[int]) -> Iterator[None]:
    """Meanwhile, no column that may hold a coordinate is free."""
    placed = [column for each in _COORDINATES.values() for column in sheet.table.matches(each)]
    places = {f"place {column}": column for column in (*placed, *chosen)}
    sheet.roles |= places
    yield
    sheet.roles = {role: column for role, column in sheet.roles.items() if role not in places}


def _refuse_unknown_rules(
    stop_sheet: Sheet, fleet_sheet: Sheet, loads: list[Load], locations: Locations
) -> None:
    load_names = [load.name for load in loads]
    names.refuse_stop_rules(
        stop_sheet, load_names, fleet_sheet.cells("name"), locations.labels or ()
    )
    names.refuse_vehicle_rules(fleet_sheet, {*USUAL_LOADS, *map(name_key, load_names)})


def _instance(
    stop_sheet: Sheet,
    fleet_sheet: Sheet,
    loads: list[Load],
    skills: Skills,
    locations: Locations,
    options: FleetOptions,
) -> VRP:
    is_read = locations.costs is not None or locations.points is None or locations.points.size
    # What is missing from places that could not be read is not worth reporting.
    travel = Travel(locations, options, stop_sheet.faults if is_read else Faults(_MOST_FAULTS))
    windows = Periods(stop_sheet, "window_start", "window_end", "window")
    reader, labels = FleetReader(fleet_sheet, options), Labels(locations)
    clock = Clock([windows, *reader.periods], travel)
    fleet = reader.read(loads, skills.offered, labels, clock, travel)
    rules = stops.read_rules(stop_sheet, windows, loads, fleet, clock)
    instance = VRP(
        travel.locations,
        rules,
        fleet.vehicles,
        load_names=tuple(load.name for load in loads),
        other_depots=tuple(
            sorted(fleet.depots.keys() - {end for v in fleet.vehicles for end in (v.start, v.end)})
        ),
        rounding=options.rounding or "none",
        durations=travel.durations,
        profiles=travel.profiles,
        pace=travel.pace,
        clock=clock.is_real,
        time_unit="min" if travel.has_minutes else None,
        first_day=clock.first_day,
        has_distances=travel.has_distances,
        unit=fleet.unit,
    )
    instance = stops.with_vehicles_of_stops(instance, stop_sheet, labels, skills.needed)
    instance = replace(instance, windows_bound_returns=stops.depots_stay_open(instance))
    notes = [*stops.depot_notes(instance, stop_sheet, fleet), *travel.notes, *clock.notes]
    return replace(instance, notes=(*notes, *fleet.notes))
