"""OR-Tools' routing solver: a first plan, then guided local search until the time limit.

With no time limit it stops at a local optimum, as it does by default.
"""

import math
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from ortools.constraint_solver import pywrapcp, routing_enums_pb2

from learnopt.core.arrays import Ints
from learnopt.core.budget import Budget
from learnopt.problems.vrp.model.features import Feature
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.peers import rules
from learnopt.problems.vrp.peers.whole import UNLIMITED, Rates, WholeInstance, largest, nearest

_FEATURES = rules.USUAL | Feature.OPTIONAL_STOPS | Feature.PRIORITIES | Feature.LIMITS_ON_DURATION


def solve(instance: VRP, budget: Budget, seed: int) -> Routes:
    """Its breaks may fall outside a route, which ours may not, so they are refused."""
    instance = rules.within(instance, "OR-Tools", _FEATURES)
    if not len(instance.clients):
        return {}
    model = _Model(instance)
    model.add_costs()
    model.add_loads()
    model.add_limits()
    if instance.has_times or any(row.duration_cost for row in instance.fleet):
        model.add_times()
    model.add_stops()
    routing = model.routing
    routing.solver().ReSeed(seed % 2**31)
    # Python hears Ctrl-C only while it runs, which this callback lets it do.
    routing.AddAtSolutionCallback(lambda: budget.stop.is_set() and routing.CancelSearch())
    parameters = pywrapcp.DefaultRoutingSearchParameters()
    if budget.time_limit is not None:
        guided = routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
        parameters.local_search_metaheuristic = guided
        parameters.time_limit.FromMicroseconds(math.ceil(min(budget.remaining, 1e9) * 1e6))
    strategies = routing_enums_pb2.FirstSolutionStrategy
    parameters.first_solution_strategy = strategies.PARALLEL_CHEAPEST_INSERTION
    found = routing.SolveWithParameters(parameters)
    return {} if found is None else model.plan_of(found)


