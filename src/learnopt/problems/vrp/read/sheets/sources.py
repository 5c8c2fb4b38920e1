"""Where the two tables are: in files, in sheets of a workbook, in frames, or in an option."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from learnopt.core.errors import InputError
from learnopt.io.source import Source
from learnopt.io.tables.frames import table_of
from learnopt.io.tables.kinds import are_records, is_frame
from learnopt.io.tables.names import name_key
from learnopt.io.tables.reader import read_sheets, read_table, table_of_records
from learnopt.io.tables.selection import with_roles
from learnopt.io.tables.table import SAMPLE_ROWS, Table
from learnopt.io.tables.vocabulary.roles import role_names
from learnopt.io.tables.vocabulary.words import concepts_in, spellings
from learnopt.io.text import shown
from learnopt.problems.vrp.model.validity import MAX_STOPS
from learnopt.problems.vrp.options import FleetOptions
from learnopt.problems.vrp.read.formats.recognise import vehicles_sheets, visible_sheets
from learnopt.problems.vrp.read.sheets.earlier_plan import (
    is_plan_workbook,
    stops_of_table,
    stops_of_workbook,
)
from learnopt.routing.formats.coordinates import has_named_coordinates
from learnopt.routing.formats.read import Content, content_of, holds_stops, locations_in
from learnopt.routing.formats.stops import NAMES
from learnopt.routing.locations import Locations
from learnopt.routing.options import LocationOptions

_OF_STOPS = frozenset({"stop", "order", "delivery", "job", "pickup"})
_VEHICLES = Path("vehicles")
"""What messages call a frame or a list of them."""


class Tables(NamedTuple):
    """Each is past `with_header`."""

    stops: Table
    vehicles: Table
    costs: Locations | None = None
    """For a file that holds only costs. Its stops are then rows with no cells."""
    places: object = None
    """Those of --places, or a sheet of the workbook that has the coordinates."""
    depots: Table | None = None
    unread: Sequence[str] = ()
    """The workbook's other sheets."""


def tables_of(source: Source, options: FleetOptions) -> Tables:
    stops = _stops_table(source, options)
    if isinstance(stops, Locations):
        empty = replace(Table.of_cells(source.path, [], [[""]] * stops.size), delimiter=None)
        tables = Tables(empty, vehicles_table(source, options), stops)
    else:
        tables = Tables(stops, vehicles_table(source, options), places=options.places)
    if (size := len(tables.stops)) > MAX_STOPS:
        raise tables.stops.error(None, f"{size:,} stops are over a fleet's limit of {MAX_STOPS:,}.")
    return _with_other_sheets(tables, source.path, options) if tables.stops.sheet else tables


def _with_other_sheets(tables: Tables, path: Path, options: FleetOptions) -> Tables:
    """A workbook may have its depots on a sheet, and its customers' coordinates on another."""
    used = {tables.stops.sheet, tables.vehicles.sheet if tables.vehicles.path == path else None}
    others = [name for name in visible_sheets(path) if name not in used]
    sheets = (
        {name: table for name, table in read_sheets(path).items() if name in others}
        if others
        else {}
    )
    placed = {name: table for name in sheets if (table := _if_placed(sheets[name], name))}
    depots = next((name for name in placed if "depot" in concepts_in(name)), None)
    candidates = [name for name in placed if name != depots]
    places = next((name for name in candidates if name == str(options.places)), None)
    needs_places = not (has_named_coordinates(tables.stops) or options.matrices or options.columns)
    if options.places is None and needs_places and len(candidates) == 1:
        places = candidates[0]
    return tables._replace(
        places=options.places if places is None else placed[places],
        depots=None if depots is None else placed[depots],
        unread=[name for name in sheets if name not in (depots, places)],
    )


def _if_placed(raw: Table, name: str) -> Table | None:
    """With its header, if it has coordinates."""
    try:
        table = replace(raw, sheet=name).with_header(NAMES)
    except InputError:
        return None
    return table if has_named_coordinates(table) else None


def _stops_table(source: Source, options: FleetOptions) -> Table | Locations:
    content, matrix = _stops_content(source, options), next(iter(options.matrices.values()), None)
    reading = replace(LocationOptions.among(options), cost=None, matrix=matrix)
    if isinstance(content, Table):
        content = with_roles(stops_of_table(content), options)
        if options.places is not None or holds_stops(content, reading):
            usual = spellings("name", "order", "customer", "address", "demand", "weight", "kg")
            names = {*NAMES, *map(name_key, role_names("stops")), *usual}
            return content.with_header(names, options.columns)
    reading = replace(reading, sheet=None, hidden_rows=None, role=None, where=None)
    return locations_in(source.path, content, reading)


