"""The sparse graph of edges that are worth a look."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import kernel
from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.budget import Budget
from learnopt.tsp.search.costs import DIRECTED, NOBODY, Costs, cost, edge_costs
from learnopt.tsp.search.kdtree import Tree, find_neighbours, new_query
from learnopt.tsp.search.scan import new_row, scan_neighbours, twin

NEAREST = 8
MOST_NEIGHBOURS = 16
_DETOURS_TRIED = 4


class Graph(NamedTuple):
    """Edges are numbered from the shortest, and each city lists its own in that order."""

    ends: Ints
    """Shape (edges, 2)."""
    lengths: Ints
    fixed: Bools
    detours: Floats
    """For edge i-j, the least (ik² + kj²) / ij² over near cities k: below 1 if k is in the way."""
    first: Ints
    """Shape (cities + 1,): where each city's run of `sides` starts."""
    sides: Ints
    """Side s is the end s % 2 of the edge s // 2."""
    directed: bool


def find_edges(costs: Costs, tree: Tree | None, budget: Budget) -> Ints:
    """Pairs of neighbours, some repeated. Shape (pairs, 2).

    The work that follows is in proportion. So under a tight time limit this looks only for the
    nearest, and then for nothing, early enough that a tour can still be made of what it found.
    """
    size = len(costs.matrix) * (1 + (costs.rule == DIRECTED)) if tree is None else len(tree.points)
    found = np.full((size, MOST_NEIGHBOURS), NOBODY)
    row, query = new_row(len(costs.matrix)), new_query(MOST_NEIGHBOURS)
    began, allowed, most = budget.elapsed, budget.remaining, MOST_NEIGHBOURS
    for first, last in budget.ranges(size, first=2**20 // max(2**8, len(costs.matrix))):
        if tree is None:
            scan_neighbours(costs, row, found, NEAREST, most, first, last)
        else:
            find_neighbours(tree, query, found, NEAREST, most, first, last)
        spent = budget.elapsed - began
        if spent * size / last > 0.45 * allowed:
            most = NEAREST
        if most == NEAREST and spent > (0.7 if tree is None else 0.25) * allowed:
            break
    cities, slots = np.nonzero(found != NOBODY)
    return np.column_stack([cities, found[cities, slots]])


def build_graph(costs: Costs, pairs: Ints, fixed: Ints) -> Graph:
    """The graph of these pairs and the fixed edges. A hub, which is last, is left out."""
    size = len(fixed) - (costs.hub != NOBODY)
    cities, slots = np.nonzero((fixed[:size] != NOBODY) & (fixed[:size] < size))
    a, b = np.concatenate([pairs, np.column_stack([cities, fixed[cities, slots]])]).T
    keys = np.sort(np.minimum(a, b) << 32 | np.maximum(a, b))
    keys = keys[np.diff(keys, prepend=-1) != 0]
    a, b = keys >> 32, keys & 0xFFFFFFFF
    is_fixed = (fixed[a, 0] == b) | (fixed[a, 1] == b)
    ends = np.column_stack([a, b])
    lengths = np.where(is_fixed, 0, edge_costs(costs, ends))
    order = np.argsort(lengths - is_fixed, kind="stable")
    first = np.zeros(size + 1, np.int64)
    np.cumsum(np.bincount(ends.ravel(), minlength=size), out=first[1:])
    graph = Graph(
        ends=ends[order],
        lengths=lengths[order],
        fixed=is_fixed[order],
        detours=np.full(len(ends), 2, np.float32),
        first=first,
        sides=np.empty(2 * len(ends), np.int64),
        directed=costs.rule == DIRECTED,
    )
    _complete(graph, costs, first.copy())
    return graph


@kernel
def _complete(graph: Graph, costs: Costs, free: Ints) -> None:
    for side in range(len(graph.sides)):
        city = graph.ends[side // 2, side % 2]
        graph.sides[free[city]] = side
        free[city] += 1
    for city in range(len(graph.first) - 1):
        first = graph.first[city]
        for index in range(first, graph.first[city + 1]):
            side = graph.sides[index]
            edge, other = side // 2, graph.ends[side // 2, 1 - side % 2]
            direct = graph.lengths[edge] + 1e-9
            for nearer in range(first, min(index, first + _DETOURS_TRIED)):
                step = graph.sides[nearer]
                if not graph.fixed[step // 2]:
                    there = graph.lengths[step // 2] / direct
                    via = twin(costs, graph.ends[step // 2, 1 - step % 2])
                    onward = cost(costs, via, other) / direct
                    graph.detours[edge] = min(graph.detours[edge], there * there + onward * onward)
