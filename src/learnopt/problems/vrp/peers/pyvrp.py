"""PyVRP's iterated local search, with its defaults, on the model that its own reader builds."""

import math
from typing import Any

import numpy as np
import pyvrp
from pyvrp.stop import NoImprovement

from learnopt.core.arrays import Ints
from learnopt.core.budget import Budget
from learnopt.problems.vrp.model.instance import VRP, Routes
from learnopt.problems.vrp.peers import rules
from learnopt.problems.vrp.peers.whole import UNLIMITED, WholeInstance, nearest

_PEER = "PyVRP"
_PATIENCE = 20_000
"""With no time limit, it stops after this many iterations with no gain."""


def solve(instance: VRP, budget: Budget, seed: int) -> Routes:
    """If it finds no plan that serves every required stop, its feasible routes are returned."""
    rules.refuse_rules(instance, _PEER, "breaks", "priorities")
    if not len(instance.clients):
        return {}
    model = _Model(instance)
    # Its penalties are for each unit of excess, in a range that suits a cost of 1 for each unit.
    usual, dearer = pyvrp.PenaltyParams(), model.cost_scale / model.whole.distance_scale
    penalty = pyvrp.PenaltyParams(max_penalty=usual.max_penalty * max(1.0, dearer))
    stalled = NoImprovement(_PATIENCE)
    result = pyvrp.solve(
        model.data(),
        lambda best: budget.exhausted or (budget.time_limit is None and stalled(best)),
        seed=seed % 2**32,
        collect_stats=False,
        params=pyvrp.SolveParams(penalty=penalty),
    )
    unused = [iter(group.positions) for group in model.groups]
    return {
        next(unused[route.vehicle_type()]): model.stops_of(route)
        for route in result.best.routes()
        if route.is_feasible() and route.distance() < UNLIMITED
    }


class _Model:
    def __init__(self, instance: VRP) -> None:
        self.instance, self.whole = instance, WholeInstance(instance)
        self.groups, self.cost_scale = rules.vehicle_groups(instance), self.whole.cost_scale()
        self.singles, self.pairs = rules.single_stops(instance), rules.shipments(instance)
        self.counts_stops = any(row.max_stops < math.inf for row in instance.fleet)
        if self.counts_stops and self.pairs:
            raise rules.cannot(instance, _PEER, "max_stops together with shipments")
        self.depots: dict[tuple[int, int], int] = {}
        """The index of each depot, by its location and the earliest return to it."""
        self.profiles: dict[object, int] = {}
        self.distances: list[Ints] = []
        self.durations: list[Ints] = []

    def data(self) -> Any:
        vehicle_types = [self._vehicle_type(group) for group in self.groups]
        return pyvrp.ProblemData(
            locations=[pyvrp.Location(0, 0) for _ in self.whole.distances],
            clients=[self._client(stop) for stop in self.singles],
            depots=[pyvrp.Depot(location, tw_early=opens) for location, opens in self.depots],
            vehicle_types=vehicle_types,
            distance_matrices=self.distances,
            duration_matrices=self.durations,
            shipments=[self._shipment(*pair) for pair in self.pairs],
        )

    def stops_of(self, route: Any) -> list[int]:
        return [
            self.singles[step.idx] if step.is_client() else self.pairs[step.idx][step.is_delivery()]
            for step in route
            if not step.is_depot()
        ]

    def _times(self, stop: int) -> tuple[int, int, int]:
        opens, closes = self.whole.windows[stop].tolist()
        return opens, _limit(closes), int(self.whole.service[stop])

    def _client(self, stop: int) -> Any:
        """A limit on the number of stops is one more load, of which each stop takes a unit."""
        whole, prize = self.whole, self.instance.stops.prizes[stop]
        opens, closes, service = self._times(stop)
        return pyvrp.Client(
            stop,
            delivery=whole.deliveries[stop].tolist() + [self._stop_unit] * self.counts_stops,
            pickup=whole.pickups[stop].tolist() + [0] * self.counts_stops,
            service_duration=service,
            tw_early=opens,
            tw_late=closes,
            prize=0 if prize == math.inf else int(nearest(prize, self.cost_scale)),
            required=prize == math.inf,
        )

    @property
    def _stop_unit(self) -> int:
        return math.ceil(self.whole.distance_scale)

    def _shipment(self, pickup: int, delivery: int) -> Any:
        amount = self.whole.deliveries[delivery].tolist()
        return pyvrp.Shipment(
            pickup, delivery, *self._times(pickup), *self._times(delivery), amount
        )

    def _vehicle_type(self, group: rules.VehicleGroup) -> Any:
        whole, vehicle = self.whole, group.vehicle
        (start, end), rates = whole.ends(vehicle), whole.rates(vehicle, self.cost_scale)
        first, latest_departure, earliest_return, last = whole.hours(vehicle)
        reopens = earliest_return if earliest_return > first else 0
        most_stops = int(min(vehicle.max_stops, self.instance.size)) * self._stop_unit
        return pyvrp.VehicleType(
            num_available=len(group.positions),
            capacity=whole.capacity(vehicle) + [most_stops] * self.counts_stops,
            start_depot=self.depots.setdefault((start, 0), len(self.depots)),
            end_depot=self.depots.setdefault((end, reopens), len(self.depots)),
            fixed_cost=int(nearest(vehicle.fixed_cost, self.cost_scale)),
            tw_early=first,
            tw_late=_limit(last),
            start_late=_limit(latest_departure),
            shift_duration=_limit(whole.max_duration(vehicle)),
            max_distance=_limit(whole.max_distance(vehicle)),
            unit_distance_cost=1 if rates.driving else round(rates.distance),
            unit_duration_cost=round(rates.duration),
            profile=self._profile(group),
        )

    def _profile(self, group: rules.VehicleGroup) -> int:
        """Matrices with no way to a stop that is not allowed. A cost of driving joins distance."""
        whole, rates = self.whole, self.whole.rates(group.vehicle, self.cost_scale)
        if rates.driving and group.vehicle.max_distance < math.inf:
            raise rules.cannot(
                self.instance, _PEER, "a cost of driving time with a longest distance"
            )
        key = (group.allowed.tobytes(), rates[:2] if rates.driving else None)
        if key not in self.profiles:
            self.profiles[key] = len(self.profiles)
            allowed = np.append(group.allowed, True)
            usable = np.outer(allowed, allowed) | np.eye(len(allowed), dtype=bool)
            distances = whole.leg_costs(rates) if rates.driving else whole.distances
            self.distances.append(np.where(usable, distances, UNLIMITED))
            # Endless durations, times its penalty, would overflow, and its search would never end.
            self.durations.append(np.where(whole.durations < UNLIMITED, whole.durations, 0))
        return self.profiles[key]


def _limit(value: int) -> int:
    """PyVRP skips the rules whose limits are its largest integer."""
    return int(np.iinfo(np.int64).max) if value >= UNLIMITED else value
