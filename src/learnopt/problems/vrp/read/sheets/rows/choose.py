"""From the two tables to the rows that are planned: their roles, the choice of rows, the visits."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from learnopt.core.arrays import Bools
from learnopt.core.errors import InputError
from learnopt.io.tables.faults import Faults
from learnopt.io.tables.names import split_columns
from learnopt.io.tables.notation import shown_decimal_mark
from learnopt.io.tables.options import EVERY_OTHER
from learnopt.io.tables.selection import check_columns, rows_kept, without_totals
from learnopt.io.tables.table import Table
from learnopt.io.tables.vocabulary.roles import role_by_name
from learnopt.io.tables.workbook import failed_formula
from learnopt.io.text import counted, shown
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.sheets.amounts import Load
from learnopt.problems.vrp.read.sheets.columns.roles import WHERE, assign_roles, for_sheet
from learnopt.problems.vrp.read.sheets.doubts import Doubt, Setting, ask
from learnopt.problems.vrp.read.sheets.guesses.question import column_doubts
from learnopt.problems.vrp.read.sheets.rows.depots import Depots
from learnopt.problems.vrp.read.sheets.rows.labels import Labels
from learnopt.problems.vrp.read.sheets.rows.remarks import cancelling_notes, times_in_notes
from learnopt.problems.vrp.read.sheets.rows.reshape import with_a_row_for_each_end, with_depots
from learnopt.problems.vrp.read.sheets.rows.visits import (
    Visits,
    count_totals_once,
    find_visits,
    merged_sheet,
)
from learnopt.problems.vrp.read.sheets.sheet import Sheet
from learnopt.problems.vrp.read.sheets.sources import Tables
from learnopt.problems.vrp.read.sheets.times.days import Calendar
from learnopt.problems.vrp.read.sheets.times.shifts import days_off
from learnopt.problems.vrp.read.sheets.vehicles import Bases, counts_of
from learnopt.routing.formats import coordinates
from learnopt.routing.formats.coordinates import Layout
from learnopt.routing.formats.places import with_places
from learnopt.routing.formats.read import own_format
from learnopt.routing.formats.stops import layout_of

_MOST_FAULTS = 100


@dataclass(frozen=True)
class Rows:
    whole: Sheet
    """The stops' sheet with every row, which a matrix may go by."""
    lines: Sheet
    """Those of its rows that are planned, and then the places that only the vehicles have."""
    stops: Sheet
    """A row for each visit and each depot."""
    visits: Visits
    origins: list[int]
    """For each stop, its first row in `whole`, or a later number if it has none."""
    vehicles: Sheet
    """Those that are on duty."""
    layout: Layout
    loads: list[Load]
    depots: dict[int, str]
    """Why each of these stops is one."""
    bases: Bases
    calendar: Calendar
    notes: list[str]


def planned_rows(tables: Tables, options: FleetOptions) -> Rows:
    """It asks, in one error, all that must be settled before the cells can be read."""
    notes = [f"sheets that are not read: {', '.join(tables.unread)}"] if tables.unread else []
    whole, vehicles, layout, listed_depots, doubts = _sheets(tables, options, notes)
    assign = partial(assign_roles, whole, vehicles, layout, options)
    roles, about_columns = column_doubts(whole, vehicles, assign, EVERY_OTHER in options.roles)
    whole = _with_every_label(whole)
    names = whole.table.column(whole.roles["label"]) if whole.has("label") else None
    labels = Labels(whole, tables.costs.labels if tables.costs else names)
    calendar = Calendar(whole, vehicles, options)
    depots = Depots(whole, vehicles, labels, layout, options, listed_depots)
    on_duty = _on_duty(vehicles, calendar, options, notes)
    is_depot = np.isin(np.arange(len(whole)), list(depots.reasons))
    kept = np.flatnonzero(_kept(whole, calendar, options) | is_depot).tolist()
    vehicles = vehicles.only(on_duty)
    about_days = calendar.settle(whole.only(kept), is_depot[kept], vehicles)
    about_notes = cancelling_notes(whole.only(kept), options)
    ask([*doubts, *about_columns, *about_notes, *depots.doubts, *about_days])
    if left_out := len(whole) - len(kept):
        if is_depot[kept].all():
            raise whole.table.error(None, f"none of its stops is kept by {_choosers(options)}.")
        notes.append(f"{counted(left_out, 'row')} of the stops left out by {_choosers(options)}")

    table = depots.with_added_rows()
    kept += range(len(whole), len(table))
    lines = (whole if table is whole.table else whole.over(table)).only(kept)
    _refuse_failed_formulas(lines, vehicles)
    line_of = {row: line for line, row in enumerate(kept) if row in depots.reasons}
    visits = find_visits(lines, layout.coordinates, set(line_of.values()))
    notes += [*_about_visits(lines, visits, roles.loads.found), *times_in_notes(lines)]
    stop_of = {row: int(visits.of_line[line]) for row, line in line_of.items()}
    return Rows(
        whole=whole,
        lines=lines,
        stops=merged_sheet(lines, visits, roles.loads.found),
        visits=visits,
        origins=[kept[line] for line in visits.first_lines()],
        vehicles=vehicles,
        layout=layout._replace(label=whole.roles.get("label")),
        loads=roles.loads.found,
        depots={stop_of[row]: reason for row, reason in depots.reasons.items()},
        bases=_bases(depots, on_duty, stop_of),
        calendar=calendar,
        notes=notes,
    )


