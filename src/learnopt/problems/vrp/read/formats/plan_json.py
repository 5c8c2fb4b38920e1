"""The lines of a plan in a result's `solution`, or in its JSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from learnopt.core.errors import InputError
from learnopt.io.tables.cells import cell_of
from learnopt.io.tables.grids import Column
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import vehicle_names
from learnopt.problems.vrp.read.formats.plan_names import VehicleFinder
from learnopt.routing.stop_finder import Entry, column_key

DEPARTURE = "departure"
"""The step of a line that gives only the time at which its vehicle leaves."""
DONE = column_key("already_done")


def json_entries(instance: VRP, path: Path, document: Any, finder: VehicleFinder) -> list[Entry]:
    routes = document.get("solution") if isinstance(document, dict) else document
    if not isinstance(routes, list):
        raise InputError(f"{path}: it has no list of routes as its `solution`, as --json gives.")
    routes = [route if isinstance(route, dict) else {"stops": route} for route in routes]
    has_several_dates = len({str(route.get("date")) for route in routes}) > 1
    names = vehicle_names(instance)
    entries = list[Entry]()
    for number, route in enumerate(routes):
        positions, labels = route.get("stops", []), route.get("labels")
        is_list = isinstance(positions, list) and isinstance(labels, list | None)
        if not (
            is_list and route.keys() & {"stops", "labels"} and set(map(type, positions)) <= {int}
        ):
            raise InputError(
                f"{path}, route {number + 1}: a route needs `labels`, a list of names, or "
                "`stops`, a list of positions from 0."
            )
        vehicle = route.get("vehicle", number)
        name = cell_of(route.get("name"))
        is_position = type(vehicle) is int and 0 <= vehicle < len(names)
        date = cell_of(route.get("date"))
        if is_position and _is_same_shift(instance, vehicle, name, date):
            name = names[vehicle]  # Its position tells apart vehicles that have one name.
        elif not name:
            name = f"vehicle at position {vehicle}" if type(vehicle) is int else str(vehicle)
        elif date and (has_several_dates or finder.has_several_dates):
            name = finder.on_date(name, date)
        entries += _route_entries(instance, name, route)
    return entries


def _is_same_shift(instance: VRP, vehicle: int, name: str, date: str) -> bool:
    own_date = instance.vehicle_date(vehicle)
    is_on_date = not date or own_date is None or date == own_date.isoformat()
    return not name or (name == instance.vehicle_name(vehicle) and is_on_date)


def _route_entries(instance: VRP, vehicle: str, route: dict[str, Any]) -> Iterator[Entry]:
    """The stops are those of `labels` or `stops`. Only `activities` has the depots."""
    positions, labels = route.get("stops", []), route.get("labels")
    if labels is None:
        labels = [
            instance.locations.label_of(p) if 0 <= p < instance.size else f"stop at position {p}"
            for p in positions
        ]
    hints = positions if len(positions) == len(labels) else [None] * len(labels)
    starts = route.get("service_starts")
    if not isinstance(starts, list) or len(starts) != len(labels):
        starts = [None] * len(labels)
    stops = (
        Entry(vehicle, label, "stop", position=hint, start=_time(start))
        for label, hint, start in zip(Column(labels).texts, hints, starts, strict=True)
    )
    if not labels:
        return
    activities = given if isinstance(given := route.get("activities"), list) else []
    is_begun = any(isinstance(each, dict) and each.get("done") for each in activities)
    cells = {DONE: "yes"} if is_begun else {}
    yield Entry(vehicle, "", DEPARTURE, cells, departure=_time(route.get("departure")))
    for activity in activities:
        kind = activity.get("kind") if isinstance(activity, dict) else None
        if kind == "stop" and (stop := next(stops, None)):
            yield stop
        elif kind in ("start", "reload"):
            at = activity.get("stop")
            if label := cell_of(activity.get("label")):
                yield Entry(vehicle, label, kind, position=at if type(at) is int else None)
            elif type(at) is int and 0 <= at < instance.size and instance.is_depot[at]:
                yield Entry(vehicle, instance.locations.label_of(at), kind, position=at)
            elif kind == "reload":
                yield Entry(vehicle, f"depot at position {at}", kind)
    yield from stops


def _time(value: Any) -> float | None:
    # NaN fails the comparison too.
    is_number = isinstance(value, int | float) and abs(value) < 2**63
    return float(value) if is_number else None
