"""Each city's two tour edges with their costs, so that looking for a move computes almost nothing."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, subroutine
from learnopt.core.arrays import Floats, Ints
from learnopt.tsp.search.candidates import WIDTH, Candidates
from learnopt.tsp.search.costs import NOBODY, Costs, cost
from learnopt.tsp.search.tour import Tour, following, preceding

UNCUTTABLE = -(2**61)
"""As what cutting an edge gains, this sinks any move."""


class Links(NamedTuple):
    """All of shape (cities, 2), in no particular direction."""

    city: Ints
    gain: Ints
    """What cutting the edge gains: its cost, or UNCUTTABLE."""
    strain: Floats
    fixed: Ints


def new_links(fixed: Ints) -> Links:
    shape = fixed.shape
    return Links(np.full(shape, NOBODY), np.zeros(shape, np.int64), np.zeros(shape, np.float32), fixed)


@inlined
def side_of(links: Links, city: int, neighbour: int) -> int:
    return int(links.city[city, 0] != neighbour)


@inlined
def holds(pairs: Ints, city: int, other: int) -> bool:
    return bool((pairs[city, 0] == other) | (pairs[city, 1] == other))


@subroutine
def refresh(links: Links, tour: Tour, costs: Costs, candidates: Candidates, city: int) -> None:
    """Bring a city's links up to date with the tour."""
    before, after = preceding(tour, city), following(tour, city)
    if links.city[city, 0] == after or links.city[city, 1] == before:
        before, after = after, before
    for side in range(2):
        other = after if side else before
        if links.city[city, side] != other:
            slot = 0
            while slot < WIDTH and candidates.city[city, slot] != other:
                slot += 1
            links.city[city, side] = other
            links.strain[city, side] = candidates.cut_strain[city, slot] if slot < WIDTH else 0
            if holds(links.fixed, city, other):
                links.gain[city, side] = UNCUTTABLE
            elif slot < WIDTH:
                links.gain[city, side] = candidates.cost[city, slot]
            else:
                links.gain[city, side] = cost(costs, city, other)
