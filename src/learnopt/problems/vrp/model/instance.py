"""A fleet's day: the stops with their rules, the vehicles, and the travel between stops."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import accumulate
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.options import given_in, refuse_others
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.validity import MAX_STOPS as MAX_STOPS
from learnopt.problems.vrp.model.validity import check_instance
from learnopt.routing.locations import Locations

Rounding = Literal["none", "nearest", "dimacs"]
Routes = Mapping[int, Sequence[int]]
"""A plan: each used vehicle's position in the fleet, with its stops in order and no depots."""

NO_STOP = -1


class Stops(NamedTuple):
    """The rules of each stop. Depots have rows too, of which only the window counts."""

    deliveries: Floats
    """Shape (stops, loads): brought from the depot, or from the stop in `picked_up_at`."""
    pickups: Floats
    """Shape (stops, loads): collected, and brought back."""
    picked_up_at: Ints
    """The stop, not a depot, that the same vehicle must serve first; or NO_STOP."""
    windows: Floats
    """Shape (stops, 2): when service may begin. Either end may be infinite."""
    service: Floats
    prizes: Floats
    """The cost of leaving a stop out: infinite for one that is required."""
    priorities: Floats
    """Of the required stops, those with a higher priority are kept first."""

    @classmethod
    def without_rules(cls, size: int, loads: int = 0) -> "Stops":
        """Required stops with no load, window or service. Set the rest with `_replace`."""
        return cls(
            deliveries=np.zeros((size, loads)),
            pickups=np.zeros((size, loads)),
            picked_up_at=np.full(size, NO_STOP),
            windows=np.tile([-math.inf, math.inf], (size, 1)),
            service=np.zeros(size),
            prizes=np.full(size, math.inf),
            priorities=np.zeros(size),
        )


