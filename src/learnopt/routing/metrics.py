"""The rules that turn two stops' coordinates into the cost of a leg."""

from enum import Enum, auto
from functools import reduce

import numpy as np

from learnopt.core.arrays import Floats

EARTH_RADIUS_KM = 6371.0088
GEO_RADIUS_KM = 6378.388
GEOM_RADIUS_M = 6378388.0


class Metric(Enum):
    MATRIX = auto()
    EXACT = auto()
    """Euclidean, not rounded."""
    GREAT_CIRCLE = auto()
    """Kilometres between degrees of latitude and longitude, not rounded."""
    # The rest are TSPLIB's, and give whole numbers. The first four work in 2D and 3D.
    EUC = auto()
    CEIL = auto()
    MAN = auto()
    MAX = auto()
    ATT = auto()
    GEO = auto()
    """Kilometres between degrees.minutes."""
    GEOM = auto()
    """Metres between decimal degrees."""


GLOBE = (Metric.GREAT_CIRCLE, Metric.GEO, Metric.GEOM)


def radians(metric: Metric, points: Floats) -> Floats:
    """Latitude and longitude in radians, for the three metrics on the globe."""
    if metric is Metric.GEO:
        degrees = np.trunc(points)
        # TSPLIB's published optima depend on this short value of pi.
        return np.asarray(3.141592 * (degrees + 5.0 * (points - degrees) / 3.0) / 180.0)
    return np.radians(points)


def unit_vectors(metric: Metric, points: Floats) -> Floats:
    """Places on the globe as points in space, whose distances are in the same order."""
    latitude, longitude = radians(metric, points).T
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


def distances(metric: Metric, origins: Floats, destinations: Floats) -> Floats:
    """The cost between points of shape (..., dimensions)."""
    if metric in GLOBE:
        angles = _central_angles(radians(metric, origins), radians(metric, destinations))
        if metric is Metric.GREAT_CIRCLE:
            return EARTH_RADIUS_KM * angles
        radius = GEO_RADIUS_KM if metric is Metric.GEO else GEOM_RADIUS_M
        return np.asarray(np.floor(radius * angles + 1))
    steps = origins - destinations
    if metric is Metric.MAN:
        lengths = np.abs(steps).sum(axis=-1)
    elif metric is Metric.MAX:
        lengths = np.abs(steps).max(axis=-1)
    else:
        # NumPy sums along a short axis many times more slowly.
        steps *= steps
        squares = reduce(np.add, [steps[..., axis] for axis in range(steps.shape[-1])])
        lengths = np.sqrt(squares / 10 if metric is Metric.ATT else squares)
    if metric is Metric.EXACT:
        return np.asarray(lengths)
    rounds_up = metric in (Metric.ATT, Metric.CEIL)
    return np.asarray(np.ceil(lengths) if rounds_up else np.floor(lengths + 0.5))


def _central_angles(origins: Floats, destinations: Floats) -> Floats:
    halves = np.sin((origins - destinations) / 2) ** 2
    haversine = (
        halves[..., 0] + np.cos(origins[..., 0]) * np.cos(destinations[..., 0]) * halves[..., 1]
    )
    return np.asarray(2 * np.arcsin(np.sqrt(np.clip(haversine, 0, 1))))
