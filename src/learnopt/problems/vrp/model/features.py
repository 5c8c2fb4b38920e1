"""Which rules an instance has. The engine, the peers and the policies all ask here."""

import math
from collections.abc import Iterator
from dataclasses import replace
from enum import IntFlag, auto

import numpy as np

from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP


class Feature(IntFlag):
    """A rule or a cost beyond one capacity and the distance from one depot."""

    SEVERAL_LOADS = auto()
    PICKUPS = auto()
    SHIPMENTS = auto()
    TIME_WINDOWS = auto()
    SEVERAL_WINDOWS = auto()
    LATENESS = auto()
    SETUP_TIMES = auto()
    RELEASE_TIMES = auto()
    OPTIONAL_STOPS = auto()
    PRIORITIES = auto()
    SKILLS = auto()
    """Or stops that are kept for some vehicles."""
    VEHICLES_OF_SEVERAL_KINDS = auto()
    OPEN_ROUTES = auto()
    RELOADS = auto()
    PROFILES = auto()
    """Or speed factors."""
    SHIFTS = auto()
    TIMED_BREAKS = auto()
    LIMITS_ON_WORK_BETWEEN_BREAKS = auto()
    LIMITS_ON_DURATION = auto()
    LIMITS_ON_DISTANCE = auto()
    LIMITS_ON_STOPS = auto()
    FIXED_COSTS = auto()
    COSTS_OF_DRIVING_TIME = auto()
    COSTS_OF_DURATION = auto()
    OVERTIME = auto()
    LEGS_THAT_CANNOT_BE_USED = auto()

    @property
    def words(self) -> list[str]:
        """Each of its members as a message names it, such as `time windows`."""
        return [str(each.name).lower().replace("_", " ") for each in self]


def features_of(instance: VRP) -> Feature:
    kinds = {replace(row, name="", count=1) for row in instance.fleet}
    found = Feature(0)
    for tests in (_of_stops(instance), *(_of_vehicle(instance, kind) for kind in kinds)):
        for feature, is_present in tests:
            if is_present:
                found |= feature
    if len(kinds) > 1:
        found |= Feature.VEHICLES_OF_SEVERAL_KINDS
    return found


def _of_stops(instance: VRP) -> Iterator[tuple[Feature, object]]:
    stops, clients = instance.stops, instance.clients
    first_shift = min(row.shift_start for row in instance.fleet)
    opens_later = stops.windows[:, 0] > first_shift
    closes = stops.windows[:, 1] < math.inf
    yield Feature.SEVERAL_LOADS, len(instance.load_names) > 1
    yield Feature.PICKUPS, stops.pickups[clients].any()
    yield Feature.SHIPMENTS, (stops.picked_up_at != NO_STOP).any()
    yield Feature.TIME_WINDOWS, (opens_later | closes).any()
    yield Feature.SEVERAL_WINDOWS, instance.several_windows
    yield Feature.LATENESS, (closes & (stops.max_late > 0))[clients].any()
    yield Feature.SETUP_TIMES, stops.setup[clients].any()
    yield Feature.RELEASE_TIMES, (stops.release[clients] > first_shift).any()
    yield Feature.OPTIONAL_STOPS, np.isfinite(stops.prizes[clients]).any()
    yield Feature.PRIORITIES, len(np.unique(stops.priorities[clients])) > 1
    yield Feature.SKILLS, any(instance.skills.values()) or instance.only_vehicles
    matrices = [instance.locations.costs, instance.durations]
    matrices += [matrix for profile in instance.profiles.values() for matrix in profile]
    unusable = (np.isinf(np.asarray(each)).any() for each in matrices if each is not None)
    yield Feature.LEGS_THAT_CANNOT_BE_USED, any(unusable)


def _of_vehicle(instance: VRP, vehicle: Vehicle) -> Iterator[tuple[Feature, object]]:
    yield Feature.OPEN_ROUTES, None in (vehicle.start, vehicle.end)
    yield Feature.RELOADS, vehicle.reload_depots or not vehicle.loads_at_start
    yield Feature.PROFILES, vehicle.profile in instance.profiles or vehicle.speed_factor != 1
    yield Feature.SHIFTS, vehicle.shift_end < math.inf
    yield Feature.TIMED_BREAKS, vehicle.timed_breaks
    yield Feature.LIMITS_ON_WORK_BETWEEN_BREAKS, vehicle.limits_work
    yield Feature.LIMITS_ON_DURATION, vehicle.max_duration < math.inf
    yield Feature.LIMITS_ON_DISTANCE, vehicle.max_distance < math.inf
    yield Feature.LIMITS_ON_STOPS, vehicle.max_stops < math.inf
    yield Feature.FIXED_COSTS, vehicle.fixed_cost
    yield Feature.COSTS_OF_DRIVING_TIME, vehicle.driving_cost
    yield Feature.COSTS_OF_DURATION, vehicle.duration_cost
    yield Feature.OVERTIME, vehicle.overtime_cost and vehicle.overtime_after < math.inf
