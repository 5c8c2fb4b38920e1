"""PyVRP's iterated local search, with its defaults, on the model that its own reader builds."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyvrp
from pyvrp.stop import NoImprovement

from learnopt.core.arrays import Ints
from learnopt.core.budget import Budget
from learnopt.problems.vrp.model.features import Feature
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.peers import rules
from learnopt.problems.vrp.peers.whole import UNLIMITED, WholeInstance, down, nearest, travel_of, up

_PEER = "PyVRP"
_FEATURES = (
    rules.USUAL
    | Feature.OPTIONAL_STOPS
    | Feature.RELEASE_TIMES
    | Feature.RELOADS
    | Feature.PROFILES
    | Feature.LIMITS_ON_DURATION
    | Feature.OVERTIME
    | Feature.LEGS_THAT_CANNOT_BE_USED
)
_PATIENCE = 20_000
"""With no time limit, it stops after this many iterations with no gain."""


def solve(instance: VRP, budget: Budget, seed: int) -> Routes:
    """If it finds no plan that serves every required stop, its feasible routes are returned."""
    instance = rules.within(instance, _PEER, _FEATURES)
    if combination := next(_lacking_combinations(instance), None):
        raise rules.cannot(instance, _PEER, combination)
    if not len(instance.clients):
        return {}
    model = _Model(instance)
    # Its penalties are for each unit of excess, in a range that suits a cost of 1 for each unit.
    usual = pyvrp.PenaltyParams()
    dearer = model.cost_scale / model.whole.distance_scale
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
        next(unused[route.vehicle_type()]): model.calls_of(route)
        for route in result.best.routes()
        if route.is_feasible() and route.distance() < UNLIMITED
    }


def _lacking_combinations(instance: VRP) -> Iterator[str]:
    paired = [stop for pair in rules.shipments(instance) for stop in pair]
    if any(stop in instance.several_windows or instance.stops.release[stop] for stop in paired):
        yield "shipments with several windows or release times"
    for row in instance.fleet:
        if row.max_stops < math.inf and (paired or row.reload_depots):
            yield "max_stops together with shipments or reloads"
        if not row.loads_at_start:
            yield "a vehicle that is under way"
        if not row.unloads_at_end and instance.stops.pickups.any():
            yield "a vehicle that must unload before it finishes"
        if row.driving_cost and row.max_distance < math.inf:
            yield "a cost of driving time with a longest distance"


class _Model:
    def __init__(self, instance: VRP) -> None:
        self.instance = instance
        self.whole = WholeInstance(instance)
        self.groups, self.cost_scale = rules.vehicle_groups(instance), self.whole.cost_scale()
        self.pairs = rules.shipments(instance)
        self.clients = [
            (stop, window)
            for stop in rules.single_stops(instance)
            for window in self.whole.windows_of(stop).tolist()
            if window[1] >= self.whole.release[stop]
        ]
        """A stop with several windows is a client for each, in a group of which one is served."""
        self.members: dict[int, list[int]] = {}
        for client, (stop, _) in enumerate(self.clients):
            if stop in instance.several_windows:
                self.members.setdefault(stop, []).append(client)
        self.group_of = {stop: number for number, stop in enumerate(self.members)}
        self.counts_stops = any(row.max_stops < math.inf for row in instance.fleet)
        self.depots: dict[tuple[int, int, int, int], int] = {}
        """The index of each depot, by its location, its window and its time of loading."""
        self.profiles: dict[object, int] = {}
        self.distances: list[Ints] = []
        self.durations: list[Ints] = []

    def data(self) -> Any:
        vehicle_types = [self._vehicle_type(group) for group in self.groups]
        return pyvrp.ProblemData(
            locations=[pyvrp.Location(0, 0) for _ in self.whole.distances],
            clients=[self._client(stop, *window) for stop, window in self.clients],
            depots=[pyvrp.Depot(*depot) for depot in self.depots],
            vehicle_types=vehicle_types,
            distance_matrices=self.distances,
            duration_matrices=self.durations,
            groups=[
                pyvrp.ClientGroup(clients, required=self.instance.stops.prizes[stop] == math.inf)
                for stop, clients in self.members.items()
            ],
            shipments=[self._shipment(*pair) for pair in self.pairs],
        )

    def calls_of(self, route: Any) -> list[int]:
        """Its stops and reloads."""
        depots = list(self.depots)
        calls = []
        for step in list(route)[1:-1]:
            if step.is_depot():
                calls.append(depots[step.idx][0])
            elif step.is_client():
                calls.append(self.clients[step.idx][0])
            else:
                calls.append(self.pairs[step.idx][step.is_delivery()])
        return calls

    def _depot(
        self, location: int, opens: int = 0, closes: int = UNLIMITED, loading: int = 0
    ) -> int:
        return self.depots.setdefault((location, opens, _limit(closes), loading), len(self.depots))

    def _reload_depots(self, vehicle: Vehicle) -> list[int]:
        """Hours that the shift lies within are left out, so that one depot can serve as both."""
        first, *_, last = self.whole.hours(vehicle)
        loading = int(up(vehicle.reload_duration, self.whole.time_scale))
        depots = []
        for depot in vehicle.reload_depots:
            opens, closes = self.whole.windows[depot].tolist()
            hours = opens if opens > first else 0, closes if closes < last else UNLIMITED
            depots.append(self._depot(depot, *hours, loading))
        return depots

    def _times(self, stop: int) -> tuple[int, int, int]:
        opens, closes = self.whole.windows[stop].tolist()
        return opens, _limit(closes), int(self.whole.service[stop])

    def _client(self, stop: int, opens: int, closes: int) -> Any:
        """A limit on the number of stops is one more load, of which each stop takes a unit."""
        whole = self.whole
        prize = self.instance.stops.prizes[stop]
        return pyvrp.Client(
            stop,
            delivery=whole.deliveries[stop].tolist() + [self._stop_unit] * self.counts_stops,
            pickup=whole.pickups[stop].tolist() + [0] * self.counts_stops,
            service_duration=int(whole.service[stop]),
            tw_early=opens,
            tw_late=_limit(closes),
            release_time=int(whole.release[stop]),
            prize=0 if prize == math.inf else int(nearest(prize, self.cost_scale)),
            required=prize == math.inf and stop not in self.group_of,
            group=self.group_of.get(stop),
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
        whole = self.whole
        vehicle = group.vehicle
        start, end = whole.ends(vehicle)
        rates = whole.rates(vehicle, self.cost_scale)
        first, latest_departure, earliest_return, last = whole.hours(vehicle)
        reopens = earliest_return if earliest_return > first else 0
        most_stops = int(min(vehicle.max_stops, self.instance.size)) * self._stop_unit
        longest = usual = whole.max_duration(vehicle)
        if vehicle.overtime_cost:
            usual = min(longest, int(down(vehicle.overtime_after, whole.time_scale)))
        return pyvrp.VehicleType(
            num_available=len(group.positions),
            capacity=whole.capacity(vehicle) + [most_stops] * self.counts_stops,
            start_depot=self._depot(start),
            end_depot=self._depot(end, reopens),
            fixed_cost=int(nearest(vehicle.fixed_cost, self.cost_scale)),
            tw_early=first,
            tw_late=_limit(last),
            start_late=_limit(latest_departure),
            shift_duration=_limit(usual),
            max_overtime=longest - usual,
            unit_overtime_cost=round(vehicle.overtime_cost * self.cost_scale / whole.time_scale),
            reload_depots=self._reload_depots(vehicle),
            max_reloads=int(vehicle.trips) - 1,
            max_distance=_limit(whole.max_distance(vehicle)),
            unit_distance_cost=1 if rates.driving else round(rates.distance),
            unit_duration_cost=round(rates.duration),
            profile=self._profile(group),
        )

    def _profile(self, group: rules.VehicleGroup) -> int:
        """Matrices with no way to a stop that is not allowed. A cost of driving joins distance."""
        whole = self.whole
        rates = self.whole.rates(group.vehicle, self.cost_scale)
        legs = whole.legs_of(group.vehicle)
        travel = travel_of(self.instance, group.vehicle)
        key = (travel, group.allowed.tobytes(), rates[:2] if rates.driving else None)
        if key not in self.profiles:
            self.profiles[key] = len(self.profiles)
            allowed = np.append(group.allowed, True)
            usable = np.outer(allowed, allowed) | np.eye(len(allowed), dtype=bool)
            distances = whole.leg_costs(rates, legs) if rates.driving else legs.distances
            self.distances.append(np.where(usable, distances, UNLIMITED))
            # Endless durations, times its penalty, would overflow, and its search would never end.
            self.durations.append(np.where(legs.durations < UNLIMITED, legs.durations, 0))
        return self.profiles[key]


def _limit(value: int) -> int:
    """PyVRP skips the rules whose limits are its largest integer."""
    return int(np.iinfo(np.int64).max) if value >= UNLIMITED else value
