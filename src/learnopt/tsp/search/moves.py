"""The Lin-Kernighan step: look for a sequential k-opt move that shortens the tour.

    t[0] -x- t[1] --- t[2] -x- t[3] --- ... t[2k-1] --- t[0]        -x- cut    --- joined

As in Lin and Kernighan's search, a chain grows only while it has cut more than it has joined.
What bounds it is the guide: each step adds strain, more for joining an unlikely edge or cutting a
likely one. So the search goes deep where the guide is unsure, and is brief where it is sure.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Floats, Ints
from learnopt.tsp.search.candidates import WIDTH, Candidates
from learnopt.tsp.search.costs import Costs, cost
from learnopt.tsp.search.exchange import MOST_EDGES, Exchange, join_in_sequence, leaves_one_cycle
from learnopt.tsp.search.links import UNCUTTABLE, Links, holds, side_of
from learnopt.tsp.search.tour import Tour

_MOST_OPEN = 2048


class Frontier(NamedTuple):
    """A stack of the chains that are yet to be followed, each known by its last cut."""

    cuts: Ints
    """How many edges the chain has cut."""
    city: Ints
    side: Ints
    gain: Ints
    strain: Floats


def new_frontier() -> Frontier:
    return Frontier(*np.zeros((4, _MOST_OPEN), np.int64), np.zeros(_MOST_OPEN, np.float32))


@inlined
def find_move(
    tour: Tour,
    links: Links,
    costs: Costs,
    candidates: Candidates,
    frontier: Frontier,
    move: Exchange,
    city: int,
    side: int,
    limit: float,
    step: float,
    cutw: float,
) -> tuple[int, int]:
    """Start by cutting one of a city's edges. Return the k and the gain of a move, or zeros."""
    t = move.t
    top = _push(frontier, 0, 1, city, side, links.gain[city, side], 0.0)
    while top:
        top -= 1
        k, gain, strain = frontier.cuts[top], frontier.gain[top], frontier.strain[top]
        tail = frontier.city[top]
        head = links.city[tail, frontier.side[top]]
        if _already_cut(t, k - 1, tail, head):
            continue
        t[2 * k - 2], t[2 * k - 1] = tail, head
        if k > 1:
            closed = gain - cost(costs, head, t[0])
            if closed > 0 and head != t[0] and not holds(links.city, head, t[0]):
                join_in_sequence(move, k)
                if leaves_one_cycle(tour, move, k):
                    return k, closed
        if k == MOST_EDGES:
            continue
        # The likeliest edge is pushed last, so it is followed first.
        for slot in range(WIDTH - 1, -1, -1):
            other, left = candidates.city[head, slot], gain - candidates.cost[head, slot]
            joined = strain + step + candidates.join_strain[head, slot]
            if (left > 0) & (joined <= limit) & (not holds(links.city, head, other)):
                for onward in range(2):
                    total = joined + cutw * links.strain[other, onward]
                    pushed = _push(frontier, top, k + 1, other, onward, left + links.gain[other, onward], total)
                    if (total <= limit) & (links.gain[other, onward] != UNCUTTABLE):
                        top = pushed
    return 0, 0


@inlined
def _push(
    frontier: Frontier, top: int, cuts: int, city: int, side: int, gain: int, strain: float
) -> int:
    frontier.cuts[top], frontier.city[top], frontier.side[top] = cuts, city, side
    frontier.gain[top], frontier.strain[top] = gain, strain
    return top + 1


@inlined
def _already_cut(t: Ints, cuts: int, a: int, b: int) -> bool:
    found = False
    for cut in range(cuts):
        found |= (t[2 * cut] + t[2 * cut + 1] == a + b) & ((t[2 * cut] == a) | (t[2 * cut] == b))
    return found
