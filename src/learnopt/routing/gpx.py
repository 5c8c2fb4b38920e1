"""Routes and single places as GPX 1.1."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from learnopt.core.arrays import Floats
from learnopt.io.text import printable

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" creator="learnopt" xmlns="http://www.topografix.com/GPX/1/1">
"""
_ROADS_CREDIT = """  <metadata>
    <copyright author="OpenStreetMap contributors">
      <license>https://www.openstreetmap.org/copyright</license>
    </copyright>
  </metadata>
"""


class Waypoint(NamedTuple):
    latitude: float
    longitude: float
    name: str
    description: str
    kind: str


def gpx_text(
    places: Iterable[Waypoint],
    routes: Iterable[tuple[str, Iterable[Waypoint]]],
    tracks: Sequence[tuple[str, Floats]] = (),
) -> str:
    """Each route and track has a name. A track is the latitudes and longitudes along roads."""
    lines = [_ROADS_CREDIT] if tracks else []
    lines += [_point("wpt", place, "  ") for place in places]
    for name, points in routes:
        lines += ["  <rte>\n", _element("name", name, "    ")]
        lines += [*(_point("rtept", point, "    ") for point in points), "  </rte>\n"]
    for name, latlon in tracks:
        lines += ["  <trk>\n", _element("name", name, "    "), "    <trkseg>\n"]
        lines += [f"      <trkpt {_place(*point)}/>\n" for point in latlon.tolist()]
        lines += ["    </trkseg>\n", "  </trk>\n"]
    return "".join([_HEAD, *lines, "</gpx>\n"])


def _place(latitude: float, longitude: float) -> str:
    # The schema has no exponents, and longitudes below 180.
    longitude = (round(longitude, 8) + 180) % 360 - 180
    lat, lon = (f"{angle:.8f}".rstrip("0").rstrip(".") for angle in (latitude, longitude))
    return f'lat="{lat}" lon="{lon}"'


def _point(tag: str, point: Waypoint, indent: str) -> str:
    texts = ("name", point.name), ("desc", point.description), ("type", point.kind)
    inside = "".join([_element(name, text, f"{indent}  ") for name, text in texts if text])
    place = _place(point.latitude, point.longitude)
    return f"{indent}<{tag} {place}>\n{inside}{indent}</{tag}>\n"


def _element(tag: str, text: str, indent: str) -> str:
    return f"{indent}<{tag}>{escape(printable(text), quote=False)}</{tag}>\n"
