"""The one function that checks and scores a plan, in the user's own numbers."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from learnopt.problems.vrp.check.route import follow_route
from learnopt.problems.vrp.check.violations import broken_rules
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Plan, Route, Routes
from learnopt.problems.vrp.model.stops import Window
from learnopt.problems.vrp.model.wording import stop_name, vehicle_title


def check_plan(instance: VRP, plan: Routes, departures: Mapping[int, Window] | None = None) -> Plan:
    """Positions must be those of the instance's vehicles and stops.

    A vehicle in `departures` leaves between those two times, which allow for a rounded one. Any
    other leaves at the best time.
    """
    used = {vehicle: [*map(int, calls)] for vehicle, calls in sorted(plan.items()) if len(calls)}
    visits = Counter(chain.from_iterable(used.values()))
    if used and not 0 <= min(used) <= max(used) < instance.vehicles:
        raise AssertionError("A route has a vehicle that the fleet does not.")
    if visits and not 0 <= min(visits) <= max(visits) < instance.size:
        raise AssertionError("A route has a stop that the instance does not.")
    prizes = instance.stops.prizes
    may_repeat = instance.is_depot | (instance.is_only_source & np.isinf(prizes))
    violations = [
        f"{stop_name(instance, stop)} is served {count} times."
        for stop, count in visits.items()
        if count > 1 and not may_repeat[stop]
    ]
    routes = [
        follow_route(instance, vehicle, calls, (departures or {}).get(vehicle))
        for vehicle, calls in used.items()
    ]
    for route in routes:
        for broken in broken_rules(instance, route):
            violations.append(f"{vehicle_title(instance, route.vehicle)} {broken}.")
    unserved = [stop for stop in instance.clients.tolist() if stop not in visits]
    return scored_plan(instance, routes, unserved, violations)


def scored_plan(
    instance: VRP, routes: list[Route], unserved: list[int], violations: list[str]
) -> Plan:
    """Of routes that are already priced: their cost, and the prizes of the stops left out."""
    missing = [stop for stop in unserved if instance.is_required[stop]]
    lost = [prize for prize in instance.stops.prizes[unserved].tolist() if prize < math.inf]
    objective = math.fsum([*(route.cost for route in routes), *lost])
    return Plan(routes, unserved, missing, objective, violations)


def first_sound_plan(instance: VRP, plans: Sequence[Routes]) -> Plan:
    """The first of these that keeps every rule, or else the last without its broken routes."""
    for routes in plans:
        plan = check_plan(instance, routes)
        if not plan.violations:
            return plan
    sound = [route for route in plan.routes if not any(broken_rules(instance, route))]
    return check_plan(instance, {route.vehicle: route.calls for route in sound})
