"""The vehicles of a fleet: where each is based, what it may do and what it costs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple


class Break(NamedTuple):
    """A break, taken at a stop or on the road. If `latest` is finite, it is a *timed* break.

    A timed break begins between its two times. A route may do without it only by being back by
    `latest`, or by leaving after `latest` and late enough for the whole break to have passed.
    """

    duration: float
    earliest: float = 0.0
    latest: float = math.inf


@dataclass(frozen=True)
class Vehicle:
    """One vehicle's shift, or `count` alike. Distances and times are in the instance's units."""

    name: str = ""
    count: int = 1
    start: int | None = 0
    """A depot's position among the stops. With None, a route starts at its first stop."""
    end: int | None = 0
    """With None, a route ends at its last stop."""
    capacity: tuple[float, ...] = ()
    """One for each load of the instance. It may be infinite."""
    shift_start: float = 0.0
    shift_end: float = math.inf
    max_duration: float = math.inf
    """From departure to return, leaving out waiting that a later departure would avoid."""
    max_distance: float = math.inf
    max_stops: float = math.inf
    skills: frozenset[str] = frozenset()
    rest: Break | None = None
    """The driver's break. Those that `break_after` and `max_driving` call for are as long."""
    fixed_cost: float = 0.0
    """Paid only if the vehicle is used."""
    distance_cost: float = 1.0
    driving_cost: float = 0.0
    """For each unit of time spent driving."""
    duration_cost: float = 0.0
    """For each unit of the route's duration: driving, service, waiting and breaks."""
    more_breaks: tuple[Break, ...] = ()
    """Further timed breaks, in order, after `rest`."""
    break_after: float = math.inf
    """The longest time from the departure or a break to the next break or the return."""
    max_driving: float = math.inf
    """The most driving in that time."""
    overtime_after: float = math.inf
    overtime_cost: float = 0.0
    """For each unit of duration past `overtime_after`, on top of `duration_cost`."""
    max_trips: float | None = None
    """A trip is the stops between two depots. None stands for 1, where the user did not say."""
    reload_duration: float = 0.0
    reload_at: tuple[int, ...] = ()
    """The depots where it may reload or unload. With none, that is its start.

    If its end is not among them, it unloads what it collected at one of them before it ends.
    """
    profile: str | None = None
    """Its travel in `VRP.profiles`. With None, or a name that is not there, the instance's own."""
    speed_factor: float = 1.0
    """Its speed over that of its profile."""
    day: int | None = None
    """The day of this shift, counted from `VRP.first_day`, where shifts have dates.

    It only names the shift: `shift_start`, `shift_end` and the breaks include the days before.
    """
    loads_at_start: bool = True
    """False for a vehicle that is under way: it must reload before it delivers from a depot."""
    driven: float = 0.0
    """How long a vehicle that is under way has driven since its last break, when it starts."""
    base: int | None = None
    """Where a vehicle that is under way started its day. It stands for `start` in `reload_at`."""

    @property
    def trips(self) -> float:
        """The most that it may make."""
        return 1 if self.max_trips is None else self.max_trips

    @property
    def reload_depots(self) -> tuple[int, ...]:
        """Where it may call between its start and its end. Most vehicles have no such place."""
        if self.reload_at:
            return self.reload_at
        depot = self.start if self.base is None else self.base
        return (depot,) if depot is not None and self.trips > 1 else ()

    @property
    def unloads_at_end(self) -> bool:
        """Whether it may bring what it collected to the end of its route."""
        return not self.reload_at or self.end in self.reload_at

    @property
    def timed_breaks(self) -> tuple[Break, ...]:
        breaks = (self.rest, *self.more_breaks)
        return tuple(each for each in breaks if each is not None and each.latest < math.inf)

    @property
    def limits_work(self) -> bool:
        """Whether it needs a break after so much work or driving."""
        return min(self.break_after, self.max_driving) < math.inf

    def without_breaks_at(self, starts: Sequence[float], now: float) -> "Vehicle":
        """Without the timed breaks that were begun at these times, or that are past."""

        def is_ahead(rest: Break) -> bool:
            is_taken = any(rest.earliest <= start <= rest.latest for start in starts)
            return rest.latest >= now and not is_taken

        rest = self.rest
        if rest is not None and not is_ahead(rest):
            rest = Break(rest.duration)
        return replace(self, rest=rest, more_breaks=tuple(filter(is_ahead, self.more_breaks)))
