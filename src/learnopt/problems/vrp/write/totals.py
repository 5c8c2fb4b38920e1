"""What one route, or all of them, add up to."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learnopt.io.text import counted
from learnopt.problems.vrp.check.violations import CheckedPlan, Route
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.wording import amount, length, moment, number, span
from learnopt.problems.vrp.write.periods import Periods

Figures = list[tuple[str, str]]


class Times(NamedTuple):
    """The duration is the sum of the others."""

    duration: float
    driving: float
    service: float
    waiting: float
    breaks: float


def times_by_route(instance: VRP, routes: Sequence[Route]) -> list[Times]:
    periods = Periods(instance, routes)
    parts = [
        np.bincount(periods.route, periods.spent(activity)).tolist()
        for activity in ("driving", "service", "waiting", "break")
    ]
    return list(map(Times, [route.timetable.duration for route in routes], *parts))


def total_of(times: Sequence[Times]) -> Times:
    return Times(*(math.fsum(each[part] for each in times) for part in range(len(Times._fields))))


def times_of(instance: VRP, routes: Sequence[Route]) -> Times:
    return total_of(times_by_route(instance, routes))


def has_prices(instance: VRP) -> bool:
    """Whether the objective is anything but the sum of the legs' distances, or of their times."""
    prices = {
        (v.fixed_cost, v.duration_cost, v.distance_cost, v.driving_cost) for v in instance.fleet
    }
    has_prizes = bool((instance.stops.prizes[instance.clients] < math.inf).any())
    return has_prizes or prices not in ({(0, 0, 1, 0)}, {(0, 0, 0, 1)})


def plan_figures(instance: VRP, plan: CheckedPlan) -> Figures:
    clients = len(instance.clients)
    figures = [
        ("stops served", f"{clients - len(plan.unserved):,} of {clients:,}"),
        ("vehicles", f"{len(plan.routes):,} of {instance.vehicles:,}"),
    ]
    if has_prices(instance):
        figures.append(("cost", f"{number(plan.objective)} {instance.unit or ''}".rstrip()))
    return figures + _travel_figures(instance, plan.routes, times_of(instance, plan.routes))


def route_figures(instance: VRP, route: Route, times: Times) -> Figures:
    figures = _travel_figures(instance, [route], times)
    limits = instance.vehicle(route.vehicle).capacity
    for load, (peak, most) in enumerate(zip(route.loads.max(0), limits, strict=True)):
        of_most = f"{number(peak)} of {amount(instance, load, most)}"
        figures.append(("peak load", of_most if most < math.inf else amount(instance, load, peak)))
    return figures


def route_brief(instance: VRP, route: Route) -> str:
    """Such as `12 stops, 41.2 km, 8:00 to 14:35, break at 12:10`."""
    parts, times = [counted(len(route.stops), "stop")], route.timetable.starts
    if instance.has_distances:
        parts.append(length(instance, route.distance))
    if instance.has_times:
        parts.append(f"{moment(instance, times[0])} to {moment(instance, times[-1])}")
    if (began := route.timetable.break_start) is not None:
        parts.append(f"break at {moment(instance, began)}")
    elif instance.vehicle(route.vehicle).rest:
        parts.append("no break due")
    return ", ".join(parts)


def time_figures(instance: VRP, routes: Sequence[Route], times: Times) -> Figures:
    if not (instance.has_times and routes):
        return []
    parts = times._asdict().items()
    return [(name, span(instance, time)) for name, time in parts if time or name != "breaks"]


def _travel_figures(instance: VRP, routes: Sequence[Route], times: Times) -> Figures:
    distance = length(instance, math.fsum(route.distance for route in routes))
    return [("distance", distance)] * instance.has_distances + time_figures(instance, routes, times)
