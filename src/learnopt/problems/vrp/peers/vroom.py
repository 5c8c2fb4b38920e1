"""VROOM through pyvroom, at its best effort: exploration level 5, cut short by any time limit.

Where its model differs, it is given what its own users would give it. It takes a break even on a
route that could do without. A limit on work between breaks becomes one break's window.
It maximises the sum of the priorities. A cost for each hour of a
route is charged for driving and service, since it has no cost of waiting.
"""

import json
import math
from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np
import vroom

from learnopt.core.arrays import Ints
from learnopt.core.budget import Budget
from learnopt.problems.vrp.model.features import Feature
from learnopt.problems.vrp.model.fleet import Break, Vehicle
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.peers import rules
from learnopt.problems.vrp.peers.whole import UNLIMITED, WholeInstance, travel_of, up

_PEER = "VROOM"
_FEATURES = (
    rules.USUAL | Feature.PRIORITIES | Feature.SETUP_TIMES | Feature.PROFILES | Feature.TIMED_BREAKS
)
_EXPLORATION_LEVEL = 5
_LARGEST = 2**32 - 1
_TASKS = ("job", "pickup", "delivery")


def solve(instance: VRP, budget: Budget, seed: int) -> Routes:
    """VROOM draws no random numbers, so the seed changes nothing."""
    fleet = tuple(_with_a_timed_break(instance, row) for row in instance.fleet)
    instance = rules.within(replace(instance, fleet=fleet), _PEER, _FEATURES)
    for row in instance.fleet:
        first, latest_departure, earliest_return, last = instance.hours_of(row)
        if latest_departure < last or earliest_return > first:
            raise rules.cannot(instance, _PEER, "depot hours that a shift cannot express")
        if row.start is None and row.end is None:
            raise rules.cannot(instance, _PEER, "routes with neither a start nor an end")
    if not len(instance.clients):
        return {}
    whole = WholeInstance(instance)
    problem = vroom.Input()
    # Only its JSON has the cost of service. `Input.from_json` is this call on a file's text.
    problem._from_json(json.dumps(_description(whole)), False)
    # With both matrices it never asks a routing server for anything.
    for travel, legs in whole.legs.items():
        problem.set_durations_matrix(str(travel), _unsigned(instance, legs.durations))
        problem.set_distances_matrix(str(travel), _unsigned(instance, legs.distances))
    timeout = None if budget.time_limit is None else timedelta(seconds=min(budget.remaining, 1e6))
    try:
        found = problem.solve(_EXPLORATION_LEVEL, nb_threads=1, timeout=timeout)
    except (vroom._vroom.VroomInputException, vroom._vroom.VroomInternalException) as error:
        raise rules.cannot(instance, _PEER, f"this instance ({error})") from error
    plan: dict[int, list[int]] = {}
    for step in np.asarray(found._routes_numpy()):
        if step["type"].decode() in _TASKS:
            plan.setdefault(int(step["vehicle_id"]), []).append(int(step["id"]))
    return plan


def _with_a_timed_break(instance: VRP, vehicle: Vehicle) -> Vehicle:
    """Where one break in a window keeps `break_after` for the whole shift, that takes its place."""
    first, *_, last = instance.hours_of(vehicle)
    rest = vehicle.rest
    most = vehicle.break_after
    if rest is None or vehicle.more_breaks or most >= min(last - first, vehicle.max_duration):
        return vehicle
    earliest = max(rest.earliest, last - most - rest.duration)
    latest = min(rest.latest, first + most)
    if earliest > latest:
        return vehicle
    return replace(vehicle, rest=Break(rest.duration, earliest, latest), break_after=math.inf)


def _locations(whole: WholeInstance) -> list[int]:
    """For each stop, the first at its place. VROOM skips a setup only within one location."""
    if not whole.setup.any():
        return list(range(whole.instance.size))
    matrices = [matrix[:-1, :-1] for legs in whole.legs.values() for matrix in legs]
    first: dict[bytes, int] = {}
    return [
        first.setdefault(b"".join(m[stop].tobytes() + m[:, stop].tobytes() for m in matrices), stop)
        for stop in range(whole.instance.size)
    ]


def _unsigned(instance: VRP, values: Ints) -> Any:
    if values.max() > _LARGEST:
        raise rules.cannot(instance, _PEER, "numbers that need more than 32 bits")
    return values.astype(np.uint32)


