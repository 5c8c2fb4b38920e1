"""An instance's distances and durations in the form that the kernels read."""

import math

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.errors import InputError
from learnopt.problems.vrp.engine.data import Travel
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.routing.metrics import EARTH_RADIUS_KM, GLOBE, Metric, unit_vectors

_CACHED_UP_TO = 1500
"""Stops. A larger matrix is slower to read than a distance is to work out."""
_LARGEST_MATRIX = 10_000
_STRIP_WIDTH = 5
"""In usual distances between stops."""
_GRAINS = {"none": (0.0, 0.0), "nearest": (1.0, 0.5), "dimacs": (10.0, 0.0)}


def needs_matrix(instance: VRP) -> bool:
    computed = instance.locations.metric in (Metric.EXACT, Metric.GREAT_CIRCLE)
    has_own = instance.durations is not None or bool(instance.profiles)
    return not computed or has_own or instance.size <= _CACHED_UP_TO


def memory_order(instance: VRP) -> Ints:
    """The stops, so that those near each other on the map are near in memory: strip by strip."""
    points = instance.locations.points
    if points is None:
        return np.arange(instance.size)
    strip = np.argsort(np.argsort(points[:, 0])) // math.isqrt(_STRIP_WIDTH**2 * instance.size)
    return np.lexsort((np.where(strip % 2, -points[:, 1], points[:, 1]), strip))


def profiles_in(instance: VRP) -> list[str | None]:
    """Those that the fleet uses, in the order of their matrices. None is the instance's own."""
    return list(dict.fromkeys(profile_of(instance, vehicle) for vehicle in instance.fleet))


def profile_of(instance: VRP, vehicle: Vehicle) -> str | None:
    return vehicle.profile if vehicle.profile in instance.profiles else None


def travel_of(instance: VRP, order: Ints) -> tuple[Travel, float]:
    """With the distance that stands for a leg that cannot be used: inf if there is none."""
    if not needs_matrix(instance):
        return _by_points(instance, order), math.inf
    size = instance.size
    if size > _LARGEST_MATRIX:
        raise InputError(
            f"{instance.name}: these distances need a matrix, whose limit is "
            f"{_LARGEST_MATRIX:,} stops. Straight lines and great circles have no such limit."
        )
    profiles = profiles_in(instance)
    distances, durations = np.empty((2, len(profiles) * size, size))
    for number, profile in enumerate(profiles):
        for rows in np.array_split(np.arange(size), 1 + size**2 // 2**16):
            legs = instance.legs(order[rows, None], order, Vehicle(profile=profile))
            distances[number * size + rows], durations[number * size + rows] = legs
    unusable = ~(np.isfinite(distances) & np.isfinite(durations))
    stand_in = math.inf
    if unusable.any():
        distances[unusable] = durations[unusable] = 0
        distances[unusable] = stand_in = _more_than_any_route(distances)
    points = np.zeros((size, 3))
    if instance.durations is None and not instance.profiles and stand_in == math.inf:
        return Travel(distances, np.zeros((0, 0)), points, pace=float(instance.pace)), stand_in
    return Travel(distances, durations, points), stand_in


def _by_points(instance: VRP, order: Ints) -> Travel:
    locations = instance.locations
    assert locations.points is not None
    is_on_globe = locations.metric in GLOBE
    given = locations.points[order]
    if is_on_globe:
        given = unit_vectors(locations.metric, given)
    points = np.zeros((instance.size, 3))
    points[:, : given.shape[1]] = given
    grain, round_up = _GRAINS[instance.rounding]
    return Travel(
        distances=np.zeros((0, 0)),
        durations=np.zeros((0, 0)),
        points=points,
        radius=EARTH_RADIUS_KM if is_on_globe else 0.0,
        grain=grain,
        round_up=round_up,
        pace=float(instance.pace),
    )


def longest_leg(instance: VRP, travel: Travel, unusable: float) -> tuple[float, float]:
    """A distance and a driving time that no usable leg exceeds, at the profiles' own speeds."""
    if len(travel.distances):
        distance = float(travel.distances.max(where=travel.distances < unusable, initial=1))
    else:
        distance = 2 * float(instance.legs(np.array(0), np.arange(instance.size))[0].max()) + 1
    return distance, travel.pace * float(
        travel.durations.max() if len(travel.durations) else distance
    )


def _more_than_any_route(distances: Floats) -> float:
    """A route may leave a depot once for each stop, and a pickup's stop as often."""
    return float(8 * distances.max() * distances.shape[1] + 1)
