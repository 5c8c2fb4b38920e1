"""From an instance to the kernels' arrays, and from their solutions back to a plan."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.problems.vrp.engine.data import NEIGHBOUR, NOBODY, Balance, Data, Features, Records
from learnopt.problems.vrp.engine.drive.limits import binding_fleet, widened
from learnopt.problems.vrp.engine.drive.neighbours import Neighbours, find_neighbours, is_timed
from learnopt.problems.vrp.engine.drive.solution import Fleet, Solution
from learnopt.problems.vrp.engine.drive.stops import StopTable, stop_table, time_tables
from learnopt.problems.vrp.engine.drive.travel import longest_leg, memory_order, travel_of
from learnopt.problems.vrp.engine.drive.vehicle_types import (
    VehicleTypes,
    group_vehicles,
    surcharges_of,
    type_tables,
)
from learnopt.problems.vrp.model.features import Feature, features_of
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.model.stops import NO_STOP


@dataclass(frozen=True, eq=False)
class Prepared:
    instance: VRP
    data: Data
    rows: Ints
    """The instance's row of each of the kernels' stops."""
    rank: Ints
    """The kernels' first stop for each of the instance's rows."""
    types: VehicleTypes
    neighbours: Neighbours
    fleet: Fleet

    @cached_property
    def clients(self) -> Ints:
        """The kernels' stops that are no depots."""
        return np.flatnonzero(~self.instance.is_depot[self.rows]).astype(np.uint32)

    def has(self, group: int) -> bool:
        return bool(self.data.features.present & group)

    @property
    def has_true_costs(self) -> bool:
        """False if the search adds prices of its own, for changing vehicle or for lateness."""
        return not (self.types.moved.any() or self.data.timings["late_fee"].any())

    def missing(self, solution: Solution) -> tuple[float, ...]:
        """The weight of the required stops that are left out, from the highest priority down."""
        weights = self.data.stops["weight"].copy()
        weights[solution.stops] = 0
        return tuple(np.bincount(self.data.stops["level"], weights).tolist())

    def without(self, stops: Ints) -> Ints:
        """The other clients."""
        return np.setdiff1d(self.clients, stops).astype(np.uint32)

    def serves_just(self, solution: Solution, stops: Ints) -> bool:
        """Whether the required stops that it serves are those among these."""
        is_required = self.data.stops["weight"] > 0
        served = np.sort(solution.stops[is_required[solution.stops]])
        return np.array_equal(served, stops[is_required[stops]])

    def with_partners(self, stops: Ints) -> Ints:
        """These stops, and the other half of each shipment among them."""
        rules = self.data.stops[stops]
        found = np.concatenate([stops, rules["pickup"], rules["delivery"]])
        return np.unique(found[found != NOBODY])

    def plan_of(self, solution: Solution) -> Routes:
        unused = [iter(members) for members in self.types.members]
        routes = np.split(self.rows[solution.stops], np.cumsum(solution.sizes)[:-1])
        return {
            next(unused[vehicle_type]): [stop for stop, _ in groupby(route.tolist())]
            for vehicle_type, route in zip(solution.types, routes, strict=False)
        }

    def solution_of(self, plan: Routes) -> Solution:
        """Without second visits, and without stops that their vehicle cannot serve."""
        type_of = {each: t for t, members in enumerate(self.types.members) for each in members}
        seen: set[int] = set()
        routes = {vehicle: self._stops_of(vehicle, calls, seen) for vehicle, calls in plan.items()}
        used = {vehicle: stops for vehicle, stops in routes.items() if stops}
        return Solution.of(list(used.values()), [type_of[vehicle] for vehicle in used])

    def _stops_of(self, vehicle: int, calls: Sequence[int], seen: set[int]) -> list[int]:
        """Each delivery's pickup goes to the latest call at its source."""
        instance, stops = self.instance, self.data.stops
        may_reload = instance.vehicle(vehicle).reload_depots
        at_call = defaultdict[int, list[int]](list)
        latest_call = {NO_STOP: -1}
        for call, row in enumerate(calls):
            stop, source = int(self.rank[row]), int(instance.stops.picked_up_at[row])
            if instance.is_depot[row]:
                at_call[call] = [stop] if row in may_reload else []
            elif row not in seen and instance.may_serve(vehicle, row) and source in latest_call:
                latest_call[row] = call
                if stops["delivery"][stop] == NOBODY:
                    seen.add(row)
                    at_call[call].append(stop)
                if source != NO_STOP:
                    at_call[latest_call[source]].append(int(stops["pickup"][stop]))
        in_order = [stop for call in sorted(at_call) for stop in at_call[call]]
        return [] if instance.is_depot[self.rows[in_order]].all() else in_order


