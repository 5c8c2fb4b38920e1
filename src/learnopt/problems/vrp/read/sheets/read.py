"""A fleet's day from a table of stops, a table of vehicles and the options."""

import math
from dataclasses import replace

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.source import Source
from learnopt.io.tables.faults import Faults
from learnopt.io.tables.table import Table
from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import MAX_STOPS, VRP
from learnopt.problems.vrp.model.wording import span, stop_name
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets import rota
from learnopt.problems.vrp.read.sheets.clock import Clock, into_shift
from learnopt.problems.vrp.read.sheets.depots import has_any
from learnopt.problems.vrp.read.sheets.labels import Labels
from learnopt.problems.vrp.read.sheets.locations import read_locations
from learnopt.problems.vrp.read.sheets.periods import Periods
from learnopt.problems.vrp.read.sheets.profiles import profiles_of, read_profiles, with_speed
from learnopt.problems.vrp.read.sheets.rows import Rows, planned_rows
from learnopt.problems.vrp.read.sheets.shifts import ShiftReader
from learnopt.problems.vrp.read.sheets.skills import read_skills
from learnopt.problems.vrp.read.sheets.sources import stops_table, vehicles_table
from learnopt.problems.vrp.read.sheets.split import with_orders_split
from learnopt.problems.vrp.read.sheets.stops import read_rules, with_vehicles_of_stops
from learnopt.problems.vrp.read.sheets.travel import Travel
from learnopt.problems.vrp.read.sheets.vehicles import FleetReader
from learnopt.problems.vrp.read.sheets.windows import WindowReader, Windows, on_their_days
from learnopt.routing.locations import Locations

_NOT_FOR_DEPOTS = (
    "demand",
    "pickup",
    "skills",
    "skill",
    "vehicle",
    "prize",
    "picked_up_at",
    "setup",
    "release",
)


def read_day(source: Source, options: FleetOptions) -> VRP:
    """Every fault in the cells of both tables is reported in one error."""
    table = stops_table(source, options)
    matrix = None if isinstance(table, Table) else table
    if not isinstance(table, Table):
        table = replace(Table.of_cells(source.path, [], [[""]] * table.size), delimiter=None)
    if len(table) > MAX_STOPS:
        raise table.error(None, f"{len(table):,} stops are over a fleet's limit of {MAX_STOPS:,}.")
    rows = planned_rows(table, vehicles_table(source, options), options, matrix)
    options = with_speed(rows.vehicles, options)
    locations, matrices = (matrix, {}) if matrix else read_locations(rows, options)
    instance = _instance(rows, locations, matrices, options)
    _check_depots(rows)
    _check_breaks(instance, rows)
    may_split = rows.stops.answers("split")
    may_split = [
        own if cell else bool(options.split)
        for own, cell in zip(may_split, rows.stops.cells("split"), strict=True)
    ]
    rows.stops.faults.check()
    if any(may_split) and rows.loads:
        instance = with_orders_split(instance, rows.stops, rows.loads, may_split)
        rows.stops.faults.check()
    sheets = [rows.stops] * bool(rows.stops.header) + [rows.vehicles] * (
        options.vehicle_count is None
    )
    return replace(
        instance,
        notes=(*(sheet.summary() for sheet in sheets), *rows.notes, *instance.notes),
        columns={
            **instance.locations.columns,
            **{sheet.subject: sheet.columns() for sheet in sheets},
        },
        order_lines={
            stop: list(map(rows.lines.table.row, own)) for stop, own in rows.visits.merged.items()
        },
    )


