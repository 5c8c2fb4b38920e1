"""The greedy rule: take edges from the most promising down, then join the fragments."""

import math
import sys
from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Ints
from learnopt.problems.tsp.graph.costs import NOBODY, Costs, cost

_FEW_ENDS = 1000
_PAIRS_A_SECOND = 2e8
_SHORT_REACH = 32


class Fragments(NamedTuple):
    """Paths that cover the cities, and the tour that they become."""

    cities: Ints
    """All of them, with near ones mostly close together."""
    links: Ints
    """Shape (cities, 2), filled from the left."""
    other_end: Ints
    """For a city at the end of a path, the city at its other end."""
    ends: Ints
    order: Ints


def new_fragments(cities: Ints) -> Fragments:
    size = len(cities)
    other_end, ends = np.empty(size, np.int64), np.empty(size, np.int64)
    return Fragments(
        cities, np.empty((size, 2), np.int64), other_end, ends, np.empty(size, np.uint32)
    )


def affordable_ends(costs: Costs, seconds: float) -> int:
    """Among how many loose ends there is time to compare all pairs."""
    if not len(costs.points) or seconds == math.inf:
        return sys.maxsize
    return max(_FEW_ENDS, int(math.sqrt(_PAIRS_A_SECOND * seconds)))


@kernel
def make_greedy_tour(fragments: Fragments, costs: Costs, edges: Ints, most_ends: int) -> None:
    """Fill in `order`. The rows of `edges` are the fixed, then the rest by merit.

    With more than `most_ends` loose ends, the next few in `cities` are taken to be near enough.
    """
    _join(fragments, edges)
    count = 0
    for index in range(len(fragments.cities)):
        fragments.ends[count] = city = fragments.cities[index]
        count += fragments.links[city, 1] == NOBODY
    _chain(fragments, costs, count, _SHORT_REACH if count > most_ends else count)


@inlined
def _join(fragments: Fragments, edges: Ints) -> None:
    """Add each edge that joins the ends of two paths."""
    links, other_end = fragments.links, fragments.other_end
    for city in range(len(links)):
        links[city, 0] = links[city, 1] = NOBODY
        other_end[city] = city
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        if (links[a, 1] == NOBODY) & (links[b, 1] == NOBODY) & (other_end[a] != b):
            links[a, int(links[a, 0] != NOBODY)] = b
            links[b, int(links[b, 0] != NOBODY)] = a
            far_a, far_b = other_end[a], other_end[b]
            other_end[far_a], other_end[far_b] = far_b, far_a


@inlined
def _chain(fragments: Fragments, costs: Costs, count: int, reach: int) -> None:
    """Walk a path to its end, and go on to the nearest of the next `reach` unused ends."""
    ends, other_end = fragments.ends, fragments.other_end
    done, placed, city = 0, 0, ends[0]
    while city != NOBODY:
        last = other_end[city]
        placed = _walk(fragments, city, placed)
        other_end[city] = other_end[last] = NOBODY
        while done < count and other_end[ends[done]] == NOBODY:
            done += 1
        city, least = NOBODY, 0
        for index in range(done, min(count, done + reach)):
            if other_end[ends[index]] != NOBODY:
                step = cost(costs, last, ends[index])
                if city == NOBODY or step < least:
                    city, least = ends[index], step


@inlined
def _walk(fragments: Fragments, city: int, placed: int) -> int:
    before = NOBODY
    while city != NOBODY:
        fragments.order[placed] = city
        placed += 1
        before, city = city, fragments.links[city, int(fragments.links[city, 0] == before)]
    return placed
