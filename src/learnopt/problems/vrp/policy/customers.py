"""A fleet's instance as the policy reads it. Node 0 is the depot, and the rest are customers."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.problems.vrp.check.schedule import TOLERANCE
from learnopt.problems.vrp.model.instance import VRP

DEPOT = 0
DEPOT_WEIGHT = 0.7
"""In the saving of a link, on the two legs to the depot. Clarke and Wright's is 1."""
_PIVOT_WEIGHT = 0.3
_NEAREST = 8


class Geometry(NamedTuple):
    """What the kernels read. Distances are shares of the longest."""

    distances: Floats
    partners: Ints
    """Shape (nodes, customers): for each node, the customers from the largest saving down."""
    scale: Floats
    """By node: the mean distance to its nearest customers."""
    demands: Floats
    capacity: float


class Customers:
    """The stops that fit in a vehicle."""

    def __init__(self, instance: VRP) -> None:
        self.instance, self.vehicle = instance, instance.fleet[0]
        demands = instance.stops.deliveries.sum(axis=1)
        # Loads such as 0.1 and 0.2 fill 0.3 exactly, though their floats do not.
        capacity = min(self.vehicle.capacity, default=np.inf) * (1 + TOLERANCE / 2)
        fitting = instance.clients[demands[instance.clients] <= capacity]
        self.stops: Ints = np.array([self.vehicle.start, *fitting])
        """Each node's position in the instance."""
        self.demands: Floats = np.append(0.0, demands[fitting])
        self.capacity = float(min(capacity, 2 * self.demands.sum())) or 1.0
        self.distances: Floats = instance.legs(self.stops[:, None], self.stops)[0]

    def __len__(self) -> int:
        return len(self.stops)

    def turns(self, pivot: int) -> Ints:
        """The customers, farthest first from the depot and, a little, from the pivot."""
        away = self.distances[DEPOT, 1:] + _PIVOT_WEIGHT * self.distances[pivot, 1:]
        return 1 + np.argsort(-away, kind="stable")

    def cost(self, origins: Ints, destinations: Ints) -> float:
        """Of the plan with these links. A route too many for the fleet outweighs any distance."""
        vehicle, home = self.vehicle, self.distances[DEPOT]
        savings = home[origins] + home[destinations] - self.distances[origins, destinations]
        routes = len(self) - 1 - len(origins)
        rate = vehicle.distance_cost + self.instance.pace * (
            vehicle.driving_cost + vehicle.duration_cost
        )
        cost = rate * (2 * home.sum() - savings.sum()) + vehicle.fixed_cost * routes
        penalty = 1 + len(self) * (2 * rate * home.max() + vehicle.fixed_cost)
        return float(cost + penalty * max(0, routes - self.instance.vehicles))

    @cached_property
    def geometry(self) -> Geometry:
        distances = (self.distances / (self.distances.max() or 1)).astype(np.float32)
        losses = distances[:, 1:] - DEPOT_WEIGHT * distances[DEPOT, 1:]
        partners = (1 + np.argsort(losses, axis=1)).astype(np.int32)
        nearest = np.sort(distances, axis=1)[:, : _NEAREST + 1].mean(axis=1, dtype=float)
        scale = 0.8 * nearest + 0.2 * nearest.mean() + 1e-6
        return Geometry(distances, partners, scale, self.demands, self.capacity)