class _Model:
    def __init__(self, instance: VRP) -> None:
        self.instance = instance
        self.whole = WholeInstance(instance)
        self.cost_scale = self.whole.cost_scale()
        groups = rules.vehicle_groups(instance)
        self.positions = [position for group in groups for position in group.positions]
        self.vehicles = [group.vehicle for group in groups for _ in group.positions]
        self.allowed = np.array([group.allowed for group in groups for _ in group.positions])
        starts, ends = zip(*map(self.whole.ends, self.vehicles), strict=True)
        # It would visit a depot that no vehicle uses, so those get no node.
        self.places = sorted({*instance.clients.tolist(), *starts, *ends})
        self.node_of = {place: node for node, place in enumerate(self.places)}
        terminals = ([self.node_of[place] for place in places] for places in (starts, ends))
        self.manager = pywrapcp.RoutingIndexManager(len(self.places), len(starts), *terminals)
        self.routing = pywrapcp.RoutingModel(self.manager)

    def index(self, stop: int) -> int:
        return int(self.manager.NodeToIndex(self.node_of[stop]))

    def matrix(self, values: Ints) -> Any:
        return self.routing.RegisterTransitMatrix(values[np.ix_(self.places, self.places)].tolist())

    def total(self, name: str, amounts: Ints, limits: list[int], from_zero: bool = True) -> Any:
        """A dimension that each stop adds its amount to."""
        added = self.routing.RegisterUnaryTransitVector(np.append(amounts, 0)[self.places].tolist())
        self.routing.AddDimensionWithVehicleCapacity(added, 0, limits, from_zero, name)
        return self.routing.GetDimensionOrDie(name)

    def add_costs(self) -> None:
        @cache
        def evaluator(rates: Rates) -> Any:
            return self.matrix(self.whole.leg_costs(rates))

        for number, vehicle in enumerate(self.vehicles):
            rates = self.whole.rates(vehicle, self.cost_scale)
            self.routing.SetArcCostEvaluatorOfVehicle(evaluator(rates), number)
            fixed = int(nearest(vehicle.fixed_cost, self.cost_scale))
            self.routing.SetFixedCostOfVehicle(fixed, number)

    def add_loads(self) -> None:
        whole = self.whole
        routing = self.routing
        from_depot = whole.deliveries.copy()
        changes = whole.pickups - whole.deliveries
        for pickup, delivery in rules.shipments(self.instance):
            changes[pickup], from_depot[delivery] = whole.deliveries[delivery], 0
        capacities = np.array([whole.capacity(vehicle) for vehicle in self.vehicles]).T
        for load, limits in enumerate(capacities.tolist()):
            brought = from_depot[:, load]
            delivered = self.total(f"delivered {load}", brought, limits) if brought.any() else None
            if (changes[:, load] <= 0).all() and not whole.pickups[:, load].any():
                continue
            on_board = self.total(f"on board {load}", changes[:, load], limits, delivered is None)
            if delivered is None:
                continue
            for number in range(len(self.vehicles)):
                leaves_with = on_board.CumulVar(routing.Start(number))
                routing.solver().Add(leaves_with == delivered.CumulVar(routing.End(number)))

    def add_limits(self) -> None:
        if any(row.max_stops < math.inf for row in self.vehicles):
            limits = [int(min(row.max_stops, self.instance.size)) for row in self.vehicles]
            self.total("stops", (~self.instance.is_depot).astype(np.int64), limits)
        if any(row.max_distance < math.inf for row in self.vehicles):
            legs = self.matrix(self.whole.distances)
            limits = [*map(self.whole.max_distance, self.vehicles)]
            self.routing.AddDimensionWithVehicleCapacity(legs, 0, limits, True, "distance")

    def add_times(self) -> None:
        whole = self.whole
        routing = self.routing
        busy = self.matrix(whole.durations + np.append(whole.service, 0)[:, None])
        routing.AddDimension(busy, UNLIMITED, UNLIMITED, False, "time")
        time = routing.GetDimensionOrDie("time")
        for stop in self.instance.clients.tolist():
            time.CumulVar(self.index(stop)).SetRange(*whole.windows[stop].tolist())
            for (_, closes), (reopens, _) in pairwise(whole.windows_of(stop).tolist()):
                time.CumulVar(self.index(stop)).RemoveInterval(closes + 1, reopens - 1)
        for number, vehicle in enumerate(self.vehicles):
            first, latest_departure, earliest_return, last = whole.hours(vehicle)
            time.CumulVar(routing.Start(number)).SetRange(first, latest_departure)
            time.CumulVar(routing.End(number)).SetRange(earliest_return, last)
            if vehicle.max_duration < math.inf:
                time.SetSpanUpperBoundForVehicle(whole.max_duration(vehicle), number)
            if rate := round(whole.rates(vehicle, self.cost_scale).duration):
                time.SetSpanCostCoefficientForVehicle(rate, number)

    def add_stops(self) -> None:
        """Who may serve each, what leaving it out costs, and the order within shipments."""
        instance = self.instance
        routing = self.routing
        solver = self.routing.solver()
        required = self._dearest_visit() * (1 + rules.priority_levels(instance))
        prizes = instance.stops.prizes
        penalties = np.where(np.isinf(prizes), required, nearest(prizes, self.cost_scale))
        for stop in instance.clients.tolist():
            routing.AddDisjunction([self.index(stop)], int(penalties[stop]))
            if barred := np.flatnonzero(~self.allowed[:, stop]).tolist():
                routing.VehicleVar(self.index(stop)).RemoveValues(barred)
        if pairs := rules.shipments(instance):
            everyone = [instance.size + 1] * len(self.vehicles)
            order = self.total("order", np.ones(instance.size, np.int64), everyone)
            for pickup, delivery in (map(self.index, pair) for pair in pairs):
                routing.AddPickupAndDelivery(pickup, delivery)
                solver.Add(routing.VehicleVar(pickup) == routing.VehicleVar(delivery))
                solver.Add(order.CumulVar(pickup) <= order.CumulVar(delivery))

    def _dearest_visit(self) -> int:
        """Far more than serving any one stop can add to a plan's cost."""
        whole = self.whole
        stops = self.instance.stops
        driving, distance = float(whole.durations.max()), float(whole.distances.max())
        openings = [whole.windows_of(stop)[-1, 0] for stop in self.instance.several_windows]
        waiting = float(max([whole.windows[:, 0].max(), *openings]) + whole.service.max())
        trips = (
            row.fixed_cost * self.cost_scale
            + np.dot(whole.rates(row, self.cost_scale), [distance, driving, driving + waiting])
            for row in self.instance.fleet
        )
        return math.ceil(100 * float(max(trips) + largest(stops.prizes) * self.cost_scale + 1))

    def plan_of(self, found: Any) -> Routes:
        plan: dict[int, list[int]] = {}
        for number, position in enumerate(self.positions):
            index = found.Value(self.routing.NextVar(self.routing.Start(number)))
            while not self.routing.IsEnd(index):
                plan.setdefault(position, []).append(self.places[self.manager.IndexToNode(index)])
                index = found.Value(self.routing.NextVar(index))
        return plan
