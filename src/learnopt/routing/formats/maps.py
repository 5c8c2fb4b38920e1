"""The points of a GeoJSON or GPX file as a table of stops, with their properties as columns."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np

from learnopt.core.errors import InputError
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.grids import Column
from learnopt.io.tables.names import name_key
from learnopt.io.tables.reader import check_size, table_of_columns
from learnopt.io.tables.table import Table
from learnopt.io.text import shown
from learnopt.routing.formats.coordinates import LATITUDE, LONGITUDE

_GEOJSON_TYPES = ("FeatureCollection", "Feature", "MultiPoint", "Point")
_LINES = ("LineString", "MultiLineString")

_Place = tuple[int, object, object, dict[str, Any]]
"""Its number in the file from 1, its latitude and longitude, and its properties."""


def is_geojson(document: Any) -> bool:
    return isinstance(document, dict) and document.get("type") in _GEOJSON_TYPES


def geojson_table(path: Path, document: Any) -> Table:
    """Lines are left out, such as the route in a file that --output wrote."""
    places: list[_Place] = []
    try:
        crs = json.dumps(document.get("crs") or "CRS84")
        if not any(name in crs for name in ("CRS84", "4326", "4258", "4269")):
            raise InputError(f"{path}: its crs is not in degrees. Export it as WGS 84 (EPSG:4326).")
        for number, feature in enumerate(document.get("features", [document]), 1):
            geometry = feature.get("geometry", feature) or {}
            kind, coordinates = geometry.get("type", "empty"), geometry.get("coordinates", ())
            if kind in _LINES:
                continue
            if kind not in ("Point", "MultiPoint"):
                raise InputError(
                    f"{path}, feature {number}: its geometry is {shown(kind)}, and a stop is a "
                    "Point. Give it a point, or delete it."
                )
            named = {"id": feature["id"]} if "id" in feature else {}
            properties = named | (feature.get("properties") or {})
            for lon, lat, *_ in [coordinates] if kind == "Point" else coordinates:
                places.append((number, lat, lon, properties))
    except InputError:
        raise
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"{path}: this is not valid GeoJSON. Export it again.") from None
    return _table(path, places)


def parse_gpx(path: Path, text: str) -> Any:
    """The root element."""
    from xml.etree import ElementTree

    if "<!DOCTYPE" in text:
        raise InputError(f"{path}: a GPX file has no DOCTYPE. Remove it, or export the file again.")
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not valid GPX, or truncated: {error}.") from None


def gpx_table(path: Path, text: str) -> Table:
    """The waypoints, and any other points of routes. A track is no list of stops."""
    root = parse_gpx(path, text)
    points, on_routes = root.findall("{*}wpt"), root.findall("{*}rte/{*}rtept")
    listed = {(point.get("lat"), point.get("lon")) for point in points if on_routes}
    has_waypoints = bool(points)
    for point in on_routes:
        # Beside waypoints, a point with no name only shapes the route.
        is_stop = not has_waypoints or point.findtext("{*}name")
        if is_stop and (where := (point.get("lat"), point.get("lon"))) not in listed:
            listed.add(where)
            points.append(point)
    places: list[_Place] = [
        (number, point.get("lat"), point.get("lon"), _texts_of(point.iter()))
        for number, point in enumerate(points, 1)
    ]
    return _table(path, places)


def _texts_of(elements: Iterable[Any]) -> dict[str, Any]:
    return {e.tag.rpartition("}")[2]: e.text for e in elements if e.text and e.text.strip()}


def _table(path: Path, places: list[_Place]) -> Table:
    if not places:
        raise InputError(f"{path}: it has no points. Lines and tracks are not read as stops.")
    numbers, latitudes, longitudes, properties = zip(*places, strict=True)
    keys = dict.fromkeys(chain.from_iterable(properties))
    names = [key for key in keys if name_key(key) not in LATITUDE + LONGITUDE]
    header = [*(str(cell_of(name)) for name in names), "latitude", "longitude"]
    check_size(path, np.full(len(places) + 1, len(header)), [-1, *numbers])
    columns = [list(map(dict.get, properties, repeat(name))) for name in names]
    return table_of_columns(
        path, header, list(map(_column, [*columns, latitudes, longitudes])), numbers
    )


def _column(values: Sequence[object]) -> Column:
    return Column(list(map(_flat, values)) if {list, dict} & set(map(type, values)) else values)


def _flat(value: object) -> object:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value
