"""An instance as the kernels read it."""

from typing import Any, NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.model.features import Feature

Records = Any
"""A structured array. In kernels its fields are attributes, which NumPy's types cannot say."""
Record = Any
Index = Any
"""A uint32, which Numba indexes by without testing for a negative value."""

NOBODY = np.uint32(2**32 - 1)
"""No node. As a place, the open end of a route."""

# What a kernel asks `has` for: one feature, or any of a group that needs the same code.
SEVERAL_LOADS = int(Feature.SEVERAL_LOADS)
SEVERAL_WINDOWS = int(Feature.SEVERAL_WINDOWS)
MIXED_FLEET = int(Feature.VEHICLES_OF_SEVERAL_KINDS)
SHIPMENTS = int(Feature.SHIPMENTS)
RELOADS = int(Feature.RELOADS)
RELEASE_TIMES = int(Feature.RELEASE_TIMES)
PROFILES = int(Feature.PROFILES)
SURCHARGES = int(Feature.SKILLS)
OPEN_ROUTES = int(Feature.OPEN_ROUTES)
DRIVING_COSTS = int(Feature.COSTS_OF_DRIVING_TIME)
UNUSABLE_LEGS = int(Feature.LEGS_THAT_CANNOT_BE_USED)
LOSSES = int(Feature.OPTIONAL_STOPS | Feature.PRIORITIES)
LIMITS = int(Feature.LIMITS_ON_DISTANCE | Feature.LIMITS_ON_STOPS) | UNUSABLE_LEGS
CHANGING_LOADS = int(Feature.PICKUPS) | SHIPMENTS | RELOADS
DURATIONS = int(
    Feature.LIMITS_ON_DURATION
    | Feature.COSTS_OF_DURATION
    | Feature.OVERTIME
    | Feature.LIMITS_ON_WORK_BETWEEN_BREAKS
)
TIME_WALK = int(
    Feature.SEVERAL_WINDOWS
    | Feature.LATENESS
    | Feature.SETUP_TIMES
    | Feature.RELEASE_TIMES
    | Feature.TIMED_BREAKS
    | Feature.LIMITS_ON_WORK_BETWEEN_BREAKS
)
WALK = TIME_WALK | SHIPMENTS | RELOADS
"""With these, the sums that a route keeps give only a lower bound on its price."""
_WINDOWS = int(Feature.TIME_WINDOWS | Feature.SHIFTS)
TIMES = _WINDOWS | DURATIONS | DRIVING_COSTS | WALK

_FIRST_LEVEL = MIXED_FLEET | LOSSES | LIMITS | int(Feature.FIXED_COSTS)
_SECOND_LEVEL = _FIRST_LEVEL | _WINDOWS


class Features(NamedTuple):
    present: int
    level: tuple[int, ...]
    """Its length is part of its type, so each of three levels is compiled without the code of
    the features above it: one capacity, then time windows, then all the rest."""

    @classmethod
    def of(cls, features: Feature) -> "Features":
        present = int(features)
        level = 3 if present & ~_SECOND_LEVEL else 2 if present & ~_FIRST_LEVEL else 1
        return cls(present, (0,) * level)


def record(**fields: type) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


