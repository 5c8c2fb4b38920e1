"""An instance in whole numbers, rounded so that a plan that keeps its rules keeps the user's.

Whatever is used up is rounded up, and each limit is rounded down. Numbers that a small scale
makes whole, such as legs rounded to tenths, lose nothing.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.routing.checks import check_matrix_size

UNLIMITED = 2**44
"""Stands for infinity: in a limit, or in a leg that cannot be used. PyVRP has the same value."""
_EXACT_SCALES = (1, 10, 60, 100, 600, 1000)
_LONGEST_LEG = 10**5
"""Where no scale is exact, the longest leg is at least this many units."""


def is_whole(values: Floats) -> bool:
    finite = values[np.isfinite(values)]
    return bool(np.allclose(finite, np.rint(finite), rtol=1e-13, atol=0))


def exact_scale(parts: Iterable[ArrayLike]) -> float | None:
    """The smallest usual scale that makes every finite number whole."""
    flat = [np.ravel(np.asarray(part, float)) for part in parts]
    # Most scales fail within the first few numbers of a large matrix.
    tests = [*(part[:100] for part in flat), *flat]
    return next((s for s in _EXACT_SCALES if all(is_whole(part * s) for part in tests)), None)


def scale_to(least: float, value: float) -> float:
    """The power of ten that brings a value to `least` or more."""
    return float(10.0 ** math.ceil(math.log10(least / value))) if value else 1.0


def largest(values: ArrayLike) -> float:
    return float(np.max(values, initial=0.0, where=np.isfinite(values)))


def up(values: ArrayLike, scale: float | Floats) -> Ints:
    return _whole(np.ceil, np.multiply(values, scale * (1 - 1e-13)))


def down(values: ArrayLike, scale: float | Floats) -> Ints:
    return _whole(np.floor, np.multiply(values, scale * (1 + 1e-13)))


def nearest(values: ArrayLike, scale: float) -> Ints:
    return _whole(np.rint, np.multiply(values, scale))


def _whole(rounding: Callable[[Floats], Floats], values: Floats) -> Ints:
    return np.asarray(np.clip(rounding(values), 0, UNLIMITED)).astype(np.int64)


class Rates(NamedTuple):
    """A vehicle's costs, for each whole unit."""

    distance: float
    driving: float
    duration: float


class Legs(NamedTuple):
    distances: Ints
    durations: Ints


def travel_of(instance: VRP, vehicle: Vehicle) -> tuple[str | None, float]:
    """Equal for vehicles whose legs are equal."""
    return vehicle.profile if vehicle.profile in instance.profiles else None, vehicle.speed_factor


