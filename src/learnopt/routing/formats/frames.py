"""A frame that the caller says is stops or a matrix."""

from typing import Any

from learnopt.io.tables.frames import is_bare, table_of
from learnopt.io.tables.kinds import is_frame
from learnopt.routing.formats import coordinates, stops, table_kind
from learnopt.routing.formats.matrix import parse_matrix
from learnopt.routing.locations import Locations


def named_locations(given: Any, kind: str) -> Locations | None:
    """By label and column name, as `points`, `latlon` or `matrix`. None if only order tells."""
    if not is_frame(given) or is_bare(given):
        return None
    if kind == "matrix":
        return parse_matrix(table_of(given), len(given))
    table = table_of(given).with_header(table_kind.NAMES)
    return (
        stops.parse_stops(table, kind, None) if coordinates.has_named_coordinates(table) else None
    )
