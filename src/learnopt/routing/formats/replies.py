"""The matrices that OSRM, Valhalla, GraphHopper, openrouteservice and Google reply with."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.io.text import shown, stem_of
from learnopt.routing import checks
from learnopt.routing.locations import Locations, Measure
from learnopt.routing.units import METRES, unit_in

BOTH_FROM_OSRM = "OSRM gives both if the request has annotations=duration,distance."
_SERVICES = "OSRM, Valhalla, GraphHopper, openrouteservice or Google"
_SAME_STOPS = "The sources and the destinations must be the same stops, in one order."
_ROUNDING = 0.5
_OSRM_ROUNDING = 500
"""Between stops on one stretch of road, OSRM can give some metres or seconds below 0."""
_NEGLIGIBLE = 0.02
"""Of the median leg. A service may give this much from a stop to itself."""


class _Reply(NamedTuple):
    """Each matrix is rows of numbers, with None where there is no route. Either may be missing."""

    durations: Any
    distances: Any
    duration_unit: str | None = "s"
    distance_unit: str | None = "m"
    sides: tuple[list[Any], ...] = ()
    """The sources and the destinations, if they are given. Each place is a latitude and a
    longitude, or None where the service found no road."""
    has_same_sides: bool = False
    """Whether the reply shows in another way that its sources are its destinations."""
    lowest: float = -_ROUNDING
    """From this up to 0, a leg is 0. No service writes less."""


@dataclass(frozen=True, eq=False)
class PartlyPlaced(Locations):
    """A reply that lacks some coordinates. Those that it has serve only to match stops."""

    known_places: Floats | None = field(default=None, repr=False, kw_only=True)
    """Shape (stops, 2), in degrees, with NaN for the rest."""


def parse_reply(path: Path, document: Any) -> Locations:
    """`document` is parsed JSON, whose keys tell the service."""
    try:
        reply = _by_service(document)
        tables = (
            ("duration", reply.durations, reply.duration_unit),
            ("distance", reply.distances, reply.distance_unit),
        )
        measures = {
            name: Measure(_costs(rows, reply), unit)
            for name, rows, unit in tables
            if rows is not None
        }
        if not measures:
            if "message" in document:
                _refuse_failure({"error": document["message"]})
            raise InputError(f"not a matrix from {_SERVICES}: it has no durations or distances.")
        if len({len(values) for values, _ in measures.values()}) > 1:
            raise InputError("its durations and its distances are for different stops.")
        matrix = Locations.measured(measures, stem_of(path))
        points = _points(reply.sides, matrix.size)
    except InputError as error:
        raise InputError("\n".join(f"{path}: {line}" for line in str(error).split("\n"))) from None
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        raise InputError(f"{path}: not a whole matrix from {_SERVICES}. Fetch it again.") from None
    if points is not None and np.isnan(points).any():
        return replace(PartlyPlaced.of(matrix), known_places=points)
    return replace(matrix, points=points, geographic=points is not None)


def _costs(rows: Any, reply: _Reply) -> Floats:
    costs = checks.as_costs(_as_written(rows))
    if not reply.has_same_sides and len(reply.sides) < 2:
        _check_diagonal([row[stop] for stop, row in enumerate(rows)], costs)
    if reply.duration_unit is None:
        return costs  # No service wrote it, and its costs may be negative.
    if (least := costs.min()) < reply.lowest:
        origin, destination = divmod(int(costs.argmin()), len(costs))
        raise InputError(
            f"the leg from place {origin} to place {destination} is {least:g}, which is negative. "
            "Write null for a leg that cannot be used."
        )
    return np.maximum(costs, 0)


def _check_diagonal(written: list[Any], costs: Floats) -> None:
    """Where no coordinates are given, only this shows that the columns are the rows' stops."""
    diagonal = np.nan_to_num(np.array(written, float), nan=0, posinf=0)
    if not diagonal.any():
        return
    legs = costs[np.isfinite(costs) & ~np.eye(len(costs), dtype=bool)]
    is_filler = not len(legs) or (diagonal.min() > legs.max() and not np.ptp(diagonal))
    if not is_filler and diagonal.max() > _NEGLIGIBLE * abs(np.median(legs)):
        raise InputError(
            f"its diagonal is not 0: the leg from place {diagonal.argmax()} to itself is "
            f"{diagonal.max():g}. {_SAME_STOPS}"
        )


def _by_service(document: Any) -> _Reply:
    if isinstance(document, list):
        return _google_routes(document)
    _refuse_failure(document)
    if "sources_to_targets" in document:
        return _valhalla(document)
    if "rows" in document:
        return _google_distance_matrix(document)
    # Up to version 4, openrouteservice called its metadata `info`, as GraphHopper does.
    query = (document.get("metadata") or document.get("info") or {}).get("query")
    is_graphhopper = "info" in document and query is None and "sources" not in document
    if is_graphhopper or "solution" in document or "times" in document:
        return _graphhopper(document.get("solution", document))
    return _osrm_or_openrouteservice(document, query)


def _refuse_failure(document: dict[str, Any]) -> None:
    if document.get("code", "Ok") not in ("Ok", 0):
        said = f"{document['code']}: {document.get('message', '')}"
        raise InputError(f"the service answered with an error, {shown(said, 200)}.")
    status = document.get("status") or "OK"
    if isinstance(status, dict):
        _refuse_failure(status)
        status = "OK"
    error = document.get("error") or document.get("error_message")
    if error or status not in ("OK", "finished"):
        said = str(error or document.get("message") or status)
        raise InputError(f"the service answered with an error, {shown(said, 200)}.")


