"""The sparse graph of edges that are worth a look."""

from functools import partial
from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.compiled.sorting import Sorting, new_sorting, sort_keys
from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.budget import Budget
from learnopt.problems.tsp.graph.costs import DIRECTED, NOBODY, Costs, cost, holds
from learnopt.problems.tsp.graph.kdtree import (
    MOST_NEIGHBOURS,
    NEAREST,
    Tree,
    find_neighbours,
    new_query,
)
from learnopt.problems.tsp.graph.scan import list_cheapest_legs, new_row, scan_neighbours, twin

_DETOURS_TRIED = 4
_FIXED = 0
"""The key by which a fixed edge is sorted. Any other's is its cost plus 1."""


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


def graph_of(costs: Costs, tree: Tree | None, fixed: Ints, budget: Budget) -> Graph:
    """Each city's neighbours, and the fixed edges. A dummy node, which is last, is left out.

    `fixed`, of shape (cities, 2), holds the cities that each must be joined to, or NOBODY.
    """
    found = neighbours_of(costs, tree, budget)
    size = len(found)
    most = size * (MOST_NEIGHBOURS + 2)
    listed, sorting = np.empty((most, 2), np.int64), new_sorting(most)
    count = _list_edges(costs, found, fixed, listed, sorting.keys)
    graph = Graph(
        ends=np.empty((count, 2), np.int64),
        lengths=np.empty(count, np.int64),
        fixed=np.empty(count, bool),
        detours=np.empty(count, np.float32),
        first=np.zeros(size + 1, np.int64),
        sides=np.empty(2 * count, np.int64),
        directed=costs.rule == DIRECTED,
    )
    _complete(graph, costs, listed, sorting)
    return graph


def neighbours_of(costs: Costs, tree: Tree | None, budget: Budget) -> Ints:
    """Shape (cities, MOST_NEIGHBOURS), padded with NOBODY.

    The work that follows is in proportion. So under a tight time limit this looks only for the
    nearest, and then for nothing, early enough that a tour can still be made of what it found.
    """
    size = len(costs.matrix) * (1 + (costs.rule == DIRECTED)) if tree is None else len(tree.points)
    found = np.full((size, MOST_NEIGHBOURS), NOBODY)
    if len(costs.legs):
        list_cheapest_legs(costs, found)
        return found
    if tree is None:
        fill = partial(scan_neighbours, costs, new_row(len(costs.matrix)), found, NEAREST)
    else:
        fill = partial(find_neighbours, tree, new_query(), found)
    began, allowed, most = budget.elapsed, budget.remaining, MOST_NEIGHBOURS
    for first, last in budget.ranges(size, first=2**18 // max(2**8, len(costs.matrix))):
        fill(most, first, last)
        spent = budget.elapsed - began
        if spent * size / last > 0.45 * allowed:
            most = NEAREST
        if most == NEAREST and spent > (0.7 if tree is None else 0.25) * allowed:
            break
    return found


@kernel
def _list_edges(costs: Costs, found: Ints, fixed: Ints, listed: Ints, keys: Ints) -> int:
    """Write each edge once: its lower city and its higher, and its key. Return how many."""
    count = 0
    for a in range(len(found)):
        for side in range(2):
            b = fixed[a, side]
            if a < b < len(found) and not (side and b == fixed[a, 0]):
                listed[count, 0], listed[count, 1], keys[count] = a, b, _FIXED
                count += 1
        for slot in range(MOST_NEIGHBOURS):
            b = found[a, slot]
            if b == NOBODY:
                break
            mutual = False
            for other in range(MOST_NEIGHBOURS):
                mutual |= found[b, other] == a
            listed[count, 0], listed[count, 1] = min(a, b), max(a, b)
            keys[count] = max(0, cost(costs, a, b)) + 1
            count += ~((mutual & (b < a)) | holds(fixed, a, b))
    return count


@kernel
def _complete(graph: Graph, costs: Costs, listed: Ints, sorting: Sorting) -> None:
    sort_keys(sorting, len(graph.ends))
    order = sorting.order
    for edge in range(len(graph.ends)):
        key = sorting.keys[order[edge]]
        graph.lengths[edge], graph.fixed[edge] = max(0, key - 1), key == _FIXED
        graph.detours[edge] = 2
        for end in range(2):
            graph.ends[edge, end] = city = listed[order[edge], end]
            graph.first[city] += 1
    # Each city's entry goes to the end of its run, and comes back as the run is filled.
    for city in range(1, len(graph.first)):
        graph.first[city] += graph.first[city - 1]
    for side in range(len(graph.sides) - 1, -1, -1):
        city = graph.ends[side >> 1, side & 1]
        graph.first[city] -= 1
        graph.sides[graph.first[city]] = side
    _measure_detours(graph, costs)


@inlined
def _measure_detours(graph: Graph, costs: Costs) -> None:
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
