"""Each city's two tour edges with their costs, so that a move need not compute them."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Ints
from learnopt.tsp.search.costs import NOBODY, Costs, cost
from learnopt.tsp.search.tour import Tour, following, preceding

UNCUTTABLE = -(2**61)
"""As what cutting an edge gains, this sinks any move."""


class Links(NamedTuple):
    """All of shape (cities, 2), in no particular direction."""

    city: Ints
    gain: Ints
    """What cutting the edge gains: its cost, or UNCUTTABLE."""
    fixed: Ints


def new_links(fixed: Ints) -> Links:
    return Links(np.full(fixed.shape, NOBODY), np.zeros(fixed.shape, np.int64), fixed)


@inlined
def side_of(links: Links, city: int, neighbour: int) -> int:
    return int(links.city[city, 0] != neighbour)


@inlined
def holds(pairs: Ints, city: int, other: int) -> bool:
    return bool((pairs[city, 0] == other) | (pairs[city, 1] == other))


@inlined
def set_gain(links: Links, a: int, b: int, gain: int) -> None:
    links.gain[a, side_of(links, a, b)] = links.gain[b, side_of(links, b, a)] = gain


@inlined
def refresh(links: Links, tour: Tour, costs: Costs, city: int) -> None:
    """Bring a city's links up to date with the tour."""
    before, after = preceding(tour, city), following(tour, city)
    if links.city[city, 0] == after or links.city[city, 1] == before:
        before, after = after, before
    for side in range(2):
        other = after if side else before
        if links.city[city, side] != other:
            links.city[city, side] = other
            fixed = holds(links.fixed, city, other)
            links.gain[city, side] = UNCUTTABLE if fixed else cost(costs, city, other)
