"""VROOM through pyvroom, at its best effort: exploration level 5, cut short by any time limit.

Where its model differs, it is given what its own users would give it. It takes a break even on a
route that could do without. It maximises the sum of the priorities. A cost for each hour of a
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
from learnopt.problems.vrp.model.fleet import Vehicle
from learnopt.problems.vrp.model.instance import VRP, Routes
from learnopt.problems.vrp.peers import rules
from learnopt.problems.vrp.peers.whole import UNLIMITED, WholeInstance, up

_PEER = "VROOM"
_EXPLORATION_LEVEL = 5
_LARGEST = 2**32 - 1
_TASKS = ("job", "pickup", "delivery")


def solve(instance: VRP, budget: Budget, seed: int) -> Routes:
    """VROOM draws no random numbers, so the seed changes nothing."""
    rules.refuse_rules(
        instance,
        _PEER,
        "a longest duration",
        "optional stops",
        "depot hours that a shift cannot express",
        "routes with neither a start nor an end",
        "legs that cannot be used",
    )
    if not len(instance.clients):
        return {}
    whole, problem = WholeInstance(instance), vroom.Input()
    # Only its JSON has the cost of service. `Input.from_json` is this call on a file's text.
    problem._from_json(json.dumps(_description(whole)), False)
    # With both matrices it never asks a routing server for anything.
    problem.set_durations_matrix("car", _unsigned(instance, whole.durations))
    problem.set_distances_matrix("car", _unsigned(instance, whole.distances))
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


def _unsigned(instance: VRP, values: Ints) -> Any:
    if values.max() > _LARGEST:
        raise rules.cannot(instance, _PEER, "numbers that need more than 32 bits")
    return values.astype(np.uint32)


def _description(whole: WholeInstance) -> dict[str, Any]:
    """Each stop's and vehicle's id is its position."""
    instance, groups = whole.instance, rules.vehicle_groups(whole.instance)
    priorities = rules.priority_levels(instance)
    if priorities.max() > 100:
        raise rules.cannot(instance, _PEER, "more than 101 levels of priority")
    # Each set of vehicles that a stop is kept for becomes a skill, which those vehicles have.
    kinds, skills = np.unique([group.allowed for group in groups], axis=1, return_inverse=True)

    def task(stop: int) -> dict[str, Any]:
        step = {"id": stop, "location_index": stop, "service": int(whole.service[stop])}
        return step | _windows(instance, "time_windows", whole.windows[[stop]])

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
        for row in [_vehicle(whole, group.vehicle, scale)]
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
    if whole.instance.durations is None and whole.instance.pace:
        # Where the two are in proportion, it is quicker to price time than distance.
        per_time = vehicle.driving_cost + vehicle.distance_cost / whole.instance.pace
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


def _vehicle(whole: WholeInstance, vehicle: Vehicle, scale: float) -> dict[str, Any]:
    instance, (first, *_, last) = whole.instance, whole.hours(vehicle)
    prices = _prices(whole, vehicle, scale) | {"fixed": vehicle.fixed_cost * scale}
    amounts = _unsigned(instance, np.rint([*prices.values()])).tolist()
    row = {"capacity": whole.capacity(vehicle), "costs": dict(zip(prices, amounts, strict=True))}
    optional = {
        "start_index": vehicle.start,
        "end_index": vehicle.end,
        "max_tasks": int(vehicle.max_stops) if vehicle.max_stops < math.inf else None,
        "max_distance": most if (most := whole.max_distance(vehicle)) < _LARGEST else None,
    }
    if rest := rules.needed_break(instance, vehicle):
        window = _windows(instance, "time_windows", whole.window([rest.earliest], [rest.latest]).T)
        row["breaks"] = [{"id": 0, "service": int(up(rest.duration, whole.time_scale))} | window]
    given = {key: value for key, value in optional.items() if value is not None}
    return row | given | _windows(instance, "time_window", np.array([first, last]))