def _sheets(
    tables: Tables, options: FleetOptions, notes: list[str]
) -> tuple[Sheet, Sheet, Layout, range, list[Doubt]]:
    """Both sheets, where the coordinates are, and the rows that came from a sheet of depots."""
    stops, vehicles = _with_own_roles(tables.stops, tables.vehicles, options)
    layout, doubts = Layout([], False), list[Doubt]()
    if tables.costs is None:
        stops, layout, doubts = _placed(stops, tables.places, options)
    stops = _without_totals(stops, layout.coordinates, notes)
    size = len(stops)
    if tables.depots is not None and layout.coordinates:
        stops = with_depots(stops, layout, tables.depots)
    faults = Faults(_MOST_FAULTS)
    sheets = (
        Sheet("stops", stops, faults),
        Sheet("vehicles", _without_totals(vehicles, [], notes), faults),
    )
    for sheet in sheets:
        sheet.decimal_mark = (
            shown_decimal_mark(stops) if sheet.table.delimiter == stops.delimiter else None
        )
    return *sheets, layout, range(size, len(stops)), doubts


def _bases(depots: Depots, vehicles: list[int], stop_of: Mapping[int, int]) -> Bases:
    def stops(rows: list[int | None]) -> list[int | None]:
        return [None if (row := rows[each]) is None else stop_of[row] for each in vehicles]

    reloads = [tuple(stop_of[row] for row in depots.reloads[each]) for each in vehicles]
    return Bases(stops(depots.starts), stops(depots.ends), reloads)


def _about_visits(lines: Sheet, visits: Visits, loads: list[Load]) -> list[str]:
    if not visits.merged:
        return []
    count = sum(map(len, visits.merged.values()))
    note = f"{count:,} lines of the same orders make {counted(len(visits.merged), 'visit')}"
    totals = count_totals_once(lines, visits, loads)
    return [
        note,
        *(f"{title} is the same on an order's lines, and counts once" for title in totals),
    ]


def _with_own_roles(stops: Table, vehicles: Table, options: FleetOptions) -> tuple[Table, Table]:
    """A column that both have takes a role only on the sheet that knows it, unless neither does."""
    tables = {"stops": stops, "vehicles": vehicles}
    roles: dict[str, dict[str, str]] = {"stops": {}, "vehicles": {}}
    for option, names in (("--role", options.roles), ("--where", options.kept_cells)):
        missing = [
            name
            for name in names
            if name != EVERY_OTHER
            and not any(t.columns_called(for_sheet(s, name)) for s, t in tables.items())
        ]
        check_columns(option, missing, [stops, vehicles])
    for name, role in options.roles.items():
        having = [s for s, table in tables.items() if table.columns_called(for_sheet(s, name))]
        for subject in [s for s in having if role_by_name(s, role.partition(":")[0])] or having:
            roles[subject][for_sheet(subject, name)] = role
    return replace(stops, roles=roles["stops"]), replace(vehicles, roles=roles["vehicles"])


