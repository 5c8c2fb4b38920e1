"""Every variant of a tour as one problem: the cheapest cycle under symmetric whole costs.

- Points at one place become one city, and neighbours get numbers that are close, for the cache.
- With asymmetric costs each stop becomes an arrival and a departure, joined by a fixed edge.
- A path gets a dummy node, which costs nothing to reach and is fixed to the given ends.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.core.budget import Budget
from learnopt.problems.tsp.circuit import fillers_in, fixed_legs
from learnopt.problems.tsp.graph import costs as rules
from learnopt.problems.tsp.graph.costs import (
    FORBIDDEN,
    NOBODY,
    Costs,
    matrix_costs,
    point_costs,
    sparse_costs,
)
from learnopt.problems.tsp.graph.edges import Graph, graph_of
from learnopt.problems.tsp.graph.kdtree import Tree, build_tree
from learnopt.problems.tsp.graph.scan import balance_rows
from learnopt.problems.tsp.instance import TSP
from learnopt.routing import metrics
from learnopt.routing.metrics import Metric
from learnopt.routing.sparse import SparseCosts

_UP = 1 - 1e-9
_BALANCING_ROUNDS = 8
_PLANE_RULES = {Metric.MAN: rules.MANHATTAN, Metric.MAX: rules.MAXIMUM}
_GLOBE_RADII = {Metric.GEO: metrics.GEO_RADIUS_KM, Metric.GEOM: metrics.GEOM_RADIUS_M}


@dataclass(frozen=True)
class Cycle:
    instance: TSP
    costs: Costs
    size: int
    fixed_edges: Ints
    """Shape (edges, 2)."""
    city_of: Ints
    """By stop, and then for a path its dummy node. With asymmetric costs, the arrival."""
    tree: Tree | None = None

    @cached_property
    def fixed(self) -> Ints:
        """Shape (cities, 2): the cities that each must be joined to, or NOBODY."""
        fixed = np.full((self.size, 2), NOBODY)
        for a, b in self.fixed_edges.tolist():
            fixed[a, int(fixed[a, 0] != NOBODY)] = b
            fixed[b, int(fixed[b, 0] != NOBODY)] = a
        return fixed

    def graph(self, budget: Budget) -> Graph:
        return graph_of(self.costs, self.tree, self.fixed, budget)

    def order_of(self, tour: Ints) -> Ints:
        """The order of cities that stands for one of the instance's tours."""
        cities = self.city_of[np.append(tour, len(tour)) if self.instance.open else tour]
        if self.costs.rule == rules.DIRECTED:
            return np.column_stack([cities, cities + self.size // 2]).ravel()
        return np.asarray(cities[np.sort(np.unique(cities, return_index=True)[1])])

    def stops(self, order: Ints) -> Ints:
        """The round trip through the stops, and a path's dummy node, in this order of cities."""
        if len(self.city_of) == self.size:
            return _inverse(self.city_of)[order]
        place = _inverse(order)
        if self.costs.rule == rules.DIRECTED and order[place[0] - 1] == self.size // 2:
            place = -place
        return np.argsort(place[self.city_of], kind="stable")


def as_cycle(instance: TSP, budget: Budget | None = None) -> Cycle:
    legs = fixed_legs(instance)
    if instance.costs is None:
        return _cycle_of_points(instance, legs)
    if isinstance(instance.costs, SparseCosts):
        return _sparse_cycle(instance, instance.costs, legs)
    matrix = _whole_numbers(instance.costs, instance.size)
    np.fill_diagonal(matrix, 0)
    if not instance.symmetric:
        return _directed_cycle(
            instance, np.pad(matrix, (0, int(instance.open))), legs, budget or Budget()
        )
    return _symmetric_cycle(instance, matrix_costs(rules.MATRIX, matrix), legs)


def _symmetric_cycle(instance: TSP, costs: Costs, legs: Ints) -> Cycle:
    nodes = instance.size + instance.open
    costs = costs._replace(dummy=instance.size if instance.open else NOBODY)
    return Cycle(instance, costs, nodes, legs, np.arange(nodes))


def _sparse_cycle(instance: TSP, listed: SparseCosts, legs: Ints) -> Cycle:
    origins, destinations, values = listed.legs()
    stops = instance.size
    whole = _whole_numbers(values[None], len(listed))[0]
    if instance.symmetric:
        costs = sparse_costs(rules.MATRIX, stops, origins, destinations, whole)
        return _symmetric_cycle(instance, costs, legs)
    if instance.open:
        others = np.arange(stops)
        dummy = np.full(stops, stops)
        origins = np.concatenate([origins, others, dummy])
        destinations = np.concatenate([destinations, dummy, others])
        stops, whole = stops + 1, np.pad(whole, (0, 2 * stops))
    after, before = np.full((2, stops), NOBODY)
    after[legs[:, 0]], before[legs[:, 1]] = legs[:, 1], legs[:, 0]
    kept = (after[origins] == destinations) & (before[destinations] == origins)
    legs = np.column_stack([origins, destinations])[kept]
    kept |= (after[origins] == NOBODY) & (before[destinations] == NOBODY)
    costs = sparse_costs(rules.DIRECTED, stops, origins[kept], destinations[kept], whole[kept])
    return _twinned_cycle(instance, costs, legs)


def _cycle_of_points(instance: TSP, legs: Ints) -> Cycle:
    costs = _point_costs(instance)
    kept, index = _distinct(costs.points, legs[legs < instance.size])
    tree = build_tree(costs.points[kept])
    city_of = _inverse(tree.source)[index]
    if instance.open:
        city_of = np.append(city_of, len(kept))
        costs = costs._replace(dummy=len(kept))
    size = len(kept) + instance.open
    return Cycle(instance, costs._replace(points=tree.points), size, city_of[legs], city_of, tree)


def _directed_cycle(instance: TSP, matrix: Ints, legs: Ints, budget: Budget) -> Cycle:
    for origin, destination in legs.tolist():
        matrix[origin, :] = matrix[:, destination] = FORBIDDEN
        matrix[origin, destination] = 0
    _subtract_potentials(matrix, budget)
    # Where fixed legs contradict each other, the later one has just made the earlier unusable.
    legs = legs[matrix[legs[:, 0], legs[:, 1]] < FORBIDDEN]
    return _twinned_cycle(instance, matrix_costs(rules.DIRECTED, matrix), legs)


def _twinned_cycle(instance: TSP, costs: Costs, legs: Ints) -> Cycle:
    stops = len(costs.matrix)
    arrivals = np.arange(stops)
    twins = np.column_stack([arrivals, arrivals + stops])
    fixed = np.concatenate([twins, np.unique(legs, axis=0) + np.array([stops, 0])])
    return Cycle(instance, costs, 2 * stops, fixed, arrivals)


def _subtract_potentials(matrix: Ints, budget: Budget) -> None:
    """Take out what each departure and arrival costs whatever the order: all tours change alike."""
    rows, columns = np.zeros((2, len(matrix)))
    transposed = np.ascontiguousarray(matrix.T)
    for _ in range(_BALANCING_ROUNDS):
        balance_rows(matrix, rows, columns)
        balance_rows(transposed, columns, rows)
        if budget.remaining < 4 * budget.elapsed:
            break
    usable = matrix < FORBIDDEN
    np.fill_diagonal(usable, False)
    matrix -= columns.astype(np.int64)
    matrix -= np.min(matrix, axis=1, where=usable, initial=FORBIDDEN, keepdims=True)
    matrix[~usable] = FORBIDDEN
    np.fill_diagonal(matrix, 0)


def _distinct(points: Floats, special: Ints) -> tuple[Ints, Ints]:
    """One point from each place, and each point's index among those. Special ones stay apart."""
    order = points[:, 1].argsort()
    heights = points[order, 1]
    if (heights[1:] != heights[:-1]).all():
        return order, _inverse(order)
    keys = np.column_stack([points, np.zeros(len(points))])
    keys[special, -1] = special + 1
    order = np.lexsort(keys.T)
    keys = keys[order]
    fresh = np.concatenate([[True], (keys[1:] != keys[:-1]).any(axis=1)])
    index = np.empty(len(points), np.int64)
    index[order] = fresh.cumsum() - 1
    return order[fresh], index


def _inverse(permutation: Ints) -> Ints:
    inverse = np.empty(len(permutation), np.int64)
    inverse[permutation] = np.arange(len(permutation))
    return inverse


def _dearest_leg(stops: int) -> float:
    """The most that a leg may cost, with room for potentials, if no tour is to reach FORBIDDEN."""
    return min(2.0**44, FORBIDDEN / (8 * (stops + 1)))


def _point_costs(instance: TSP) -> Costs:
    metric = instance.metric
    points = instance.points
    assert points is not None
    dearest = _dearest_leg(len(points))
    if metric in metrics.GLOBE:
        unit = metrics.unit_vectors(metric, points)
        extent = np.ptp(unit, axis=0).max() or 1.0
        radius = _GLOBE_RADII.get(metric, dearest / (3 * extent))
        return point_costs(rules.SPHERE, unit, 1.0, radius)
    points = points - points.min(axis=0)
    extent = 3 * points.max() or 1.0
    # Distances so long that they must be scaled down are too long for their rounding to matter.
    if metric is Metric.EXACT or extent > dearest:
        points = points / extent * dearest
    if metric is Metric.ATT:
        points = points / np.sqrt(10)
    rounding = _UP if metric in (Metric.ATT, Metric.CEIL) else 0.5
    return point_costs(_PLANE_RULES.get(metric, rules.EUCLIDEAN), points, rounding)


def _whole_numbers(costs: Floats, stops: int) -> Ints:
    """Costs from 0 up, scaled by a power of two so that whole numbers keep their ties."""
    usable = np.isfinite(costs)
    values = np.where(usable, costs, 0.0)
    if (least := values.min()) < 0:
        values -= least
    _shrink_fillers(values, stops)
    exponent = np.frexp(_dearest_leg(stops))[1] - np.frexp(values.max())[1] - 1
    matrix: Ints = np.rint(np.ldexp(values, exponent, out=values), out=values).astype(np.int64)
    matrix[~usable] = FORBIDDEN
    return matrix


def _shrink_fillers(values: Floats, stops: int) -> None:
    """Bring costs such as 1e30 down to a few whole tours, or they would round the others to 0."""
    if (fillers := fillers_in(values, 2**20, stops)) is not None:
        enough = 4 * stops * values[~fillers].max()
        values[fillers] = enough * (1 + np.log2(values[fillers] / values[fillers].min()))
