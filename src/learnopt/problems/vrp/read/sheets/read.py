"""A fleet's day from a table of stops, a table of vehicles and the options."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from learnopt.io.source import Source
from learnopt.io.tables.faults import Faults
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import span, stop_name
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.columns.skills import read_skills
from learnopt.problems.vrp.read.sheets.doubts import asking_once
from learnopt.problems.vrp.read.sheets.locations import read_locations
from learnopt.problems.vrp.read.sheets.profiles import profiles_of, read_profiles, with_speed
from learnopt.problems.vrp.read.sheets.rows.choose import Rows, planned_rows
from learnopt.problems.vrp.read.sheets.rows.first_depot import (
    NOT_FOR_DEPOTS,
    asking_rows,
    keys_among,
)
from learnopt.problems.vrp.read.sheets.rows.labels import Labels
from learnopt.problems.vrp.read.sheets.sources import tables_of
from learnopt.problems.vrp.read.sheets.split import with_orders_split
from learnopt.problems.vrp.read.sheets.stops import done_stops, read_rules, with_vehicles_of_stops
from learnopt.problems.vrp.read.sheets.times.schedule import ScheduleReader
from learnopt.problems.vrp.read.sheets.travel import Travel
from learnopt.problems.vrp.read.sheets.vehicles import FleetReader
from learnopt.routing.locations import Locations


def read_day(source: Source, options: FleetOptions) -> VRP:
    """Every fault in the cells of both tables is reported in one error."""
    return asking_once(partial(_read_day, source), options)


def _read_day(source: Source, options: FleetOptions) -> VRP:
    tables = tables_of(source, options)
    rows = planned_rows(tables, options)
    options = with_speed(rows.vehicles, options)
    locations, matrices = (tables.costs, {}) if tables.costs else read_locations(rows, options)
    instance = _instance(rows, locations, matrices, options)
    _check_depots(rows)
    _check_breaks(instance, rows)
    instance = with_orders_split(instance, rows.stops, rows.loads, bool(options.split))
    rows.stops.faults.check()
    sheets = [rows.stops] if rows.stops.header else []
    if options.vehicle_count is None:
        sheets.append(rows.vehicles)
    merged = rows.visits.merged.items()
    return replace(
        instance,
        notes=(*(sheet.summary() for sheet in sheets), *rows.notes, *instance.notes),
        columns={**instance.locations.columns, **{s.subject: s.columns() for s in sheets}},
        order_lines={stop: list(map(rows.lines.table.row, lines)) for stop, lines in merged},
    )


def _instance(
    rows: Rows, locations: Locations, matrices: Mapping[str, Locations], options: FleetOptions
) -> VRP:
    is_read = locations.costs is not None or locations.points is None or locations.points.size
    # What is missing from places that could not be read is not worth reporting.
    faults = rows.stops.faults if is_read else Faults(1000)
    travel = Travel(locations, options, faults, profiles_of(rows.vehicles))
    times = ScheduleReader(rows, travel, options)
    skills = read_skills(rows.lines, rows.vehicles)
    fleet = FleetReader(rows.vehicles, options, times.clock, travel)
    vehicles = fleet.read(rows.loads, skills.offered, rows.bases, times.shifts)
    rules, priority_order = read_rules(rows, times.clock, options)
    schedule = times.read(vehicles, rules.service, locations)
    depots = sorted(rows.depots)
    for rule in (rules.service, rules.max_late, rules.late_cost, rules.priorities):
        rule[depots] = 0
    used = {depot for each in schedule.fleet for depot in (each.start, each.end, *each.reload_at)}
    instance = VRP(
        travel.locations,
        rules._replace(windows=schedule.windows.hull, release=schedule.releases),
        schedule.fleet,
        load_names=tuple(load.name for load in rows.loads),
        other_depots=tuple(depot for depot in depots if depot not in used),
        several_windows=schedule.windows.several,
        done=done_stops(rows),
        priority_order=priority_order,
        profiles=read_profiles(rows.vehicles, matrices, travel, options) if is_read else {},
        rounding=options.rounding or "none",
        durations=travel.durations,
        pace=travel.pace,
        clock=times.clock.is_real,
        time_unit="min" if travel.has_minutes else None,
        first_day=rows.calendar.first_day if times.clock.is_real else None,
        has_distances=travel.has_distances,
        unit=None if rules.late_cost.any() else fleet.unit,
        windows_bound_returns=schedule.bounds_returns,
        notes=(schedule.about_depots, *travel.notes, *times.clock.notes, *fleet.notes),
    )
    labels, needed = Labels(rows.stops, locations.labels), rows.visits.united(skills.needed)
    return with_vehicles_of_stops(instance, rows, schedule.vehicle_rows, labels, needed)


def _check_depots(rows: Rows) -> None:
    sheet = rows.stops
    depots = sheet.only(list(rows.depots))
    for key in keys_among(sheet, NOT_FOR_DEPOTS):
        asks = dict(zip(rows.depots, asking_rows(depots, (key,)), strict=True))
        for depot, reason in rows.depots.items():
            # In a column that says whose stops they are, a depot may have its own name.
            own_name = sheet.cells(key)[depot].casefold() in sheet.cells("label")[depot].casefold()
            if asks[depot] and not (own_name and key in ("picked_up_at", "skills")):
                sheet.fault(
                    depot,
                    f"this is a depot, as it is {reason}, so its {sheet.title(key)} would not "
                    "count. Name the depot with --start, or give it a row of its own with that "
                    "cell empty.",
                )


def _check_breaks(instance: VRP, rows: Rows) -> None:
    longest = max(vehicle.break_after for vehicle in instance.fleet)
    for stop in np.flatnonzero(instance.stops.service + instance.stops.setup > longest).tolist():
        rows.stops.fault(
            stop,
            f"{stop_name(instance, stop)} takes longer than the {span(instance, longest)} that "
            "any driver may work with no break. Give the vehicles a longer break_after, or make "
            "it two stops.",
        )
