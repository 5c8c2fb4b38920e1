"""Each city's few most promising edges: the only ones that a move may bring in."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.tsp.graph.costs import NOBODY
from learnopt.problems.tsp.graph.edges import Graph
from learnopt.problems.tsp.search.local_search.tour import widen

WIDTH = 8
"""Fewer is faster on uniform points, but loses the long edges that clusters and lines need."""
LONG_SHOT, PLAUSIBLE, LIKELY = range(3)
_PENALTY_RATE, _MOST_PENALTY = 0.6, 2.0
"""For each unit of log-odds below likely, and in all, as multiples of a short edge at the city."""


class Thresholds(NamedTuple):
    """The log-odds that divide the candidates into grades."""

    likely: float
    """A quick descent does not start by cutting an edge above this."""
    most_likely: int
    """How many of a city's edges may be likely."""
    plausible: float
    """A child's loops are joined only by edges above this."""


class Candidates(NamedTuple):
    city: Ints
    """Shape (cities, WIDTH), from the cheapest, so that a move can stop at the first too dear."""
    cost: Ints
    penalty: Ints
    """For unlikely edges: past its first step, a move must have this much to spare to join one."""
    grade: Ints
    number: Ints
    """How much of each city's row is filled."""


def choose_candidates(
    graph: Graph, logits: Floats, dummy: int, thresholds: Thresholds
) -> Candidates:
    """`logits` are the edges' log-odds."""
    size = len(graph.first) - 1 + (dummy != NOBODY)
    candidates = Candidates(
        city=np.empty((size, WIDTH), np.uint32),
        cost=np.empty((size, WIDTH), np.int64),
        penalty=np.empty((size, WIDTH), np.int64),
        grade=np.zeros((size, WIDTH), np.uint8),
        number=np.zeros(size, np.uint8),
    )
    _choose(graph, logits, candidates, np.empty(WIDTH + 1, np.int64), dummy, thresholds)
    return candidates


@inlined
def is_likely(candidates: Candidates, city: int, other: int) -> bool:
    likely = False
    for slot in range(WIDTH):
        likely |= (candidates.city[city, slot] == other) & (candidates.grade[city, slot] == LIKELY)
    return likely


@kernel
def _choose(
    graph: Graph,
    logits: Floats,
    candidates: Candidates,
    best: Ints,
    dummy: int,
    thresholds: Thresholds,
) -> None:
    for city in range(len(graph.first) - 1):
        if dummy != NOBODY:
            # Any city may end a path.
            _add(candidates, city, dummy, 0, 0, PLAUSIBLE)
        found = _likeliest_sides(graph, logits, city, best)
        for slot in range(min(found, WIDTH - (dummy != NOBODY))):
            edge, end = best[slot] // 2, best[slot] % 2
            grade = PLAUSIBLE if logits[edge] > thresholds.plausible else LONG_SHOT
            if slot < thresholds.most_likely and logits[edge] > thresholds.likely:
                grade = LIKELY
            doubt = min(_MOST_PENALTY, _PENALTY_RATE * max(0.0, thresholds.likely - logits[edge]))
            penalty = int(doubt * _short_edge(graph, city))
            _add(candidates, city, graph.ends[edge, 1 - end], graph.lengths[edge], penalty, grade)


@inlined
def _short_edge(graph: Graph, city: int) -> int:
    """The cost of the city's third shortest edge, or of its last."""
    index = min(graph.first[city] + 2, graph.first[city + 1] - 1)
    return int(graph.lengths[graph.sides[index] // 2])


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
def _add(
    candidates: Candidates, city: int, other: int, cost: int, penalty: int, grade: int
) -> None:
    slot = widen(candidates.number[city])
    candidates.number[city] += 1
    while slot and candidates.cost[city, slot - 1] > cost:
        candidates.city[city, slot] = candidates.city[city, slot - 1]
        candidates.cost[city, slot] = candidates.cost[city, slot - 1]
        candidates.penalty[city, slot] = candidates.penalty[city, slot - 1]
        candidates.grade[city, slot] = candidates.grade[city, slot - 1]
        slot -= 1
    candidates.city[city, slot], candidates.cost[city, slot] = other, cost
    candidates.penalty[city, slot], candidates.grade[city, slot] = penalty, grade