def _description(whole: WholeInstance) -> dict[str, Any]:
    """Each stop's and vehicle's id is its position."""
    instance = whole.instance
    groups = rules.vehicle_groups(whole.instance)
    priorities = rules.priority_levels(instance)
    if priorities.max() > 100:
        raise rules.cannot(instance, _PEER, "more than 101 levels of priority")
    # Each set of vehicles that a stop is kept for becomes a skill, which those vehicles have.
    kinds, skills = np.unique([group.allowed for group in groups], axis=1, return_inverse=True)

    locations = _locations(whole)

    def task(stop: int) -> dict[str, Any]:
        step = {"id": stop, "location_index": locations[stop]}
        step |= {"setup": int(whole.setup[stop]), "service": int(whole.service[stop])}
        return step | _windows(instance, "time_windows", whole.windows_of(stop))

    def needs(*stops: int) -> dict[str, Any]:
        kept = {int(skills[stop]) for stop in stops if not kinds[:, skills[stop]].all()}
        return {"skills": sorted(kept), "priority": int(priorities[list(stops)].max())}

    jobs = [
        task(stop)
        | needs(stop)
        | {"delivery": whole.deliveries[stop].tolist(), "pickup": whole.pickups[stop].tolist()}
        for stop in rules.single_stops(instance)
    ]
    shipments = [
        needs(pickup, delivery)
        | {"pickup": task(pickup), "delivery": task(delivery)}
        | {"amount": whole.deliveries[delivery].tolist()}
        for pickup, delivery in rules.shipments(instance)
    ]
    scale = _cost_scale(whole)
    vehicles = [
        row | {"id": position, "skills": np.flatnonzero(has).tolist()}
        for group, has in zip(groups, kinds, strict=True)
        for row in [_vehicle(whole, group.vehicle, scale, locations)]
        for position in group.positions
    ]
    return {"jobs": jobs, "shipments": shipments, "vehicles": vehicles}


def _windows(instance: VRP, key: str, windows: Ints) -> dict[str, Any]:
    """No key where there is no rule: VROOM has a quicker search for instances with no windows."""
    if windows.ravel().tolist() == [0, UNLIMITED]:
        return {}
    return {key: _unsigned(instance, np.where(windows == UNLIMITED, _LARGEST, windows)).tolist()}


def _prices(whole: WholeInstance, vehicle: Vehicle, scale: float) -> dict[str, float]:
    """It takes a whole unit of time for a second, and one of distance for a metre."""
    instance = whole.instance
    if instance.durations is None and vehicle.profile not in instance.profiles:
        # Where the two are in proportion, it is quicker to price time than distance.
        per_time = (
            vehicle.driving_cost + vehicle.distance_cost * vehicle.speed_factor / instance.pace
        )
        vehicle = replace(vehicle, distance_cost=0.0, driving_cost=per_time)
    rates = whole.rates(vehicle, scale)
    return {
        "per_km": 1000 * rates.distance,
        "per_hour": 3600 * (rates.driving + rates.duration),
        "per_task_hour": 3600 * rates.duration,
    }


def _cost_scale(whole: WholeInstance) -> float:
    """The lowest price becomes its default for an hour, so rounding changes the others little."""
    prices = [price for row in whole.instance.fleet for price in _prices(whole, row, 1).values()]
    return 3600 / min(filter(None, prices), default=3600)


def _vehicle(
    whole: WholeInstance, vehicle: Vehicle, scale: float, locations: list[int]
) -> dict[str, Any]:
    instance = whole.instance
    first, *_, last = whole.hours(vehicle)
    prices = _prices(whole, vehicle, scale) | {"fixed": vehicle.fixed_cost * scale}
    amounts = _unsigned(instance, np.rint([*prices.values()])).tolist()
    row = {"capacity": whole.capacity(vehicle), "costs": dict(zip(prices, amounts, strict=True))}
    optional = {
        "profile": str(travel_of(instance, vehicle)),
        "start_index": None if vehicle.start is None else locations[vehicle.start],
        "end_index": None if vehicle.end is None else locations[vehicle.end],
        "max_tasks": int(vehicle.max_stops) if vehicle.max_stops < math.inf else None,
        "max_distance": most if (most := whole.max_distance(vehicle)) < _LARGEST else None,
    }
    row["breaks"] = [
        {"id": number, "service": int(up(rest.duration, whole.time_scale))}
        | _windows(instance, "time_windows", whole.window([rest.earliest], [rest.latest]).T)
        for number, rest in enumerate(vehicle.timed_breaks)
    ]
    given = {key: value for key, value in optional.items() if value is not None}
    return row | given | _windows(instance, "time_window", np.array([first, last]))
