"""When a route leaves, begins each visit and takes its breaks.

The route is followed visit by visit. Wherever there is a choice that may matter later, such as a
break now or one of two windows, each way is kept as a *label*, after Goel's driver scheduling. A
label that another is at least as good as in every respect is dropped.

A label leaves as early as it can, and knows its *slack*: by how much all of it could be later with
no harm. When it has to wait, it leaves that much later instead.
"""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.stops import Window

TOLERANCE = 1e-11
"""The share by which a sum of decimals may pass its limit, since floats round."""
_TIE = 1e-7
_MOST_LABELS = 48
_MOST_BREAKS_ON_A_LEG = 100


def excess(amount: float, limit: float) -> float:
    """By how much an amount passes its limit, if by more than rounding."""
    return amount - limit if amount > limit + TOLERANCE * max(1.0, abs(limit)) else 0.0


class Visit(NamedTuple):
    """A stop, a reload or the end of a route, with the drive that leads to it."""

    driving: float
    windows: Sequence[Window]
    service: float = 0.0
    max_late: float = 0.0
    late_cost: float = 0.0


class Event(NamedTuple):
    """The beginning of a visit, or a break."""

    start: float
    window: Window
    """The one that was chosen for it."""
    rest: Break | None = None
    driving: float = 0.0
    """Before a break, since the event before."""


class Schedule(NamedTuple):
    departure: float
    events: list[Event]
    late_cost: float


_History = tuple[Event, "_History"] | None
"""The latest event first. Starts count from the departure, as that may yet move."""


@dataclass(slots=True)
class _Label:
    time: float
    departure: float
    slack: float
    work: float
    """Since the last break, as is `driven`. Both are -inf while no limit can be reached."""
    driven: float
    timed_breaks: int
    """How many are behind it."""
    violation: float = 0.0
    late_cost: float = 0.0
    unpriced_lateness: float = 0.0
    timed_rest: float = 0.0
    has_just_rested: bool = False
    history: _History = None

    def drive(self, driving: float) -> None:
        self.time += driving
        self.work += driving
        self.driven += driving
        self.has_just_rested &= driving == 0

    def wait_until(self, time: float) -> float:
        """Returns the wait that a later departure cannot save."""
        wait = max(0.0, time - self.time)
        later = min(wait, self.slack)
        self.departure += later
        self.slack -= later
        self.time = max(self.time, time)
        return wait - later

    def stay_before(self, time: float) -> None:
        self.slack = max(0.0, min(self.slack, time - self.time))

    def note(self, window: Window, rest: Break | None = None, driving: float = 0.0) -> None:
        self.history = Event(self.time - self.departure, window, rest, driving), self.history

    def take(self, rest: Break, driving: float) -> None:
        self.note((rest.earliest, rest.latest), rest, driving)
        self.time += rest.duration
        self.work = self.driven = 0.0
        self.has_just_rested = True

    def dominates(self, other: "_Label") -> bool:
        return (
            self.timed_breaks == other.timed_breaks
            and self.time <= other.time + _TIE
            and self.time - self.departure <= other.time - other.departure + _TIE
            and self.departure + self.slack >= other.departure + other.slack - _TIE
            and self.work <= other.work + _TIE
            and self.driven <= other.driven + _TIE
            and self.late_cost <= other.late_cost + _TIE
            and self.unpriced_lateness <= other.unpriced_lateness + _TIE
        )


def best_schedule(vehicle: Vehicle, leaves: Window, visits: Sequence[Visit]) -> Schedule:
    """The one that breaks the rules least, then the cheapest, then the one that waits least.

    `leaves` bounds the departure, and the last visit is the route's end.
    """
    scheduler = _Scheduler(vehicle, visits)
    labels = list(scheduler.departures(leaves))
    for visit in visits:
        labels = _undominated([new for old in labels for new in scheduler.reach(old, visit)])
    best = min(labels, key=scheduler.rank)
    events, history = [], best.history
    while history is not None:
        event, history = history
        start = max(best.departure + event.start, event.window[0])
        events.append(Event(start, event.window, event.rest, event.driving))
    return Schedule(best.departure, events[::-1], best.late_cost)


def time_cost(vehicle: Vehicle, duration: float) -> float:
    overtime = max(0.0, duration - vehicle.overtime_after)
    return vehicle.duration_cost * duration + vehicle.overtime_cost * overtime


def _undominated(labels: list[_Label]) -> list[_Label]:
    if len(labels) == 1:
        return labels
    least = min(label.violation for label in labels)
    kept: list[_Label] = []
    for label in labels:
        if label.violation == least and not any(other.dominates(label) for other in kept):
            kept = [other for other in kept if not label.dominates(other)]
            kept.append(label)
    return sorted(kept, key=lambda label: label.time)[:_MOST_LABELS]


