"""One wave: the open orders, how long each can wait, and the vehicles at hand."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.problems.vrp.check.kinds import Access, Kind
from learnopt.problems.vrp.check.needs import all_windows
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.waves.part import Part
from learnopt.problems.vrp.waves.schedule import Waves, latest_departures
from learnopt.problems.vrp.waves.vehicles import goes_at, leaving_from


def orders_of(instance: VRP) -> Ints:
    """A stop that is only there for goods to be picked up goes with its deliveries."""
    return instance.clients[~instance.is_only_source[instance.clients]]


def known_from(instance: VRP) -> Floats:
    """Each stop's release. Stops that must share a vehicle are known with the last of them."""
    release, sources = instance.stops.release.copy(), instance.stops.picked_up_at
    deliveries = np.flatnonzero(sources != NO_STOP)
    bound = deliveries[_are_bound(instance)[deliveries]]
    while True:
        before = release.copy()
        np.maximum.at(release, sources[bound], release[bound])
        release[deliveries] = np.maximum(release[deliveries], release[sources[deliveries]])
        if (release == before).all():
            return release


def _are_bound(instance: VRP) -> Bools:
    """The sources that only one vehicle may call at, and their deliveries."""
    sources = instance.stops.picked_up_at
    is_shared = instance.is_only_source & np.isinf(instance.stops.prizes)
    is_bound = np.isin(np.arange(instance.size), sources) & ~is_shared
    return np.asarray(is_bound | ((sources != NO_STOP) & is_bound[sources]))


class Wave:
    """Each array has an entry for each of the `orders`."""

    def __init__(
        self,
        instance: VRP,
        waves: Waves,
        now: float,
        orders: Ints,
        fleet: Sequence[Kind],
        is_unlimited: bool,
    ) -> None:
        self.instance, self.waves, self.now, self.orders = instance, waves, now, orders
        self.is_unlimited = is_unlimited
        self.fleet = leaving_from(fleet, now)
        self.at_hand = [kind for kind in self.fleet if goes_at(kind.vehicle, waves, now)]
        self.leave_by = np.full(len(orders), -math.inf)
        """The latest departure of a vehicle that serves it alone."""
        self.can_go = np.zeros(len(orders), bool)
        access, windows = Access(instance, orders), all_windows(instance)[:, orders]
        for kind in self.fleet:
            allowed = access.may_serve(kind, orders)
            latest = latest_departures(instance, kind.vehicle, orders, windows)
            latest = np.where(allowed, latest, -math.inf)
            if kind.vehicle.loads_at_start:
                self.leave_by = np.maximum(self.leave_by, latest)
            if goes_at(kind.vehicle, waves, now):
                self.can_go |= (latest > -math.inf) if kind.vehicle.loads_at_start else allowed
        self.leave_by[_are_bound(instance)[orders]] = -math.inf
        self.latest = np.maximum(now, waves.last_by(now, self.leave_by))
        """The last wave that can take it. That is this one for an order that must go."""
        self.may_wait = self.latest > now
        self.can_go |= ~self.may_wait

    @cached_property
    def part(self) -> Part:
        """The orders that can go, with the vehicles at hand."""
        return Part(self.instance, self.orders[self.can_go], self.at_hand)
