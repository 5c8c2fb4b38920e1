"""A past day again, wave by wave, with each order known only from its release."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from learnopt.core.errors import InputError
from learnopt.problems.vrp.check.kinds import Kind, kinds_of
from learnopt.problems.vrp.check.route import cost_of
from learnopt.problems.vrp.check.score import scored_plan
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Plan, Route
from learnopt.problems.vrp.model.validity import MAX_TRIPS
from learnopt.problems.vrp.waves.decision import Decision, decide
from learnopt.problems.vrp.waves.part import Effort, Part
from learnopt.problems.vrp.waves.policy import Pricing
from learnopt.problems.vrp.waves.schedule import Waves, leg
from learnopt.problems.vrp.waves.vehicles import after_sending, is_unlimited
from learnopt.problems.vrp.waves.wave import Wave, known_from, orders_of

MOST_WAVES = 10_000
_LOSS_IN_TRIPS = 3
"""What a required order that is not served costs, in usual trips to one order alone."""


class Replay:
    """The first wave is at the start of the first shift. `wave` is None once the day is over."""

    def __init__(self, instance: VRP, waves: Waves) -> None:
        self.instance, self.fleet = instance, kinds_of(instance)
        self.is_unlimited = is_unlimited(instance, self.fleet)
        self.reuses = not self.is_unlimited or any(row.fixed_cost for row in instance.fleet)
        hours = [instance.hours_of(kind.vehicle) for kind in self.fleet]
        self.first = min(opens for opens, _, _, _ in hours)
        self.orders = orders_of(instance)
        self.known_at = waves.first_from(self.first, known_from(instance)[self.orders])
        """The first wave of each of the orders."""
        self.last = min(waves.until, max(min(leave, back) for _, leave, _, back in hours))
        if self.last == math.inf:
            self.last = self.known_at.max(initial=self.first)
            waves = waves._replace(until=self.last)
        if (self.last - self.first) / waves.every > MOST_WAVES:
            raise InputError(
                f"{instance.name}: --every makes more than {MOST_WAVES:,} waves of it."
            )
        self.waves = waves
        self.is_open = np.ones(len(self.orders), bool)
        self.routes: list[Route] = []
        self._number = -1
        self.wave = self._next_wave()

    def _next_wave(self) -> Wave | None:
        while self.is_open.any():
            self._number += 1
            now = self.first + self._number * self.waves.every
            if now > self.last + 1e-6:
                break
            orders = self.orders[self.is_open & (self.known_at <= now + 1e-6)]
            if len(orders) and self.fleet:
                wave = Wave(self.instance, self.waves, now, orders, self.fleet, self.is_unlimited)
                if wave.at_hand:
                    return wave
        return None

    def send(self, decision: Decision) -> None:
        """An order that is neither sent nor held stays open while there is any hope for it."""
        wave = self.wave
        assert wave is not None
        has_hope = wave.may_wait | (self.instance.stops.max_late[wave.orders] > 0)
        self.is_open &= ~np.isin(self.orders, wave.orders[decision.sent | ~has_hope])
        self.routes += decision.routes
        self.fleet = after_sending(self.fleet, decision.routes, self.waves, wave.now, self.reuses)
        self.wave = self._next_wave()

    def run(self, pricing: Pricing, effort: Callable[[], Effort]) -> Plan:
        """`effort` gives that of each wave."""
        while self.wave is not None:
            spent = effort()
            self.send(decide(self.wave, pricing(self.wave), spent))
        return self.plan()

    def hindsight(self, effort: Effort) -> Plan:
        """One plan of all the orders, each of which leaves no sooner than its first wave."""
        known = self.known_at <= self.waves.until + 1e-6
        part = Part(self.instance, self.orders[known], list(map(self._with_trips, self.fleet)))
        part.instance.stops.release[: known.sum()] = self.known_at[known]
        self.routes = list(map(part.in_the_whole, effort.search(part.instance)))
        return self.plan()

    def _with_trips(self, kind: Kind) -> Kind:
        vehicle = kind.vehicle
        comes_back = vehicle.start is not None and vehicle.start == vehicle.end
        hours = min(self.last, vehicle.shift_end) - vehicle.shift_start
        if not (self.reuses and comes_back and vehicle.max_trips is None):
            return kind
        trips = int(min(MAX_TRIPS, 1 + max(0.0, hours) / self.waves.every))
        return kind._replace(vehicle=replace(vehicle, max_trips=trips))

    def plan(self) -> Plan:
        """What has been sent. A vehicle that was sent again has one route, with reloads."""
        instance, by_vehicle = self.instance, dict[int, Route]()
        for route in self.routes:
            earlier = by_vehicle.get(route.vehicle)
            by_vehicle[route.vehicle] = route if earlier is None else self._joined(earlier, route)
        routes = [by_vehicle[vehicle] for vehicle in sorted(by_vehicle)]
        unreleased = self.orders[self.known_at > self.waves.until + 1e-6].tolist()
        left_out = set(self.orders.tolist()).difference(unreleased, *(r.stops for r in routes))
        unserved = sorted(left_out)
        return scored_plan(instance, routes, unserved, [])._replace(unreleased=tuple(unreleased))

    def _joined(self, earlier: Route, later: Route) -> Route:
        """The time at the depot between them is paid for too."""
        vehicle = self.instance.vehicle(earlier.vehicle)
        *before, back = earlier.activities
        leaves, *after = later.activities
        begins = leaves.end - vehicle.reload_duration
        reload = back._replace(kind="reload", start=begins, end=leaves.end, load=leaves.load)
        joined = Route(earlier.vehicle, [*before, reload, *after], 0.0)
        return joined._replace(cost=cost_of(self.instance, vehicle, joined))


def cost_of_a_loss(instance: VRP) -> float:
    vehicle, orders = instance.fleet[0], orders_of(instance)
    depot = next(
        (each for each in (vehicle.start, vehicle.end) if each is not None), int(orders[0])
    )
    distance, time = leg(instance, vehicle, depot, orders)
    usable = np.isfinite(distance + time)
    if not usable.any():
        return 1.0
    way = vehicle.distance_cost * distance[usable].mean()
    way += (vehicle.driving_cost + vehicle.duration_cost) * time[usable].mean()
    return float(_LOSS_IN_TRIPS * (2 * way + vehicle.fixed_cost)) or 1.0


def cost_with_losses(instance: VRP, plan: Plan) -> float:
    """What a policy is trained to lower."""
    return plan.objective + (len(plan.missing) and len(plan.missing) * cost_of_a_loss(instance))
