"""A plan as a result holds it, which is also its JSON, and the way back."""

from typing import Any
from weakref import WeakKeyDictionary

from learnopt.core.result import Answer, Result, Verified
from learnopt.problems.vrp.check.violations import CheckedPlan, Route, check_plan
from learnopt.problems.vrp.model.instance import VRP

_LATEST: WeakKeyDictionary[VRP, CheckedPlan] = WeakKeyDictionary()
"""The plan that was verified last. Its summary, its file and its plot need not check it again."""


def verify(instance: VRP, answer: Answer) -> Verified:
    plan = check_plan(instance, answer.solution)
    if plan.violations:
        raise AssertionError(plan.violations[0])
    _LATEST.clear()
    _LATEST[instance] = plan
    extras: dict[str, Any] = {"unserved": _unserved(instance, plan)}
    if (unbalanced := answer.extras.get("unbalanced_objective")) is not None:
        extras["balance_cost"] = plan.objective - unbalanced
    routes = [_route(instance, route) for route in plan.routes]
    return Verified(plan.objective, routes, None, extras, partial=bool(plan.missing))


def plan_of(instance: VRP, result: Result) -> CheckedPlan:
    routes = {route["vehicle"]: list(route["stops"]) for route in result.solution}
    latest = _LATEST.get(instance)
    if latest and routes == {route.vehicle: route.stops for route in latest.routes}:
        return latest
    return check_plan(instance, routes)


def reasons_of(result: Result) -> dict[int, str]:
    return {each["stop"]: each["reason"] for each in result.unserved}


def _route(instance: VRP, route: Route) -> dict[str, Any]:
    times = route.timetable
    return {
        "vehicle": int(route.vehicle),
        "name": instance.vehicle_name(route.vehicle),
        "stops": list(route.stops),
        "labels": instance.labels_of(route.stops),
        "distance": route.distance if instance.has_distances else None,
        "duration": times.duration,
        "departure": times.starts[0],
        "service_starts": times.starts[1:-1],
        "break_start": times.break_start,
    }


def _unserved(instance: VRP, plan: CheckedPlan) -> list[dict[str, Any]]:
    if not plan.unserved:
        return []
    from learnopt.problems.vrp.check.reasons import why_unserved

    reasons = why_unserved(instance, plan)
    return [
        {"stop": stop, "label": label, "reason": reasons[stop]}
        for stop, label in zip(plan.unserved, instance.labels_of(plan.unserved), strict=True)
    ]
