"""When the waves are, and how long each order can wait."""

import math
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.errors import InputError
from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.read.times import span_of, time_of

ROUNDING = 1e-9
"""In waves."""


class Waves(NamedTuple):
    every: float
    until: float = math.inf

    @classmethod
    def of(cls, instance: VRP, every: object, until: object = None) -> "Waves":
        """From the options."""
        if every is None:
            raise InputError("Waves need --every, the time between two: such as 60, 2h or 1d.")
        span = span_of(instance, "--every", every)
        if until is not None:
            return cls(span, time_of(instance, "--until", until))
        first = min(vehicle.shift_start for vehicle in instance.fleet)
        last = max(vehicle.shift_end for vehicle in instance.fleet)
        has_one_day = instance.clock and last - first <= MINUTES_A_DAY
        has_later_days = instance.stops.release.max() > max(last, first + MINUTES_A_DAY)
        if has_one_day and (span >= MINUTES_A_DAY or (instance.now is None and has_later_days)):
            raise InputError(
                f"{instance.name}: these waves go on for days, and the vehicles have shifts for "
                "only one. Give --days FIRST..LAST, or dates on the vehicles' sheet. If there is "
                "no wave after that day, give the last one as --until."
            )
        return cls(span)

    def last_by(self, now: float, times: Floats) -> Floats:
        """The last wave at each time or before it, where one is at `now`."""
        steps = np.floor((np.minimum(times, self.until) - now) / self.every + ROUNDING)
        return np.asarray(now + self.every * steps)

    def first_from(self, now: float, times: Floats | float) -> Floats:
        """The first wave at each time or after it, but none before `now`."""
        steps = np.ceil((times - now) / self.every - ROUNDING)
        return np.asarray(now + self.every * np.maximum(0, steps))

    def is_last(self, now: float) -> bool:
        return now + self.every * (1 - ROUNDING) > self.until


def leg(
    instance: VRP, vehicle: Vehicle, origins: Ints | int | None, destinations: Ints | int | None
) -> tuple[Floats, Floats]:
    """The distance and the time. The open end of a route is at no distance."""
    if origins is None or destinations is None:
        zeros = np.zeros(np.asarray(destinations if origins is None else origins).shape)
        return zeros, zeros
    return instance.legs(np.asarray(origins), np.asarray(destinations), vehicle)


def latest_departures(instance: VRP, vehicle: Vehicle, orders: Ints, windows: Floats) -> Floats:
    """For the vehicle to serve each order alone and on time. It is -inf where it cannot.

    `windows` has the shape (windows, orders, 2). Skills are left to the caller.
    """
    rules = instance.stops
    earliest, last_departure, _, last_return = instance.hours_of(vehicle)
    sources = rules.picked_up_at[orders]
    has_source = sources != NO_STOP
    firsts = np.where(has_source, sources, orders)
    distance, outward = leg(instance, vehicle, vehicle.start, firsts)
    latest = np.full(len(orders), last_departure)
    with np.errstate(invalid="ignore"):
        if has_source.any():
            by_source = np.minimum(latest, rules.windows[firsts, 1] - outward)
            latest = np.where(has_source, by_source, latest)
            further, onward = leg(instance, vehicle, firsts, orders)
            distance = distance + further
            outward = outward + onward + has_source * (rules.setup + rules.service)[firsts]
        way_back, back = leg(instance, vehicle, orders, vehicle.end)
        rest_of_trip = rules.setup[orders] + rules.service[orders] + back
        starts = np.minimum(windows[..., 1], last_return - rest_of_trip)
        starts = np.where(starts >= windows[..., 0], starts, -math.inf).max(axis=0)
        latest, duration = np.minimum(latest, starts - outward), outward + rest_of_trip
        if vehicle.rest is not None and vehicle.limits_work:
            between = min(vehicle.break_after, vehicle.max_driving)
            latest = latest - vehicle.rest.duration * np.floor(duration / between)
        for rest in reversed(vehicle.timed_breaks):
            is_due = (latest < rest.earliest + rest.duration) & (latest + duration > rest.latest)
            latest = latest - rest.duration * is_due
    loads = np.maximum(rules.deliveries[orders], rules.pickups[orders])
    fits = (loads <= vehicle.capacity).all(axis=1) & (latest >= earliest) & np.isfinite(duration)
    fits &= (duration <= vehicle.max_duration) & (distance + way_back <= vehicle.max_distance)
    return np.where(fits & (vehicle.max_stops >= 1), latest, -math.inf)
