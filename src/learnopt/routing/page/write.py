"""Writing a page. Its text is plain HTML, since a phone's preview of a file runs no script.

Only the map is drawn in the browser, by Leaflet, which needs no WebGL.
"""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np

from learnopt.core.errors import InputError
from learnopt.io.files import replacing
from learnopt.io.text import counted, printable
from learnopt.routing.drawing import flat_positions, route_colour
from learnopt.routing.locations import Locations
from learnopt.routing.page.content import Activity, Page, Sheet
from learnopt.routing.page.roads import roads_data

MAX_STOPS = 50_000
_DIRECTIONS = "https://www.google.com/maps/dir/?api=1&destination="
_STOPS_A_LINK = 4
"""On a phone's browser, Google Maps takes three waypoints and a destination."""
_WIDEST_COLUMN = 24
_MOST_LINES_AT_ONCE = 500
"""Of a larger plan, the browser builds each sheet and timeline only when it is needed."""
_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")


class _ReasonGroup(NamedTuple):
    """Stops that are left out for reasons that differ at most in their figures."""

    reason: str
    stops: list[tuple[int, str]]


def is_page(path: Path) -> bool:
    return path.suffix.lower() == ".html"


def check_page(locations: Locations) -> None:
    if locations.size > MAX_STOPS:
        raise InputError(
            f"A page holds up to {MAX_STOPS:,} stops, and {locations.name} has "
            f"{locations.size:,}. Give --plot a .png file."
        )


def write_page(page: Page, path: Path) -> None:
    from jinja2 import Environment, StrictUndefined

    check_page(page.locations)
    own = files(__package__)
    leaflet = files("xstatic.pkg.leaflet") / "data"
    scripts, styles = [own / "lines.js", own / "search.js", own / "page.js"], [own / "page.css"]
    if has_map := page.locations.points is not None:
        drawing = [own / name for name in ("sites.js", "roads.js", "map.js", "sketch.js")]
        scripts = [leaflet / "leaflet.js", *drawing, *scripts]
        styles = [leaflet / "leaflet.css", *styles]
    script = "\n".join(file.read_text("utf-8") for file in scripts)
    script = script.replace("//# sourceMappingURL=", "// ")
    places = _places(page.locations)
    environment = Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    text = environment.from_string((own / "page.html").read_text("utf-8")).render(
        page=page,
        is_large=sum(len(sheet.lines) for sheet in page.sheets) > _MOST_LINES_AT_ONCE,
        title=printable(page.locations.name),
        labels=page.locations.labels_of(range(page.locations.size)),
        style="\n".join(file.read_text("utf-8") for file in styles),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        map=_map_data(page) if has_map else None,
        colour=route_colour,
        stops=lambda count: counted(count, "stop"),
        reason_groups=_reason_groups,
        late=[(sheet, line) for sheet in page.sheets for line in sheet.lines if line.late],
        dates=sorted({sheet.date for sheet in page.sheets if sheet.date}),
        activities=_activities(page),
        split_columns=_split_columns,
        directions=_DIRECTIONS,
        places=places,
        stages=lambda sheet: _stages(sheet, places),
    )
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8", errors="replace", newline="\n")


def _activities(page: Page) -> list[Activity]:
    """Those that the timeline has, for its legend."""
    used = {period.activity for sheet in page.sheets for period, _ in sheet.periods}
    return [activity for activity in get_args(Activity) if activity in used]


def _reason_groups(unserved: Sequence[tuple[int, str]]) -> list[_ReasonGroup]:
    by_wording: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for stop, reason in unserved:
        by_wording[_FIGURE.sub("…", reason)].append((stop, reason))
    groups = []
    for wording, stops in by_wording.items():
        reasons = {reason for _, reason in stops}
        groups.append(_ReasonGroup(reasons.pop() if len(reasons) == 1 else wording, stops))
    return groups


def _split_columns(sheet: Sheet) -> tuple[list[int], list[int]]:
    """The filled columns that fit in the table, and those that go on the row of details."""
    columns = zip(*(line.cells for line in sheet.lines), strict=True)
    widths = [max(map(len, cells)) for cells in columns]
    narrow = [column for column, width in enumerate(widths) if 0 < width <= _WIDEST_COLUMN]
    wide = [column for column, width in enumerate(widths) if width > _WIDEST_COLUMN]
    return narrow, wide


def _places(locations: Locations) -> list[str]:
    """Each stop as a link names it. No label is sent, so none can change where a link leads."""
    rows = [] if locations.latlon is None else locations.latlon.tolist()
    return [f"{lat:.6f}%2C{lon - 360 * (lon > 180):.6f}" for lat, lon in rows]


def _stages(sheet: Sheet, places: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Links that lead along the route, a few stops at a time, each with its text."""
    ahead = [
        (line.mark, places[line.stop])
        for line in sheet.lines
        if line.stop is not None and line.mark != "start" and not line.done
    ]
    for first in range(0, len(ahead), _STOPS_A_LINK):
        marks, (*through, last) = zip(*ahead[first : first + _STOPS_A_LINK], strict=True)
        if through:
            link = f"{_DIRECTIONS}{last}&waypoints={'%7C'.join(through)}"
            yield f"{marks[0]} to {marks[-1]}", link
        else:
            yield str(marks[0]), _DIRECTIONS + last


def _map_data(page: Page) -> dict[str, Any]:
    positions = flat_positions(page.locations)
    if not (geographic := page.locations.latlon is not None):
        # Leaflet's zoom levels then suit coordinates of any size.
        positions = positions - positions.min(axis=0)
        positions = positions / (positions.max() or 1) * 256
    return {
        "roads": None if page.locations.roads is None else roads_data(page, positions),
        "geographic": geographic,
        "positions": np.round(positions[:, ::-1], 6).tolist(),
        "depots": [[stop, page.locations.label_of(stop)] for stop in page.depots],
        "unserved": [stop for stop, _ in page.unserved],
        "held": [stop for stop, _ in page.held],
        "routes": [
            {
                "colour": route_colour(route),
                "stops": [line.stop for line in sheet.lines],
                "marks": [line.mark for line in sheet.lines],
                "late": [index for index, line in enumerate(sheet.lines) if line.late],
                "done": [index for index, line in enumerate(sheet.lines) if line.done],
            }
            for route, sheet in enumerate(page.sheets)
        ],
    }
