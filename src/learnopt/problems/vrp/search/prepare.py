"""From an instance to the kernels' arrays, and from their solutions back to a plan."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.check.schedule import TOLERANCE
from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.instance import NO_STOP, VRP, Routes
from learnopt.problems.vrp.search import data as rule
from learnopt.problems.vrp.search.data import NOBODY, Balance, Data, Records, Rules
from learnopt.problems.vrp.search.neighbours import Neighbours, is_timed
from learnopt.problems.vrp.search.solution import Solution
from learnopt.problems.vrp.search.travel import memory_order, travel_of
from learnopt.problems.vrp.search.vehicle_types import VehicleTypes, group_vehicles

_GREATEST_WEIGHT = 1e9


@dataclass(frozen=True, eq=False)
class Prepared:
    """The kernels number the stops in `order`."""

    instance: VRP
    data: Data
    order: Ints
    rank: Ints
    """The inverse of `order`."""
    types: VehicleTypes
    windows: Floats
    """Shape (stops, 4): each stop as a segment."""
    neighbours: Neighbours

    @cached_property
    def clients(self) -> Ints:
        return np.sort(self.rank[self.instance.clients]).astype(np.uint32)

    @cached_property
    def fleet(self) -> Ints:
        """How many vehicles there are of each type."""
        return np.array([len(members) for members in self.types.members])

    def plan_of(self, solution: Solution) -> Routes:
        unused = [iter(members) for members in self.types.members]
        routes = np.split(self.order[solution.stops], np.cumsum(solution.sizes)[:-1])
        return {next(unused[t]): r.tolist() for t, r in zip(solution.types, routes, strict=False)}

    def solution_of(self, plan: Routes) -> Solution:
        type_of = {each: t for t, members in enumerate(self.types.members) for each in members}
        used = {
            vehicle: self.rank[list(stops)].tolist() for vehicle, stops in plan.items() if stops
        }
        return Solution.of(list(used.values()), [type_of[vehicle] for vehicle in used])


def prepare(
    instance: VRP, neighbours: Neighbours, homes: Mapping[int, int], balanced: bool = False
) -> Prepared:
    order, types = memory_order(instance), group_vehicles(instance, homes)
    rank = np.argsort(order)
    travel, unusable = travel_of(instance, order)
    deliveries, pickups, capacities = _loads(instance, types.vehicles)
    present = _rules_present(instance, types, unusable, balanced)
    near = neighbours.lists[:, 1, :4]
    distance_unit, time_unit = map(_usual, instance.legs(instance.clients[:, None], near))
    opens, closes, service = *instance.stops.windows.T, instance.stops.service
    windows = np.column_stack([opens + service, _widened(closes), service, 0 * service])
    data = Data(
        rules=Rules.of(present | rule.DIMENSIONS * (deliveries.shape[1] > 1)),
        travel=travel,
        stops=_stops(instance, types, rank)[order],
        types=np.array(
            [_type(instance, v, rank, unusable) for v in types.vehicles], rule.VEHICLE_TYPE
        ),
        deliveries=deliveries[order],
        pickups=pickups[order],
        capacities=capacities,
        surcharges=np.ascontiguousarray(types.allowed),
        **_neighbour_arrays(instance, neighbours, rank, unusable),
        orders=np.ascontiguousarray(
            _orders(instance, deliveries + pickups, neighbours.remoteness[0])[:, order]
        ),
        reversible=neighbours.undirected,
        missing_cost=_missing_cost(instance, types.vehicles, unusable),
        time_unit=time_unit + float(service[instance.clients].mean()) / 4,
        distance_unit=distance_unit,
        balance=Balance(),
    )
    return Prepared(instance, data, order, rank, types, windows[order], neighbours)


def _rules_present(instance: VRP, types: VehicleTypes, unusable: float, balanced: bool) -> int:
    stops, vehicles = instance.stops, types.vehicles
    shipments = (stops.picked_up_at != NO_STOP).any()
    breaks = any(v.rest for v in vehicles)
    durations = any(v.duration_cost or v.max_duration < math.inf for v in vehicles)
    limits = unusable < math.inf or any(v.max_distance < math.inf for v in vehicles)
    driving = any(v.driving_cost for v in vehicles)
    ends = np.isfinite(stops.windows[:, 1]).any() or any(v.shift_end < math.inf for v in vehicles)
    prizes, priorities = stops.prizes[instance.clients], stops.priorities[instance.clients]
    found = {
        rule.TIMES: ends or shipments or breaks or durations or limits or driving or balanced,
        rule.MIXED_FLEET: len(vehicles) > 1,
        rule.LOSSES: np.isfinite(prizes).any() or np.ptp(priorities) > 0,
        rule.DURATIONS: durations or breaks or balanced,
        rule.BREAKS: breaks,
        rule.LOAD_PROFILES: shipments or stops.pickups.any(),
        rule.SHIPMENTS: shipments,
        rule.SURCHARGES: types.allowed.any() or types.moved.any(),
        rule.DISTANCE_LIMITS: limits,
        rule.OPEN_ENDS: any(None in (v.start, v.end) for v in vehicles),
        rule.DRIVING_COSTS: driving,
    }
    return sum(flag for flag, is_present in found.items() if is_present)


def _widened(limit: Any) -> Any:
    """By less than the check of a plan allows, so that rounding cannot make the two disagree."""
    return limit + TOLERANCE / 10 * np.maximum(1.0, np.abs(limit))


def _usual(values: Floats) -> float:
    usable = values[np.isfinite(values) & (values > 0)]
    return float(np.median(usable)) if usable.size else 1.0


def _longest_leg(instance: VRP) -> tuple[float, float]:
    """A distance and a duration that no usable leg exceeds."""
    costs = instance.locations.costs
    stops = np.arange(instance.size)
    far = instance.legs(np.array(0), stops)[0] * 2 if costs is None else np.asarray(costs)
    distance, duration = (
        float(np.max(each, where=np.isfinite(each), initial=1))
        for each in (far, far * instance.pace if instance.durations is None else instance.durations)
    )
    return distance, duration


def _missing_cost(instance: VRP, vehicles: list[Vehicle], unusable: float) -> float:
    """A required stop comes before any cost, and before all prizes."""
    stops, longest = instance.stops, _longest_leg(instance)
    if unusable < math.inf:
        # The way to a plan that serves a stop may be through plans with such a leg.
        longest = unusable, max(longest[1], unusable * instance.pace)
    opens = stops.windows[np.isfinite(stops.windows[:, 0]), 0]
    day = 2 * longest[1] + stops.service.max() + (np.abs(opens).max() if opens.size else 0)
    dearest = max(
        v.fixed_cost
        + 2 * (v.distance_cost * longest[0] + v.driving_cost * longest[1])
        + v.duration_cost * (day + (v.rest.duration if v.rest else 0))
        for v in vehicles
    )
    prizes = stops.prizes[instance.clients]
    return float(30 * dearest + 2 * prizes[np.isfinite(prizes)].sum() + 1)


def _loads(instance: VRP, vehicles: list[Vehicle]) -> tuple[Floats, Floats, Floats]:
    """Only the loads that can bind. Scaling by a power of two keeps every sum as it was."""
    served = ~instance.is_depot[:, None]
    # A delivery's load is on board only from its source, so there stops count as pickups.
    counted = np.full(instance.size, float((instance.stops.picked_up_at == NO_STOP).all()))
    deliveries = np.column_stack([instance.stops.deliveries, counted]) * served
    pickups = np.column_stack([instance.stops.pickups, 1 - counted]) * served
    capacities = np.array([(*v.capacity, v.max_stops) for v in vehicles], float)
    totals = (deliveries + pickups).sum(axis=0)
    kept = np.flatnonzero(capacities.min(axis=0) < totals)
    kept = kept if kept.size else np.array([-1])
    scales = 2 ** -np.round(np.log2(totals[kept] / len(instance.clients)))
    capacities = _widened(np.minimum(capacities, 2 * totals))
    a, b, c = (np.ascontiguousarray(x[:, kept] * scales) for x in (deliveries, pickups, capacities))
    return a, b, c


def _type(instance: VRP, vehicle: Vehicle, rank: Ints, unusable: float) -> tuple[Any, ...]:
    """A VEHICLE_TYPE."""
    opens, closes, reopens, last = instance.hours_of(vehicle)
    rest = vehicle.rest or Break(0, 0, 0)
    return (
        *(NOBODY if depot is None else rank[depot] for depot in (vehicle.start, vehicle.end)),
        *(vehicle.fixed_cost, vehicle.distance_cost, vehicle.driving_cost, vehicle.duration_cost),
        # A vehicle whose depot closes before its shift starts is late on any route.
        *(
            opens,
            _widened(closes),
            reopens,
            _widened(
                last if opens <= closes and reopens <= last else min(opens, reopens, last) - 1
            ),
        ),
        *map(_widened, (vehicle.max_duration, min(vehicle.max_distance, unusable / 2))),
        *(rest.duration, rest.earliest, _widened(rest.latest)),
    )


def _stops(instance: VRP, types: VehicleTypes, rank: Ints) -> Records:
    rules, stops = instance.stops, np.zeros(instance.size, rule.STOP)
    required = np.isinf(rules.prizes) & ~instance.is_depot
    levels, level = np.unique(rules.priorities[required], return_inverse=True)
    # One stop outweighs all that have a lower priority, as far as floats can tell.
    base = min(required.sum() + 1, _GREATEST_WEIGHT ** (1 / max(1, len(levels) - 1)))
    stops["weight"][required] = np.ceil(float(base) ** level)
    stops["prize"] = np.where(np.isinf(rules.prizes), 0, rules.prizes)
    stops["surcharges"] = types.rows
    stops["turn"] = ~required
    for name in ("source", "first_delivery", "next_delivery"):
        stops[name] = NOBODY
    for delivery in np.flatnonzero(rules.picked_up_at != NO_STOP).tolist():
        source = rules.picked_up_at[delivery]
        stops["source"][delivery], depth = rank[source], 0
        stops["next_delivery"][delivery] = stops["first_delivery"][source]
        stops["first_delivery"][source] = rank[delivery]
        while rules.picked_up_at[source] != NO_STOP:
            source, depth = rules.picked_up_at[source], depth + 1
        stops["turn"][delivery] += 2 * depth
    # A stop that is only a source goes in with its first delivery, so its own turn comes last.
    roots = (stops["first_delivery"] != NOBODY) & (stops["source"] == NOBODY)
    stops["turn"][roots] = stops["turn"].max() + 1
    stops["only_source"] = roots & ~(rules.deliveries + rules.pickups).any(axis=1)
    return stops


def _neighbour_arrays(instance: VRP, found: Neighbours, rank: Ints, unusable: float) -> Any:
    rows = rank[instance.clients]
    neighbours = np.zeros((instance.size, *found.lists.shape[1:]), rule.NEIGHBOUR)
    neighbours["stop"][rows] = rank[found.lists]
    neighbours["distance"][rows] = np.minimum(found.distances, unusable)
    adjacent = np.zeros((instance.size, 1 + found.adjacent.shape[1]), np.uint32)
    adjacent[rows] = np.column_stack([rows, rank[found.adjacent]])
    return {"neighbours": neighbours, "adjacent": adjacent}


def _orders(instance: VRP, loads: Floats, remoteness: Floats) -> Floats:
    """The heaviest first, the furthest, the nearest, and by windows. Repeats make one likelier."""
    keys = [*[-loads.max(axis=1)] * 4, -remoteness, -remoteness, remoteness]
    if is_timed(instance):
        opens, closes = instance.stops.windows.T
        keys += [closes - opens, closes - opens, opens, -closes]
    ranks = [np.unique(key, return_inverse=True)[1] for key in keys]
    return np.array(ranks, np.float32) / instance.size