def _osrm_or_openrouteservice(document: dict[str, Any], query: dict[str, Any] | None) -> _Reply:
    def place(point: Any) -> Any:
        location = point.get("location") if isinstance(point, dict) else None
        return location and location[::-1]

    sides = _sides(document, ("sources", "destinations"), place)
    is_osrm = query is None and "code" in document
    if query is not None:
        distance_unit = _distance_unit(query.get("units") or "m")
    else:
        distance_unit = "m" if is_osrm else None
    return _Reply(
        durations=document.get("durations"),
        distances=document.get("distances"),
        duration_unit="s" if sides or distance_unit else None,
        distance_unit=distance_unit,
        sides=sides,
        lowest=-_OSRM_ROUNDING if is_osrm else -_ROUNDING,
    )


def _sides(
    document: dict[str, Any], keys: tuple[str, str], place: Callable[[Any], Any]
) -> tuple[list[Any], ...]:
    given = [document[key] for key in keys if document.get(key)]
    # Older versions of Valhalla put each list of places inside another.
    given = [side[0] if len(side) == 1 and isinstance(side[0], list) else side for side in given]
    sides = ([place(point) for point in side] for side in given)
    return tuple(side for side in sides if any(side))


def _graphhopper(document: dict[str, Any]) -> _Reply:
    units = ("s", "m") if "info" in document else (None, None)
    return _Reply(
        document.get("times", document.get("durations")), document.get("distances"), *units
    )


def _valhalla(document: dict[str, Any]) -> _Reply:
    legs = document["sources_to_targets"]
    unit = _distance_unit(document.get("units", ""))
    sides = _sides(document, ("sources", "targets"), lambda at: at and [at["lat"], at["lon"]])
    if isinstance(legs, dict):
        return _Reply(legs.get("durations"), legs.get("distances"), "s", unit, sides)
    return _Reply(_field(legs, "time"), _field(legs, "distance"), "s", unit, sides)


def _google_distance_matrix(document: dict[str, Any]) -> _Reply:
    """Each `value` is in seconds or metres, whichever units the `text` beside it uses."""
    addresses = document.get("origin_addresses")
    if addresses != document.get("destination_addresses"):
        raise InputError(_SAME_STOPS)

    def leg(element: dict[str, Any]) -> dict[str, Any]:
        if element["status"] == "NOT_FOUND":
            raise InputError(
                "Google could not find one of the addresses. Correct it, and ask again."
            )
        if element["status"] not in ("ZERO_RESULTS", "MAX_ROUTE_LENGTH_EXCEEDED"):
            _refuse_failure(element)
        duration = element.get("duration_in_traffic") or element.get("duration", {})
        return {"s": duration.get("value"), "m": element.get("distance", {}).get("value")}

    legs = [list(map(leg, row["elements"])) for row in document["rows"]]
    return _Reply(_field(legs, "s"), _field(legs, "m"), has_same_sides=bool(addresses))


def _google_routes(elements: list[Any]) -> _Reply:
    """The elements come in any order, and leave out each number that is 0."""
    keys = set[str]().union(*elements)
    timed_by = next((key for key in ("duration", "staticDuration") if key in keys), None)
    found: dict[tuple[int, int], dict[str, Any]] = {}
    for element in elements:
        _refuse_failure(element)
        ends = element.get("originIndex", 0), element.get("destinationIndex", 0)
        found[ends] = {}
        if _has_route(element, timed_by, is_diagonal=ends[0] == ends[1]):
            if timed_by:
                found[ends]["s"] = float(element.get(timed_by, "0s").removesuffix("s"))
            if "distanceMeters" in keys:
                found[ends]["m"] = element.get("distanceMeters", 0)
    stops = range(1 + max(map(max, found)))
    if not len(elements) == len(found) == len(stops) ** 2:
        raise InputError(
            f"it has {len(elements):,} legs, and {len(stops):,} stops have {len(stops) ** 2:,}. "
            "Ask for every pair, with originIndex and destinationIndex among the fields."
        )
    legs = [[found[origin, destination] for destination in stops] for origin in stops]
    return _Reply(_field(legs, "s"), _field(legs, "m"))


def _has_route(element: dict[str, Any], timed_by: str | None, is_diagonal: bool) -> bool:
    """A duration of 0 is written, unlike a distance. Client libraries number the conditions."""
    if condition := element.get("condition"):
        return condition in ("ROUTE_EXISTS", 1)
    if timed_by or is_diagonal or "distanceMeters" in element:
        return timed_by is None or timed_by in element
    raise InputError(
        "a leg has no distanceMeters, which Google leaves out both for 0 and where there is no "
        "road. Ask again, with condition among the fields."
    )


def _field(legs: list[list[dict[str, Any]]], key: str) -> list[list[Any]] | None:
    rows = [[leg.get(key) for leg in row] for row in legs]
    return rows if any(value is not None for row in rows for value in row) else None


def _distance_unit(name: str) -> str | None:
    unit = unit_in(name)
    return unit if unit in METRES else None


def _as_written(rows: object) -> ArrayLike:
    """Left to choose a type, NumPy would give every entry the room of the longest text."""
    return np.array(rows, dtype=object)


def _points(sides: tuple[list[Any], ...], size: int) -> Floats | None:
    """NaN for a place that neither side gives."""
    if not sides:
        return None
    if any(len(side) != size for side in sides):
        raise InputError(_SAME_STOPS)
    pairs = list(zip(sides[0], sides[-1], strict=True))
    if any(source and destination and source != destination for source, destination in pairs):
        raise InputError(_SAME_STOPS)
    places = [source or destination or (0, 0) for source, destination in pairs]
    points = checks.as_points(_as_written(places), widths=(2,))
    checks.check_degrees(points, checks.at_row)
    points[[not any(pair) for pair in pairs]] = np.nan
    return points
