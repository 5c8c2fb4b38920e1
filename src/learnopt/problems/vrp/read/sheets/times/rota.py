"""The vehicles' shifts, with their depots' rules and on the days that are planned."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from learnopt.core.arrays import Bools, Floats
from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.stops import Window
from learnopt.problems.vrp.read.sheets.times.days import Calendar


def with_loading(vehicle: Vehicle, service: Floats, windows: Floats) -> Vehicle:
    """A depot's service is the time to load, before the first trip and between two."""
    depots = (vehicle.start, *vehicle.reload_at)
    first, *later = (0.0 if depot is None else float(service[depot]) for depot in depots)
    reload = vehicle.reload_duration or max(later or [first])
    if vehicle.start is None or not first:
        return replace(vehicle, reload_duration=reload) if reload else vehicle
    ready = max(vehicle.shift_start, float(windows[vehicle.start, 0])) + first
    return replace(
        vehicle,
        shift_start=min(ready, vehicle.shift_end),
        max_duration=max(0.0, vehicle.max_duration - first),
        overtime_after=max(0.0, vehicle.overtime_after - first),
        reload_duration=reload,
    )


def within_depot_hours(vehicle: Vehicle, windows: Floats, bounds_return: bool) -> Vehicle:
    """For a week, in which a depot's hours hold on each day."""
    opens = -math.inf if vehicle.start is None else float(windows[vehicle.start, 0])
    closes = (
        float(windows[vehicle.end, 1]) if vehicle.end is not None and bounds_return else math.inf
    )
    start = max(vehicle.shift_start, opens)
    return replace(vehicle, shift_start=start, shift_end=max(start, min(vehicle.shift_end, closes)))


def on_own_day(vehicle: Vehicle, is_dated: bool) -> Vehicle:
    """With its times counted from the midnight before its shift."""
    return _later(vehicle, -int(vehicle.shift_start // MINUTES_A_DAY)) if is_dated else vehicle


def working_hours(vehicles: Sequence[Vehicle]) -> Window:
    return min(v.shift_start for v in vehicles), max(v.shift_end for v in vehicles)


def whole_day(vehicles: Sequence[Vehicle]) -> Window:
    """The time that belongs to one date: from midnight to midnight, or a night's work."""
    start, end = working_hours(vehicles)
    is_night = MINUTES_A_DAY < end < math.inf
    return (start, min(end, start + MINUTES_A_DAY - 1)) if is_night else (0.0, MINUTES_A_DAY - 1.0)


def on_each_day(
    vehicles: Sequence[Vehicle], days: Floats, calendar: Calendar
) -> list[tuple[int, Vehicle]]:
    """Each shift with its row. `days` has each row's day, or is infinite for every day."""
    assert calendar.first is not None
    shifts = []
    for row, vehicle in enumerate(vehicles):
        if vehicle.shift_end == math.inf and len(calendar.planned) > 1:
            vehicle = replace(vehicle, shift_end=max(MINUTES_A_DAY - 1.0, vehicle.shift_start))
        for day in [int(days[row])] if np.isfinite(days[row]) else calendar.planned:
            after = day - calendar.first
            shifts.append((row, replace(_later(vehicle, after), day=after)))
    return shifts


def depots_stay_open(windows: Floats, is_depot: Bools) -> bool:
    """A depot that closes before any stop opens gives its time for loading, and not its day."""
    opens, closes = windows.T
    if is_depot.all() or not is_depot.any():
        return True
    return bool(closes[is_depot].max() > opens[~is_depot].min())


def _later(vehicle: Vehicle, days: int) -> Vehicle:
    minutes, rest = days * MINUTES_A_DAY, vehicle.rest
    if rest is not None and rest.latest < math.inf:
        rest = rest._replace(
            earliest=max(0.0, rest.earliest + minutes), latest=rest.latest + minutes
        )
    return replace(
        vehicle,
        shift_start=vehicle.shift_start + minutes,
        shift_end=vehicle.shift_end + minutes,
        rest=rest,
    )
