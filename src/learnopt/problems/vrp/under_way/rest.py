"""The rest of a day as an instance. Stops and vehicles keep their positions, and rows are added.

A stop that is done becomes a depot, which nobody has to visit. A vehicle under way starts at a new
depot at its last place, at a fixed time. There it has an *anchor*: a stop that only it may serve,
whose service stands for its work since the last break, and whose pickups are what it has collected.
The goods on board are picked up at the anchor.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Route
from learnopt.problems.vrp.model.rows import with_rows
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.under_way.past import Past

_TRIPS_WHERE_NOT_SAID = 2
"""The one that it is on or was to make, and one more for new orders."""
_MOMENT = 0.001


def rest_of_day(
    instance: VRP, now: float, pasts: Mapping[int, Past], done: set[int], may_go_again: bool
) -> tuple[VRP, dict[int, int]]:
    """With the anchor of each vehicle under way. `may_go_again` is for those that have not left."""
    places = [past.place for past in pasts.values() for _ in ("start", "anchor")]
    rest = with_rows(instance, np.array([*range(instance.size), *places]))
    anchors = {position: instance.size + 2 * n + 1 for n, position in enumerate(pasts)}
    rules, only_vehicles = rest.stops, dict(rest.only_vehicles)
    if pasts:
        # A vehicle under way seems to leave before now.
        rules.release[rules.release <= now] = 0
    rules.priorities[list(anchors.values())] = 1 + (
        rules.priorities.sum() if instance.priorities_add_up else rules.priorities.max()
    )
    # No reload begins before now, so none comes before an anchor, whose time is earlier.
    opens, closes = rules.windows[instance.is_depot.nonzero()].T
    rules.windows[instance.is_depot.nonzero(), 0] = np.clip(now, opens, closes)
    under_way = {}
    for position, past in pasts.items():
        anchor, vehicle = anchors[position], instance.vehicle(position)
        free_at = max(now, past.activities[-1].end)
        worked, driven = _since_last_break(vehicle, past, free_at)
        rules.windows[[anchor - 1, anchor]] = free_at - worked
        rules.service[anchor] = worked
        if past.whole is None:
            collected = instance.stops.pickups[past.stops_of_trip].sum(axis=0)
            rules.pickups[anchor] = np.minimum(collected, vehicle.capacity)
        rules.picked_up_at[past.on_board] = anchor
        rules.release[past.on_board] = 0
        # Otherwise the anchor would be needed only as far as these are.
        rules.prizes[past.on_board] = math.inf
        only_vehicles |= dict.fromkeys([anchor, *past.on_board], frozenset([position]))
        vehicle = _with_what_is_left(vehicle, past, free_at - worked)
        breaks = [each.start for each in past.activities if each.kind == "break"]
        vehicle = vehicle.without_breaks_at(breaks, free_at)
        under_way[position] = replace(vehicle, start=anchor - 1, driven=driven)
    retired = _retire(rest, done)
    rest = replace(
        rest,
        fleet=tuple(_fleet(instance, now, under_way, may_go_again)),
        other_depots=(*rest.other_depots, *retired),
        only_vehicles=only_vehicles,
        several_windows={s: each for s, each in rest.several_windows.items() if s not in retired},
        done={},
    )
    return rest, anchors


def from_now(rest: VRP, anchors: Mapping[int, int]) -> VRP:
    """The rest as its user knows it, for the reasons: no anchor takes time or has a priority."""
    windows, service, priorities = (
        rule.copy() for rule in (rest.stops.windows, rest.stops.service, rest.stops.priorities)
    )
    fleet = list(rest.fleet)
    for position, anchor in anchors.items():
        vehicle, worked = rest.vehicle(position), float(service[anchor])
        windows[[anchor - 1, anchor]] += worked
        service[anchor] = priorities[anchor] = 0
        fleet[rest.first_vehicles.index(position)] = replace(
            vehicle,
            shift_start=vehicle.shift_start + worked,
            max_duration=max(0.0, vehicle.max_duration - worked),
        )
    stops = rest.stops._replace(windows=windows, service=service, priorities=priorities)
    return replace(rest, stops=stops, fleet=tuple(fleet))


def _retire(rest: VRP, done: set[int]) -> set[int]:
    """Those that need no visit. One with more goods to be picked up there stays, just for that."""
    rules, stops = rest.stops, sorted(done)
    rules.picked_up_at[stops] = NO_STOP
    rules.deliveries[stops] = rules.pickups[stops] = rules.release[stops] = 0
    rules.prizes[stops] = math.inf
    return done - set(rules.picked_up_at.tolist())


def _fleet(
    instance: VRP, now: float, under_way: Mapping[int, Vehicle], may_go_again: bool
) -> Iterator[Vehicle]:
    for row, first in zip(instance.fleet, instance.first_vehicles, strict=False):
        waiting = replace(row, shift_start=min(max(row.shift_start, now), row.shift_end))
        if may_go_again and row.max_trips is None and (row.start is not None or row.reload_at):
            waiting = replace(waiting, max_trips=_TRIPS_WHERE_NOT_SAID)
        if now > row.shift_end:
            waiting = replace(waiting, max_stops=0)
        positions = range(first, first + row.count)
        if under_way.keys().isdisjoint(positions):
            yield waiting
            continue
        for position in positions:
            name = instance.vehicle_name(position)
            yield replace(under_way.get(position, waiting), name=name, count=1)


def _since_last_break(vehicle: Vehicle, past: Past, free_at: float) -> tuple[float, float]:
    """How long it has worked, and driven. A wait as long as a break is one."""
    began, driven, has_rested = past.activities[0].end, 0.0, False
    if vehicle.rest is None or not vehicle.limits_work:
        return free_at - began, 0.0
    if free_at - past.activities[-1].end >= vehicle.rest.duration:
        return _MOMENT, 0.0
    for activity in past.activities[1:]:
        driven += activity.driving
        if has_rested and not activity.driving:
            began = activity.start
        if has_rested := activity.kind == "break":
            began, driven = activity.end, 0.0
    return min(free_at - began, vehicle.break_after), min(driven, vehicle.max_driving)


def _with_what_is_left(vehicle: Vehicle, past: Past, departure: float) -> Vehicle:
    """Its limits, less what it has used. The anchor counts as a stop, and is part of a trip."""
    route = Route(0, past.activities, 0.0)
    spent = departure - route.departure
    trips_behind = route.trips - bool(past.stops_of_trip)
    trips = _TRIPS_WHERE_NOT_SAID if vehicle.max_trips is None else vehicle.max_trips - trips_behind
    has_depot = vehicle.start is not None or vehicle.reload_at
    stops = vehicle.max_stops - len(past.stops)
    if past.is_unloaded and trips <= 1:
        stops = 0
    return replace(
        vehicle,
        base=vehicle.start,
        loads_at_start=False,
        shift_start=departure,
        shift_end=max(vehicle.shift_end, departure),
        max_duration=max(0.0, vehicle.max_duration - spent),
        overtime_after=max(0.0, vehicle.overtime_after - spent),
        max_distance=max(0.0, vehicle.max_distance - min(route.distance, 1e15)),
        max_stops=max(0, stops) + 1,
        max_trips=max(1, trips) if has_depot else 1,
        fixed_cost=0.0,
    )
