"""Vehicles of the earlier plan that are no longer in the fleet, and the goods left on them."""

import math
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.model.rows import with_rows
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.model.wording import has_several_dates
from learnopt.problems.vrp.read.formats.plan import ReadPlan
from learnopt.problems.vrp.under_way.past import Past, past_of
from learnopt.problems.vrp.under_way.timetable import Timetable


class Breakdown(NamedTuple):
    vehicle: Vehicle
    """It stands in for the one that is gone, with the speed and the costs of another."""
    past: Past


def breakdowns_in(instance: VRP, plan: ReadPlan, now: float) -> list[Breakdown]:
    """Of those that had served a stop. Any other's goods are still at the depot."""
    model = next((row for row in instance.fleet if row.shift_end >= now), instance.fleet[0])
    found = []
    for name, calls in plan.gone.items():
        start = model.start
        if calls and instance.is_depot[calls[0]]:
            start, *calls = calls
        if not calls:
            continue
        vehicle = Vehicle(
            name=name,
            start=start,
            end=None,
            capacity=(math.inf,) * len(instance.load_names),
            shift_start=0.0 if calls[0] in plan.starts else model.shift_start,
            fixed_cost=model.fixed_cost,
            distance_cost=model.distance_cost,
            driving_cost=model.driving_cost,
            duration_cost=model.duration_cost,
            reload_duration=model.reload_duration,
            profile=model.profile,
            speed_factor=model.speed_factor,
            # In a week, its name has its date.
            day=None if has_several_dates(instance) else model.day,
        )
        timetable = Timetable(instance.with_vehicles((vehicle,)), {}, plan.starts)
        past = past_of(timetable, instance.vehicles, calls, None, now, has_broken_down=True)
        if past is not None and past.stops:
            found.append(Breakdown(vehicle, past))
    return found


def with_transfers(
    instance: VRP, routes: Routes, breakdowns: list[Breakdown]
) -> tuple[VRP, Routes, list[int]]:
    """A new stop for each vehicle with goods left on it, where they are picked up.

    Also gives the routes with these stops, and each one's place. A plan that was made after the
    breakdown already calls there.
    """
    rules, called_at = instance.stops, {stop for calls in routes.values() for stop in calls}
    stranded = [
        each
        for each in breakdowns
        if not instance.is_depot[each.past.place]
        and (
            each.past.on_board
            or rules.pickups[each.past.stops_of_trip].any()
            or (each.past.place in called_at and not instance.is_only_source[each.past.place])
        )
    ]
    places = [each.past.place for each in stranded]
    if not places:
        return instance, routes, []
    larger = with_rows(instance, np.array([*range(instance.size), *places]))
    only_vehicles = dict(larger.only_vehicles)
    routes = {position: list(calls) for position, calls in routes.items()}
    for transfer, (vehicle, past) in enumerate(stranded, instance.size):
        larger.stops.picked_up_at[past.on_board] = transfer
        larger.stops.pickups[transfer] = rules.pickups[past.stops_of_trip].sum(axis=0)
        larger.stops.service[transfer] = vehicle.reload_duration
        larger.stops.priorities[transfer] = rules.priorities.max()
        for position, calls in routes.items():
            if past.place in calls and not instance.is_only_source[past.place]:
                fetched = _fetched(instance, calls[calls.index(past.place) + 1 :], past)
                larger.stops.picked_up_at[fetched] = transfer
                only_vehicles |= dict.fromkeys(fetched, frozenset([position]))
                routes[position] = [transfer if stop == past.place else stop for stop in calls]
    locations = replace(larger.locations, source=instance.locations.source)
    return replace(larger, locations=locations, only_vehicles=only_vehicles), routes, places


def _fetched(instance: VRP, later_calls: list[int], past: Past) -> list[int]:
    """The plan does not say which goods are taken over, so any that may be stay on that van."""
    rules = instance.stops
    of_trip = takewhile(lambda stop: not instance.is_depot[stop], later_calls)
    from_depot = [
        s for s in of_trip if rules.picked_up_at[s] == NO_STOP and rules.deliveries[s].any()
    ]
    picked_up = [s for s in later_calls if rules.picked_up_at[s] in past.stops]
    return [stop for stop in from_depot + picked_up if stop != past.place]