def _instance(
    rows: Rows, locations: Locations, matrices: dict[str, Locations], options: FleetOptions
) -> VRP:
    sheet, calendar = rows.stops, rows.calendar
    is_read = locations.costs is not None or locations.points is None or locations.points.size
    # What is missing from places that could not be read is not worth reporting.
    travel = Travel(
        locations, options, sheet.faults if is_read else Faults(1000), profiles_of(rows.vehicles)
    )
    window_reader, shift_reader = WindowReader(sheet), ShiftReader(rows.vehicles, options.shift)
    release = Periods.between(sheet, "release", "")
    clock = Clock([*window_reader.periods, *shift_reader.periods, release], travel, calendar)
    if len(calendar.planned) > 1:
        travel.need_times("a plan for several days", in_minutes=True)
    skills, shifts = read_skills(rows.lines, rows.vehicles), shift_reader.read(clock)
    fleet_reader = FleetReader(rows.vehicles, options, clock, travel)
    vehicles = fleet_reader.read(rows.loads, skills.offered, rows.bases, shifts)
    if calendar.planned:
        vehicles = list(map(rota.on_own_day, vehicles, shifts.is_dated.tolist()))
    rules, priority_order = read_rules(rows.lines, rows.visits, sheet, rows.loads, clock, options)
    depots, hours = sorted(rows.depots), rota.working_hours(vehicles)
    windows = window_reader.read(clock, hours, depots)
    for depot in windows.several.keys() & depots:
        sheet.fault(
            depot, "this is a depot, which has only one window. Give its first and last time."
        )
    is_depot = np.isin(np.arange(len(sheet)), depots)
    bounds_returns = rota.depots_stay_open(windows.hull, is_depot)
    notes = [_about_depots(locations, depots, windows.hull, rules.service, bounds_returns)]
    if rules.service[depots].any():
        vehicles = [rota.with_loading(vehicle, rules.service, windows.hull) for vehicle in vehicles]
    for rule in (rules.service, rules.max_late, rules.late_cost, rules.priorities):
        rule[depots] = 0
    fleet = _on_planned_days(rows, vehicles, windows, bounds_returns)
    instance = VRP(
        travel.locations,
        rules._replace(windows=windows.hull, release=_releases(rows, release, clock, hours)),
        tuple(vehicle for _, vehicle in fleet),
        load_names=tuple(load.name for load in rows.loads),
        other_depots=tuple(
            sorted({*depots} - {end for _, v in fleet for end in (v.start, v.end, *v.reload_at)})
        ),
        several_windows=windows.several,
        done={
            stop: yes
            for stop, yes in enumerate(sheet.answers("done"))
            if sheet.cells("done")[stop] and not is_depot[stop]
        }
        if sheet.has("done")
        else {},
        priority_order=priority_order,
        profiles=read_profiles(rows.vehicles, matrices, travel, options) if is_read else {},
        rounding=options.rounding or "none",
        durations=travel.durations,
        pace=travel.pace,
        clock=clock.is_real,
        time_unit="min" if travel.has_minutes else None,
        first_day=calendar.first_day if clock.is_real else None,
        has_distances=travel.has_distances,
        unit=None if rules.late_cost.any() else fleet_reader.unit,
        windows_bound_returns=bounds_returns,
        notes=(*notes, *travel.notes, *clock.notes, *fleet_reader.notes),
    )
    needed = [skills.needed[line] for line in rows.visits.first_lines()]
    for stop, own in rows.visits.merged.items():
        needed[stop] = frozenset().union(*map(skills.needed.__getitem__, own))
    labels = Labels(sheet, locations.labels)
    return with_vehicles_of_stops(
        instance, sheet, rows.vehicles, [row for row, _ in fleet], labels, needed
    )


def _on_planned_days(
    rows: Rows, vehicles: list[Vehicle], windows: Windows, bounds_returns: bool
) -> list[tuple[int, Vehicle]]:
    """Each shift with its row of the vehicles. It moves the windows to those days."""
    calendar, depots = rows.calendar, list(rows.depots)
    if not calendar.planned:
        return list(enumerate(vehicles))
    is_depot = np.isin(np.arange(len(rows.stops)), depots)
    on_their_days(windows, rows.stops, calendar, rota.whole_day(vehicles), is_depot)
    if calendar.planned != [calendar.first]:
        daily = np.where(windows.is_dated[:, None], [-math.inf, math.inf], windows.hull)
        for depot in (
            depot for depot in depots if not bounds_returns and daily[depot, 1] < math.inf
        ):
            rows.stops.fault(
                depot,
                "over several days, a latest time to leave a depot is unsupported. "
                "Give its whole day.",
            )
        vehicles = [rota.within_depot_hours(vehicle, daily, bounds_returns) for vehicle in vehicles]
        windows.hull[is_depot & ~windows.is_dated] = -math.inf, math.inf
    return rota.on_each_day(vehicles, calendar.all_spans(rows.vehicles)[:, 0], calendar)


def _releases(rows: Rows, release: Periods, clock: Clock, hours: tuple[float, float]) -> Floats:
    """One with no date is on the stop's first day."""
    times, is_dated = clock.read(release)
    if clock.is_real and MINUTES_A_DAY < hours[1] < math.inf:
        into_shift(times, is_dated, *hours)
    if rows.calendar.planned:
        days = np.maximum(0, rows.calendar.spans(rows.stops)[:, 0] - (rows.calendar.first or 0))
        times[~is_dated, 0] += days[~is_dated] * MINUTES_A_DAY
    return np.maximum(times[:, 0], 0)


def _about_depots(
    locations: Locations, depots: list[int], windows: Floats, service: Floats, bounds_returns: bool
) -> str:
    names = ", ".join(map(repr, locations.labels_of(depots[:5]))) or "none"
    more = f" and {len(depots) - 5:,} more" * (len(depots) > 5)
    parts = [f"depot{'s' * (len(depots) > 1)}: {names}{more}"]
    if np.isfinite(windows[depots]).any():
        use = "both leaving and returning"
        if not bounds_returns:
            use = "leaving only, as it closes before any stop opens"
        parts.append(f"a depot's window is for {use}")
    if service[depots].any():
        parts.append("a depot's service is the time to load, before each trip")
    return "; ".join(parts)


def _check_depots(rows: Rows) -> None:
    sheet = rows.stops
    for key in sheet.roles if rows.depots else ():
        if key.partition(" ")[0].partition("_")[0] in _NOT_FOR_DEPOTS or key in _NOT_FOR_DEPOTS:
            asks = has_any(sheet, (key,))
            for depot in (depot for depot in rows.depots if asks[depot]):
                sheet.fault(
                    depot,
                    f"this is a depot, as it is {rows.depots[depot]}, so its {sheet.title(key)} "
                    "would not count. Name the depot with --start, or give it a row of its own "
                    "with that cell empty.",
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
