"""Locations from a file or a frame, with the costs of --matrix if that is given."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from learnopt.core.errors import InputError, check_choice
from learnopt.core.options import refuse_others
from learnopt.io.json_text import parse_json
from learnopt.io.source import Source
from learnopt.io.tables.frames import numbering_of, table_of
from learnopt.io.tables.kinds import are_records, is_frame
from learnopt.io.tables.reader import table_of_records
from learnopt.io.tables.selection import rows_of, selected, with_roles
from learnopt.io.tables.table import Table
from learnopt.io.text import suffix_of
from learnopt.routing import checks
from learnopt.routing.formats import legs, maps, replies, stops, table_kind
from learnopt.routing.formats.beside import beside, numbered
from learnopt.routing.formats.matrix import (
    has_zeros_for_missing_legs,
    is_labelled_twice,
    parse_matrix,
)
from learnopt.routing.formats.places import with_places
from learnopt.routing.locations import MEASURES, Locations
from learnopt.routing.metrics import Metric
from learnopt.routing.options import COST_FORMATS, FORMATS, LocationOptions

_JSON = re.compile(r"\{|\[\s*\{")
_OF_GOOGLE = {
    *("originIndex", "destinationIndex", "condition", "status", "error", "distanceMeters"),
    *("duration", "staticDuration", "travelAdvisory", "fallbackInfo", "localizedValues"),
}
_STOP_OPTIONS = ("role", "where", "places")
_TABLE_OPTIONS = ("format", "columns", "sheet", "hidden_rows")

Content = Table | Locations
"""A table as `read_table` gives it, or what a file that is no table holds."""
TextReader = Callable[[Path, str, str | None], Content | None]
"""From a path, its text and its --format. None if the text is a plain table."""


def parse_text(path: Path, text: str, format: str | None) -> Content | None:
    """A routing service's reply, or the table of a GeoJSON or GPX file."""
    head = text[:4096].lstrip()
    suffix = suffix_of(path)
    is_gpx = suffix == ".gpx" or (head.startswith("<") and "<gpx" in head)
    if format == "gpx" or (format in (None, "latlon") and is_gpx):
        return maps.gpx_table(path, text)
    is_json = _JSON.match(head) or suffix in (".json", ".geojson")
    if format in ("osrm", "geojson") or (format in (None, "latlon") and is_json):
        document = parse_json(path, text)
        if format == "geojson" or (format != "osrm" and maps.is_geojson(document)):
            return maps.geojson_table(path, document)
        # Google's computeRouteMatrix is a list of records too, one for each leg.
        if format != "osrm" and are_records(document) and not document[0].keys() <= _OF_GOOGLE:
            return table_of_records(path, document)
        return replies.parse_reply(path, document)
    return None


def read_locations(
    source: Source, options: LocationOptions, text_reader: TextReader = parse_text
) -> Locations:
    """Stops, whose other columns are in their `source`. Without --cost, all `measures` are read."""
    return locations_in(source.path, content_of(source, options, text_reader), options, text_reader)


def locations_in(
    path: Path, content: Content, options: LocationOptions, text_reader: TextReader = parse_text
) -> Locations:
    if options.cost is not None:
        check_choice("--cost", options.cost, MEASURES)
    if options.matrices.keys() - {None}:
        raise InputError("--matrix NAME=FILE is for the profiles of a fleet's table of stops.")
    content = with_roles(content, options) if isinstance(content, Table) else content
    if options.matrix is None:
        return _parse(path, content, options)
    kind = own_format(options)
    if isinstance(content, Table) and not is_labelled_twice(content):
        table = content.with_header(table_kind.NAMES, options.columns)
        if options.where is not None:
            # A matrix that goes by order has a row for each stop, whether it is kept or not.
            with suppress(InputError):
                every = locations_in(path, content, replace(options, where=None), text_reader)
                return every.among(rows_of(every.source or table, options))
        places = _stops(table, kind, options, need_coordinates=False)
    else:
        places = _parse(path, content, replace(options, format=kind, matrix=None, cost=None))
    return with_matrix(places, path, options, text_reader)


def holds_stops(table: Table, options: LocationOptions) -> bool:
    """Whether `locations_in` would read a table as stops, and not as their costs."""
    if (kind := own_format(options)) is not None:
        return kind not in COST_FORMATS
    if options.matrix is not None:
        return not is_labelled_twice(table)
    return table_kind.kind_of(table, options.columns) == "stops"


