"""Boxes of latitude and longitude, which say what part of a map is cut out."""

import math
from typing import NamedTuple, Self

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.routing.metrics import EARTH_RADIUS_KM, Metric, distances

KM_A_DEGREE = math.radians(EARTH_RADIUS_KM)


class Area(NamedTuple):
    south: float
    west: float
    north: float
    east: float

    @classmethod
    def around(cls, places: Floats) -> Self:
        return cls(*places.min(axis=0).tolist(), *places.max(axis=0).tolist())

    def widened(self, km: float) -> "Area":
        up = km / KM_A_DEGREE
        latitude = min(max(abs(self.south), abs(self.north)), 85)
        across = up / math.cos(math.radians(latitude))
        return Area(self.south - up, self.west - across, self.north + up, self.east + across)

    def holds(self, other: "Area") -> bool:
        return not self.km_to(np.reshape(other, (2, 2))).any()

    def km_to(self, places: Floats) -> Floats:
        """0 for each place inside."""
        return distances(Metric.GREAT_CIRCLE, places, np.clip(places, self[:2], self[2:]))


WORLD = Area(-90, -180, 90, 180)