@dataclass(frozen=True, eq=False, repr=False)
class VRP:
    """A vehicle routing problem. Make one with `from_tables`, `from_arrays` or `learnopt.read`."""

    problem: ClassVar[str] = "vrp"

    locations: Locations
    """Its costs are the distances. It also holds the name, the labels and the user's rows."""
    stops: Stops
    fleet: tuple[Vehicle, ...]
    load_names: tuple[str, ...] = ()
    other_depots: tuple[int, ...] = ()
    """Depots at which no vehicle is based. They are not served."""
    skills: Mapping[int, frozenset[str]] = field(default_factory=dict)
    """What a vehicle must have to serve a stop."""
    only_vehicles: Mapping[int, frozenset[int]] = field(default_factory=dict)
    """The positions of the vehicles that may serve a stop, where not all may."""
    rounding: Rounding = "none"
    """Of each leg's distance, and so of its time if that follows from the distance."""
    durations: Floats | None = None
    """Shape (origins, destinations). Without it, a leg takes `pace` times its distance."""
    pace: float = 1.0
    clock: bool = False
    """Times are minutes after the first midnight, and are shown as a clock shows them."""
    time_unit: str | None = None
    """Of times that are plain numbers, where it is known."""
    first_day: date | None = None
    """The day that begins at that midnight, where the input gave dates."""
    has_distances: bool = True
    """False if the costs of the locations are durations, and distances are not known."""
    unit: str | None = None
    """Of the objective."""
    windows_bound_returns: bool = True
    """False if a depot's window is only for leaving it."""
    notes: tuple[str, ...] = ()
    """Lines for the summary, on how the input was understood."""
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For the sheets `stops` and `vehicles`, each column's role. One carried along is a `note`."""
    order_lines: Mapping[int, Sequence[Sequence[str]]] = field(default_factory=dict)
    """The user's rows of each stop that was made of several, with the columns of the locations'
    `source`. The stop's one row there has their loads added up, and their other cells joined."""

    def __repr__(self) -> str:
        return f"VRP({self.name!r}, {len(self.clients):,} stops, {self.vehicles:,} vehicles)"

    @staticmethod
    def from_tables(stops: Any, vehicles: Any = None, **options: Any) -> "VRP":
        """From paths or frames, as `learnopt.read` takes them, with the same keywords."""
        from learnopt.io.source import Source
        from learnopt.problems.vrp.options import FleetOptions
        from learnopt.problems.vrp.read.formats.read import read_instance

        given = given_in({"vehicles": vehicles, **options})
        refuse_others(given, FleetOptions.declared(), "fleets")
        return read_instance(Source(stops, given), FleetOptions(**given))

    @staticmethod
    def from_arrays(
        points: ArrayLike | None = None,
        *,
        latlon: ArrayLike | None = None,
        distances: ArrayLike | None = None,
        durations: ArrayLike | None = None,
        speed: float | None = None,
        vehicles: int | Sequence[Vehicle],
        capacity: float | Mapping[str, float] | None = None,
        depot: int | None = None,
        demand: ArrayLike | Mapping[str, ArrayLike] | None = None,
        pickup: ArrayLike | Mapping[str, ArrayLike] | None = None,
        picked_up_at: ArrayLike | None = None,
        windows: ArrayLike | None = None,
        service: ArrayLike | None = None,
        prizes: ArrayLike | None = None,
        priorities: ArrayLike | None = None,
        labels: Iterable[object] | None = None,
        name: str = "fleet",
    ) -> "VRP":
        """Each array has a row for each stop, with the depots, as in `Stops`.

        Times are in the unit of `durations`, in minutes with a `speed` in distance an hour, or
        else in that of the distances. Several loads are given by their names.
        """
        from learnopt.problems.vrp.model.arguments import instance_of, locations_of

        locations = locations_of(points, latlon, distances, labels, name)
        loads = {"demand": demand, "pickup": pickup}
        rules = {"picked_up_at": picked_up_at, "windows": windows, "service": service}
        rules |= {"prizes": prizes, "priorities": priorities}
        return instance_of(locations, vehicles, capacity, depot, loads, rules, durations, speed)

    def check(self) -> None:
        """Raise InputError for any number or position that is out of range. It looks only once."""
        if "_is_checked" not in vars(self):
            check_instance(self)
            vars(self)["_is_checked"] = True

    @cached_property
    def name(self) -> str:
        return self.locations.name

    @property
    def size(self) -> int:
        """Rows of stops, with the depots."""
        return self.locations.size

    @cached_property
    def has_times(self) -> bool:
        """Whether the instance says anything of time."""
        return bool(
            self.clock
            or self.durations is not None
            or np.isfinite(self.stops.windows).any()
            or self.stops.service.any()
            or any(min(row.shift_end, row.max_duration) < math.inf for row in self.fleet)
        )

    @property
    def vehicles(self) -> int:
        return self.first_vehicles[-1]

    @cached_property
    def first_vehicles(self) -> list[int]:
        """The position of the first vehicle of each row of the fleet, and then their number."""
        return [0, *accumulate(row.count for row in self.fleet)]

    @cached_property
    def is_depot(self) -> Bools:
        ends = [end for row in self.fleet for end in (row.start, row.end) if end is not None]
        return np.isin(np.arange(self.size), [*ends, *self.other_depots])

    @cached_property
    def clients(self) -> Ints:
        """The stops that are there to be served."""
        return np.flatnonzero(~self.is_depot)

    def vehicle(self, position: int) -> Vehicle:
        return self.fleet[bisect_right(self.first_vehicles, position) - 1]

    def vehicle_name(self, position: int) -> str:
        row = bisect_right(self.first_vehicles, position) - 1
        name, count = self.fleet[row].name, self.fleet[row].count
        if not name:
            return f"Vehicle {position + 1}"
        return name if count == 1 else f"{name} {position - self.first_vehicles[row] + 1}"

    def may_serve(self, position: int, stop: int) -> bool:
        """Whether a vehicle has the stop's skills, and is among those that it is kept for."""
        if stop in self.only_vehicles and position not in self.only_vehicles[stop]:
            return False
        return stop not in self.skills or self.skills[stop] <= self.vehicle(position).skills

    def hours_of(self, vehicle: Vehicle) -> tuple[float, float, float, float]:
        """The earliest and latest departure and return, by the shift and the depots' windows."""
        (opens, closes), (reopens, last) = (
            (-math.inf, math.inf) if depot is None else self.stops.windows[depot].tolist()
            for depot in (vehicle.start, vehicle.end if self.windows_bound_returns else None)
        )
        return max(vehicle.shift_start, opens), closes, reopens, min(vehicle.shift_end, last)

    def labels_of(self, stops: Sequence[int]) -> list[str]:
        return self.locations.labels_of(stops)

    def legs(self, origins: Ints, destinations: Ints) -> tuple[Floats, Floats]:
        """The distance and the driving time of each leg. The two arrays broadcast."""
        distances = self.locations.leg_costs(origins, destinations)
        if self.rounding == "nearest":
            distances = np.floor(distances + 0.5)
        elif self.rounding == "dimacs":
            distances = np.floor(distances * 10) / 10
        if self.durations is None:
            return distances, distances * self.pace
        return distances, self.durations[origins, destinations]

    def evaluate(self, solution: Routes) -> float:
        """The objective of a plan. Raises AssertionError if its routes break a rule."""
        from learnopt.problems.vrp.check.violations import check_plan

        plan = check_plan(self, solution)
        if plan.violations:
            raise AssertionError(plan.violations[0])
        return plan.objective
