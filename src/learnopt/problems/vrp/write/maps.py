"""A plan as GeoJSON and as GPX."""

import json
from collections.abc import Mapping
from itertools import compress

from learnopt.io.tables.writer import named_rows
from learnopt.problems.vrp.check.violations import CheckedPlan
from learnopt.problems.vrp.model.instance import NO_STOP, VRP
from learnopt.problems.vrp.model.wording import moment, vehicle_names
from learnopt.problems.vrp.write.rows import (
    distance_cell,
    distance_name,
    plan_table,
    span_cell,
    span_name,
)
from learnopt.problems.vrp.write.steps import or_none, steps_of
from learnopt.problems.vrp.write.summary import unserved_with_reasons
from learnopt.problems.vrp.write.totals import times_by_route
from learnopt.routing.drawing import route_colour
from learnopt.routing.geojson import line_feature, point_features
from learnopt.routing.gpx import Waypoint, gpx_text


def plan_geojson(instance: VRP, plan: CheckedPlan, reasons: Mapping[int, str]) -> str:
    """A line for each route, and a point for each row of the plan's table that has a place."""
    latlon, names, features = instance.locations.latlon, vehicle_names(instance), []
    assert latlon is not None
    spent = times_by_route(instance, plan.routes)
    for index, route in enumerate(plan.routes):
        about: dict[str, object] = {"vehicle": names[route.vehicle], "stops": len(route.stops)}
        if instance.has_distances:
            about[distance_name(instance)] = distance_cell(instance, route.distance)
        if instance.has_times:
            times = spent[index]._asdict().items()
            about |= {span_name(instance, name): span_cell(instance, time) for name, time in times}
        vehicle = instance.vehicle(route.vehicle)
        path = [stop for stop in (vehicle.start, *route.stops, vehicle.end) if stop is not None]
        features.append(line_feature(latlon[path], about | {"stroke": route_colour(index)}))
    header, columns, stops = plan_table(instance, plan, reasons)
    has_place = [stop != NO_STOP for stop in stops]
    rows = compress(named_rows(header, columns), has_place)
    features += point_features(latlon[list(compress(stops, has_place))], rows)
    lines = ",\n".join(
        map(json.JSONEncoder(ensure_ascii=False, check_circular=False).encode, features)
    )
    return f'{{"type": "FeatureCollection", "features": [\n{lines}\n]}}\n'


def plan_gpx(instance: VRP, plan: CheckedPlan, reasons: Mapping[int, str]) -> str:
    """A route for each vehicle, and a waypoint for each stop that is left out."""
    assert instance.locations.latlon is not None
    latlon, names = instance.locations.latlon.tolist(), vehicle_names(instance)
    labels, steps = instance.labels_of(range(instance.size)), steps_of(instance, plan.routes)
    stops, orders = steps.stop.tolist(), steps.order.tolist()
    times = {"arrive": or_none(steps.arrival), "leave": or_none(steps.departure)}

    def waypoint(stop: int, description: str, kind: str) -> Waypoint:
        return Waypoint(latlon[stop][0], latlon[stop][1], labels[stop], description, kind)

    def visit(step: int) -> Waypoint:
        parts = [f"stop {orders[step]}" if orders[step] else steps.kind[step]]
        for verb, at in times.items() if instance.has_times else ():
            if at[step] is not None:
                parts.append(f"{verb} {moment(instance, at[step])}")
        return waypoint(stops[step], ", ".join(parts), steps.kind[step])

    routes = [
        (
            names[route.vehicle],
            [visit(s) for s in range(own.start, own.stop) if stops[s] != NO_STOP],
        )
        for route, own in zip(plan.routes, steps.by_route(), strict=True)
    ]
    unserved = unserved_with_reasons(plan, reasons)
    return gpx_text([waypoint(stop, reason, "unserved") for stop, reason in unserved], routes)
