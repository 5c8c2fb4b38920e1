"""An instance's distances and durations in the form that the kernels read."""

import math

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.errors import InputError
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.search.data import Travel
from learnopt.routing.metrics import EARTH_RADIUS_KM, GLOBE, Metric, unit_vectors

_CACHED_UP_TO = 1500
"""Stops. A larger matrix is slower to read than a distance is to work out."""
_LARGEST_MATRIX = 10_000
_STRIP_WIDTH = 5
"""In usual distances between stops."""
_GRAINS = {"none": (0.0, 0.0), "nearest": (1.0, 0.5), "dimacs": (10.0, 0.0)}


def needs_matrix(instance: VRP) -> bool:
    computed = instance.locations.metric in (Metric.EXACT, Metric.GREAT_CIRCLE)
    return not computed or instance.durations is not None or instance.size <= _CACHED_UP_TO


def memory_order(instance: VRP) -> Ints:
    """The stops, so that those near each other on the map are near in memory: strip by strip."""
    points = instance.locations.points
    if points is None:
        return np.arange(instance.size)
    strip = np.argsort(np.argsort(points[:, 0])) // math.isqrt(_STRIP_WIDTH**2 * instance.size)
    return np.lexsort((np.where(strip % 2, -points[:, 1], points[:, 1]), strip))


def travel_of(instance: VRP, order: Ints) -> tuple[Travel, float]:
    """With the distance that stands for a leg that cannot be used: inf if there is none."""
    locations, nothing = instance.locations, np.zeros((0, 0))
    points = np.zeros((instance.size, 3))
    if not needs_matrix(instance):
        assert locations.points is not None
        on_globe, given = locations.metric in GLOBE, locations.points[order]
        given = unit_vectors(locations.metric, given) if on_globe else given
        points[:, : given.shape[1]] = given
        rule = (EARTH_RADIUS_KM * on_globe, *_GRAINS[instance.rounding], float(instance.pace))
        return Travel(nothing, nothing, points, *rule), math.inf
    if instance.size > _LARGEST_MATRIX:
        raise InputError(
            f"{instance.name}: these distances need a matrix, whose limit is "
            f"{_LARGEST_MATRIX:,} stops. Straight lines and great circles have no such limit."
        )
    distances, durations = np.empty((2, instance.size, instance.size))
    for rows in np.array_split(np.arange(instance.size), 1 + instance.size**2 // 2**16):
        distances[rows], durations[rows] = instance.legs(order[rows, None], order)
    unusable, stand_in = ~(np.isfinite(distances) & np.isfinite(durations)), math.inf
    if unusable.any():
        distances[unusable] = durations[unusable] = 0
        distances[unusable] = stand_in = _more_than_any_route(distances)
    timed = durations if instance.durations is not None else nothing
    return Travel(distances, timed, points, 0.0, 0.0, 0.0, float(instance.pace)), stand_in


def _more_than_any_route(distances: Floats) -> float:
    return 8 * float(distances.max(axis=1).sum()) + 1
