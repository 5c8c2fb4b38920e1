"""What the guide sees of an edge. Only ratios of lengths enter, so scale does not.

Turning or mirroring the points does, a little. It renumbers the cities, whose potentials are
updated in that order for a few rounds only. Trained guides expect just these potentials.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.tsp.graph.edges import Graph

FEATURES = 14
_SCALE_EDGES = 5
_POTENTIAL_ROUNDS = 4


class Measurements(NamedTuple):
    """Measurements of a whole graph, from which any edge's features follow in constant time."""

    nearest: Floats
    """By city: its shortest free edge."""
    scale: Floats
    """By city: the mean of its few shortest free edges."""
    potential: Floats
    """By city: net of potentials, each city prefers just as many edges as a tour gives it."""
    rank: Ints
    """By side: how many of the city's free edges are shorter."""
    slack: Floats
    """By edge: how much longer the shortest spanning tree gets if it must hold the edge."""
    bridged: Ints
    """By edge: the size of the smaller of the two clusters that it joins."""


def measure_graph(graph: Graph) -> Measurements:
    cities, edges = len(graph.first) - 1, len(graph.ends)
    result = Measurements(
        np.empty(cities),
        np.empty(cities),
        np.empty(cities),
        np.empty(2 * edges, np.int32),
        np.empty(edges),
        np.empty(edges, np.int32),
    )
    forest = _Forest(*[np.empty(cities, np.int64) for _ in range(3)])
    _measure(graph, result, forest)
    return result


class _Forest(NamedTuple):
    """Kruskal's clusters, with the paths left whole so that each merge can be looked up."""

    parent: Ints
    size: Ints
    merged_by: Ints
    """The edge that put a root under its parent."""


@kernel
def _measure(graph: Graph, result: Measurements, forest: _Forest) -> None:
    _measure_scales(graph, result)
    for _ in range(_POTENTIAL_ROUNDS):
        _update_potentials(graph, result.potential)
    _measure_slack(graph, result, forest)


@inlined
def _measure_scales(graph: Graph, result: Measurements) -> None:
    for city in range(len(result.scale)):
        count, total, result.nearest[city] = 0, 0.0, 0.0
        for index in range(graph.first[city], graph.first[city + 1]):
            side = graph.sides[index]
            result.rank[side] = 0 if graph.fixed[side // 2] else count
            if not graph.fixed[side // 2]:
                if count == 0:
                    result.nearest[city] = graph.lengths[side // 2]
                if count < _SCALE_EDGES:
                    total += graph.lengths[side // 2]
                count += 1
        result.scale[city] = total / max(1, min(count, _SCALE_EDGES)) + 1e-3
        result.potential[city] = result.scale[city] / 3


@inlined
def _update_potentials(graph: Graph, potential: Floats) -> None:
    """Put each between the last edge that the city needs and the first that it does not."""
    for city in range(len(potential)):
        needed = 2
        least = second = third = np.inf
        for index in range(graph.first[city], graph.first[city + 1]):
            edge, end = graph.sides[index] // 2, graph.sides[index] % 2
            if graph.fixed[edge]:
                needed -= 1
            else:
                net = graph.lengths[edge] - potential[graph.ends[edge, 1 - end]]
                third = min(third, max(second, net))
                second = min(second, max(least, net))
                least = min(least, net)
        middle = (second + third if needed == 2 else least + second) / 2
        if middle < np.inf:
            potential[city] = middle


@inlined
def _measure_slack(graph: Graph, result: Measurements, forest: _Forest) -> None:
    for city in range(len(forest.parent)):
        forest.parent[city], forest.size[city], forest.merged_by[city] = city, 1, len(graph.ends)
    for edge in range(len(graph.ends)):
        a, b, longest = graph.ends[edge, 0], graph.ends[edge, 1], edge
        # Climbing from the end that merged earlier, the last step is the longest edge between them.
        while a != b and (forest.parent[a] != a or forest.parent[b] != b):
            if forest.merged_by[b] < forest.merged_by[a]:
                a, b = b, a
            a, longest = forest.parent[a], forest.merged_by[a]
        if a == b:
            result.slack[edge] = graph.lengths[edge] - graph.lengths[longest]
            result.bridged[edge] = result.bridged[longest]
        else:
            if forest.size[b] < forest.size[a]:
                a, b = b, a
            result.slack[edge], result.bridged[edge] = 0, forest.size[a]
            forest.parent[a], forest.merged_by[a] = b, edge
            forest.size[b] += forest.size[a]


def side_features(graph: Graph, measured: Measurements, first: int, last: int) -> Floats:
    """These edges as each of their two ends sees them. Shape (2 * edges, FEATURES)."""
    features = np.empty((2 * (last - first), FEATURES), np.float32)
    _describe(graph, measured, 2 * first, features)
    return features


@kernel
def _describe(graph: Graph, measured: Measurements, first_side: int, features: Floats) -> None:
    for row in range(len(features)):
        side = first_side + row
        edge = side // 2
        city, other = graph.ends[edge, side % 2], graph.ends[edge, 1 - side % 2]
        length, scale = float(graph.lengths[edge]), measured.scale[city]
        spread = scale - measured.nearest[city] + scale / 1000
        net = length - measured.potential[city] - measured.potential[other]
        features[row, 0] = _squash(length - scale, length + scale)
        features[row, 1] = _squash(length - measured.nearest[city], spread)
        features[row, 2] = _squash(net, spread)
        features[row, 3] = _squash(net, (scale + measured.scale[other]) / 8)
        features[row, 4] = _squash(measured.rank[side] - 2.0, 3.0)
        features[row, 5] = _squash(measured.slack[edge], spread)
        features[row, 6] = measured.slack[edge] / (length + 1e-3)
        features[row, 7] = measured.slack[edge] == 0
        features[row, 8] = _squash(measured.bridged[edge] - 1.0, 8.0)
        features[row, 9] = graph.detours[edge] - 1
        features[row, 10] = (measured.scale[other] - scale) / (measured.scale[other] + scale)
        features[row, 11] = _squash(measured.potential[city] - scale / 2, scale / 2)
        features[row, 12] = graph.fixed[edge]
        features[row, 13] = graph.directed


@inlined
def _squash(value: float, unit: float) -> float:
    """Linear near 0, and within -1..1."""
    return value / (abs(value) + unit)
