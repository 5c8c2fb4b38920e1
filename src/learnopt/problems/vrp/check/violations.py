"""The one function that checks and scores a plan, in the user's own numbers."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.check.schedule import Place, Timetable, best_timetable, excess
from learnopt.problems.vrp.model.instance import NO_STOP, VRP, Routes
from learnopt.problems.vrp.model.wording import amount, length, moment, span, stop_name


class Route(NamedTuple):
    """One vehicle's day. Its places are its start, its stops and its end."""

    vehicle: int
    stops: list[int]
    legs: list[float]
    """The distance to each place after the start."""
    places: list[Place]
    timetable: Timetable
    loads: Floats
    """Shape (stops + 1, loads): what is on board on leaving the start and each stop."""
    cost: float

    @property
    def distance(self) -> float:
        return math.fsum(self.legs)

    @property
    def driving(self) -> float:
        return math.fsum([place.driving for place in self.places])


class CheckedPlan(NamedTuple):
    routes: list[Route]
    unserved: list[int]
    missing: list[int]
    """Those of the unserved stops that are required."""
    objective: float
    """The routes' cost, and the prizes of optional stops left out."""
    violations: list[str]
    """Each rule that the routes break. A missing stop is not among them."""


def check_plan(instance: VRP, plan: Routes) -> CheckedPlan:
    """Positions must be those of the instance's vehicles and stops."""
    used = {vehicle: [*map(int, stops)] for vehicle, stops in sorted(plan.items()) if len(stops)}
    visits = Counter(chain.from_iterable(used.values()))
    if used and not 0 <= min(used) <= max(used) < instance.vehicles:
        raise AssertionError("A route has a vehicle that the fleet does not.")
    if visits and not 0 <= min(visits) <= max(visits) < instance.size:
        raise AssertionError("A route has a stop that the instance does not.")
    routes, is_depot = _follow_routes(instance, used), instance.is_depot.tolist()
    violations = [
        f"{stop_name(instance, stop)} "
        + ("is a depot, and not a stop." if is_depot[stop] else f"is served {n} times.")
        for stop, n in visits.items()
        if n > 1 or is_depot[stop]
    ]
    for route in routes:
        for broken in broken_rules(instance, route):
            violations.append(f"{instance.vehicle_name(route.vehicle)} {broken}.")
    prizes = instance.stops.prizes
    unserved = [stop for stop in instance.clients.tolist() if stop not in visits]
    missing = [stop for stop in unserved if prizes[stop] == math.inf]
    lost = [prizes[stop] for stop in unserved if prizes[stop] < math.inf]
    objective = math.fsum([*(route.cost for route in routes), *lost])
    return CheckedPlan(routes, unserved, missing, objective, violations)


def follow_route(instance: VRP, position: int, stops: Sequence[int]) -> Route:
    """Drive one vehicle's stops in order, whatever rules that breaks."""
    return _follow_routes(instance, {position: list(map(int, stops))})[0]


def _follow_routes(instance: VRP, plan: Mapping[int, list[int]]) -> list[Route]:
    """The paths are laid end to end, since NumPy takes as long for a short array as a long one."""
    path: list[int] = []
    for position, stops in plan.items():
        vehicle = instance.vehicle(position)
        # An open end stays at the stop beside it, at no distance.
        start = stops[0] if vehicle.start is None else vehicle.start
        path += [start, *stops, stops[-1] if vehicle.end is None else vehicle.end]
    rules, visited = instance.stops, np.array(path, np.int64)
    legs, driving = (each.tolist() for each in instance.legs(visited[:-1], visited[1:]))
    windows, service = rules.windows[visited].T.tolist(), rules.service[visited].tolist()
    places = list(map(Place, [0.0, *driving], windows[0], windows[1], service))
    changes = _load_changes(instance, plan, visited)
    routes, first = [], 0
    for position, stops in plan.items():
        vehicle, end = instance.vehicle(position), first + len(stops) + 1
        opens, closes, reopens, last = instance.hours_of(vehicle)
        places[first] = Place(0.0, opens, closes, 0.0)
        places[end] = Place(driving[end - 1], reopens, last, 0.0)
        own_legs, own_places = legs[first:end], places[first : end + 1]
        timetable = best_timetable(own_places, vehicle.rest)
        priced = (
            (vehicle.distance_cost, math.fsum(own_legs)),
            (vehicle.driving_cost, math.fsum(driving[first:end])),
            (vehicle.duration_cost, timetable.duration),
        )
        cost = vehicle.fixed_cost + sum([rate * quantity for rate, quantity in priced if rate])
        loads = changes[first:end].cumsum(axis=0)
        routes.append(Route(position, stops, own_legs, own_places, timetable, loads, cost))
        first = end + 1
    return routes