def prepare(instance: VRP, homes: Mapping[int, int], is_balanced: bool = False) -> Prepared:
    """`homes` are the vehicles that stops are to stay with, if they can."""
    order = memory_order(instance)
    rank = np.argsort(order)
    travel, unusable = travel_of(instance, order)
    longest = longest_leg(instance, travel, unusable)
    if (fleet := binding_fleet(instance, longest)) != instance.fleet:
        instance = replace(instance, fleet=fleet)
    types = group_vehicles(instance, homes)
    neighbours = find_neighbours(instance)
    table = stop_table(instance, order, rank)
    table.stops["surcharges"] = types.rows[table.rows]

    nearest = instance.legs(instance.clients[:, None], neighbours.lists[:, 1, :4])
    distance_unit = _usual(nearest[0])
    time_unit = _usual(nearest[1]) + float(instance.stops.service[instance.clients].mean()) / 4
    dearest = _dearest_stop(instance, types.vehicles, longest, unusable)
    times = time_tables(
        instance,
        table,
        stands_alone=_stands_alone(instance, neighbours)[table.rows],
        late_fee=dearest,
        late_cost=10 * dearest / time_unit,
    )
    tables = type_tables(instance, types.vehicles, rank, travel, len(times.windows))
    tables.types["max_distance"] = np.minimum(tables.types["max_distance"], unusable / 2)
    deliveries, pickups, capacities = _binding_loads(table, types.vehicles)
    neighbour_table, adjacent = _neighbour_tables(instance, neighbours, table, rank)
    if unusable < math.inf:
        _mark_unusable(neighbour_table, table.stops["place"], travel.distances)
    remoteness = neighbours.remoteness[:, table.rows]
    is_open = any(None in (vehicle.start, vehicle.end) for vehicle in types.vehicles)
    data = Data(
        features=Features.of(_features(instance, types, table, deliveries, is_balanced)),
        travel=travel,
        stops=table.stops,
        timings=times.timings,
        segments=times.segments,
        windows=np.concatenate([times.windows, tables.return_windows]),
        types=tables.types,
        breaks=tables.breaks,
        reload_depots=tables.reload_depots,
        deliveries=deliveries,
        pickups=pickups,
        capacities=capacities,
        surcharges=surcharges_of(types),
        neighbours=neighbour_table,
        adjacent=adjacent,
        orders=_orders(instance, table.rows, deliveries + pickups, remoteness[0]),
        round_trips=remoteness.min(axis=0) if is_open else remoteness.sum(axis=0),
        reversible=neighbours.undirected,
        missing_cost=_missing_cost(table.stops, times.timings, dearest, longest[1]),
        time_unit=time_unit,
        distance_unit=distance_unit,
        balance=Balance(),
    )
    counts = np.array([len(members) for members in types.members])
    fleet_size = Fleet(counts, most_routes=min(instance.vehicles, len(table.stops)))
    return Prepared(instance, data, table.rows, rank, types, neighbours, fleet_size)


def _features(
    instance: VRP, types: VehicleTypes, table: StopTable, loads: Floats, is_balanced: bool
) -> Feature:
    """The instance's, as far as the kernels see them."""
    features = features_of(instance) & ~(Feature.SEVERAL_LOADS | Feature.VEHICLES_OF_SEVERAL_KINDS)
    own = {
        Feature.SEVERAL_LOADS: loads.shape[1] > 1,
        Feature.VEHICLES_OF_SEVERAL_KINDS: len(types.vehicles) > 1,
        # A stop pays for leaving its vehicle as it would for a skill that another lacks.
        Feature.SKILLS: types.moved.any(),
        Feature.COSTS_OF_DURATION: is_balanced,
        # Pickups in a row at one stop share its service, as they would a setup.
        Feature.SETUP_TIMES: not table.stops["visits"].all(),
    }
    for feature, is_present in own.items():
        if is_present:
            features |= feature
    return features


def _usual(values: Floats) -> float:
    usable = values[np.isfinite(values) & (values > 0)]
    return float(np.median(usable)) if usable.size else 1.0


def _stands_alone(instance: VRP, neighbours: Neighbours) -> Bools:
    """By row: no neighbour and no depot is at the same place."""
    alone = neighbours.remoteness[0] > 0
    alone[instance.clients] &= (neighbours.distances[:, 0] > 0).all(axis=1)
    return np.asarray(alone)


