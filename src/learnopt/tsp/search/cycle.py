"""Every variant of a tour as one problem: the cheapest cycle under symmetric whole costs.

- Points at one place become one city, and cities are numbered so that neighbours are near in memory.
- With asymmetric costs each stop becomes an arrival and a departure, joined by a fixed edge.
- A path with both ends given gets a fixed edge between them; any other path gets a hub.
"""

from dataclasses import dataclass

import numpy as np

from learnopt.core.arrays import Floats, Ints
from learnopt.tsp import metrics
from learnopt.tsp.instance import TSP
from learnopt.tsp.metrics import Metric
from learnopt.tsp.search import costs as rules
from learnopt.tsp.search.costs import FORBIDDEN, NOBODY, Costs, matrix_costs, point_costs
from learnopt.tsp.search.kdtree import Tree, build_tree
from learnopt.tsp.search.scan import balance_rows

_UP = 1 - 1e-9
_BALANCING_ROUNDS = 8
_PLANE_RULES = {Metric.MAN: rules.MANHATTAN, Metric.MAX: rules.MAXIMUM}
_GLOBE_RADII = {Metric.GEO: metrics.GEO_RADIUS_KM, Metric.GEOM: metrics.GEOM_RADIUS_M}


@dataclass(frozen=True)
class Cycle:
    instance: TSP
    costs: Costs
    fixed: Ints
    """Shape (cities, 2): the cities that each must be joined to, or NOBODY."""
    city_of: Ints
    """Shape (stops,). With asymmetric costs, the stop's arrival."""
    tree: Tree | None

    @property
    def size(self) -> int:
        return len(self.fixed)

    def solution(self, order: Ints) -> Ints:
        """The instance's stops, from its start, in the order that a cycle of the cities gives."""
        instance, hub = self.instance, self.costs.hub
        if self.costs.rule == rules.DIRECTED:
            stops = len(self.costs.matrix)
            order = _rotated(order, 0)
            order = (order if order[1] == stops else order[::-1])
            order = order[order < stops]
            hub = instance.size if stops > instance.size else NOBODY
        order = _rotated(order, self.city_of[instance.start or 0] if hub == NOBODY else hub)
        if instance.open and self.costs.rule != rules.DIRECTED:
            first, last = instance.start, instance.end
            if (last is not None and order[-1] != self.city_of[last]) or (
                first is not None and order[int(hub != NOBODY)] != self.city_of[first]
            ):
                order = np.concatenate([order[:1], order[:0:-1]])
        place = np.empty(len(order), np.int64)
        place[order] = np.arange(len(order))
        return np.argsort(place[self.city_of], kind="stable")


def _rotated(order: Ints, first: int) -> Ints:
    place = int((order == first).argmax())
    return np.concatenate([order[place:], order[:place]])


def as_cycle(instance: TSP) -> Cycle:
    ends = [stop for stop in (instance.start, instance.end) if stop is not None]
    joins = list(instance.fixed_edges)
    needs_hub = instance.open and len(ends) < 2
    hub = instance.size
    if needs_hub:
        joins += [(hub, instance.start)] if instance.start is not None else []
        joins += [(instance.end, hub)] if instance.end is not None else []
    elif instance.open:
        joins.append((ends[1], ends[0]))

    tree, city_of = None, np.arange(instance.size + 1)
    if instance.costs is None:
        costs = _point_costs(instance)
        special = [*ends, *(stop for edge in instance.fixed_edges for stop in edge)]
        kept, city_of = _distinct(costs.points, special)
        tree = build_tree(costs.points[kept])
        costs = costs._replace(points=tree.points)
        city_of = np.append(np.argsort(tree.source)[city_of], len(kept))
        size = len(kept) + needs_hub
    else:
        matrix = _whole_numbers(instance.costs)
        size = instance.size + needs_hub
        if not instance.symmetric:
            return _directed_cycle(instance, np.pad(matrix, (0, int(needs_hub))), joins)
        costs = matrix_costs(rules.MATRIX, matrix)
    costs = costs._replace(hub=size - 1 if needs_hub else NOBODY)
    fixed = _partners(size, city_of[np.array(joins, np.int64).reshape(-1, 2)])
    return Cycle(instance, costs, fixed, city_of[:-1], tree)


