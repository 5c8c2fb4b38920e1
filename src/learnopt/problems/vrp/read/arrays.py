"""A fleet's day from Python's arrays."""

import math
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import replace
from typing import Any, cast

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.core.errors import InputError
from learnopt.core.options import check_count, check_positive
from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import Stops, Window, joined_windows
from learnopt.problems.vrp.model.travel import Profile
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


def stops_of(size: int, demand: Any, pickup: Any, **rules: Any) -> tuple[Stops, tuple[str, ...]]:
    """With the names of the loads. `rules` are the other fields of Stops."""
    demand, pickup = _by_name(demand), _by_name(pickup)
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
    return stops, names


def windows_of(given: Any, size: int) -> tuple[Any, dict[int, tuple[Window, ...]]]:
    """Each stop's first opening and last closing, and the windows of those that have several."""
    is_list = isinstance(given, list | tuple) or getattr(given, "ndim", 0) == 3
    if not (is_list and any(map(_is_list_of_pairs, given))):
        return given, {}
    if len(given) != size:
        raise InputError(f"There are {size} stops, and windows for {len(given)}.")
    hulls = []
    several = {}
    for stop, entry in enumerate(given):
        entry = entry if _is_list_of_pairs(entry) else [entry]
        pairs = _array(f"the windows of stop {stop}", entry, (len(entry), 2))
        if not (pairs[:, 0] <= pairs[:, 1]).all():
            raise InputError(f"Each window of stop {stop} needs two times, the earlier one first.")
        windows = joined_windows([(opens, closes) for opens, closes in pairs.tolist()])
        hulls.append((windows[0][0], windows[-1][1]))
        if len(windows) > 1:
            several[stop] = windows
    return hulls, several


def _is_list_of_pairs(entry: Any) -> bool:
    lists = (list, tuple, np.ndarray)
    return isinstance(entry, lists) and any(isinstance(each, lists) for each in entry)


def skills_of(given: Any, size: int) -> dict[int, frozenset[str]]:
    """By position, or with an entry for each stop. An entry is one name, or several."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        if isinstance(given, str) or not isinstance(given, Sized) or len(given) != size:
            raise InputError(f"skills needs an entry for each of the {size} stops, or a dict.")
        given = dict(enumerate(cast(Iterable[Any], given)))
    skills = {}
    for stop, entry in given.items():
        names = entry if isinstance(entry, Iterable) and not isinstance(entry, str) else [entry]
        names = [name for name in names if name not in (None, "")]
        if not all(isinstance(name, str) for name in names):
            raise InputError(f"The skills of stop {stop} must be names, not {entry!r}.")
        if names:
            skills[stop] = frozenset(names)
    return skills


def profiles_of(given: Any, locations: Locations) -> dict[str, Profile]:
    if not isinstance(given, Mapping | None):
        raise InputError("profiles is a dict, with a matrix of durations for each name.")
    profiles = {}
    for name, travel in (given or {}).items():
        if isinstance(travel, tuple) and len(travel) == 2 and np.ndim(travel[0]) == 2:
            distances, durations = map(checks.as_costs, travel)
        else:
            distances = locations.cost_matrix()
            durations = checks.as_costs(travel)
        profiles[name] = Profile(distances, durations)
    return profiles


def times_of(durations: Any, speed: float | None) -> dict[str, Any]:
    """The fields of VRP that say how long a leg takes."""
    check_positive("speed", speed)
    if speed is None:
        return {"durations": None if durations is None else checks.as_costs(durations)}
    if durations is not None:
        raise InputError("Give a speed or durations, and not both.")
    return {"pace": 60 / speed, "time_unit": "min"}


def refuse_mistakes(instance: VRP) -> None:
    """Those of a valid instance that would be ignored, or planned in the wrong unit."""
    stops = instance.stops
    profiles = instance.profiles
    for vehicle in instance.fleet:
        if vehicle.profile is not None and vehicle.profile not in profiles:
            raise InputError(
                f"A vehicle has the profile {vehicle.profile!r}, and profiles does not."
            )
    has_travel_times = instance.time_unit or instance.durations is not None
    has_travel_times = has_travel_times or all(row.profile for row in instance.fleet)
    if instance.locations.unit and instance.has_times and not has_travel_times:
        raise InputError("Times between latitudes and longitudes need a speed, or durations.")
    for stop in np.flatnonzero(instance.is_depot & (stops.deliveries + stops.pickups).any(axis=1)):
        raise InputError(f"Stop {stop} is a depot, so its load would not be carried. Make it 0.")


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


def fleet_of(
    vehicles: Any, capacity: Any, depot: int | None, loads: tuple[str, ...]
) -> tuple[Vehicle, ...]:
    vehicles = [vehicles] if isinstance(vehicles, Vehicle) else vehicles
    if isinstance(vehicles, Sequence) and all(isinstance(each, Vehicle) for each in vehicles):
        if capacity is not None or depot is not None:
            raise InputError("capacity and depot do not apply to Vehicles, which have their own.")
        return tuple(_as_meant(vehicle, loads) for vehicle in vehicles)
    check_count("vehicles", vehicles, least=1)
    room = _room(capacity, loads)
    return (Vehicle(count=int(vehicles), start=depot or 0, end=depot or 0, capacity=room),)


def _room(capacity: Any, loads: tuple[str, ...]) -> tuple[float, ...]:
    limits = _by_name(capacity)
    for name in limits.keys() - set(loads):
        raise InputError(f"There is a capacity for {name!r}, and no demand or pickup of that name.")
    return tuple(float(_array("capacity", limits.get(name, math.inf), ())) for name in loads)


def _as_meant(vehicle: Vehicle, loads: tuple[str, ...]) -> Vehicle:
    """A field of several values may be given as any collection, or as one value."""
    capacity: Any = vehicle.capacity
    skills = _several(vehicle.skills)
    if not all(isinstance(name, str) for name in skills):
        raise InputError(f"A vehicle's skills must be names, not {vehicle.skills!r}.")
    return replace(
        vehicle,
        capacity=_room(capacity, loads) if isinstance(capacity, Mapping) else _several(capacity),
        skills=frozenset(filter(None, skills)),
        reload_at=_several(vehicle.reload_at),
        rest=None if vehicle.rest is None else _break(vehicle.rest),
        more_breaks=tuple(map(_break, _several(vehicle.more_breaks))),
    )


def _several(given: Any) -> tuple[Any, ...]:
    given = given.tolist() if isinstance(given, np.ndarray) else given
    if isinstance(given, str | Break) or not isinstance(given, Iterable):
        return () if given is None else (given,)
    return tuple(given)


def _break(given: Any) -> Break:
    if isinstance(given, Break):
        return given
    if len(parts := _several(given)) not in (1, 3):
        raise InputError(f"A break is Break(duration, earliest, latest), not {given!r}.")
    return Break(*parts)