def _placed(
    table: Table, places: object, options: FleetOptions
) -> tuple[Table, Layout, list[Doubt]]:
    """With the coordinates of --places, or with a guess at which columns hold them."""
    table, given = table.named_by(split_columns(options.columns))
    if places is not None:
        table = with_places(table, places, with_rules=True)
    elif not given:
        table = with_a_row_for_each_end(table)
    needs_some = not options.matrices
    is_unnamed = table.header and len(given) < 2 and not coordinates.has_named_coordinates(table)
    if not (needs_some and is_unnamed and (degrees := coordinates.likely_degrees(table))):
        layout = layout_of(table, own_format(options), given, needs_some)
        return table, layout, _unsaid_degrees(table, layout, options) if needs_some else []
    layout = Layout(degrees, True, table.choose(given)[0] if given else None)
    names = list(map(table.column_name, degrees))
    both = " and ".join(map(shown, names))
    message = f"no columns are called latitude and longitude. They may be {both}."
    guesses = [
        Setting("role", f"{name}={axis}")
        for name, axis in zip(names, ("latitude", "longitude"), strict=True)
    ]
    return table, layout, [Doubt(str(table.error(None, message)), guesses)]


def _unsaid_degrees(table: Table, layout: Layout, options: FleetOptions) -> list[Doubt]:
    """Degrees that are read as x and y would make a town a few metres wide."""
    is_flat = table.matches(coordinates.X) and not coordinates.is_one_region(table, layout)
    is_said = layout.geographic or options.format or options.unit or is_flat
    if is_said or not table.header or {*layout.coordinates} != {*coordinates.likely_degrees(table)}:
        return []
    message = "its coordinates look like degrees. If they are x and y, give --format points."
    return [Doubt(str(table.error(None, message)), [Setting("format", "latlon")])]


def _without_totals(table: Table, places: list[int], notes: list[str]) -> Table:
    kept = without_totals(table, places) if table.header else table
    if skipped := sorted({*table.lines} - {*kept.lines}) if kept is not table else []:
        notes.append(
            f"{table.path.name}: the total in row {', '.join(map(str, skipped[:5]))} is skipped"
        )
    return kept


def _with_every_label(stops: Sheet) -> Sheet:
    """A depot has no order's number, so it goes by its name."""
    label, table = stops.roles.get("label"), stops.table
    empty = [] if label is None else stops.distinct_in(label).rows_where(lambda cell: not cell)
    names = [
        c
        for c in sorted(stops.notes)
        if stops.concepts(c) & {"name", "customer", "stop"} and c in table.text_columns()
    ]
    if label is None or not (empty and names):
        return stops
    rows = list(map(table.row, range(len(table))))
    for row in empty:
        rows[row][label] = next(filter(None, (stops.column(column)[row] for column in names)), "")
    return stops.over(table.with_rows(rows, table.lines))


def _kept(sheet: Sheet, calendar: Calendar, options: FleetOptions) -> Bools:
    cells = {for_sheet(sheet.subject, name): each for name, each in options.kept_cells.items()}
    return rows_kept(sheet.table, cells) & calendar.keeps(sheet)


def _on_duty(
    vehicles: Sheet, calendar: Calendar, options: FleetOptions, notes: list[str]
) -> list[int]:
    kept = _kept(vehicles, calendar, options) & (np.array(counts_of(vehicles)) > 0)
    if not kept.any():
        way_out = "Give one a shift on that date."
        if calendar.keeps(vehicles).any():
            way_out = "A column of the stops alone is written stops.COLUMN."
        message = f"none of its vehicles is kept by {_choosers(options)}. {way_out}"
        raise vehicles.table.error(None, message)
    off = [row for row in days_off(vehicles, options.shift is not None) if kept[row]]
    if off:
        names = dict.fromkeys(
            (vehicles.cells("name")[row] or f"row {vehicles.table.lines[row]}")
            + (f" on {date}" if (date := vehicles.cells("date")[row]) else "")
            for row in off
        )
        notes.append(
            f"off duty, with no shift: {', '.join(list(names)[:8])}{', ...' * (len(names) > 8)}"
        )
        kept[off] = False
    if not kept.any():
        raise InputError(f"{vehicles.table.path}: no vehicle is on duty. Give one a shift.")
    return list(np.flatnonzero(kept).tolist())


def _choosers(options: FleetOptions) -> str:
    given = (name for name in ("where", "date", "days") if getattr(options, name) is not None)
    return " and ".join(f"--{name}" for name in given)


def _refuse_failed_formulas(*sheets: Sheet) -> None:
    for sheet in sheets:
        for role, column in sheet.roles.items():
            if role in ("label", "name", WHERE) or not re.search(
                "[#=]|Err", "".join(sheet.texts(column))
            ):
                continue
            for row in sheet.distinct(role).rows_where(failed_formula):
                cell = sheet.cells(role)[row]
                sheet.fault(row, f"{sheet.title(role)} is {shown(cell)}, {failed_formula(cell)}")
