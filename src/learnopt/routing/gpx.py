"""Routes and single places as GPX 1.1."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from learnopt.io.text import printable

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" creator="learnopt" xmlns="http://www.topografix.com/GPX/1/1">
"""


class Waypoint(NamedTuple):
    latitude: float
    longitude: float
    name: str
    description: str
    kind: str


def gpx_text(places: Iterable[Waypoint], routes: Iterable[tuple[str, Iterable[Waypoint]]]) -> str:
    """Each route has a name."""
    lines = [_point("wpt", place, "  ") for place in places]
    for name, points in routes:
        lines += ["  <rte>\n", _element("name", name, "    ")]
        lines += [*(_point("rtept", point, "    ") for point in points), "  </rte>\n"]
    return "".join([_HEAD, *lines, "</gpx>\n"])


def _point(tag: str, point: Waypoint, indent: str) -> str:
    # The schema has no exponents, and longitudes below 180.
    longitude = (round(point.longitude, 8) + 180) % 360 - 180
    lat, lon = (f"{angle:.8f}".rstrip("0").rstrip(".") for angle in (point.latitude, longitude))
    texts = ("name", point.name), ("desc", point.description), ("type", point.kind)
    inside = "".join([_element(name, text, f"{indent}  ") for name, text in texts if text])
    return f'{indent}<{tag} lat="{lat}" lon="{lon}">\n{inside}{indent}</{tag}>\n'


def _element(tag: str, text: str, indent: str) -> str:
    return f"{indent}<{tag}>{escape(printable(text), quote=False)}</{tag}>\n"
