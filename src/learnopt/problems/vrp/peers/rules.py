"""Which rules an instance has, so that a peer refuses those that it would otherwise drop."""

import math
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Ints
from learnopt.core.errors import InputError
from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.instance import NO_STOP, VRP


class VehicleGroup(NamedTuple):
    """Vehicles that are alike, even in which stops they may serve."""

    vehicle: Vehicle
    positions: list[int]
    allowed: Bools
    """Shape (stops,). Depots are allowed."""


def cannot(instance: VRP, peer: str, rule: str) -> InputError:
    return InputError(f"{instance.name}: {peer} cannot be given {rule}. Use the method search.")


def refuse_rules(instance: VRP, peer: str, *rules: str) -> None:
    """No peer takes tangled shipments, so those are always refused."""
    for rule in (*rules, _TANGLED):
        if _HAS_RULE[rule](instance):
            raise cannot(instance, peer, rule)


def refuse_all_but_capacity(instance: VRP, peer: str) -> None:
    refuse_rules(instance, peer, *_HAS_RULE)


def shipments(instance: VRP) -> list[tuple[int, int]]:
    """Each pickup, with its delivery."""
    sources = instance.stops.picked_up_at
    return [(int(sources[stop]), stop) for stop in np.flatnonzero(sources != NO_STOP).tolist()]


def single_stops(instance: VRP) -> list[int]:
    """Those that are in no shipment."""
    paired = {stop for pair in shipments(instance) for stop in pair}
    return [stop for stop in instance.clients.tolist() if stop not in paired]


def needed_break(instance: VRP, vehicle: Vehicle) -> Break | None:
    """The vehicle's break, unless no route within its hours could need it."""
    first, *_, last = instance.hours_of(vehicle)
    return vehicle.rest if vehicle.rest and first < vehicle.rest.latest < last else None


def priority_levels(instance: VRP) -> Ints:
    """Whole priorities from 0 to 100 as they are, and any others as their ranks."""
    priorities = np.where(instance.is_depot, 0, instance.stops.priorities)
    if np.isin(priorities, np.arange(101)).all():
        return priorities.astype(np.int64)
    return np.unique(priorities, return_inverse=True)[1]


def vehicle_groups(instance: VRP) -> list[VehicleGroup]:
    """The fleet without the vehicles that no plan needs, since each slows a peer down."""
    restricted, most = [*{*instance.skills, *instance.only_vehicles}], _most_routes(instance)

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
    if not instance.load_names or any(has(instance) for has in _HAS_RULE.values()):
        return clients
    # With capacity alone, two routes that are each half empty can be joined.
    total, capacity = instance.stops.deliveries[instance.clients].sum(), instance.fleet[0].capacity
    return min(clients, int(2 * total / capacity[0]) + 2) if capacity[0] else clients


def _has_tangled_shipments(instance: VRP) -> bool:
    pairs, stops = np.array(shipments(instance), int).reshape(-1, 2), instance.stops
    return bool(
        len(np.unique(pairs)) < pairs.size
        or stops.pickups[pairs].any()
        or stops.deliveries[pairs[:, 0]].any()
        or np.isfinite(stops.prizes[pairs]).any()
    )


def _limits_duration(instance: VRP, vehicle: Vehicle) -> bool:
    first, *_, last = instance.hours_of(vehicle)
    return vehicle.max_duration < last - first


def _has_depot_hours(instance: VRP, vehicle: Vehicle) -> bool:
    first, latest_departure, earliest_return, last = instance.hours_of(vehicle)
    return latest_departure < last or earliest_return > first


def _any_vehicle(has: Callable[[VRP, Vehicle], object]) -> Callable[[VRP], bool]:
    return lambda instance: any(has(instance, row) for row in instance.fleet)


_TANGLED = "shipments that share a stop, are optional, or have other loads at their stops"
_HAS_RULE: dict[str, Callable[[VRP], object]] = {
    "breaks": _any_vehicle(needed_break),
    "a longest duration": _any_vehicle(_limits_duration),
    "a longest distance": _any_vehicle(lambda _, row: row.max_distance < math.inf),
    "max_stops": _any_vehicle(lambda _, row: row.max_stops < math.inf),
    "time windows": lambda it: np.isfinite(it.stops.windows).any(),
    "shifts": _any_vehicle(lambda _, row: row.shift_end < math.inf),
    "depot hours that a shift cannot express": _any_vehicle(_has_depot_hours),
    "shipments": shipments,
    _TANGLED: _has_tangled_shipments,
    "pickups": lambda it: it.stops.pickups[it.clients].any(),
    "several loads": lambda it: len(it.load_names) > 1,
    "optional stops": lambda it: np.isfinite(it.stops.prizes[it.clients]).any(),
    "priorities": lambda it: len(np.unique(it.stops.priorities[it.clients])) > 1,
    "skills, or stops kept for some vehicles": lambda it: it.skills or it.only_vehicles,
    "vehicles of several kinds": lambda it: len(it.fleet) > 1,
    "routes that do not end where they start": _any_vehicle(
        lambda _, row: row.start is None or row.start != row.end
    ),
    "routes with neither a start nor an end": _any_vehicle(
        lambda _, row: row.start is None and row.end is None
    ),
    "costs other than distance": _any_vehicle(
        lambda _, row: row.fixed_cost or row.driving_cost or row.duration_cost
    ),
    "legs that cannot be used": lambda it: any(
        matrix is not None and np.isinf(matrix).any()
        for matrix in (it.locations.costs, it.durations)
    ),
}
