"""A plan: what each vehicle does, and when. The checker makes it, and writers read it."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.stops import NO_STOP

Routes = Mapping[int, Sequence[int]]
"""A plan with no times: each used vehicle's position in the fleet, with its stops in order.

A depot among them is a reload. The vehicle's start and end are not listed.
"""

Kind = Literal["start", "stop", "reload", "break", "end"]


class Activity(NamedTuple):
    """The vehicle drives from the end of the activity before until `arrival`, and then waits."""

    kind: Kind
    stop: int
    """NO_STOP for a break, and for the start or end of an open route."""
    arrival: float
    start: float
    end: float
    distance: float = 0.0
    """From the place before. A break has none, even on the road."""
    driving: float = 0.0
    """Since the activity before, so a break on the road divides its leg's driving."""
    load: tuple[float, ...] = ()
    """What is on board at the end of the activity. For the route's end, on arriving."""
    setup: float = 0.0
    """The part of the time from `start` to `end` that comes before the service."""
    late: float = 0.0
    """How long after its window closed it starts."""
    collects: tuple[int, ...] = ()
    """The later stops whose goods are picked up here."""
    done: bool = False
    """It had begun by --now, and was not planned again."""


class Route(NamedTuple):
    """One vehicle's shift. Its first activity is a `start`, and its last an `end`."""

    vehicle: int
    activities: list[Activity]
    cost: float
    """With overtime and lateness."""

    @property
    def stops(self) -> list[int]:
        return [each.stop for each in self.activities if each.kind == "stop"]

    @property
    def calls(self) -> list[int]:
        """Its stops and reloads, as `Routes` lists them."""
        return [each.stop for each in self.activities if each.kind in ("stop", "reload")]

    @property
    def path(self) -> list[int]:
        """Every place that it drives through, with its start and end."""
        return [each.stop for each in self.activities if each.stop != NO_STOP]

    @property
    def trips(self) -> int:
        """The runs of stops between depots."""
        kinds = [each.kind for each in self.activities if each.kind != "break"]
        return sum(kind == "stop" != kinds[index - 1] for index, kind in enumerate(kinds))

    @property
    def departure(self) -> float:
        return self.activities[0].end

    @property
    def duration(self) -> float:
        return self.activities[-1].end - self.departure

    @property
    def distance(self) -> float:
        return math.fsum([each.distance for each in self.activities])

    @property
    def driving(self) -> float:
        return math.fsum([each.driving for each in self.activities])


class Held(NamedTuple):
    """An order that waits for a later wave."""

    stop: int
    latest: float
    """The last wave that can take it. It is infinite if there is no last one."""


class Plan(NamedTuple):
    routes: list[Route]
    """In the order of the fleet."""
    unserved: list[int]
    missing: list[int]
    """Those of the unserved stops that are required."""
    objective: float
    """The routes' cost, and the prizes of optional stops left out."""
    violations: list[str]
    """Each rule that the routes break. A missing stop is not among them."""
    held: tuple[Held, ...] = ()
    """With --every. Neither these nor the unreleased stops are among the unserved."""
    unreleased: tuple[int, ...] = ()
    """With --every, the orders that are not yet known."""
    broken_down: tuple[Vehicle, ...] = ()
    """With --now, those that served stops and have left the fleet. Their positions follow it."""

    @property
    def calls(self) -> Routes:
        return {route.vehicle: route.calls for route in self.routes}