class WholeInstance:
    """Its matrices have one more row and column, `anywhere`, at no distance: an open end."""

    def __init__(self, instance: VRP) -> None:
        check_matrix_size(instance.size, instance.name)
        self.instance = instance
        self.anywhere = instance.size
        stops = instance.stops
        fleet = instance.fleet
        places = np.arange(instance.size)
        kinds = {travel_of(instance, row): row for row in fleet}
        legs = [instance.legs(places[:, None], places, row) for row in kinds.values()]
        distances, durations = (np.array(matrices) for matrices in zip(*legs, strict=True))
        limits = [row.max_distance for row in fleet]
        self.distance_scale = _leg_scale(distances, [limits])
        rounding = up if min(limits) < math.inf else nearest

        hours = [instance.hours_of(row) for row in fleet]
        rests = [rest for row in fleet for rest in row.timed_breaks]
        spans = [(row.max_duration, row.reload_duration, row.overtime_after) for row in fleet]
        windows = [window for each in instance.several_windows.values() for window in each]
        times: list[ArrayLike] = [stops.windows, windows, stops.service, stops.setup, stops.release]
        self.time_scale = _leg_scale(durations, [*times, hours, rests, spans])
        self.origin = math.floor(min(first for first, *_ in hours))
        self.legs = {
            kind: Legs(
                np.pad(rounding(distances[number], self.distance_scale), (0, 1)),
                np.pad(up(durations[number], self.time_scale), (0, 1)),
            )
            for number, kind in enumerate(kinds)
        }
        self.distances, self.durations = self.legs_of(fleet[0])
        self.service = up(np.where(instance.is_depot, 0, stops.service), self.time_scale)
        self.setup = up(np.where(instance.is_depot, 0, stops.setup), self.time_scale)
        self.release = self.window(stops.release, np.full(instance.size, math.inf))[0]
        self.windows = self.window(*stops.windows.T).T

        capacities = np.array([row.capacity for row in fleet]).reshape(len(fleet), -1)
        loads = np.vstack([stops.deliveries, stops.pickups, capacities]).T
        # Peers weigh excess load against distance, and their defaults expect one scale for both.
        self.load_scales = np.array([_load_scale(load, self.distance_scale) for load in loads])
        self.deliveries, self.pickups = (
            up(np.where(instance.is_depot[:, None], 0, amounts), self.load_scales)
            for amounts in (stops.deliveries, stops.pickups)
        )

    def legs_of(self, vehicle: Vehicle) -> Legs:
        """`distances` and `durations` are those of the first vehicle."""
        return self.legs[travel_of(self.instance, vehicle)]

    def windows_of(self, stop: int) -> Ints:
        """Shape (windows, 2). One that closes before any vehicle leaves is kept only if alone."""
        windows = self.instance.windows_of(stop)
        usable = [window for window in windows if window[1] >= self.origin] or windows[-1:]
        return self.window(*np.array(usable).T).T

    def window(self, opens: ArrayLike, closes: ArrayLike) -> Ints:
        """Times since the first vehicle may leave."""
        shift = round(self.origin * self.time_scale)
        first, last = (
            np.maximum(rounding(times, self.time_scale) - shift, 0)
            for rounding, times in ((up, opens), (down, closes))
        )
        last = np.where(np.isinf(closes), UNLIMITED, last)
        return np.array([np.minimum(first, last), last])

    def hours(self, vehicle: Vehicle) -> tuple[int, int, int, int]:
        """As `VRP.hours_of`."""
        leaves, latest, earliest, returns = self.instance.hours_of(vehicle)
        first, last = self.window(leaves, returns).tolist()
        departure = int(self.window(leaves, min(latest, returns))[1])
        return first, departure, int(self.window(earliest, returns)[0]), last

    def ends(self, vehicle: Vehicle) -> tuple[int, int]:
        start, end = (self.anywhere if at is None else at for at in (vehicle.start, vehicle.end))
        return start, end

    def capacity(self, vehicle: Vehicle) -> list[int]:
        return list(down(vehicle.capacity, self.load_scales).tolist())

    def max_distance(self, vehicle: Vehicle) -> int:
        return int(down(vehicle.max_distance, self.distance_scale))

    def max_duration(self, vehicle: Vehicle) -> int:
        return int(down(vehicle.max_duration, self.time_scale))

    def rates(self, vehicle: Vehicle, cost_scale: float = 1.0) -> Rates:
        per_time = cost_scale / self.time_scale
        return Rates(
            vehicle.distance_cost * cost_scale / self.distance_scale,
            vehicle.driving_cost * per_time,
            vehicle.duration_cost * per_time,
        )

    def cost_scale(self) -> float:
        """A scale at which rates, fixed costs and prizes are whole, or the rates have 4 digits."""
        fleet = self.instance.fleet
        scale = self.distance_scale
        overtime = scale / self.time_scale
        rates = np.array([[*self.rates(row, scale), row.overtime_cost * overtime] for row in fleet])
        sums = np.array([*(row.fixed_cost for row in fleet), *self.instance.stops.prizes]) * scale
        least = rates.min(initial=1.0, where=rates > 0)
        return scale * (exact_scale([rates, sums]) or scale_to(1000, least))

    def leg_costs(self, rates: Rates, legs: Legs | None = None) -> Ints:
        """For distance and driving together."""
        distances, durations = legs or (self.distances, self.durations)
        costs = nearest(rates.distance * distances + rates.driving * durations, 1)
        return np.where(np.maximum(distances, durations) == UNLIMITED, UNLIMITED, costs)


def _leg_scale(legs: Floats, others: list[ArrayLike]) -> float:
    # Fillers, such as 2147483647, must not round the real legs away.
    finite = legs[np.isfinite(legs) & (legs > 0)]
    typical = np.median(finite[:: 1 + len(finite) // 10**5]) if len(finite) else 0
    longest = largest(finite[finite < 1000 * typical])
    return exact_scale([*others, legs]) or max(1.0, scale_to(_LONGEST_LEG, longest))


def _load_scale(amounts: Floats, least: float) -> float:
    scale = exact_scale([amounts]) or scale_to(10**6, largest(amounts))
    return scale * math.ceil(least / scale) if largest(amounts) * least < 1e12 else scale
