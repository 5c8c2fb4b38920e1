"""A plan as GeoJSON and as GPX."""

import json
from itertools import compress

from learnopt.io.tables.writer import named_rows
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.write.figures import lateness
from learnopt.problems.vrp.write.report import Report, Shift
from learnopt.problems.vrp.write.rows import about_shift, plan_table
from learnopt.problems.vrp.write.steps import Step
from learnopt.problems.vrp.write.totals import totals_of
from learnopt.routing.drawing import route_colour
from learnopt.routing.geojson import point_features, route_feature
from learnopt.routing.gpx import Waypoint, gpx_text


def plan_geojson(report: Report) -> str:
    """A line for each shift, and a point for each row of the plan's table that has a place."""
    locations = report.instance.locations
    latlon = locations.latlon
    assert latlon is not None
    features = []
    for index, shift in enumerate(report.shifts):
        properties = {
            "vehicle": shift.name,
            **about_shift(report, shift),
            **totals_of(report, [shift]),
            "stroke": route_colour(index),
        }
        features.append(
            route_feature(locations, shift.route.path, properties, shift.vehicle.profile)
        )
    table = plan_table(report)
    has_place = [stop != NO_STOP for stop in table.stops]
    rows = compress(named_rows(table.header, table.columns), has_place)
    features += point_features(latlon[list(compress(table.stops, has_place))], rows)
    encoder = json.JSONEncoder(ensure_ascii=False, check_circular=False)
    lines = ",\n".join(map(encoder.encode, features))
    return f'{{"type": "FeatureCollection", "features": [\n{lines}\n]}}\n'


def plan_gpx(report: Report) -> str:
    """A route for each shift, and a waypoint for each stop that is left out.

    On roads, each shift has a track too, since a device finds its own way along a route.
    """
    instance = report.instance
    assert instance.locations.latlon is not None
    latlon = instance.locations.latlon.tolist()
    labels = instance.labels_of(range(instance.size))

    def waypoint(stop: int, description: str, kind: str) -> Waypoint:
        return Waypoint(latlon[stop][0], latlon[stop][1], labels[stop], description, kind)

    routes = []
    for shift in report.shifts:
        points = []
        breaks = []
        for step in shift.steps:
            if step.kind == "break":
                breaks.append(step)
            else:
                points.append(waypoint(step.stop, _description(shift, step, breaks), step.kind))
                breaks = []
        routes.append((shift.name, points))
    others = [waypoint(stop, reason, kind) for stop, kind, reason in report.not_routed]
    tracks = [
        (shift.name, instance.locations.line_through(shift.route.path, shift.vehicle.profile))
        for shift in report.shifts
        if instance.locations.roads is not None
    ]
    return gpx_text(others, routes, tracks)


def _description(shift: Shift, step: Step, breaks: list[Step]) -> str:
    """A break has no place of its own, so it is told at the place that follows it."""
    parts = [f"stop {step.order}" if step.order else step.kind]
    if step.done:
        parts.append("done")
    if shift.instance.has_times:
        times = [("break at", rest.arrival) for rest in breaks]
        times += [("arrive", step.arrival), ("leave", step.departure)]
        parts += [f"{verb} {shift.moment(time)}" for verb, time in times if time is not None]
    if step.late:
        parts.append(lateness(shift.instance, step.late))
    return ", ".join(parts)
