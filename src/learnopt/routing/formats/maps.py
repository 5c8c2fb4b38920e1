"""The points of a GeoJSON or GPX file as a table of stops, with their properties as columns."""

import json
from collections.abc import Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple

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
_GPX_TEXTS = ("name", "desc", "cmt", "type")
_GPX_TAGS = (
    *_GPX_TEXTS,
    *("ele", "time", "magvar", "geoidheight", "src", "link", "url", "urlname", "sym", "fix"),
    *("sat", "hdop", "vdop", "pdop", "ageofdgpsdata", "dgpsid"),
)
_GPX_OTHERS = "gpx notes"
"""The column for what else GPX says of a point, such as its height and when it was recorded."""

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
    points = [_gpx_point(each) for each in root.findall("{*}wpt")]
    listed = {(point.place, name) for point in points for name in (point.name, None)}
    has_waypoints = bool(points)
    on_routes: dict[tuple[object, str | None], set[str]] = {}
    for route in root.findall("{*}rte"):
        steps = [_gpx_point(each) for each in route.findall("{*}rtept")]
        for point in steps:
            key = point.place, point.name
            # Beside waypoints, a point with no name only shapes the route.
            if key in listed or (has_waypoints and not point.name):
                continue
            earlier = on_routes.setdefault(key, set())
            # A route comes back to its depot. Any other point may be a second order there.
            is_an_end = key in ((end.place, end.name) for end in (steps[0], steps[-1]))
            if not earlier or not (is_an_end or repr(point.texts) in earlier):
                earlier.add(repr(point.texts))
                points.append(point)
    # One type for all says nothing of any point.
    if len({point.texts.get("type") for point in points}) == 1:
        for point in points:
            point.texts.pop("type", None)
    return _table(path, [(n, *point.written, point.texts) for n, point in enumerate(points, 1)])


class _GpxPoint(NamedTuple):
    written: tuple[str | None, str | None]
    """The latitude and longitude."""
    place: object
    """Equal for two ways to write the same coordinates."""
    name: str | None
    texts: dict[str, str]


def _gpx_point(element: Any) -> _GpxPoint:
    texts: dict[str, str] = {}
    others: list[str] = []
    extensions: dict[str, list[str]] = {}
    namespace = element.tag[: element.tag.rfind("}") + 1]
    for child in element:
        tag = _local_name(child)
        # GPX 1.0 has no `extensions`: a tag of another namespace stands in the point itself.
        if tag == "extensions" or child.tag != namespace + tag or tag not in _GPX_TAGS:
            for each in filter(_text_in, child.iter()):
                extensions.setdefault(_local_name(each), []).append(_text_in(each))
        elif tag in _GPX_TEXTS and _text_in(child):
            texts[tag] = _text_in(child)
        elif value := _text_in(child) or child.get("href"):
            others.append(f"{tag} {value}")
    for tag, values in extensions.items():
        if tag.lower() in texts:
            others.append(f"{tag} {', '.join(values)}")
        else:
            texts[tag] = ", ".join(values)
    if others:
        texts[_GPX_OTHERS] = "; ".join(others)
    written = element.get("lat"), element.get("lon")
    try:
        place: object = tuple(round(float(angle), 6) for angle in written)
    except (TypeError, ValueError):
        place = written
    return _GpxPoint(written, place, texts.get("name"), texts)


def _local_name(element: Any) -> str:
    return str(element.tag.rpartition("}")[2])


def _text_in(element: Any) -> str:
    return str(element.text or "").strip()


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
