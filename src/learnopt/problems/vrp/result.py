"""A plan as a result holds it, which is also its JSON."""

import math
from typing import Any

from learnopt.core.result import Answer, Verified
from learnopt.problems.vrp.check.outcome import outcome_of
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Activity, Route
from learnopt.problems.vrp.model.stops import NO_STOP


def verify(instance: VRP, answer: Answer) -> Verified:
    plan, reasons = outcome_of(instance, answer.solution)
    instance = instance.with_vehicles(plan.broken_down)
    unserved = [_order(instance, stop) | {"reason": reasons[stop]} for stop in plan.unserved]
    extras: dict[str, Any] = {"unserved": unserved}
    if answer.method == "waves":
        extras["held"] = [
            _order(instance, stop) | {"latest": latest if latest < math.inf else None}
            for stop, latest in plan.held
        ]
        extras["unreleased"] = [_order(instance, stop) for stop in plan.unreleased]
    if (unbalanced := answer.extras.get("unbalanced_objective")) is not None:
        extras["balance_cost"] = plan.objective - unbalanced
    routes = [_route(instance, route) for route in plan.routes]
    return Verified(plan.objective, routes, None, extras, partial=bool(plan.missing), plan=plan)


def _order(instance: VRP, stop: int) -> dict[str, Any]:
    return {"stop": stop, "label": instance.locations.label_of(stop)}


def _route(instance: VRP, route: Route) -> dict[str, Any]:
    stops, day = route.stops, instance.vehicle_date(route.vehicle)
    breaks = (each.start for each in route.activities if each.kind == "break")
    return {
        "vehicle": int(route.vehicle),
        "name": instance.vehicle_name(route.vehicle),
        **({} if day is None else {"date": day.isoformat()}),
        "stops": stops,
        "labels": instance.labels_of(stops),
        "distance": route.distance if instance.has_distances else None,
        "duration": route.duration,
        "departure": route.departure,
        "service_starts": [each.start for each in route.activities if each.kind == "stop"],
        "break_start": next(breaks, None),
        "activities": [_activity(instance, each) for each in route.activities],
    }


def _activity(instance: VRP, activity: Activity) -> dict[str, Any]:
    shown: dict[str, Any] = {
        "kind": activity.kind,
        "stop": None if activity.stop == NO_STOP else activity.stop,
        "arrival": activity.arrival,
        "start": activity.start,
        "end": activity.end,
    }
    if activity.kind == "reload":
        shown["label"] = instance.locations.label_of(activity.stop)
    if activity.late:
        shown["late"] = activity.late
    if activity.done:
        shown["done"] = True
    return shown
