"""A fleet's day from Python's arrays."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.core.options import check_count, check_positive
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP, Stops
from learnopt.routing import checks
from learnopt.routing.locations import Locations
from learnopt.routing.metrics import Metric


def locations_of(
    points: Any, latlon: Any, distances: Any, labels: Iterable[object] | None, name: str
) -> Locations:
    if points is not None and latlon is not None:
        raise InputError("Give points or latlon, and not both.")
    if latlon is not None:
        degrees = checks.as_points(latlon, widths=(2,))
        checks.check_degrees(degrees, checks.at_row)
        places = Locations(Metric.GREAT_CIRCLE, degrees, unit="km")
    elif points is not None or distances is not None:
        places = Locations(
            Metric.EXACT, None if points is None else checks.as_points(points, (2, 3))
        )
    else:
        raise InputError("A fleet's stops need points, latlon or distances.")
    if distances is not None:
        costs = checks.as_costs(distances)
        if places.points is not None and places.size != len(costs):
            raise InputError(f"There are {places.size} stops, and distances for {len(costs)}.")
        places = Locations(Metric.MATRIX, places.points, costs, geographic=latlon is not None)
    return replace(places, labels=checks.as_labels(labels, places.size), name=name)


def instance_of(
    locations: Locations,
    vehicles: int | Sequence[Vehicle],
    capacity: Any,
    depot: int | None,
    loads: Mapping[str, Any],
    rules: Mapping[str, Any],
    durations: Any,
    speed: float | None,
) -> VRP:
    """`loads` are `demand` and `pickup`, and `rules` the other fields of Stops."""
    size = locations.size
    demand, pickup = (_by_name(loads[kind]) for kind in ("demand", "pickup"))
    names = tuple({**demand, **pickup})
    stops = Stops.without_rules(size, len(names))
    for given, amounts in ((demand, stops.deliveries), (pickup, stops.pickups)):
        for name, values in given.items():
            amounts[:, names.index(name)] = _array(name, values, (size,))
    for name, values in rules.items():
        if values is not None:
            field = getattr(stops, name)
            numbers = _array(name, values, field.shape)
            if field.dtype.kind == "i" and not np.isin(numbers, np.arange(-1, size)).all():
                raise InputError(f"{name} takes positions from 0 to {size - 1}, or -1 for none.")
            field[:] = numbers
    check_positive("speed", speed)
    if speed is not None and durations is not None:
        raise InputError("Give a speed or durations, and not both.")
    instance = VRP(
        locations,
        stops,
        _fleet(vehicles, capacity, depot, names),
        load_names=names,
        durations=None if durations is None else checks.as_costs(durations),
        pace=1.0 if speed is None else 60 / speed,
        time_unit=None if speed is None else "min",
    )
    instance.check()
    if locations.unit and instance.has_times and speed is None and durations is None:
        raise InputError("Times between latitudes and longitudes need a speed, or durations.")
    for stop in np.flatnonzero(instance.is_depot & (stops.deliveries + stops.pickups).any(axis=1)):
        raise InputError(f"Stop {stop} is a depot, so its load would not be carried. Make it 0.")
    return instance


def _by_name(given: Any) -> Mapping[str, Any]:
    if isinstance(given, Mapping):
        return {str(name): values for name, values in given.items()}
    return {} if given is None else {"demand": given}


def _array(name: str, values: Any, shape: tuple[int, ...]) -> Floats:
    """One value may stand for all."""
    try:
        numbers: Floats = np.ma.filled(np.ma.asarray(values, float), math.nan)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be numbers, in an array of shape {shape}.") from None
    if numbers.shape not in (shape, shape[1:]):
        raise InputError(f"The shape of {name} is {numbers.shape}, and must be {shape}.")
    return np.broadcast_to(numbers, shape)


def _fleet(
    vehicles: Any, capacity: Any, depot: int | None, loads: tuple[str, ...]
) -> tuple[Vehicle, ...]:
    if isinstance(vehicles, Sequence) and all(isinstance(each, Vehicle) for each in vehicles):
        if capacity is not None or depot is not None:
            raise InputError("capacity and depot do not apply to Vehicles, which have their own.")
        return tuple(vehicles)
    check_count("vehicles", vehicles, least=1)
    limits = _by_name(capacity)
    for name in limits.keys() - set(loads):
        raise InputError(f"There is a capacity for {name!r}, and no demand or pickup of that name.")
    room = tuple(float(_array("capacity", limits.get(name, math.inf), ())) for name in loads)
    return (Vehicle(count=int(vehicles), start=depot or 0, end=depot or 0, capacity=room),)
