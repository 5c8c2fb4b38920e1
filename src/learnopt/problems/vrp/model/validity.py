"""What an instance must satisfy before a kernel sees it, however it was made."""

import math
from collections.abc import Iterator
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.errors import InputError
from learnopt.io.tables.faults import refuse_all
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP

MAX_STOPS = 200_000
MAX_VEHICLES = 200_000
MAX_LOADS = 100
MAX_WINDOWS = 100
"""Of one stop, on all its days."""
MAX_TRIPS = 100
MAX_BREAKS = 20
"""Timed ones, in one shift."""
MAX_AMOUNT = 1e15
"""Floats hold whole numbers up to this exactly."""
_RANGE = f"a number from 0 to {MAX_AMOUNT:g}"
# The plain types come first, as they are tested far sooner.
_REAL, _WHOLE = (float, int, Real), (int, Integral)
_LIMITS = ("max_duration", "max_distance", "max_stops", "break_after", "max_driving")
_COSTS = ("fixed_cost", "distance_cost", "driving_cost", "duration_cost", "overtime_cost")


def check_instance(instance: VRP) -> None:
    """Raise InputError for any number or position that is out of range. It looks only once."""
    if "_is_checked" in vars(instance):
        return
    # Each part takes for granted what those before it have checked.
    for part in (_sizes, _travel, _stops, _fleet, _references, _several_windows):
        refuse_all(InputError(f"{instance.name}: {fault}") for fault in part(instance))
    vars(instance)["_is_checked"] = True


def are_amounts(values: Floats, unlimited: bool = False) -> Bools:
    return np.asarray((values >= 0) & ((values <= MAX_AMOUNT) | (unlimited & (values == math.inf))))


def loops(picked_up_at: Ints) -> Iterator[list[int]]:
    """Each set of stops that must all come before each other."""
    sources, seen = picked_up_at.tolist(), set[int]()
    for stop in np.flatnonzero(picked_up_at >= 0).tolist():
        path = []
        while stop >= 0 and stop not in seen:
            seen.add(stop)
            path.append(stop)
            stop = sources[stop]
        if stop in path:
            yield path[path.index(stop) :]


def _sizes(instance: VRP) -> Iterator[str]:
    size, loads = instance.size, len(instance.load_names)
    if not 0 < size <= MAX_STOPS:
        yield f"it has {size:,} stops, and a fleet's plan takes from 1 to {MAX_STOPS:,}."
    if loads > MAX_LOADS:
        yield f"its {loads:,} loads are over the limit of {MAX_LOADS}."
    shapes = {"deliveries": (size, loads), "pickups": (size, loads), "windows": (size, 2)}
    arrays = [(name, a, shapes.get(name, (size,))) for name, a in instance.stops._asdict().items()]
    arrays += [(name, matrix, (size, size)) for name, matrix in _matrices(instance)]
    for name, array, shape in arrays:
        kinds = "i" if name == "picked_up_at" else "fi"
        if not isinstance(array, np.ndarray) or array.dtype.kind not in kinds:
            yield f"{name} must be an array of {'numbers' if 'f' in kinds else 'positions'}."
        elif array.shape != shape:
            yield f"the shape of {name} is {array.shape}, and must be {shape}."


def _matrices(instance: VRP) -> Iterator[tuple[str, Any]]:
    for name, matrix in ("distances", instance.locations.costs), ("durations", instance.durations):
        if matrix is not None:
            yield name, matrix
    for name, profile in instance.profiles.items():
        yield f"the distances of {name}", profile.distances
        yield f"the durations of {name}", profile.durations


def _travel(instance: VRP) -> Iterator[str]:
    locations = instance.locations
    if locations.costs is None and locations.points is not None:
        for stop in np.flatnonzero(~are_amounts(np.abs(locations.points)).all(axis=1)).tolist():
            yield f"{_stop(instance, stop)} needs finite coordinates, of at most {MAX_AMOUNT:g}."
    for _, matrix in _matrices(instance):
        if not (usable := are_amounts(matrix, unlimited=True)).all():
            origin, destination = divmod(int(usable.argmin()), len(matrix))
            yield (
                f"the leg from {_stop(instance, origin)} to {_stop(instance, destination)} is "
                f"{matrix[origin, destination]:g}. Give {_RANGE}, or inf if it cannot be used."
            )
    if not (_is_amount(instance.pace) and instance.pace > 0):
        yield f"a unit of distance cannot take {instance.pace:g} to drive. Check the speed."


def _stops(instance: VRP) -> Iterator[str]:
    for name, values in instance.stops._asdict().items():
        if name in ("picked_up_at", "windows"):
            continue
        for at in np.argwhere(~are_amounts(values, unlimited=name in ("prizes", "max_late"))):
            yield f"{_stop(instance, at[0])} has {values[*at]:g} in {name}. Give {_RANGE}."
    opens, closes = instance.stops.windows.T
    usable = (opens <= closes) & (opens <= MAX_AMOUNT) & (closes >= -MAX_AMOUNT)
    usable &= are_amounts(np.abs(instance.stops.windows), unlimited=True).all(axis=1)
    for stop in np.flatnonzero(~usable).tolist():
        yield (
            f"{_stop(instance, stop)} has a window from {opens[stop]:g} to {closes[stop]:g}. "
            f"Give the earlier time first, each within {MAX_AMOUNT:g}, or inf for no end."
        )


