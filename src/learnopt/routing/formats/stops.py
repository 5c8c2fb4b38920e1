"""Tables of stops: x and y, or latitude and longitude."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.io.tables.faults import refuse_all
from learnopt.io.tables.names import split_columns
from learnopt.io.tables.selection import roles_by_name, without_totals
from learnopt.io.tables.table import LABEL_NAMES, Table
from learnopt.io.text import stem_of
from learnopt.routing import checks
from learnopt.routing.formats.coordinates import (
    LATITUDE,
    LONGITUDE,
    Layout,
    X,
    Y,
    chosen_layout,
    found_layout,
    has_named_coordinates,
    read_points,
)
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric, distances

LABELS = ("stop", "node", "code")
NAMES = (*LATITUDE, *LONGITUDE, *X, *Y, *LABEL_NAMES, *LABELS)
ROLES = ("label", "name", "latitude", "lat", "longitude", "lon", "x", "y", "z", "note")
"""Those that --role may give the columns of a tour."""
_OPEN_SEA_KM = 200
"""No land is within 500 km of latitude 0, longitude 0."""


def parse_stops(
    table: Table,
    kind: str | None,
    columns: str | Sequence[str] | None,
    need_coordinates: bool = True,
) -> Locations:
    """`table` is past `with_header`, and `kind` is `points`, `latlon` or None.

    Stops that have no coordinates, and need none, get points of shape (stops, 0).
    """
    table, given = table.named_by(split_columns(columns))
    layout = layout_of(table, kind, given, need_coordinates)
    table = without_totals(table, layout.coordinates)
    if layout.label is None:
        layout = layout._replace(label=table.label_column(layout.coordinates, LABELS))
    is_unsaid = table.header is None and kind is None and len(given) < 2
    return stops_at(table, layout, need_coordinates, is_unsaid)


def layout_of(table: Table, kind: str | None, given: list[str], need_coordinates: bool) -> Layout:
    """It has a label only if --columns, which is `given`, names one."""
    chosen = table.choose(given)
    if (layout := chosen_layout(table, chosen, kind)) is not None:
        return layout
    has_some = kind or table.header is None or has_named_coordinates(table)
    layout = found_layout(table, kind) if need_coordinates or has_some else Layout([], False)
    return layout._replace(label=chosen[0]) if chosen else layout


def stops_at(table: Table, layout: Layout, need_coordinates: bool, is_unsaid: bool) -> Locations:
    """With `is_unsaid`, nothing has said whether the coordinates are degrees."""
    checks.check_size(len(table), table.path)
    points = read_points(table, layout)
    checks.check_points(points, table.place_error)
    labels = None if layout.label is None else table.column(layout.label)
    if layout.geographic:
        checks.check_degrees(points, table.place_error)
    if need_coordinates:
        if is_unsaid and not layout.geographic and _could_be_degrees(points):
            raise table.error(
                None,
                "it has no header, and its numbers could be degrees or flat x and y. Give --format "
                "latlon for latitude and then longitude, or --format points, or add a header.",
            )
        _refuse_failed_geocodes(table, points, layout.geographic)
    if table.header is None:
        table = _under_roles(table, layout)
    stops = Locations(
        Metric.EXACT,
        points,
        labels=labels,
        name=stem_of(table.path),
        source=table,
        columns={"stops": roles_by_name(table, layout.roles())},
    )
    return replace(stops, metric=Metric.GREAT_CIRCLE, unit="km") if layout.geographic else stops


def _could_be_degrees(points: Floats) -> bool:
    """Whole numbers, and points in the unit square, are not how places are written."""
    smaller, larger = sorted(np.abs(points).max(axis=0))
    return bool(
        smaller <= 90 and 1 < larger <= 180 and 2 * np.count_nonzero(points % 1) > points.size
    )


def _refuse_failed_geocodes(table: Table, points: Floats, geographic: bool) -> None:
    """Geocoders give 0, 0 for an address that they cannot find."""
    if points.all():
        return
    at_origin = ~points.any(axis=1)
    others = points[~at_origin]
    if not at_origin.any() or not len(others):
        return
    nearest = distances(
        Metric.GREAT_CIRCLE if geographic else Metric.EXACT, others, 0 * others
    ).min()
    if geographic:
        is_far = nearest > _OPEN_SEA_KM and (others % 1).any()
    else:
        # A depot at the origin is usual, so only the millions of a map's grid count as far.
        is_far = len(others) > 2 and nearest > max(1e5, 5 * np.ptp(others, axis=0).max())
    refuse_all(
        table.place_error(
            row,
            "this stop is at exactly 0, 0, far from all others, as when an address was not "
            "found. Correct it or delete the row. If it is right, write 0.0001.",
        )
        for row in np.flatnonzero(at_origin & is_far).tolist()
    )


def _under_roles(table: Table, layout: Layout) -> Table:
    """A header for the output, under which it reads back the same."""
    roles = {c: "name" if role == "label" else role for c, role in layout.roles().items()}
    return table.under([roles.get(c, table.column_name(c)) for c in range(table.width)])
