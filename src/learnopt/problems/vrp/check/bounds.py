"""Lower bounds on the travel between places, found within a fixed amount of work."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.routing.metrics import Metric

DISTANCE, TIME = range(2)
_TRUE_METRICS = (Metric.EXACT, Metric.GREAT_CIRCLE)
_WORK_OF_A_ROW = 1000
"""What it costs to look up one row of legs, beyond the legs themselves."""


@dataclass
class Work:
    """An allowance of steps. They are counted and not timed, so that a run can be repeated."""

    left: float

    def allows(self, steps: float) -> bool:
        """Whether so many are left. If they are, they are then spent."""
        if steps > self.left:
            return False
        self.left -= steps
        return True


class DirectTravel:
    """By the direct leg. In a matrix, and after rounding, that need not be the shortest way."""

    def __init__(self, instance: VRP) -> None:
        self.instance = instance

    def between(
        self, vehicle: Vehicle, measure: int, place: int | None, stops: Ints, outward: bool = True
    ) -> Floats:
        """From a place to each stop, or else back. The open end of a route is at no distance."""
        if place is None:
            return np.zeros(len(stops))
        ends = (np.array(place), stops) if outward else (stops, np.array(place))
        return self.pairs(vehicle, measure, *ends)

    def pairs(self, vehicle: Vehicle, measure: int, origins: Ints, destinations: Ints) -> Floats:
        legs = self.instance.legs(origins, destinations, vehicle)
        return np.where(np.isfinite(legs[DISTANCE] + legs[TIME]), legs[measure], math.inf)


class LeastTravel(DirectTravel):
    """By way of any other stops. Once the work is spent, the bound is 0."""

    def __init__(self, instance: VRP, work: Work) -> None:
        super().__init__(instance)
        self.work = work
        self.direct = DirectTravel(instance)
        self.shortest = cache(self._shortest)
        self.may_pass = ~instance.is_depot
        self.may_pass[[depot for row in instance.fleet for depot in row.reload_depots]] = True

    def between(
        self, vehicle: Vehicle, measure: int, place: int | None, stops: Ints, outward: bool = True
    ) -> Floats:
        if place is None or self._direct_is_shortest(vehicle):
            return self.direct.between(vehicle, measure, place, stops, outward)
        kind = Vehicle(profile=vehicle.profile, speed_factor=vehicle.speed_factor)
        return self.shortest(kind, measure, place, outward)[stops]

    def pairs(self, vehicle: Vehicle, measure: int, origins: Ints, destinations: Ints) -> Floats:
        if self._direct_is_shortest(vehicle):
            return self.direct.pairs(vehicle, measure, origins, destinations)
        least = np.zeros(len(origins))
        for origin in np.unique(origins).tolist():
            if not self.work.allows(self.instance.size + _WORK_OF_A_ROW):
                break
            from_here = origins == origin
            least[from_here] = self.between(vehicle, measure, origin, destinations[from_here])
        return least

    def _direct_is_shortest(self, vehicle: Vehicle) -> bool:
        instance = self.instance
        return (
            instance.locations.metric in _TRUE_METRICS
            and instance.rounding == "none"
            and instance.durations is None
            and vehicle.profile not in instance.profiles
        )

    def _shortest(self, vehicle: Vehicle, measure: int, place: int, outward: bool) -> Floats:
        """Dijkstra's algorithm. A time includes the service of the stops on the way."""
        instance, stops = self.instance, np.arange(self.instance.size)
        least = self.direct.between(vehicle, measure, place, stops, outward)
        if not self.work.allows(instance.size * (instance.size + _WORK_OF_A_ROW)):
            return self._infinite_if_cut_off(vehicle, np.isinf(least), outward)
        service = instance.stops.service * ~instance.is_depot * (measure == TIME)
        pending = self.may_pass.copy()
        while (near := np.where(pending, least, math.inf)).min() < math.inf:
            stop = int(near.argmin())
            pending[stop] = False
            onward = self.direct.between(vehicle, measure, stop, stops, outward)
            least = np.minimum(least, least[stop] + service[stop] + onward)
        return least

    def _infinite_if_cut_off(self, vehicle: Vehicle, cut_off: Bools, outward: bool) -> Floats:
        """0, but for those stops with no direct leg that no other stop leads to either."""
        size, stops = self.instance.size, np.arange(self.instance.size)
        while self.work.allows(cut_off.sum() * (size + _WORK_OF_A_ROW)):
            reached = stops[~cut_off]
            joined = [
                stop
                for stop in np.flatnonzero(cut_off).tolist()
                if np.isfinite(self.direct.between(vehicle, TIME, stop, reached, not outward)).any()
            ]
            if not joined:
                return np.where(cut_off, math.inf, 0.0)
            cut_off[joined] = False
        return np.zeros(size)