def _several_windows(instance: VRP) -> Iterator[str]:
    for stop, windows in instance.several_windows.items():
        times = [time for window in windows for time in window]
        if not _is_position(stop, instance.size):
            yield f"{stop!r} is not the position of a stop."
        elif instance.is_depot[stop]:
            yield f"{_stop(instance, stop)} is a depot, which has only one window."
        elif len(windows) > MAX_WINDOWS:
            yield f"{_stop(instance, stop)} has more than the limit of {MAX_WINDOWS} windows."
        elif not all(earlier <= later for earlier, later in pairwise(times)):
            yield f"the windows of {_stop(instance, stop)} must be in order, and not overlap."
        elif times[:1] + times[-1:] != instance.stops.windows[stop].tolist():
            yield f"the window of {_stop(instance, stop)} must span its several windows."


def _fleet(instance: VRP) -> Iterator[str]:
    for row, vehicle in enumerate(instance.fleet):
        name = repr(vehicle.name) if vehicle.name else f"the vehicle at position {row}"
        yield from (f"{name} {fault}." for fault in _vehicle(instance, vehicle))
    if not instance.fleet:
        yield "it needs at least one vehicle."


def _vehicle(instance: VRP, vehicle: Vehicle) -> Iterator[str]:
    if not _is_position(vehicle.count, MAX_VEHICLES + 1) or not vehicle.count:
        yield f"has a count of {vehicle.count}. Give a whole number from 1 to {MAX_VEHICLES:,}"
    for depot in (vehicle.start, vehicle.end, vehicle.base, *vehicle.reload_at):
        if depot is not None and not _is_position(depot, instance.size):
            yield f"has the depot {depot!r}. Give a position from 0 to {instance.size - 1:,}"
    loads = len(instance.load_names)
    if np.shape(vehicle.capacity) != (loads,):
        yield f"needs a tuple with a capacity for each of the {loads} loads"
        return
    limits = [(name, getattr(vehicle, name)) for name in (*_LIMITS, "shift_end", "overtime_after")]
    limits += [("capacity", each) for each in vehicle.capacity]
    names = (*_COSTS, "shift_start", "reload_duration", "speed_factor", "driven")
    amounts = [(name, getattr(vehicle, name)) for name in names]
    for rest in filter(None, (vehicle.rest, *vehicle.more_breaks)):
        amounts += [("break", rest.duration), ("break", rest.earliest)]
        limits.append(("break", rest.latest))
    wrong = [(name, value) for name, value in limits if value != math.inf] + amounts
    wrong = [(name, value) for name, value in wrong if not _is_amount(value)]
    yield from (f"has {value!r} as its {name}. Give {_RANGE}" for name, value in wrong)
    if not wrong:
        yield from _contradictions(vehicle)


def _contradictions(vehicle: Vehicle) -> Iterator[str]:
    breaks = vehicle.timed_breaks
    if vehicle.shift_end < vehicle.shift_start:
        yield "has a shift that ends before it starts"
    if any(rest.latest < rest.earliest for rest in breaks):
        yield "has a break whose latest start is before its earliest"
    if any(second.latest < first.latest for first, second in pairwise(breaks)):
        yield "has breaks that are not in order"
    if len(breaks) > MAX_BREAKS:
        yield f"has {len(breaks):,} timed breaks. The limit is {MAX_BREAKS}"
    if vehicle.limits_work and not (vehicle.rest and vehicle.rest.duration):
        yield "has a limit on the work between breaks, and no length for a break"
    for name in ("break_after", "max_driving", "speed_factor"):
        if not getattr(vehicle, name):
            yield f"has 0 as its {name}. Give a number above 0"
    if vehicle.trips not in range(1, MAX_TRIPS + 1):
        yield f"has {vehicle.trips!r} as its max_trips. Give a whole number from 1 to {MAX_TRIPS}"
    elif vehicle.trips > 1 and not vehicle.reload_depots:
        yield "makes several trips, and has no depot to start from. Say where it reloads"


def _references(instance: VRP) -> Iterator[str]:
    size, sources = instance.size, instance.stops.picked_up_at
    if instance.vehicles > MAX_VEHICLES:
        yield f"its {instance.vehicles:,} vehicles are over the limit of {MAX_VEHICLES:,}."
    for stop in (*instance.other_depots, *instance.skills, *instance.only_vehicles):
        if not _is_position(stop, size):
            yield f"{stop!r} is not the position of a stop."
    for vehicle in frozenset().union(*set(map(frozenset, instance.only_vehicles.values()))):
        if not _is_position(vehicle, instance.vehicles):
            yield f"{vehicle!r} is not the position of a vehicle."
    if ((sources < -1) | (sources >= size)).any():
        yield f"picked_up_at takes positions from 0 to {size - 1:,}, or -1 for the depot."
        return
    at_depot = (sources >= 0) & (instance.is_depot | instance.is_depot[sources])
    for stop in np.flatnonzero(at_depot).tolist():
        yield f"picked_up_at of {_stop(instance, stop)} must be -1, as one of the two is a depot."
    for loop in loops(sources):
        yield f"picked_up_at leads from {_stop(instance, loop[0])} round to itself."


def _is_amount(value: Any) -> bool:
    return isinstance(value, _REAL) and 0 <= float(value) <= MAX_AMOUNT


def _is_position(value: Any, size: int) -> bool:
    return isinstance(value, _WHOLE) and 0 <= int(value) < size


def _stop(instance: VRP, stop: int) -> str:
    return f"stop {instance.locations.label_of(stop)[:40]!r}"
