"""The vehicles of a fleet: where each is based, what it may do and what it costs."""

import math
from dataclasses import dataclass
from typing import NamedTuple


class Break(NamedTuple):
    """One break, which begins between two times.

    A route needs it if it is under way at `latest`. It is taken at a stop or on the road.
    """

    duration: float
    earliest: float
    latest: float


@dataclass(frozen=True)
class Vehicle:
    """One vehicle, or `count` alike. Distances and times are in the instance's units."""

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
    fixed_cost: float = 0.0
    """Paid only if the vehicle is used."""
    distance_cost: float = 1.0
    driving_cost: float = 0.0
    """For each unit of time spent driving."""
    duration_cost: float = 0.0
    """For each unit of the route's duration: driving, service, waiting and the break."""
