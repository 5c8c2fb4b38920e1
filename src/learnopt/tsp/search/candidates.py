"""Each city's few most promising edges: the only ones that a move may bring in."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints
from learnopt.tsp.search.costs import NOBODY
from learnopt.tsp.search.graph import Graph

WIDTH = 8
"""Fewer is faster on uniform points, but loses the long edges that clusters and lines need."""


class Candidates(NamedTuple):
    city: Ints
    """Shape (cities, WIDTH), from the cheapest, so that a move can stop at the first too dear."""
    cost: Ints
    number: Ints
    """How much of each city's row is filled."""
    likely: Ints
    """Shape (cities, 2): neighbours that a quick descent does not start by cutting off."""


def choose_candidates(graph: Graph, logits: Floats, hub: int, likely: float) -> Candidates:
    """`logits` are the edges' log-odds, and an edge counts as likely above `likely`."""
    size = len(graph.first) - 1 + (hub != NOBODY)
    candidates = Candidates(
        np.full((size, WIDTH), NOBODY),
        np.zeros((size, WIDTH), np.int64),
        np.zeros(size, np.int64),
        np.full((size, 2), NOBODY),
    )
    _choose(graph, logits, candidates, np.empty(WIDTH + 1, np.int64), hub, likely)
    return candidates


@kernel
def _choose(
    graph: Graph, logits: Floats, candidates: Candidates, best: Ints, hub: int, likely: float
) -> None:
    for city in range(len(graph.first) - 1):
        if hub != NOBODY:
            # Any city may end a path.
            _add(candidates, city, hub, 0)
        found = _likeliest_sides(graph, logits, city, best)
        for slot in range(min(found, WIDTH - candidates.number[city])):
            edge, end = best[slot] // 2, best[slot] % 2
            _add(candidates, city, graph.ends[edge, 1 - end], graph.lengths[edge])
            if slot < 2 and logits[edge] > likely:
                candidates.likely[city, slot] = graph.ends[edge, 1 - end]


@inlined
def _likeliest_sides(graph: Graph, logits: Floats, city: int, best: Ints) -> int:
    """List the city's likeliest free edges, and return how many."""
    count = 0
    for index in range(graph.first[city], graph.first[city + 1]):
        side = graph.sides[index]
        if not graph.fixed[side // 2]:
            slot = count
            while slot and logits[best[slot - 1] // 2] < logits[side // 2]:
                best[slot] = best[slot - 1]
                slot -= 1
            best[slot] = side
            count = min(count + 1, WIDTH)
    return count


@inlined
def _add(candidates: Candidates, city: int, other: int, cost: int) -> None:
    slot = candidates.number[city]
    candidates.number[city] += 1
    while slot and candidates.cost[city, slot - 1] > cost:
        candidates.city[city, slot] = candidates.city[city, slot - 1]
        candidates.cost[city, slot] = candidates.cost[city, slot - 1]
        slot -= 1
    candidates.city[city, slot], candidates.cost[city, slot] = other, cost