def with_matrix(
    places: Locations, path: Path, options: LocationOptions, text_reader: TextReader = parse_text
) -> Locations:
    """The stops of `path`, with the costs of --matrix."""
    kind = own_format(options)
    if places.costs is not None:
        raise InputError(f"--matrix does not apply to {path}, which holds costs of its own.")
    other = matrix_path(options.matrix)
    reading = LocationOptions(format=None if kind else options.format, cost=options.cost)
    given = options.matrix
    size = places.size
    numbering = None
    if is_frame(given):
        held: Content = table_of(given, other)
        if numbering := numbering_of(given):
            size = len(given)
    elif isinstance(given, str | PathLike):
        held = content_of(Source(other), reading, text_reader)
    else:
        held = Locations(Metric.MATRIX, costs=checks.as_costs(given))
    matrix = _parse(other, held, reading, size)
    if matrix.costs is None:
        raise InputError(f"{other}: it holds stops, and --matrix needs a file of costs.")
    if numbering and matrix.labels is None:
        matrix = numbered(places, matrix, other, is_default=numbering == "default")
    return beside(places, matrix, other)


def matrix_path(matrix: object) -> Path:
    """What messages call the costs of --matrix."""
    if is_frame(matrix) or isinstance(matrix, np.ndarray | list):
        return Path("matrix")
    if not isinstance(matrix, str | PathLike):
        raise InputError(
            f"matrix= takes a path, a frame or an array, not a {type(matrix).__name__}."
        )
    return Path(matrix)


def content_of(
    source: Source, options: LocationOptions, text_reader: TextReader = parse_text
) -> Content:
    if source.text is None:
        return source.table
    content = text_reader(source.path, source.text, own_format(options))
    return source.table if content is None else content


def own_format(options: LocationOptions) -> str | None:
    """The main file's format: beside --matrix, a format of costs describes that file."""
    return None if options.matrix is not None and options.format in COST_FORMATS else options.format


def _parse(
    path: Path, content: Content, options: LocationOptions, size: int | None = None
) -> Locations:
    kind = options.format
    if isinstance(content, Locations):
        refuse_others(options, ("format", "cost") if content.measures else ("format",), str(path))
        return _with_cost(path, content, options.cost)
    if kind not in (None, *FORMATS) or kind == "osrm":
        raise InputError(f"--format {kind} does not apply to {path}, which is a table.")
    if size is None:
        found = kind or table_kind.kind_of(content, options.columns)
    else:
        found = kind or table_kind.kind_of_costs(content, size)
    if found == "matrix":
        matrix = parse_matrix(content, size, options.columns)
        if kind is None and has_zeros_for_missing_legs(np.asarray(matrix.costs)):
            raise InputError(
                f"{path}: its many zeros could be legs that are free, or that cannot be used. "
                "Give --format matrix if they are free, or else leave those cells empty."
            )
        allowed = (*_TABLE_OPTIONS, "cost") if matrix.measures else _TABLE_OPTIONS
        refuse_others(options, allowed, f"{path}, a matrix")
        return _with_cost(path, matrix, options.cost)
    table = content.with_header(table_kind.NAMES, options.columns)
    if found in ("legs", "edges"):
        refuse_others(options, (*_TABLE_OPTIONS, "cost"), f"{path}, a table of legs")
        return legs.parse_legs(table, kind, options.columns, options.cost)
    refuse_others(options, (*_TABLE_OPTIONS, *_STOP_OPTIONS), f"{path}, a table of stops")
    return _stops(table, kind, options, need_coordinates=True)


def _stops(
    table: Table, kind: str | None, options: LocationOptions, need_coordinates: bool
) -> Locations:
    table = selected(table, options, stops.ROLES)
    if options.places is not None:
        table = with_places(table, options.places)
    return stops.parse_stops(table, kind, options.columns, need_coordinates)


def _with_cost(path: Path, locations: Locations, cost: str | None) -> Locations:
    if cost is None:
        return locations
    if cost not in locations.measures:
        way_out = f"Fetch them too, or leave out --cost. {replies.BOTH_FROM_OSRM}"
        raise InputError(f"{path}: it has no {cost}s. {way_out}")
    return locations.with_cost(cost)