def _header_row(vehicles: Table) -> int:
    """The first that is about as full as any. Its words do not tell it from `Van, Driver A`."""
    rows = map(vehicles.cells, range(min(len(vehicles), SAMPLE_ROWS)))
    counts = [len({*cells} - {""}) for cells in rows]
    return next(row for row, count in enumerate(counts) if count > 0.6 * max(counts))


def _stops_content(source: Source, options: FleetOptions) -> Content:
    names = visible_sheets(source.path) if source.is_file else []
    if len(names) < 2:
        return content_of(source, options)
    if options.sheet is None and is_plan_workbook(names):
        return stops_of_workbook(read_sheets(source.path))
    return _sheet(source.path, options.sheet or _stops_sheet(source.path, names, options), options)


def vehicles_table(source: Source, options: FleetOptions) -> Table:
    """With its header."""
    given = options.vehicles
    if (count := options.vehicle_count) is not None:
        return Table.of_cells(Path("--vehicles"), ["count"], [[str(count)]])
    if given is None and len(visible_sheets(source.path)) < 2:
        raise InputError(f"{source.path}: a fleet needs vehicles. Give their number, or a table.")
    if is_frame(given):
        table = table_of(given, _VEHICLES)
    elif given is None or isinstance(given, str | PathLike):
        table = _from_file(source, options)
    elif are_records(given):
        table = table_of_records(_VEHICLES, given)
    else:
        raise InputError("vehicles= takes a number, a path, a frame or a list of dicts.")
    table = table.below(_header_row(table)).with_header(())
    if table.header is None:
        raise table.error(None, "the vehicles need a header, such as name, capacity, shift.")
    return table


def _from_file(source: Source, options: FleetOptions) -> Table:
    path, wanted = source.path, None
    if options.vehicles is not None:
        own, key = visible_sheets(path) if source.is_file else [], name_key(str(options.vehicles))
        if key in map(name_key, own) and not Path(options.vehicles).is_file():
            wanted = key
        else:
            path = Path(options.vehicles)
    names = visible_sheets(path)
    named = [name for name in names if name_key(name) == wanted] or vehicles_sheets(names)
    if wanted is None and len(named) > 1:
        way_out = "Choose with --vehicles" if path == source.path else "Call it vehicles"
        choices = ", ".join(map(shown, named))
        raise InputError(f"{path}: which sheet holds the vehicles, of {choices}? {way_out}.")
    if named:
        return _sheet(path, named[0], options)
    if len(names) > 1 and len(sheets := read_sheets(path)) > 1:
        # Whatever it is called, it is the one table that is neither the stops nor a list of places.
        stops = (
            (options.sheet or _stops_sheet(path, names, options)) if path == source.path else None
        )
        tables = [name for name, table in sheets.items() if name != stops and table.width > 1]
        unplaced = [name for name in tables if not _if_placed(sheets[name], name)]
        if len(found := unplaced or tables) == 1:
            return _sheet(path, found[0], options)
        way_out = "Choose with --vehicles SHEET" if stops else "Call it vehicles"
        choices = ", ".join(map(shown, found or sheets))
        raise InputError(f"{path}: which sheet holds the vehicles, of {choices}? {way_out}.")
    return read_table(path, None, options.hidden_rows if names else None)


def _stops_sheet(path: Path, names: list[str], options: FleetOptions) -> str:
    taken = [
        *map(name_key, vehicles_sheets(names)),
        name_key(options.vehicles) if isinstance(options.vehicles, str) else "",
    ]
    others = [name for name in names if name_key(name) not in taken]
    others = [name for name in others if "depot" not in concepts_in(name)] or others
    found = [name for name in others if concepts_in(name) & _OF_STOPS] or others
    if len(found) > 1:
        sheets = read_sheets(path)
        found = [name for name in found if name in sheets]
        placed = [name for name in found if _if_placed(sheets[name], name)]
        found = placed or [name for name in found if sheets[name].numeric_columns()] or found
    if len(found) != 1:
        choices = ", ".join(map(shown, found or names))
        raise InputError(f"{path}: which sheet holds the stops? Choose with --sheet: {choices}.")
    return found[0]


def _sheet(path: Path, name: str, options: FleetOptions) -> Table:
    return replace(read_table(path, name, options.hidden_rows), sheet=name)
