"""A plan as every output shows it: shift by shift, by driver and then by date."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from learnopt.io.tables.times import MINUTES_A_DAY
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Activity, Plan, Route
from learnopt.problems.vrp.model.stops import Window
from learnopt.problems.vrp.model.wording import has_several_dates, moment, vehicle_names
from learnopt.problems.vrp.write.steps import Step, steps_of, wait_before


class Times(NamedTuple):
    """The duration is the sum of the next six. Overtime is a part of it too."""

    duration: float
    driving: float
    service: float
    setup: float
    reloading: float
    waiting: float
    breaks: float
    overtime: float


class Shift:
    """One route, with the name that it has in every output."""

    def __init__(self, instance: VRP, route: Route, name: str) -> None:
        self.instance = instance
        self.route = route
        self.name = name
        self.vehicle = instance.vehicle(route.vehicle)
        self.driver = instance.vehicle_name(route.vehicle)
        self.date = instance.vehicle_date(route.vehicle)
        self.midnight = MINUTES_A_DAY * (self.vehicle.day or 0)
        """When the shift's own day begins."""

    @cached_property
    def steps(self) -> list[Step]:
        return steps_of(self.instance, self.route)

    @cached_property
    def stops(self) -> list[Activity]:
        return self.activities_of("stop")

    @cached_property
    def late(self) -> list[Activity]:
        return [stop for stop in self.stops if stop.late]

    @cached_property
    def peak_loads(self) -> list[float]:
        loads = (activity.load for activity in self.route.activities if activity.load)
        return list(map(max, zip(*loads, strict=True)))

    @cached_property
    def times(self) -> Times:
        def spent_on(kind: str) -> float:
            return math.fsum([each.end - each.start for each in self.activities_of(kind)])

        setup = math.fsum([stop.setup for stop in self.stops])
        # With --now, a vehicle may have stood at a stop since it was served.
        service = self.instance.stops.service
        stays = (s.end - s.start - s.setup - service[s.stop] for s in self.stops if s.done)
        idle = math.fsum(max(0.0, round(stay, 9)) for stay in stays)
        return Times(
            duration=self.route.duration,
            driving=self.route.driving,
            service=max(0.0, round(spent_on("stop") - setup - idle, 9)),
            setup=setup,
            reloading=spent_on("reload"),
            waiting=math.fsum(map(wait_before, self.route.activities)) + idle,
            breaks=spent_on("break"),
            overtime=max(0.0, round(self.route.duration - self.vehicle.overtime_after, 9)),
        )

    def activities_of(self, kind: str) -> list[Activity]:
        return [each for each in self.route.activities if each.kind == kind]

    def moment(self, time: float) -> str:
        """A time on the shift's own day needs no date."""
        is_same_day = 0 <= round(time - self.midnight) < MINUTES_A_DAY
        return moment(self.instance, time - self.midnight if is_same_day else time)

    def window(self, window: Window) -> str:
        opens, closes = window
        if closes == math.inf:
            return f"from {self.moment(opens)}"
        if opens == -math.inf:
            return f"until {self.moment(closes)}"
        return f"{self.moment(opens)} to {self.moment(closes)}"


class Report:
    """What the writers take. `reasons` says why each unserved stop is left out."""

    def __init__(
        self, instance: VRP, plan: Plan, reasons: Mapping[int, str], notes: Sequence[str] = ()
    ) -> None:
        self.notes = notes
        self.instance = instance
        self.plan = plan
        names = vehicle_names(instance)
        shifts = [Shift(instance, route, names[route.vehicle]) for route in plan.routes]
        self.has_several_dates = has_several_dates(instance)
        self.shifts = _by_driver_and_date(shifts) if self.has_several_dates else shifts
        self.unserved = {stop: reasons.get(stop, "") for stop in [*plan.missing, *plan.unserved]}
        """The required stops come first."""
        self.held = {stop: _held_until(instance, latest) for stop, latest in plan.held}

    @cached_property
    def served(self) -> int:
        """A stop that several vehicles call at counts once."""
        return len({stop.stop for shift in self.shifts for stop in shift.stops})

    @cached_property
    def not_routed(self) -> list[tuple[int, str, str]]:
        """Each stop that is `unserved` or `held`, with that word and the reason."""
        unserved = [(stop, "unserved", reason) for stop, reason in self.unserved.items()]
        return unserved + [(stop, "held", reason) for stop, reason in self.held.items()]

    @cached_property
    def late(self) -> list[tuple[Shift, Activity]]:
        return [(shift, stop) for shift in self.shifts for stop in shift.late]

    @cached_property
    def has_reloads(self) -> bool:
        return any(shift.activities_of("reload") for shift in self.shifts)

    @cached_property
    def has_profiles(self) -> bool:
        return any(shift.vehicle.profile for shift in self.shifts)

    @cached_property
    def time_names(self) -> list[str]:
        """The fields of `Times` that tables have. The rarer ones are there only if they occur."""
        totals = total_times(self.shifts)._asdict()
        rare = ("setup", "reloading", "overtime")
        return [name for name, time in totals.items() if time or name not in rare]

    @cached_property
    def has_prices(self) -> bool:
        """Whether the objective is anything but the sum of the legs' distances, or times."""
        stops = self.instance.stops
        clients = self.instance.clients
        if (stops.prizes[clients] < math.inf).any() or stops.late_cost[clients].any():
            return True
        fleet = self.instance.fleet
        if any(row.fixed_cost or row.duration_cost or row.overtime_cost for row in fleet):
            return True
        return {(row.distance_cost, row.driving_cost) for row in fleet} not in ({(1, 0)}, {(0, 1)})


def total_times(shifts: Sequence[Shift]) -> Times:
    parts = range(len(Times._fields))
    return Times(*(math.fsum([shift.times[part] for shift in shifts]) for part in parts))


def total_distance(shifts: Sequence[Shift]) -> float:
    return math.fsum([shift.route.distance for shift in shifts])


def _by_driver_and_date(shifts: list[Shift]) -> list[Shift]:
    """Drivers keep the order of the fleet."""
    by_driver: dict[str, list[Shift]] = defaultdict(list)
    for shift in shifts:
        by_driver[shift.driver].append(shift)
    ordered = []
    for own in by_driver.values():
        ordered += sorted(own, key=lambda shift: shift.midnight)
    return ordered


def _held_until(instance: VRP, latest: float) -> str:
    if latest == math.inf:
        return "any later wave can take it"
    return f"it must leave by {moment(instance, latest)}"
