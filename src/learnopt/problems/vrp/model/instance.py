"""A fleet's day: the stops with their rules, the vehicles, and the travel between stops."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import accumulate
from typing import ClassVar, Literal

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.model.stops import NO_STOP, Stops, Window
from learnopt.problems.vrp.model.travel import Profile
from learnopt.routing.locations import Locations

Rounding = Literal["none", "nearest", "dimacs"]


@dataclass(frozen=True, eq=False, repr=False)
class VRP:
    """A vehicle routing problem. `vrp/instance.py` adds the constructors that users call."""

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
    several_windows: Mapping[int, tuple[Window, ...]] = field(default_factory=dict)
    """For each stop that has more than one: all of them, in order, with none overlapping."""
    priorities_add_up: bool = False
    """The sum of the priorities served counts, as in VROOM, and not the highest first."""
    priority_order: str = ""
    """How priorities that were given as numbers were read: `a larger number is more urgent`."""
    now: float | None = None
    """The time of --now. No route that is still to be planned leaves sooner."""
    done: Mapping[int, bool] = field(default_factory=dict)
    """Whether a stop has been served by `now`, for those of which the user says so."""
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    """The travel of vehicles that do not go by the locations' costs and `durations`."""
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
    initial: Routes | None = None
    """Routes that the input gives to start the search from. They may break rules."""
    notes: tuple[str, ...] = ()
    """Lines for the summary, on how the input was understood."""
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For the sheets `stops` and `vehicles`, each column's role. One carried along is a `note`."""
    order_lines: Mapping[int, Sequence[Sequence[str]]] = field(default_factory=dict)
    """The user's rows of each stop that was made of several, with the columns of the locations'
    `source`. The stop's one row there has their loads added up, and their other cells joined."""

    def __repr__(self) -> str:
        noun = "shifts" if len({row.day for row in self.fleet}) > 1 else "vehicles"
        return f"VRP({self.name!r}, {len(self.clients):,} stops, {self.vehicles:,} {noun})"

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
            or bool(self.profiles)
            or self.stops.service.any()
            or self.stops.setup.any()
            or self.stops.release.any()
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
        reloads = [depot for row in self.fleet for depot in row.reload_at]
        return np.isin(np.arange(self.size), [*ends, *reloads, *self.other_depots])

    @cached_property
    def is_only_source(self) -> Bools:
        """The stops that are there only for goods to be picked up, with no load of their own.

        Such a stop is needed only as far as its deliveries are. Unless it has a prize, any number
        of vehicles may call there, and a second call by one of them counts as a trip.
        """
        stops = self.stops
        is_source = np.isin(np.arange(self.size), stops.picked_up_at)
        has_load = (stops.deliveries + stops.pickups).any(axis=1)
        return np.asarray(is_source & ~has_load & (stops.picked_up_at == NO_STOP))

    @cached_property
    def is_required(self) -> Bools:
        """The stops with no prize, but for a source that only optional deliveries need."""
        has_no_prize = np.isinf(self.stops.prizes) & ~self.is_depot
        is_needed = np.isin(np.arange(self.size), self.stops.picked_up_at[has_no_prize])
        return np.asarray(has_no_prize & (is_needed | ~self.is_only_source))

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
            return f"Vehicle {self.vehicle_number(position)}"
        return name if count == 1 else f"{name} {position - self.first_vehicles[row] + 1}"

    def vehicle_number(self, position: int) -> int:
        """From 1, among the shifts of its day, so that it has the same number on each day."""
        row = bisect_right(self.first_vehicles, position) - 1
        return self._first_numbers[row] + position - self.first_vehicles[row]

    @cached_property
    def _first_numbers(self) -> list[int]:
        numbers, so_far = [], Counter[int | None]()
        for row in self.fleet:
            numbers.append(so_far[row.day] + 1)
            so_far[row.day] += row.count
        return numbers

    def vehicle_date(self, position: int) -> date | None:
        """Of its shift, where shifts have dates. One name may then have a shift on each."""
        day = self.vehicle(position).day
        return None if day is None or self.first_day is None else self.first_day + timedelta(day)

    def with_vehicles(self, more: tuple[Vehicle, ...]) -> "VRP":
        return replace(self, fleet=(*self.fleet, *more)) if more else self

    def windows_of(self, stop: int) -> tuple[Window, ...]:
        opens, closes = self.stops.windows[stop].tolist()
        return self.several_windows.get(stop, ((opens, closes),))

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

    def legs(
        self, origins: Ints, destinations: Ints, vehicle: Vehicle | None = None
    ) -> tuple[Floats, Floats]:
        """The distance and the driving time of each leg. The two arrays broadcast.

        With a vehicle, they are by its profile and speed.
        """
        if vehicle is None:
            return self._own_legs(origins, destinations)
        if (profile := self.profiles.get(vehicle.profile or "")) is not None:
            distances = profile.distances[origins, destinations]
            durations = profile.durations[origins, destinations]
        else:
            distances, durations = self._own_legs(origins, destinations)
        return distances, durations / vehicle.speed_factor

    def _own_legs(self, origins: Ints, destinations: Ints) -> tuple[Floats, Floats]:
        distances = self.locations.leg_costs(origins, destinations)
        if self.rounding == "nearest":
            distances = np.floor(distances + 0.5)
        elif self.rounding == "dimacs":
            distances = np.floor(distances * 10) / 10
        if self.durations is None:
            return distances, distances * self.pace
        return distances, self.durations[origins, destinations]