def _load_changes(instance: VRP, plan: Mapping[int, list[int]], visited: Ints) -> Floats:
    """Shape (places, loads): what is put on board at each place, less what is taken off."""
    rules, sizes = instance.stops, np.array(list(map(len, plan.values())), np.int64)
    starts = np.cumsum(sizes + 2) - sizes - 2
    served = np.arange(sizes.sum()) + np.repeat(2 * np.arange(len(sizes)) + 1, sizes)
    stops, loaded_at = visited[served], np.repeat(starts, sizes)
    if (sources := rules.picked_up_at[stops]).max(initial=NO_STOP) != NO_STOP:
        firsts = loaded_at.tolist()
        place_of = dict(zip(zip(firsts, stops.tolist(), strict=True), served.tolist(), strict=True))
        wanted = zip(firsts, sources.tolist(), strict=True)
        loaded_at = np.array(list(map(place_of.get, wanted, firsts)))
    changes = np.zeros((len(visited), len(instance.load_names)))
    changes[served] = rules.pickups[stops] - rules.deliveries[stops]
    np.add.at(changes, loaded_at, rules.deliveries[stops])
    return changes


def broken_rules(instance: VRP, route: Route) -> Iterator[str]:
    """Each as a sentence that lacks its subject, the vehicle."""
    vehicle = instance.vehicle(route.vehicle)
    yield from _broken_by_stops(instance, route)
    if math.inf in (route.distance, route.driving):
        yield "drives a leg that cannot be used"
        return
    yield from _broken_times(instance, route)
    peaks = route.loads.max(0).tolist()
    for load, (peak, most) in enumerate(zip(peaks, vehicle.capacity, strict=True)):
        if excess(peak, most):
            carried, room = amount(instance, load, peak), amount(instance, load, most)
            yield f"carries {carried}, and takes {room}"
    if excess(route.distance, vehicle.max_distance):
        driven, limit = (length(instance, each) for each in (route.distance, vehicle.max_distance))
        yield f"drives {driven}, and may drive {limit}"
    if len(route.stops) > vehicle.max_stops:
        yield f"makes {len(route.stops)} stops, and may make {vehicle.max_stops:g}"


def _broken_by_stops(instance: VRP, route: Route) -> Iterator[str]:
    served, sources = {NO_STOP}, instance.stops.picked_up_at[route.stops].tolist()
    if not (instance.skills or instance.only_vehicles) and served.issuperset(sources):
        return
    for stop, source in zip(route.stops, sources, strict=True):
        if not instance.may_serve(route.vehicle, stop):
            lacks = instance.skills.get(stop, frozenset()) - instance.vehicle(route.vehicle).skills
            why = f"needs {', '.join(sorted(lacks))}" if lacks else "is kept for another vehicle"
            yield f"serves {stop_name(instance, stop)}, which {why}"
        if source not in served:
            delivery, pickup = stop_name(instance, stop), stop_name(instance, source)
            yield f"serves {delivery} without first picking up at {pickup}"
        served.add(stop)


def _broken_times(instance: VRP, route: Route) -> Iterator[str]:
    vehicle, times = instance.vehicle(route.vehicle), route.timetable
    for index, (place, start) in enumerate(zip(route.places, times.starts, strict=True)):
        if start > place.closes and (late := excess(start, place.closes)):
            if 0 < index <= len(route.stops):
                what = f"serves {stop_name(instance, route.stops[index - 1])}"
            else:
                what = "finishes" if index else "leaves"
            yield (
                f"{what} at {moment(instance, start)}, which is {span(instance, late)} after "
                f"the latest time, {moment(instance, place.closes)}"
            )
    rest = vehicle.rest
    if rest and times.break_start is not None and excess(times.break_start, rest.latest):
        yield f"cannot begin its break by {moment(instance, rest.latest)}"
    if excess(times.duration, vehicle.max_duration):
        works, most = span(instance, times.duration), span(instance, vehicle.max_duration)
        yield f"works for {works}, and may work for {most}"
