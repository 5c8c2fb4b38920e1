"""The rules that one route breaks, read off its activities."""

import math
from collections.abc import Iterator

from learnopt.problems.vrp.check.schedule import excess
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Activity, Route
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.model.wording import amount, length, moment, span, stop_name


def broken_rules(instance: VRP, route: Route) -> Iterator[str]:
    """Each as a sentence that lacks its subject, the vehicle."""
    yield from _by_stops(instance, route)
    if route.distance == math.inf:
        yield "drives a leg that cannot be used"
        return
    for rules in (_by_trips, _by_times, broken_by_work, _by_limits):
        yield from rules(instance, route)


def _by_stops(instance: VRP, route: Route) -> Iterator[str]:
    stops = route.stops
    served, sources = {NO_STOP}, instance.stops.picked_up_at[stops].tolist()
    if not (instance.skills or instance.only_vehicles) and served.issuperset(sources):
        return
    for stop, source in zip(stops, sources, strict=True):
        if not instance.may_serve(route.vehicle, stop):
            lacks = instance.skills.get(stop, frozenset()) - instance.vehicle(route.vehicle).skills
            why = f"needs {', '.join(sorted(lacks))}" if lacks else "is kept for another vehicle"
            yield f"serves {stop_name(instance, stop)}, which {why}"
        if source not in served:
            delivery, pickup = stop_name(instance, stop), stop_name(instance, source)
            yield f"serves {delivery} without first picking up at {pickup}"
        served.add(stop)


def _by_trips(instance: VRP, route: Route) -> Iterator[str]:
    vehicle, rules = instance.vehicle(route.vehicle), instance.stops
    trips: list[list[int]] = [[]]
    for activity in route.activities:
        if activity.kind == "stop":
            trips[-1].append(activity.stop)
        elif activity.kind == "reload":
            trips.append([])
            if vehicle.reload_depots and activity.stop not in vehicle.reload_depots:
                yield f"reloads at {stop_name(instance, activity.stop)}, where it may not"
    sources = [stop for stop in route.stops if instance.is_only_source[stop]]
    returns = len(sources) - len(set(sources))
    if (made := sum(map(bool, trips)) + returns) > vehicle.trips:
        counting = ", counting each return to a stop for more goods" if returns else ""
        yield f"makes {made} trips{counting}, and may make {vehicle.trips:g}"
    elif len(trips) > 1 and not vehicle.reload_depots:
        yield "calls at a depot on its way, and may not reload"
    if not vehicle.loads_at_start:
        for stop in trips[0]:
            if rules.picked_up_at[stop] == NO_STOP and rules.deliveries[stop].any():
                yield f"serves {stop_name(instance, stop)} without first fetching it from a depot"
    if not vehicle.unloads_at_end and rules.pickups[trips[-1]].any():
        yield "does not unload what it collected before it finishes"
    last = trips[0][rules.release[trips[0]].argmax()] if trips[0] else NO_STOP
    if last != NO_STOP and excess(rules.release[last], route.departure):
        leaves, ready = moment(instance, route.departure), moment(instance, rules.release[last])
        name = stop_name(instance, last)
        yield f"leaves at {leaves}, and the order of {name} is ready at {ready}"


def _by_times(instance: VRP, route: Route) -> Iterator[str]:
    opens, closes, _, _ = instance.hours_of(instance.vehicle(route.vehicle))
    if excess(opens, route.departure):
        leaves = moment(instance, route.departure)
        yield f"leaves at {leaves}, before the earliest time, {moment(instance, opens)}"
    if late := excess(route.departure, closes):
        yield f"leaves {_too_late(instance, route.departure, late)}"
    for activity in route.activities:
        if activity.late:
            yield from _by_lateness(instance, activity)


def _by_lateness(instance: VRP, activity: Activity) -> Iterator[str]:
    when = _too_late(instance, activity.start, activity.late)
    if activity.kind == "stop":
        allowed = instance.stops.max_late[activity.stop]
        if excess(activity.start, activity.start - activity.late + allowed):
            limit = f", and may be {span(instance, allowed)} late" if allowed else ""
            yield f"serves {stop_name(instance, activity.stop)} {when}{limit}"
    elif activity.kind == "reload":
        yield f"reloads at {stop_name(instance, activity.stop)} {when}"
    elif activity.kind == "break":
        yield f"cannot begin its break by {moment(instance, activity.start - activity.late)}"
    else:
        yield f"finishes {when}"


def _too_late(instance: VRP, time: float, late: float) -> str:
    return (
        f"at {moment(instance, time)}, which is {span(instance, late)} after the latest time, "
        f"{moment(instance, time - late)}"
    )


def broken_by_work(instance: VRP, route: Route) -> Iterator[str]:
    """A wait just before or after a break is part of that break."""
    vehicle = instance.vehicle(route.vehicle)
    if not vehicle.limits_work:
        return
    began, driven, has_rested = route.departure, vehicle.driven, False
    for activity in route.activities[1:]:
        driven += activity.driving
        if has_rested and not excess(activity.arrival, began):
            began = activity.start
        has_rested = activity.kind == "break"
        if activity.kind not in ("break", "end"):
            continue
        stops_at = activity.arrival if has_rested else activity.end
        if excess(stops_at, began + vehicle.break_after):
            works, most = span(instance, stops_at - began), span(instance, vehicle.break_after)
            yield f"works for {works} with no break, and may work for {most}"
        if excess(began + driven, began + vehicle.max_driving):
            drives, most = span(instance, driven), span(instance, vehicle.max_driving)
            yield f"drives for {drives} with no break, and may drive for {most}"
        began, driven = activity.end, 0.0


def _by_limits(instance: VRP, route: Route) -> Iterator[str]:
    vehicle = instance.vehicle(route.vehicle)
    if excess(route.departure + route.duration, route.departure + vehicle.max_duration):
        works, most = span(instance, route.duration), span(instance, vehicle.max_duration)
        yield f"works for {works}, and may work for {most}"
    for load, capacity in enumerate(vehicle.capacity):
        peak = max([activity.load[load] for activity in route.activities])
        if excess(peak, capacity):
            carried, room = amount(instance, load, peak), amount(instance, load, capacity)
            yield f"carries {carried}, and takes {room}"
    if excess(route.distance, vehicle.max_distance):
        driven, limit = (length(instance, each) for each in (route.distance, vehicle.max_distance))
        yield f"drives {driven}, and may drive {limit}"
    if len(route.stops) > vehicle.max_stops:
        yield f"makes {len(route.stops)} stops, and may make {vehicle.max_stops:g}"