def _directed_cycle(instance: TSP, matrix: Ints, joins: list[tuple[int, int]]) -> Cycle:
    stops = len(matrix)
    for origin, destination in joins:
        matrix[origin, :] = matrix[:, destination] = FORBIDDEN
        matrix[origin, destination] = 0
    _remove_prices(matrix)
    arrivals = np.arange(stops)
    twins = np.column_stack([arrivals, arrivals + stops])
    legs = np.array(joins, np.int64).reshape(-1, 2) + np.array([stops, 0])
    fixed = _partners(2 * stops, np.concatenate([twins, legs]))
    return Cycle(instance, matrix_costs(rules.DIRECTED, matrix), fixed, arrivals[: instance.size], None)


def _remove_prices(matrix: Ints) -> None:
    """Take out what each departure and arrival costs whatever the order: all tours change alike."""
    rows, columns = np.zeros((2, len(matrix)))
    transposed = np.ascontiguousarray(matrix.T)
    for _ in range(_BALANCING_ROUNDS):
        balance_rows(matrix, rows, columns)
        balance_rows(transposed, columns, rows)
    usable = matrix < FORBIDDEN
    np.fill_diagonal(usable, False)
    matrix -= columns.astype(np.int64)
    matrix -= np.min(matrix, axis=1, where=usable, initial=FORBIDDEN, keepdims=True)
    matrix[~usable] = FORBIDDEN
    np.fill_diagonal(matrix, 0)


def _partners(size: int, edges: Ints) -> Ints:
    fixed = np.full((size, 2), NOBODY)
    for a, b in edges.tolist():
        if b not in fixed[a]:
            fixed[a, int(fixed[a, 0] != NOBODY)] = b
            fixed[b, int(fixed[b, 0] != NOBODY)] = a
    return fixed


def _distinct(points: Floats, special: list[int]) -> tuple[Ints, Ints]:
    """One point from each place, and each point's index among those. Special ones stay apart."""
    keys = np.column_stack([points, np.zeros(len(points))])
    keys[special, -1] = np.add(special, 1)
    order = np.lexsort(keys.T)
    keys = keys[order]
    fresh = np.concatenate([[True], (keys[1:] != keys[:-1]).any(axis=1)])
    index = np.empty(len(points), np.int64)
    index[order] = fresh.cumsum() - 1
    return order[fresh], index


def _dearest_leg(stops: int) -> float:
    """The most that a leg may cost, with room for prices, if no tour is to reach FORBIDDEN."""
    return min(2.0**44, FORBIDDEN / (8 * (stops + 1)))


def _point_costs(instance: TSP) -> Costs:
    metric, points = instance.metric, instance.points
    assert points is not None
    dearest = _dearest_leg(len(points))
    if metric is Metric.GREAT_CIRCLE or metric in _GLOBE_RADII:
        latitude, longitude = metrics.radians(metric, points).T
        ring = np.cos(latitude)
        unit = np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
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


def _whole_numbers(costs: Floats) -> Ints:
    """Costs from 0 up, scaled by a power of two so that whole numbers keep their ties."""
    usable = np.isfinite(costs)
    values = np.where(usable, costs, 0.0)
    if (least := values.min()) < 0:
        values -= least
    _shrink_fillers(values)
    exponent = np.frexp(_dearest_leg(len(costs)))[1] - np.frexp(values.max())[1] - 1
    matrix = np.rint(np.ldexp(values, exponent, out=values), out=values).astype(np.int64)
    matrix[~usable] = FORBIDDEN
    np.fill_diagonal(matrix, 0)
    return matrix


def _shrink_fillers(values: Floats) -> None:
    """Bring costs such as 1e30 down to a few whole tours, or they would round the others to 0."""
    cheapest = np.min(values, axis=1, where=values > 0, initial=np.inf)
    ceiling = np.median(cheapest) * 2**20
    if values.max() > ceiling:
        fillers = values > ceiling
        enough = 4 * len(values) * values[~fillers].max()
        if (least := values[fillers].min()) > enough:
            values[fillers] = enough * (1 + np.log2(values[fillers] / least))
