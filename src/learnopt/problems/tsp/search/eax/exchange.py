"""Alternating cycles as a move on a tour, and the stretches that it cuts the tour into.

The cities `t[0]` to `t[2k - 1]` name the move. Each edge `t[2i]`-`t[2i + 1]` is cut, which leaves
2k loose ends, numbered as in `t`. Each odd end is then joined to the next, and a cycle's last end
to its first.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Ints
from learnopt.problems.tsp.graph.costs import Costs, cost, holds
from learnopt.problems.tsp.search.local_search.tour import Tour, following, widen

MOST_CUTS = 128
"""Of a pair of cycles. Longer ones leave so many loops that they seldom pay."""


class Exchange(NamedTuple):
    t: Ints
    joined: Ints
    """The end that each end is joined to."""
    tails: Ints
    """The k ends that the stretches run up to, in tour order."""
    places: Ints
    """Where the tour has each of them."""
    mate: Ints
    """The end at the other extreme of each end's stretch."""


def new_exchange() -> Exchange:
    return Exchange(*[np.empty(2 * MOST_CUTS, np.int64) for _ in Exchange._fields])


@inlined
def add_cycle(move: Exchange, k: int, cities: Ints) -> int:
    """Put a cycle after the move's first k cuts, and return how many cuts that makes."""
    first, last = 2 * k, 2 * k + len(cities) - 1
    for end in range(first, last + 1):
        move.t[end], move.joined[end] = cities[end - first], end + 1 if end & 1 else end - 1
    move.joined[first], move.joined[last] = last, first
    return k + len(cities) // 2


@inlined
def fits(links: Ints, move: Exchange, k: int) -> bool:
    """Whether the tour holds every edge that is cut, and none that is joined."""
    t, right = move.t, True
    for end in range(0, 2 * k, 2):
        right &= holds(links, t[end], t[end + 1])
        right &= not holds(links, t[end], t[move.joined[end]])
    return right


@inlined
def mean_cut(costs: Costs, move: Exchange, k: int) -> float:
    """The mean cost of the edges that the move cuts."""
    total = 0.0
    for end in range(0, 2 * k, 2):
        total += cost(costs, move.t[end], move.t[end + 1])
    return total / k


@inlined
def find_stretches(tour: Tour, move: Exchange, k: int) -> None:
    """Fill in `tails`, `places` and `mate`."""
    t, tails, places = move.t, move.tails, move.places
    for cut in range(k):
        tail = 2 * cut + (following(tour, t[2 * cut]) != t[2 * cut + 1])
        place, slot = widen(tour.place[t[tail]]), cut
        while slot and places[slot - 1] > place:
            tails[slot], places[slot] = tails[slot - 1], places[slot - 1]
            slot -= 1
        tails[slot], places[slot] = tail, place
    head = tails[k - 1] ^ 1
    for cut in range(k):
        move.mate[head], move.mate[tails[cut]] = tails[cut], head
        head = tails[cut] ^ 1


@inlined
def stretch_size(tour: Tour, move: Exchange, k: int, cut: int) -> int:
    """How many cities are in the stretch that runs up to `tails[cut]`."""
    before = move.places[cut - 1] if cut else move.places[k - 1] - len(tour.order)
    return int(move.places[cut] - before)


@inlined
def tail_after(tour: Tour, move: Exchange, k: int, city: int) -> int:
    """The end that the city's stretch runs up to."""
    cut = 0
    for other in range(k):
        cut += move.places[other] < widen(tour.place[city])
    return int(move.tails[cut if cut < k else 0])