def _dearest_stop(
    instance: VRP, vehicles: list[Vehicle], longest: tuple[float, float], unusable: float
) -> float:
    """About the most that a route for one stop could cost."""
    stops = instance.stops
    # The way to a plan that serves a stop may be through plans with a leg that cannot be used.
    distance = longest[0] if unusable == math.inf else unusable
    times = np.concatenate([stops.windows.ravel(), stops.release])
    waiting = np.abs(times).max(where=np.isfinite(times), initial=0)
    visit = (stops.service + stops.setup).max()

    def cost(vehicle: Vehicle) -> float:
        driving = 2 * longest[1] / vehicle.speed_factor
        day = driving + visit + waiting + vehicle.reload_duration
        day += vehicle.rest.duration if vehicle.rest else 0
        for_travel = vehicle.distance_cost * 2 * distance + vehicle.driving_cost * driving
        for_time = (vehicle.duration_cost + vehicle.overtime_cost) * day
        return float(vehicle.fixed_cost + for_travel + for_time)

    return max(1e-6, *map(cost, vehicles))


def _missing_cost(stops: Records, timings: Records, dearest: float, longest_leg: float) -> float:
    """A required stop comes before any cost: of travel, of lateness, and of all prizes."""
    very_late = 100 * (longest_leg + timings["service"].max())
    lateness = timings["late_fee"] + timings["late_cost"] * np.minimum(
        timings["max_late"], very_late
    )
    return float(30 * (dearest + lateness.max()) + 2 * stops["prize"].sum() + 1)


def _binding_loads(table: StopTable, vehicles: list[Vehicle]) -> tuple[Floats, Floats, Floats]:
    """The deliveries, pickups and capacities of the loads that can bind, or of one that is 0.

    Scaling by a power of two keeps every sum as it was.
    """
    capacities = np.array([vehicle.capacity for vehicle in vehicles], float)
    totals = (table.deliveries + table.pickups).sum(axis=0)
    kept = np.flatnonzero(capacities.min(axis=0) < totals)
    if not kept.size:
        nothing = np.zeros((len(table.stops), 1))
        return nothing, nothing, np.ones((len(vehicles), 1))
    scales = 2 ** -np.round(np.log2(totals[kept] / len(table.stops)))
    capacities = widened(np.minimum(capacities, 2 * totals))
    return (
        np.ascontiguousarray(table.deliveries[:, kept] * scales),
        np.ascontiguousarray(table.pickups[:, kept] * scales),
        np.ascontiguousarray(capacities[:, kept] * scales),
    )


def _neighbour_tables(
    instance: VRP, found: Neighbours, table: StopTable, rank: Ints
) -> tuple[Records, Ints]:
    """A further pickup has those of its place."""
    size, clients = len(table.stops), rank[instance.clients]
    neighbours = np.zeros((size, *found.lists.shape[1:]), NEIGHBOUR)
    neighbours["stop"][clients] = rank[found.lists]
    neighbours["distance"][clients] = found.distances
    adjacent = np.zeros((size, 1 + found.adjacent.shape[1]), np.uint32)
    adjacent[clients, 1:] = rank[found.adjacent]
    places = table.stops["place"][instance.size :]
    neighbours[instance.size :] = neighbours[places]
    adjacent[instance.size :] = adjacent[places]
    adjacent[:, 0] = np.arange(size)
    return neighbours, adjacent


def _mark_unusable(neighbours: Records, places: Ints, distances: Floats) -> None:
    """Take the distances from the matrix, where a leg may be unusable for its time alone."""
    neighbours["distance"][:, 0] = distances[neighbours["stop"][:, 0], places[:, None]]
    neighbours["distance"][:, 1] = distances[places[:, None], neighbours["stop"][:, 1]]


def _orders(instance: VRP, rows: Ints, loads: Floats, remoteness: Floats) -> Floats:
    """The heaviest first, the furthest, the nearest, and by windows. Repeats make one likelier."""
    keys = [(-loads.max(axis=1), 4), (-remoteness, 2), (remoteness, 1)]
    if is_timed(instance):
        opens, closes = instance.stops.windows[rows].T
        keys += [(closes - opens, 2), (opens, 1), (-closes, 1)]
    ranks = np.array([np.unique(key, return_inverse=True)[1] for key, _ in keys], np.float32)
    return np.repeat(ranks / len(rows), [repeats for _, repeats in keys], axis=0)
