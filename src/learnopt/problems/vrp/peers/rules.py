"""What a peer is given of an instance, and the refusal of rules that it would otherwise drop."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Ints
from learnopt.core.errors import InputError
from learnopt.problems.vrp.model.features import Feature, features_of
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP

USUAL = (
    Feature.SEVERAL_LOADS
    | Feature.PICKUPS
    | Feature.SHIPMENTS
    | Feature.TIME_WINDOWS
    | Feature.SEVERAL_WINDOWS
    | Feature.SKILLS
    | Feature.VEHICLES_OF_SEVERAL_KINDS
    | Feature.OPEN_ROUTES
    | Feature.SHIFTS
    | Feature.LIMITS_ON_DISTANCE
    | Feature.LIMITS_ON_STOPS
    | Feature.FIXED_COSTS
    | Feature.COSTS_OF_DRIVING_TIME
    | Feature.COSTS_OF_DURATION
)
"""Those that PyVRP, VROOM and OR-Tools all have."""


class VehicleGroup(NamedTuple):
    """Vehicles that are alike, even in which stops they may serve."""

    vehicle: Vehicle
    positions: list[int]
    allowed: Bools
    """Shape (stops,). Depots are allowed."""


def cannot(instance: VRP, peer: str, rule: str) -> InputError:
    return InputError(f"{instance.name}: {peer} cannot be given {rule}. Use the method search.")


def within(instance: VRP, peer: str, features: Feature) -> VRP:
    """The same problem in as few rules as can be. It is refused if they are not all the peer's."""
    fleet = tuple(_without_idle_rules(instance, row) for row in instance.fleet)
    instance = _with_setup_as_service(replace(instance, fleet=fleet))
    if lacking := features_of(instance) & ~features:
        raise cannot(instance, peer, " or ".join(lacking.words))
    if _has_tangled_shipments(instance):
        rule = "shipments that share a stop, are optional, or have other loads at their stops"
        raise cannot(instance, peer, rule)
    return instance


def shipments(instance: VRP) -> list[tuple[int, int]]:
    """Each pickup, with its delivery."""
    sources = instance.stops.picked_up_at
    return [(int(sources[stop]), stop) for stop in np.flatnonzero(sources != NO_STOP).tolist()]


def single_stops(instance: VRP) -> list[int]:
    """Those that are in no shipment."""
    paired = {stop for pair in shipments(instance) for stop in pair}
    return [stop for stop in instance.clients.tolist() if stop not in paired]


def priority_levels(instance: VRP) -> Ints:
    """Whole priorities from 0 to 100 as they are, and any others as their ranks."""
    priorities = np.where(instance.is_depot, 0, instance.stops.priorities)
    if np.isin(priorities, np.arange(101)).all():
        return priorities.astype(np.int64)
    return np.unique(priorities, return_inverse=True)[1]


def vehicle_groups(instance: VRP) -> list[VehicleGroup]:
    """The fleet without the vehicles that no plan needs, since each slows a peer down."""
    restricted = [*{*instance.skills, *instance.only_vehicles}]
    most = _most_routes(instance)

    def barred(position: int) -> list[int]:
        return [stop for stop in restricted if not instance.may_serve(position, stop)]

    def groups() -> Iterator[VehicleGroup]:
        for row, first in zip(instance.fleet, instance.first_vehicles, strict=False):
            for stops, alike in groupby(range(first, first + row.count), barred):
                allowed = ~np.isin(np.arange(instance.size), stops) | instance.is_depot
                yield VehicleGroup(row, list(alike)[:most], allowed)

    return list(groups())


def _most_routes(instance: VRP) -> int:
    clients = len(instance.clients)
    vehicle = instance.fleet[0]
    if not instance.load_names or vehicle.start != vehicle.end or features_of(instance):
        return clients
    # With capacity alone, two routes that are each half empty can be joined.
    total = instance.stops.deliveries[instance.clients].sum()
    capacity = vehicle.capacity[0]
    return min(clients, int(2 * total / capacity) + 2) if capacity else clients


def _without_idle_rules(instance: VRP, vehicle: Vehicle) -> Vehicle:
    """Without the limits and breaks that no route within the vehicle's hours could meet."""
    first, *_, last = instance.hours_of(vehicle)
    longest = min(last - first, vehicle.max_duration)
    if vehicle.max_duration >= last - first:
        vehicle = replace(vehicle, max_duration=math.inf)
    if vehicle.break_after >= longest:
        vehicle = replace(vehicle, break_after=math.inf)
    if vehicle.max_driving >= longest + vehicle.driven:
        vehicle = replace(vehicle, max_driving=math.inf)
    if vehicle.limits_work:
        return vehicle
    breaks = [
        rest
        for rest in vehicle.timed_breaks
        if rest.latest < last and first < max(rest.latest, rest.earliest + rest.duration)
    ]
    return replace(vehicle, rest=next(iter(breaks), None), more_breaks=tuple(breaks[1:]))


def _with_setup_as_service(instance: VRP) -> VRP:
    """A setup is always paid at a stop that shares its place with no other."""
    stops = instance.stops
    kinds = {row.profile: row for row in instance.fleet}.values()
    everywhere = np.arange(instance.size)
    for stop in np.flatnonzero(stops.setup * ~instance.is_depot)[:, None]:
        for vehicle in kinds:
            distances, durations = instance.legs(np.delete(everywhere, stop), stop, vehicle)
            if ((distances == 0) & (durations == 0)).any():
                return instance
    folded = stops._replace(service=stops.service + stops.setup, setup=np.zeros(instance.size))
    return replace(instance, stops=folded)


def _has_tangled_shipments(instance: VRP) -> bool:
    pairs = np.array(shipments(instance), int).reshape(-1, 2)
    stops = instance.stops
    return bool(
        len(np.unique(pairs)) < pairs.size
        or stops.pickups[pairs].any()
        or stops.deliveries[pairs[:, 0]].any()
        or np.isfinite(stops.prizes[pairs]).any()
    )
