"""Vehicles of the earlier plan that are no longer in the fleet, and the goods left on them."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.model.rows import with_rows
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.model.wording import day_name, has_several_dates
from learnopt.problems.vrp.read.formats.plan import ReadPlan
from learnopt.problems.vrp.under_way.past import Past, past_of
from learnopt.problems.vrp.under_way.timetable import Timetable

_MOST_DAYS = 366


class Breakdown(NamedTuple):
    title: str
    """Its name in the plan. In a week, that has its date."""
    vehicle: Vehicle
    """It stands in for the one that is gone, with the speed and the costs of another."""
    past: Past


def breakdowns_in(instance: VRP, plan: ReadPlan, now: float) -> list[Breakdown]:
    """Of those that had left their depot."""
    model = next((row for row in instance.fleet if row.shift_end >= now), instance.fleet[0])
    is_week, found = has_several_dates(instance), []
    days = {day_name(instance, day): day for day in range(_MOST_DAYS * is_week, -1, -1)}
    for name, calls in plan.gone.items():
        start = model.start
        if calls and instance.is_depot[calls[0]]:
            start, *calls = calls
        if not calls:
            continue
        driver, _, date = name.rpartition(" on ")
        day = days.get(date) if is_week and driver else None
        vehicle = Vehicle(
            name=name if day is None else driver,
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
            day=day if is_week else model.day,
        )
        timetable = Timetable(instance.with_vehicles((vehicle,)), {}, plan.starts)
        past = past_of(timetable, instance.vehicles, calls, None, now, has_broken_down=True)
        if past is not None:
            found.append(Breakdown(name, vehicle, past))
    return found


def with_transfers(
    instance: VRP, plan: ReadPlan, breakdowns: list[Breakdown]
) -> tuple[VRP, Routes, list[int]]:
    """A new stop for each vehicle with goods left on it, where they are picked up.

    Also gives the plan's routes with these stops, and each one's place. A plan that was made after
    the breakdown already calls there.
    """
    rules = instance.stops
    takeovers = [(position, at) for position, own in plan.takeovers.items() for at in own]
    called_at = {plan.routes[position][at] for position, at in takeovers}
    stranded = [
        (vehicle, past)
        for _, vehicle, past in breakdowns
        if not instance.is_depot[past.place]
        and (past.on_board or rules.pickups[past.stops_of_trip].any() or past.place in called_at)
    ]
    places = [past.place for _, past in stranded]
    if not places:
        return instance, plan.routes, []
    larger = with_rows(instance, np.array([*range(instance.size), *places]))
    only_vehicles = dict(larger.only_vehicles)
    routes = {position: list(calls) for position, calls in plan.routes.items()}
    for transfer, (vehicle, past) in enumerate(stranded, instance.size):
        larger.stops.picked_up_at[past.on_board] = transfer
        larger.stops.pickups[transfer] = rules.pickups[past.stops_of_trip].sum(axis=0)
        larger.stops.service[transfer] = vehicle.reload_duration
        larger.stops.priorities[transfer] = rules.priorities.max()
        for position, at in takeovers:
            if routes[position][at] == past.place:
                routes[position][at] = transfer
                fetched = _fetched(instance, plan.routes[position], at, past)
                larger.stops.picked_up_at[fetched] = transfer
                only_vehicles |= dict.fromkeys(fetched, frozenset([position]))
    locations = replace(larger.locations, source=instance.locations.source)
    return replace(larger, locations=locations, only_vehicles=only_vehicles), routes, places


def _fetched(instance: VRP, calls: list[int], at: int, past: Past) -> list[int]:
    """The plan does not say which goods are taken over, so any that may be stay on that van."""
    rules, fetched, is_this_trip = instance.stops, [], True
    for index, stop in enumerate(calls[at + 1 :], at + 1):
        is_this_trip = is_this_trip and not instance.is_depot[stop]
        source = rules.picked_up_at[stop]
        if source == NO_STOP:
            may_be = is_this_trip and rules.deliveries[stop].any()
        else:
            may_be = source in past.stops and source not in calls[:at] + calls[at + 1 : index]
        if may_be and stop not in past.stops:
            fetched.append(stop)
    return fetched
