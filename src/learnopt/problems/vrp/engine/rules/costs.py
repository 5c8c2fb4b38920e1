"""What a route costs, and by how much it passes its limits."""

import math
from typing import NamedTuple

from learnopt.compiled.jit import inlined
from learnopt.problems.vrp.engine.data import (
    DRIVING_COSTS,
    DURATIONS,
    LIMITS,
    SURCHARGES,
    Data,
    Index,
    Record,
    has,
)

LEAST_VIOLATION = 0.02
"""Added to any violation, so that the smallest is still worth mending."""


class Day(NamedTuple):
    """How a route's times work out."""

    duration: float
    warp: float
    late_cost: float
    rest: float


@inlined
def violation(amount: float) -> float:
    return amount + LEAST_VIOLATION if amount > 0 else 0.0


@inlined
def surcharge(data: Data, vehicle_type: Index, stop: Index) -> float:
    if not has(data, SURCHARGES):
        return 0.0
    return float(data.surcharges[data.stops[stop].surcharges, vehicle_type])


@inlined
def may_serve(data: Data, vehicle_type: Index, node: Index) -> bool:
    return bool(node >= len(data.stops) or surcharge(data, vehicle_type, node) < math.inf)


@inlined
def travel_cost(data: Data, vehicle: Record, distance: float, driving: float) -> float:
    cost = vehicle.fixed_cost + vehicle.distance_cost * distance
    return float(cost + vehicle.driving_cost * driving if has(data, DRIVING_COSTS) else cost)


@inlined
def past_limits(data: Data, vehicle: Record, distance: float, visits: int) -> float:
    """In about as many units as there are stops too many."""
    if not has(data, LIMITS):
        return 0.0
    too_far = max(0.0, distance - vehicle.max_distance) * (1 / data.distance_unit)
    return float(too_far + max(0.0, visits - vehicle.max_stops))


@inlined
def duration_cost(vehicle: Record, duration: float) -> float:
    overtime = max(0.0, duration - vehicle.overtime_after)
    return float(vehicle.duration_cost * duration + vehicle.overtime_cost * overtime)


@inlined
def lateness(data: Data, vehicle: Record, day: Day) -> float:
    """How far a route is past its windows and its longest duration."""
    late = day.warp
    if has(data, DURATIONS):
        late += max(0.0, day.duration - day.warp - vehicle.max_duration)
    return violation(late * (1 / data.time_unit))


@inlined
def workload(data: Data, day: Day, visits: int) -> float:
    return data.balance.per_duration * day.duration + data.balance.per_stop * visits


@inlined
def shortfall_cost(data: Data, work: float) -> float:
    return data.balance.cost * max(0.0, data.balance.least - work)


@inlined
def overwork_cost(data: Data, work: float) -> float:
    return data.balance.cost * max(0.0, work - data.balance.most)
