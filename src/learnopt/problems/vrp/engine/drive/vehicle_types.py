"""Vehicles that the search need not tell apart, and which stops each type may serve."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.problems.vrp.engine.data import BREAK, NOBODY, VEHICLE_TYPE, WINDOW, Records, Travel
from learnopt.problems.vrp.engine.drive.limits import widened
from learnopt.problems.vrp.engine.drive.travel import profile_of, profiles_in
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP

_AS_GIVEN = (
    *("fixed_cost", "distance_cost", "driving_cost", "duration_cost"),
    *("overtime_after", "overtime_cost", "max_stops", "reload_duration", "driven"),
    *("loads_at_start", "unloads_at_end"),
)
_WIDENED = ("max_distance", "max_duration", "break_after", "max_driving")


class VehicleTypes(NamedTuple):
    vehicles: list[Vehicle]
    members: list[list[int]]
    """The positions in the fleet of each type's vehicles."""
    rows: Ints
    """By stop: its row of the next two."""
    allowed: Bools
    """Shape (rows, types): whether the type may serve the stop."""
    moved: Floats
    """1 where the stop would have changed vehicle."""


class _Needs:
    """Stops that ask the same of a vehicle share a row. Row 0 asks nothing."""

    def __init__(self, instance: VRP, homes: Mapping[int, int]) -> None:
        self.rows = np.zeros(instance.size, np.int64)
        self.by_skill = defaultdict[str, list[int]](list)
        self.by_vehicle = defaultdict[int, list[int]](list)
        known: dict[object, int] = {}
        conditions, home_vehicles = [0], [-1]
        for stop in sorted({*instance.skills, *instance.only_vehicles, *homes}):
            skills, only = instance.skills.get(stop, frozenset()), instance.only_vehicles.get(stop)
            key = skills, only, homes.get(stop)
            if key not in known:
                known[key] = row = len(conditions)
                conditions.append(len(skills) + (only is not None))
                home_vehicles.append(homes.get(stop, -1))
                for skill in skills:
                    self.by_skill[skill].append(row)
                for position in only or ():
                    self.by_vehicle[position].append(row)
            self.rows[stop] = known[key]
        self.conditions = np.array(conditions)
        self.homes = np.array(home_vehicles)

    def allow(self, position: int, vehicle: Vehicle) -> Bools:
        met = np.zeros(len(self.conditions), np.int64)
        met[self.by_vehicle.get(position, [])] += 1
        for skill in vehicle.skills:
            met[self.by_skill.get(skill, [])] += 1
        return np.asarray(met == self.conditions)


def group_vehicles(instance: VRP, homes: Mapping[int, int]) -> VehicleTypes:
    """`homes` are the vehicles that stops are to stay with, if they can."""
    needs = _Needs(instance, homes)
    named = {*homes.values(), *needs.by_vehicle}
    groups: dict[tuple[Vehicle, bytes, bytes], list[int]] = {}
    for row, first in zip(instance.fleet, instance.first_vehicles, strict=False):
        positions = range(first, first + row.count)
        alone = [[position] for position in positions if position in named]
        alike = [position for position in positions if position not in named]
        kind = replace(row, name="", count=1, skills=frozenset(), day=None)
        for members in filter(None, [*alone, alike]):
            allowed = needs.allow(members[0], row)
            moved = (needs.homes >= 0) & (needs.homes != members[0])
            groups.setdefault((kind, allowed.tobytes(), moved.tobytes()), []).extend(members)
    return VehicleTypes(
        vehicles=[vehicle for vehicle, _, _ in groups],
        members=[sorted(members) for members in groups.values()],
        rows=needs.rows,
        allowed=np.column_stack([np.frombuffer(allowed, bool) for _, allowed, _ in groups]),
        moved=np.column_stack([np.frombuffer(moved, bool) for _, _, moved in groups]).astype(float),
    )


class TypeTables(NamedTuple):
    types: Records
    breaks: Records
    reload_depots: Ints
    return_windows: Records


def type_tables(
    instance: VRP, vehicles: list[Vehicle], rank: Ints, travel: Travel, first_window: int
) -> TypeTables:
    """The return windows are to follow `first_window` others."""
    types = np.zeros(len(vehicles), VEHICLE_TYPE)
    for name in _AS_GIVEN:
        types[name] = [getattr(vehicle, name) for vehicle in vehicles]
    for name in _WIDENED:
        types[name] = widened(np.array([getattr(vehicle, name) for vehicle in vehicles], float))
    for name in ("start", "end"):
        depots = [getattr(vehicle, name) for vehicle in vehicles]
        types[name] = [NOBODY if depot is None else rank[depot] for depot in depots]
    types["max_trips"] = [vehicle.trips for vehicle in vehicles]
    types["break_duration"] = [v.rest.duration if v.rest and v.limits_work else 0 for v in vehicles]
    types["pace"] = [travel.pace / vehicle.speed_factor for vehicle in vehicles]
    profiles = profiles_in(instance)
    types["first_row"] = [instance.size * profiles.index(profile_of(instance, v)) for v in vehicles]

    opens, closes, reopens, last = np.array(list(map(instance.hours_of, vehicles)), float).T
    # A vehicle whose depot closes before its shift starts is late on any route.
    can_work = (opens <= closes) & (reopens <= last)
    types["leaves_from"], types["leaves_by"] = opens, widened(closes)
    types["returns_from"] = reopens
    types["returns_by"] = widened(np.where(can_work, last, np.minimum(opens, last) - 1))
    types["return_window"] = first_window + np.arange(len(vehicles))
    returns = np.zeros(len(vehicles), WINDOW)
    returns["opens"], returns["closes"] = types["returns_from"], types["returns_by"]

    breaks = [vehicle.timed_breaks for vehicle in vehicles]
    types["first_break"], types["end_of_breaks"] = _ranges(list(map(len, breaks)))
    all_breaks = np.array([tuple(rest) for each in breaks for rest in each], BREAK)
    all_breaks["latest"] = widened(all_breaks["latest"])
    reloads = [vehicle.reload_depots for vehicle in vehicles]
    types["first_depot"], types["end_of_depots"] = _ranges(list(map(len, reloads)))
    all_reloads = np.array([rank[depot] for each in reloads for depot in each], np.uint32)
    return TypeTables(types, all_breaks, all_reloads, returns)


def _ranges(sizes: list[int]) -> tuple[Ints, Ints]:
    ends = np.cumsum(sizes)
    return ends - sizes, ends


def surcharges_of(types: VehicleTypes, moving_cost: float = 0.0) -> Floats:
    return np.where(types.allowed, moving_cost * types.moved, math.inf)
