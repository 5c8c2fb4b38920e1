"""Vidal's hybrid genetic search through hygese, with its default parameters and SWAP*."""

import math

import hygese
import numpy as np

from learnopt.core.budget import Budget
from learnopt.problems.vrp.model.features import Feature
from learnopt.problems.vrp.model.instance import VRP
from learnopt.problems.vrp.model.plan import Routes
from learnopt.problems.vrp.peers import rules
from learnopt.problems.vrp.peers.whole import down, exact_scale, largest, scale_to, up
from learnopt.routing.checks import check_matrix_size

_PEER = "HGS"


def solve(instance: VRP, budget: Budget, seed: int) -> Routes:
    """It serves every stop or none. Its time limit counts the processor's time, not the clock's."""
    instance = rules.within(instance, _PEER, Feature(0))
    if instance.fleet[0].start != instance.fleet[0].end:
        raise rules.cannot(instance, _PEER, "routes that do not end where they start")
    if not instance.locations.symmetric:
        raise rules.cannot(instance, _PEER, "costs that depend on the direction")
    check_matrix_size(instance.size, instance.name)
    vehicle, clients = instance.fleet[0], instance.clients
    nodes = np.array([vehicle.start, *clients])
    loads = np.append(0, instance.stops.deliveries[clients].sum(axis=1))
    room = min([*vehicle.capacity, 2 * math.ceil(loads.sum())])
    scale = exact_scale([loads, [room]]) or scale_to(10**6, largest(loads))
    demands, capacity = up(loads, scale), int(down(room, scale))
    if demands.max() > capacity or demands.sum() > capacity * instance.vehicles or not len(clients):
        return {}
    if len(clients) == 1:  # Its crossover needs two stops.
        return {0: clients.tolist()}
    if not demands.any():
        demands, capacity = np.minimum(np.arange(len(nodes)), 1), len(nodes)
    distances = instance.legs(nodes[:, None], nodes)[0]
    shrink = _into_range(demands.max())
    data = {
        "distance_matrix": distances * _into_range(distances.max()),
        "demands": demands * shrink,
        "vehicle_capacity": capacity * shrink,
    }
    if instance.vehicles < len(clients):
        data["num_vehicles"] = instance.vehicles
    if (points := instance.locations.points) is not None:
        # SWAP* pairs routes by their angles around the depot.
        data["x_coordinates"], data["y_coordinates"] = (points - points.min(axis=0))[nodes, :2].T
    seconds = 0.0 if budget.time_limit is None else max(budget.remaining, 1e-6)
    parameters = hygese.AlgorithmParameters(timeLimit=seconds, seed=seed % 2**31)
    found = hygese.Solver(parameters, verbose=False).solve_cvrp(data)
    return {position: nodes[route].tolist() for position, route in enumerate(found.routes)}


def _into_range(top: float) -> float:
    """HGS refuses a longest leg or largest demand outside 0.1 to 100,000. A power of 2 is exact."""
    return 1.0 if 1 <= top <= 10**5 or not top else float(2.0 ** (14 - math.ceil(math.log2(top))))
