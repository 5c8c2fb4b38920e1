"""Stops and routes as GeoJSON features (RFC 7946), from rows of latitude and longitude."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, repeat
from typing import Any

from learnopt.core.arrays import Floats
from learnopt.routing.locations import Locations

Feature = dict[str, Any]
ROADS_CREDIT = "© OpenStreetMap contributors, https://www.openstreetmap.org/copyright"
"""The `attribution` of a line that follows roads."""


def point_features(latlon: Floats, properties: Iterable[Mapping[str, Any]]) -> list[Feature]:
    return list(map(_feature, repeat("Point"), _positions(latlon), properties))


def route_feature(
    locations: Locations,
    stops: Sequence[int],
    properties: Mapping[str, Any],
    profile: str | None = None,
) -> Feature:
    """The line through these stops, along the roads if the legs follow them."""
    credit = {} if locations.roads is None else {"attribution": ROADS_CREDIT}
    return line_feature(locations.line_through(stops, profile), {**properties, **credit})


def line_feature(latlon: Floats, properties: Mapping[str, Any]) -> Feature:
    """Each leg goes the short way round. A line is cut where it crosses the date line."""
    positions = _positions(latlon)
    parts = [[positions[0]]]
    for (_, y0), (x1, y1) in pairwise(positions if len(positions) > 1 else positions * 2):
        x0 = parts[-1][-1][0]
        if abs(x1 - x0) <= 180:
            parts[-1].append([x1, y1])
        elif abs(x1) == 180:
            parts[-1].append([-x1, y1])
        else:
            edge = 180.0 if x0 > 0 else -180.0
            y = y0 + (y1 - y0) * (edge - x0) / (x1 + 2 * edge - x0)
            if x0 != edge:
                parts[-1].append([edge, y])
            parts.append([[-edge, y], [x1, y1]])
    parts = [part for part in parts if len(part) > 1]
    if len(parts) == 1:
        return _feature("LineString", parts[0], properties)
    return _feature("MultiLineString", parts, properties)


def _positions(latlon: Floats) -> list[list[float]]:
    positions = latlon[:, ::-1].copy()
    positions[positions[:, 0] > 180, 0] -= 360
    return list(positions.tolist())


def _feature(kind: str, coordinates: object, properties: Mapping[str, Any]) -> Feature:
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}
