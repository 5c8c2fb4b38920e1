"""The distance and the driving time of a leg, for one type of vehicle."""

import math

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.problems.vrp.engine.data import (
    NOBODY,
    OPEN_ROUTES,
    PROFILES,
    TIMES,
    Data,
    Index,
    Record,
    has,
)


@inlined
def distance(data: Data, vehicle: Record, a: Record, b: Record) -> float:
    """From one node to another."""
    travel = data.travel
    if _is_open(data, a, b):
        return 0.0
    if len(travel.distances):
        return float(travel.distances[_row(data, vehicle, a), b.place])
    x, y, z = a.x - b.x, a.y - b.y, a.z - b.z
    length = math.sqrt(x * x + y * y + z * z)
    if travel.radius:
        length = 2 * travel.radius * math.asin(min(1.0, length / 2))
    if travel.grain:
        length = np.floor(length * travel.grain + travel.round_up) / travel.grain
    return length


@inlined
def driving(data: Data, vehicle: Record, a: Record, b: Record, length: float) -> float:
    """The time from one node to another, which are `length` apart."""
    if not has(data, TIMES) or _is_open(data, a, b):
        return 0.0
    pace = vehicle.pace if has(data, PROFILES) else data.travel.pace
    if len(data.travel.durations):
        return float(pace * data.travel.durations[_row(data, vehicle, a), b.place])
    return float(pace * length)


@inlined
def _is_open(data: Data, a: Record, b: Record) -> bool:
    return has(data, OPEN_ROUTES) and (a.place == NOBODY or b.place == NOBODY)


@inlined
def _row(data: Data, vehicle: Record, node: Record) -> Index:
    return np.uint32(vehicle.first_row + node.place) if has(data, PROFILES) else node.place