class _Scheduler:
    def __init__(self, vehicle: Vehicle, visits: Sequence[Visit]) -> None:
        self.vehicle = vehicle
        self.timed_breaks = vehicle.timed_breaks
        self.untimed_break = Break(vehicle.rest.duration if vehicle.rest else 0.0)
        self.shift_end = visits[-1].windows[-1][1]
        openings = [opens for visit in visits for opens, _ in visit.windows]
        if vehicle.limits_work:
            openings += [rest.earliest for rest in self.timed_breaks]
        self.last_opening = min(max(openings), self.shift_end)
        """No wait ends later, so slack beyond it is of no use."""

    def departures(self, leaves: Window) -> Iterator[_Label]:
        """One before each timed break, and one after all of them."""
        time, latest = leaves
        for passed in range(len(self.timed_breaks) + 1):
            label = _Label(time, time, math.inf, 0.0, self.vehicle.driven, passed)
            label.violation = excess(time, latest)
            label.stay_before(latest)
            if self._settle(label):
                yield label
            if (rest := self._next_timed_break(label)) is not None:
                time = max(time, rest.latest, rest.earliest + rest.duration)

    def rank(self, label: _Label) -> tuple[float, ...]:
        """A timed break does not count as waiting, or every route would leave late to avoid it."""
        duration = label.time - label.departure
        return (
            label.violation + excess(duration, self.vehicle.max_duration),
            round(label.unpriced_lateness, 6),
            round(label.late_cost + time_cost(self.vehicle, duration), 6),
            round(duration - label.timed_rest, 6),
            round(label.time, 6),
            duration,
        )

    def reach(self, label: _Label, visit: Visit) -> list[_Label]:
        """Each way from the end of one visit to the end of the next. It uses up the label."""
        served: list[_Label] = []
        on_the_way = [(label, visit.driving, 0)]
        while on_the_way:
            label, left, breaks = on_the_way.pop()
            rest = self._next_timed_break(label)
            if rest is not None and self._is_worth_taking(rest, label, left, visit):
                rested = copy(label)
                on_the_way.append((rested, self._take_timed(rest, rested, left), breaks))
            allowed = self._allowed_driving(label)
            if excess(left, allowed) and breaks < _MOST_BREAKS_ON_A_LEG:
                label.drive(allowed)
                label.take(self.untimed_break, allowed)
                on_the_way.append((label, left - allowed, breaks + 1))
            else:
                label.violation += excess(left, allowed)
                label.drive(left)
                served += filter(self._settle, self._ways_to_serve(label, visit, left))
        return served

    def _next_timed_break(self, label: _Label) -> Break | None:
        if label.timed_breaks < len(self.timed_breaks):
            return self.timed_breaks[label.timed_breaks]
        return None

    def _allowed_driving(self, label: _Label) -> float:
        vehicle = self.vehicle
        return max(0.0, min(vehicle.break_after - label.work, vehicle.max_driving - label.driven))

    def _is_worth_taking(self, rest: Break, label: _Label, left: float, visit: Visit) -> bool:
        """A break is put off, unless this may be the last chance, or time is lost here anyway."""
        arrival = label.time + left
        opens = _windows_to_try(visit, arrival, label.slack)[-1][0]
        may_be_last_chance = max(arrival + label.slack, opens) + visit.service > rest.latest
        fills_a_wait = opens > max(arrival, rest.earliest)
        work = label.work + max(arrival, opens) + visit.service - label.time
        is_due = left > self._allowed_driving(label) or work > self.vehicle.break_after
        return may_be_last_chance or fills_a_wait or is_due

    def _take_timed(self, rest: Break, label: _Label, left: float) -> float:
        """As far along the leg as it may be. Returns the driving that is left."""
        label.violation += excess(label.time, rest.latest)
        label.stay_before(rest.latest)
        before = max(0.0, min(left, self._allowed_driving(label), rest.latest - label.time))
        # With a later departure the break moves back along the leg, and more driving follows it.
        moved = max(0.0, label.time + label.slack + before - max(rest.latest, label.time))
        label.drive(before)
        label.wait_until(rest.earliest)
        label.take(rest, before)
        label.work = label.driven = moved
        label.has_just_rested = moved == 0
        label.timed_breaks += 1
        label.timed_rest += rest.duration
        return left - before

    def _ways_to_serve(self, arrived: _Label, visit: Visit, driving: float) -> list[_Label]:
        """With a break first, if one is due or there is a wait to take it in."""
        windows = _windows_to_try(visit, arrived.time, arrived.slack)
        ways = []
        if self.vehicle.limits_work and arrived.work > 0:
            work = arrived.work + visit.service
            if windows[-1][0] > arrived.time or work > self.vehicle.break_after:
                rested = copy(arrived)
                rested.take(self.untimed_break, driving)
                later = _windows_to_try(visit, rested.time, rested.slack)
                ways = [self._serve(copy(rested), visit, window) for window in later]
        for window in windows:
            label = arrived if window is windows[-1] else copy(arrived)
            ways.append(self._serve(label, visit, window))
        return ways[::-1]

    def _serve(self, label: _Label, visit: Visit, window: Window) -> _Label:
        opens, closes = window
        wait = label.wait_until(opens)
        # A wait that follows a break only makes the break longer.
        label.work += visit.service if label.has_just_rested else wait + visit.service
        label.has_just_rested = False
        label.violation += excess(label.work, self.vehicle.break_after)
        if label.time > closes:
            late = min(excess(label.time, closes), visit.max_late)
            label.violation += excess(label.time, closes + visit.max_late)
            label.late_cost += visit.late_cost * late
            label.unpriced_lateness += 0.0 if visit.late_cost else late
        label.stay_before(closes)
        label.note(window)
        label.time += visit.service
        return label

    def _settle(self, label: _Label) -> bool:
        """Drop what can no longer matter. False if it has missed a timed break."""
        rest = self._next_timed_break(label)
        latest = math.inf if rest is None else rest.latest
        time_left = min(latest, self.shift_end) - label.time
        if (
            label.work + time_left <= self.vehicle.break_after
            and label.driven + time_left <= self.vehicle.max_driving
        ):
            label.work = label.driven = -math.inf
        label.stay_before(min(latest, self.last_opening))
        return not excess(label.time, latest)


def _windows_to_try(visit: Visit, arrival: float, slack: float) -> Sequence[Window]:
    """From the first that can still be met, to the first that is met even after all the slack."""
    windows = visit.windows
    first, last = 0, len(windows) - 1
    while first < last and excess(arrival, windows[first][1] + visit.max_late):
        first += 1
    while last > first and not excess(arrival + slack, windows[last - 1][1]):
        last -= 1
    return windows[first : last + 1]
