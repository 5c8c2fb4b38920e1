"""Driving a vehicle's stops in order, whatever rules that breaks, to get its activities."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from learnopt.core.arrays import Floats
from learnopt.problems.vrp.check.breaks import with_tidy_breaks
from learnopt.problems.vrp.check.schedule import Schedule, Visit, best_schedule, excess, time_cost
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Activity, Kind, Route
from learnopt.problems.vrp.model.stops import NO_STOP, Window


def follow_route(
    instance: VRP, position: int, calls: Sequence[int], leaves: Window | None = None
) -> Route:
    """`calls` are its stops and reloads. With `leaves`, it departs between those two times."""
    vehicle = instance.vehicle(position)
    path = _Path(instance, vehicle, list(map(int, calls)))
    opens, closes, _, _ = instance.hours_of(vehicle)
    earliest = max(opens, path.releases[0])
    if leaves is not None:
        # A given departure is kept even if it breaks a rule, so that the rule is reported.
        earliest, closes = min(max(earliest, leaves[0]), leaves[1]), leaves[1]
    visits = path.visits()
    schedule = best_schedule(vehicle, (earliest, closes), visits)
    activities = list(_activities(path, visits, schedule))
    if vehicle.rest or vehicle.more_breaks:
        activities = with_tidy_breaks(instance, position, activities, schedule)
    cost = vehicle.fixed_cost + schedule.late_cost
    cost += time_cost(vehicle, activities[-1].end - schedule.departure)
    cost += vehicle.distance_cost * math.fsum(path.distances) if path.is_usable else math.inf
    cost += vehicle.driving_cost * math.fsum(path.driving)
    return Route(position, activities, cost)


def cost_of(instance: VRP, vehicle: Vehicle, route: Route) -> float:
    """Of a route that was put together from the activities of others."""
    stops = (each for each in route.activities if each.kind == "stop")
    cost = math.fsum([each.late * instance.stops.late_cost[each.stop] for each in stops])
    cost += vehicle.fixed_cost + time_cost(vehicle, route.duration)
    return cost + vehicle.distance_cost * route.distance + vehicle.driving_cost * route.driving


class _Path:
    """A route's places, from its start to its end. Each list has an entry for each of them."""

    def __init__(self, instance: VRP, vehicle: Vehicle, calls: list[int]) -> None:
        self.instance = instance
        self.vehicle = vehicle
        start, end = (NO_STOP if each is None else each for each in (vehicle.start, vehicle.end))
        self.stops = [start, *calls, end]
        # An open end stays at the stop beside it, at no distance.
        self.places = np.array(self.stops)
        self.places[0] = calls[0] if start == NO_STOP else start
        self.places[-1] = calls[-1] if end == NO_STOP else end
        self.is_stop = ~instance.is_depot[self.places]
        self.is_stop[[0, -1]] = False
        self.trip_starts = np.flatnonzero(~self.is_stop).tolist()
        """The places where a trip may begin, and then the route's end."""

        distances, driving = instance.legs(self.places[:-1], self.places[1:], vehicle)
        usable = np.isfinite(distances) & np.isfinite(driving)
        self.is_usable = bool(usable.all())
        self.distances = [0.0, *np.where(usable, distances, math.inf).tolist()]
        self.driving = [0.0, *np.where(usable, driving, 0.0).tolist()]
        moves = np.append(False, (distances > 0) | (driving > 0))
        moves[1] |= start == NO_STOP
        self.setups = (instance.stops.setup[self.places] * (moves & self.is_stop)).tolist()

        releases = (instance.stops.release[self.places] * self.is_stop).tolist()
        self.releases = {
            first: max(releases[first:last]) for first, last in pairwise(self.trip_starts)
        }
        """By the place where a trip begins: the earliest time that it may leave."""
        self.collects: dict[int, tuple[int, ...]] = {}
        self.loads = self._loads()

    def _loads(self) -> Floats:
        """Shape (places, loads): what is on board on leaving each. It also fills `collects`."""
        rules = self.instance.stops
        delivered = rules.deliveries[self.places] * self.is_stop[:, None]
        collected = rules.pickups[self.places] * self.is_stop[:, None]
        changes = collected - delivered
        sources = np.where(self.is_stop, rules.picked_up_at[self.places], NO_STOP)
        if (sources != NO_STOP).any():
            latest_call: dict[int, int] = {}
            for index, source in enumerate(sources.tolist()):
                if source != NO_STOP and (at := latest_call.get(source)) is not None:
                    self.collects[at] = (*self.collects.get(at, ()), self.stops[index])
                    changes[at] += delivered[index]
                    delivered[index] = 0
                latest_call[self.stops[index]] = index
        for first, last in pairwise(self.trip_starts):
            changes[first] += delivered[first:last].sum(axis=0)
            if last < len(self.stops) - 1:
                changes[last] -= collected[first:last].sum(axis=0)
        return np.asarray(np.maximum(0.0, changes.cumsum(axis=0)))

    def visits(self) -> list[Visit]:
        """One for each place after the start."""
        instance, rules = self.instance, self.instance.stops
        windows = rules.windows[self.places].tolist()
        service = rules.service[self.places].tolist()
        max_late = rules.max_late[self.places].tolist()
        late_cost = rules.late_cost[self.places].tolist()
        visits = []
        for index, stop in enumerate(self.stops[1:-1], 1):
            driving = self.driving[index]
            if index in self.releases:
                duration = self.vehicle.reload_duration
                opens, closes = windows[index]
                opens = max(opens, self.releases[index] - duration)
                visits.append(Visit(driving, [(opens, closes)], duration))
            else:
                choices = instance.several_windows.get(stop) or [windows[index]]
                duration = self.setups[index] + service[index]
                visits.append(Visit(driving, choices, duration, max_late[index], late_cost[index]))
        _, _, reopens, last = instance.hours_of(self.vehicle)
        return [*visits, Visit(self.driving[-1], [(reopens, last)])]


def _activities(path: _Path, visits: list[Visit], schedule: Schedule) -> Iterator[Activity]:
    loads = list(map(tuple, path.loads.tolist()))
    now = schedule.departure
    yield Activity("start", path.stops[0], now, now, now, load=loads[0])
    index = 1
    driven = planned = 0.0
    for start, window, rest, driving in schedule.events:
        if rest is not None:
            # A timed break on the road stays at its latest time when the departure moves.
            start = max(now, min(start, rest.latest))
            planned += driving
            driving = min(planned - driven, start - now)
            end = start + rest.duration
            late = excess(start, rest.latest)
            load = loads[index - 1]
            yield Activity("break", NO_STOP, now + driving, start, end, 0, driving, load, late=late)
            now, driven = end, driven + driving
            continue
        visit = visits[index - 1]
        driving = max(0.0, visit.driving - driven)
        kind: Kind = "reload" if index in path.releases else "stop"
        yield Activity(
            kind="end" if index == len(visits) else kind,
            stop=path.stops[index],
            arrival=min(now + driving, start),
            start=start,
            end=start + visit.service,
            distance=path.distances[index],
            driving=driving,
            load=loads[index],
            setup=path.setups[index],
            late=excess(start, window[1]),
            collects=path.collects.get(index, ()),
        )
        now = start + visit.service
        index += 1
        driven = planned = 0.0
