"""The methods `greedy` and `sample` for fleets."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from learnopt.core.errors import InputError
from learnopt.core.options import Job
from learnopt.core.result import Answer
from learnopt.decode.methods import Attempt, decode_greedily, decode_samples
from learnopt.decode.spec import PolicyOptions
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.stops import NO_STOP
from learnopt.problems.vrp.policy.customers import Customers
from learnopt.problems.vrp.policy.problem import PartialPlan, Routing

MOST_STOPS = 2000
"""The distance between every two stops is kept."""
_TEMPERATURES = {"local": 1.0}
"""This policy is less sure of itself than that of tours, and needs no flattening."""
NO_POINTER = "a pointer network cannot follow a vehicle's load, so fleets have only --policy local"


def greedy(instance: VRP, job: Job) -> Answer:
    return solve_by(decode_greedily, instance, job)


def sample(instance: VRP, job: Job) -> Answer:
    return solve_by(decode_samples, instance, job)


def solve_by(method: Callable[[Attempt], Answer], instance: VRP, job: Job) -> Answer:
    """With more routes than vehicles, those with the fewest stops are left out."""
    if "pointer" in (PolicyOptions.among(job.options).policy, *(one.kind for one in job.models)):
        raise InputError(f"{instance.name}: {NO_POINTER}.")
    if obstacles := _obstacles(instance):
        raise InputError(
            f"{instance.name}: a policy cannot take {', '.join(obstacles)}. Use --method search."
        )
    customers = Customers(instance)
    answer = method(Attempt(Routing(), customers, job, temperatures=_TEMPERATURES))
    if answer.solution is None:
        return answer
    plan = PartialPlan(customers)
    for choice in answer.solution.tolist():
        plan.choose(choice)
    routes = sorted(plan.routes(), key=len, reverse=True)[: instance.vehicles]
    return replace(answer, solution=dict(enumerate(customers.stops[r].tolist() for r in routes)))


def _obstacles(instance: VRP) -> list[str]:
    stops, fleet, clients = instance.stops, instance.fleet, instance.clients
    ends = {end for row in fleet for end in (row.start, row.end)}
    kinds = {replace(row, name="", count=1, start=0, end=0) for row in fleet}
    has = {
        f"more than {MOST_STOPS:,} stops": len(clients) > MOST_STOPS,
        "a matrix": instance.locations.costs is not None or instance.durations is not None,
        "several depots": len(ends - {None}) > 1,
        "routes that do not start and end at a depot": None in ends,
        "several kinds of vehicle": len(kinds) > 1,
        "several loads": stops.deliveries.shape[1] > 1,
        "pickups": stops.pickups.any(),
        "shipments": (stops.picked_up_at != NO_STOP).any(),
        "time windows": np.isfinite(stops.windows[:, 1]).any()
        or any((stops.windows[clients, 0] > row.shift_start).any() for row in kinds),
        "optional stops": np.isfinite(stops.prizes[clients]).any(),
        "priorities": len(np.unique(stops.priorities[clients])) > 1,
        "skills": any(instance.skills.values()),
        "stops kept for some vehicles": instance.only_vehicles,
        "shifts": any(row.shift_end < math.inf for row in kinds),
        "breaks": any(row.rest for row in kinds),
        "a longest duration": any(row.max_duration < math.inf for row in kinds),
        "a longest distance": any(row.max_distance < math.inf for row in kinds),
        "a limit on a route's stops": any(row.max_stops < math.inf for row in kinds),
    }
    return [name for name, present in has.items() if present]
