"""A plan as a result holds it, which is also its JSON."""

from typing import Any

from learnopt.core.result import Answer, Verified
from learnopt.problems.vrp.check.score import check_plan
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Activity, Plan, Route
from learnopt.problems.vrp.model.stops import NO_STOP


def verify(instance: VRP, answer: Answer) -> Verified:
    plan = check_plan(instance, answer.solution)
    if plan.violations:
        raise AssertionError(plan.violations[0])
    extras: dict[str, Any] = {"unserved": _unserved(instance, plan)}
    if (unbalanced := answer.extras.get("unbalanced_objective")) is not None:
        extras["balance_cost"] = plan.objective - unbalanced
    routes = [_route(instance, route) for route in plan.routes]
    return Verified(plan.objective, routes, None, extras, partial=bool(plan.missing), plan=plan)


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
        "activities": list(map(_activity, route.activities)),
    }


def _activity(activity: Activity) -> dict[str, Any]:
    shown = {
        "kind": activity.kind,
        "stop": None if activity.stop == NO_STOP else activity.stop,
        "arrival": activity.arrival,
        "start": activity.start,
        "end": activity.end,
    }
    if activity.late:
        shown["late"] = activity.late
    if activity.done:
        shown["done"] = True
    return shown


def _unserved(instance: VRP, plan: Plan) -> list[dict[str, Any]]:
    if not plan.unserved:
        return []
    from learnopt.problems.vrp.check.reasons import why_unserved

    reasons = why_unserved(instance, plan)
    return [
        {"stop": stop, "label": label, "reason": reasons[stop]}
        for stop, label in zip(plan.unserved, instance.labels_of(plan.unserved), strict=True)
    ]