STOP = record(
    prize=float,  # For leaving it out, if it is optional.
    weight=float,  # For leaving it out, if it is required.
    level=np.uint32,  # Of priority, from 0 for the highest. Weights add up only within a level.
    place=np.uint32,  # The instance's row that it stands for.
    surcharges=np.uint32,  # Its row of `Data.surcharges`.
    pickup=np.uint32,  # If it is a shipment's delivery: the stop that picks the goods up.
    delivery=np.uint32,  # If it is such a pickup: its delivery.
    turn=np.uint32,  # Stops with a lower turn are inserted first.
    visits=np.uint8,  # 0 if it may be one visit with the stop before it, at the same place.
    is_attached=np.bool_,  # It must be.
    needs_loading=np.bool_,  # It delivers goods from a depot.
    needs_unloading=np.bool_,  # It collects goods for a depot.
)
TIMING = record(
    first_window=np.uint32,  # In `Data.windows`.
    last_window=np.uint32,
    service=float,
    setup=float,
    release=float,
    max_late=float,
    late_cost=float,  # For each unit of time.
    late_fee=float,  # For being late at all.
)
WINDOW = record(opens=float, closes=float)
BREAK = record(duration=float, earliest=float, latest=float)
SEGMENT = record(earliest=float, latest=float, busy=float, warp=float)
NEIGHBOUR = record(stop=np.uint32, distance=float)
VEHICLE_TYPE = record(
    start=np.uint32,
    end=np.uint32,
    fixed_cost=float,
    distance_cost=float,
    max_distance=float,
    max_stops=float,
    driving_cost=float,
    duration_cost=float,
    overtime_after=float,
    overtime_cost=float,
    leaves_from=float,
    leaves_by=float,
    returns_from=float,
    returns_by=float,
    max_duration=float,
    pace=float,  # As `Travel.pace`, with its speed factor.
    return_window=np.uint32,  # `returns_from` and `returns_by`, in `Data.windows`.
    first_row=np.uint32,  # Of its profile, in the matrices.
    first_break=np.uint32,  # Its timed breaks are this range of `Data.breaks`.
    end_of_breaks=np.uint32,
    first_depot=np.uint32,  # It may reload at this range of `Data.reload_depots`.
    end_of_depots=np.uint32,
    loads_at_start=np.bool_,
    unloads_at_end=np.bool_,
    max_trips=float,
    reload_duration=float,
    break_duration=float,
    break_after=float,
    max_driving=float,
    driven=float,
)


class Travel(NamedTuple):
    """Distances come from the matrix or, if that is empty, from the points."""

    distances: Floats
    """Shape (profiles x places, places): one profile's matrix below another's."""
    durations: Floats
    """Empty if they follow from the distances."""
    points: Floats
    """Shape (places, 3)."""
    radius: float = 0.0
    """Above 0, the points are on a sphere, as unit vectors."""
    grain: float = 0.0
    """Above 0, distances are cut to a whole number of these in each unit."""
    round_up: float = 0.0
    pace: float = 1.0
    """A leg takes this many times its entry in `durations`, or else its distance."""


class Balance(NamedTuple):
    """A route pays for a workload outside a band."""

    per_duration: float = 0.0
    per_stop: float = 0.0
    """With `per_duration`, what counts as workload."""
    least: float = 0.0
    most: float = 0.0
    cost: float = 0.0


class Data(NamedTuple):
    """The stops are the instance's rows, and then a pickup for each shipment that lacks its own.

    Loads are scaled so that a usual stop has about 1.
    """

    features: Features
    travel: Travel
    stops: Records
    timings: Records
    """By stop."""
    segments: Records
    """By stop: its widest window and its shortest service."""
    windows: Records
    types: Records
    breaks: Records
    reload_depots: Ints
    deliveries: Floats
    """Shape (stops, loads)."""
    pickups: Floats
    capacities: Floats
    """Shape (types, loads)."""
    surcharges: Floats
    """Shape (rows, types): what it costs to serve a stop with that type. It may be infinite."""
    neighbours: Records
    """Shape (stops, 2, width): each stop's likeliest predecessors, and likeliest successors."""
    adjacent: Ints
    """Shape (stops, width): the stop itself, and then those to be ruined along with it."""
    orders: Floats
    """Shape (orders, stops): keys from 0 to 1, by which removed stops may be sorted."""
    round_trips: Floats
    """By stop: the least distance that a trip of its own takes."""
    reversible: bool
    """A stretch of a route is as good backwards."""
    missing_cost: float
    """For each unit of a required stop's weight: more than serving it could cost."""
    time_unit: float
    """Lateness is counted in these: about the time from one stop to the next."""
    distance_unit: float
    balance: Balance


@inlined
def has(data: Data, group: int) -> bool:
    level, present = len(data.features.level), data.features.present
    if level == 3:
        return present & group != 0
    if level == 2 and group == TIMES:
        return True
    return present & group & _FIRST_LEVEL != 0


@inlined
def load_count(data: Data) -> int:
    return data.deliveries.shape[1] if has(data, SEVERAL_LOADS) else 1
