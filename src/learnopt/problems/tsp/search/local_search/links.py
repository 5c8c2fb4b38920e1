"""Each city's two tour edges with their costs, so that a move need not compute them."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Ints
from learnopt.problems.tsp.graph.costs import Costs, cost, holds
from learnopt.problems.tsp.search.local_search.tour import Tour, following, preceding, widen

UNCUTTABLE = -(2**61)
"""As what cutting an edge gains, this sinks any move."""


class Links(NamedTuple):
    """All of shape (cities, 2), in no particular direction."""

    city: Ints
    gain: Ints
    """What cutting the edge gains: its cost, or UNCUTTABLE."""
    fixed: Ints


def new_links(fixed: Ints) -> Links:
    return Links(np.empty(fixed.shape, np.uint32), np.empty(fixed.shape, np.int64), fixed)


@inlined
def side_of(links: Links, city: int, other: int) -> int:
    return int(links.city[city, 0] != other)


@inlined
def set_gain(links: Links, a: int, b: int, gain: int) -> None:
    links.gain[a, side_of(links, a, b)] = links.gain[b, side_of(links, b, a)] = gain


@inlined
def neighbour(links: Links, city: int, side: int) -> int:
    return widen(links.city[city, side])


@inlined
def refresh(links: Links, tour: Tour, costs: Costs, city: int) -> None:
    """Bring a city's links up to date with the tour."""
    for side in range(2):
        links.city[city, side] = other = following(tour, city) if side else preceding(tour, city)
        fixed = holds(links.fixed, city, other)
        links.gain[city, side] = UNCUTTABLE if fixed else cost(costs, city, other)
