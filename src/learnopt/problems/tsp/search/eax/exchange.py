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
from learnopt.problems.tsp.search.local_search.tour import Tour, between, following

MOST_CUTS = 256


class Exchange(NamedTuple):
    t: Ints
    joined: Ints
    """The end that each end is joined to."""
    tails: Ints
    """The k ends that the stretches run up to, in tour order."""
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
def evaluate_move(costs: Costs, move: Exchange, k: int) -> tuple[int, float]:
    """The move's gain, and the cost of the edges that it cuts."""
    gain, cut, t = 0, 0.0, move.t
    for end in range(0, 2 * k, 2):
        saved = cost(costs, t[end], t[end + 1])
        gain += saved - cost(costs, t[end], t[move.joined[end]])
        cut += saved
    return gain, cut


@inlined
def find_stretches(tour: Tour, move: Exchange, k: int) -> None:
    """Fill in `tails` and `mate`."""
    t, tails = move.t, move.tails
    for cut in range(k):
        tail = 2 * cut + (following(tour, t[2 * cut]) != t[2 * cut + 1])
        slot = cut
        while slot > 1 and between(tour, t[tails[0]], t[tail], t[tails[slot - 1]]):
            tails[slot] = tails[slot - 1]
            slot -= 1
        tails[slot] = tail
    head = tails[k - 1] ^ 1
    for cut in range(k):
        move.mate[head], move.mate[tails[cut]] = tails[cut], head
        head = tails[cut] ^ 1
