"""A child: a parent with AB-cycles swapped in, and any subtours (loops) joined up again."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, subroutine
from learnopt.core.arrays import Bools, Ints
from learnopt.problems.tsp.graph.costs import NOBODY, cost, holds
from learnopt.problems.tsp.search.eax.exchange import (
    MOST_CUTS,
    Exchange,
    find_stretches,
    new_exchange,
    stretch_size,
    tail_after,
)
from learnopt.problems.tsp.search.local_search.candidates import LONG_SHOT, WIDTH
from learnopt.problems.tsp.search.local_search.links import UNCUTTABLE
from learnopt.problems.tsp.search.local_search.moves import SearchState
from learnopt.problems.tsp.search.local_search.tour import Tour, widen

_MOST_TRIED = 50
"""Of a loop's cities. A loop that is longer can be joined cheaply in many places."""


class Edits(NamedTuple):
    """Changes to a member's links."""

    rows: Ints
    """Each row is a city, the neighbour that it loses and the one that it gains."""
    length: Ints


class Loops(NamedTuple):
    """The closed loops that an exchange leaves."""

    of_end: Ints
    """The loop that each loose end, and so its stretch, belongs to."""
    sizes: Ints
    cities: Ints
    """The cities of the loop that is being joined to another."""
    inside: Bools
    ways_out: Ints
    """The slots of one city's candidates that lead out of that loop."""


class Join(NamedTuple):
    """Swaps a-b in one loop and c-d in another for a-c and b-d."""

    extra: int
    a: int
    b: int
    c: int
    d: int


class Child(NamedTuple):
    move: Exchange
    loops: Loops
    edits: Edits


def new_child(size: int) -> Child:
    of_end, sizes = np.empty(2 * MOST_CUTS, np.int64), np.empty(2 * MOST_CUTS, np.int64)
    cities, ways_out = np.empty(size, np.uint32), np.empty(WIDTH, np.uint32)
    loops = Loops(of_end, sizes, cities, np.zeros(size, bool), ways_out)
    edits = Edits(np.empty((6 * MOST_CUTS, 3), np.int64), np.zeros(1, np.int64))
    return Child(new_exchange(), loops, edits)


@inlined
def relink(links: Ints, city: int, old: int, new: int) -> None:
    links[city, int(links[city, 0] != old)] = new


@inlined
def _edit(edits: Edits, links: Ints, city: int, old: int, new: int) -> None:
    relink(links, city, old, new)
    row = edits.length[0]
    edits.rows[row, 0], edits.rows[row, 1], edits.rows[row, 2] = city, old, new
    edits.length[0] = row + 1


@inlined
def undo_edits(edits: Edits, links: Ints) -> None:
    for row in range(edits.length[0] - 1, -1, -1):
        relink(links, edits.rows[row, 0], edits.rows[row, 2], edits.rows[row, 1])


@inlined
def make_child(
    child: Child, parent: Tour, links: Ints, state: SearchState, k: int, gain: int
) -> int:
    """Make `child.move` in the parent's links. Return what is left of `gain` in one cycle.

    If that is not above 0, the links may be left as several loops.
    """
    move, loops = child.move, child.loops
    child.edits.length[0] = 0
    for end in range(2 * k):
        _edit(child.edits, links, move.t[end], move.t[end ^ 1], move.t[move.joined[end]])
    for remaining in range(label_loops(loops, parent, move, k), 1, -1):
        smallest = 0
        for loop in range(remaining):
            smallest = loop if loops.sizes[loop] < loops.sizes[smallest] else smallest
        count = _list_cities(loops, parent, move, k, smallest)
        extra, a, b, c, d = _cheapest_join(loops, count, links, state, gain)
        gain -= extra
        if gain <= 0:
            break
        _edit(child.edits, links, a, b, c)
        _edit(child.edits, links, b, a, d)
        _edit(child.edits, links, c, d, a)
        _edit(child.edits, links, d, c, b)
        _rename_loop(loops, k, smallest, loops.of_end[tail_after(parent, move, k, c)])
        _rename_loop(loops, k, remaining - 1, smallest)
    return gain


@subroutine
def label_loops(loops: Loops, parent: Tour, move: Exchange, k: int) -> int:
    """Fill in `of_end` and `sizes`, and return how many loops the move leaves."""
    find_stretches(parent, move, k)
    for end in range(2 * k):
        loops.of_end[end] = NOBODY
    count = 0
    for first in range(2 * k):
        end = first
        loops.sizes[count] = 0
        while loops.of_end[end] == NOBODY:
            loops.of_end[end] = loops.of_end[move.mate[end]] = count
            end = move.joined[move.mate[end]]
        count += loops.of_end[first] == count
    for cut in range(k):
        loops.sizes[loops.of_end[move.tails[cut]]] += stretch_size(parent, move, k, cut)
    return count


@inlined
def bridges(loops: Loops, parent: Tour, move: Exchange, k: int, cycle: Ints) -> bool:
    """Whether another cycle cuts more than one of the labelled loops."""
    first = loops.of_end[tail_after(parent, move, k, cycle[0])]
    for end in range(2, len(cycle), 2):
        if loops.of_end[tail_after(parent, move, k, cycle[end])] != first:
            return True
    return False


@inlined
def _list_cities(loops: Loops, parent: Tour, move: Exchange, k: int, loop: int) -> int:
    count = 0
    for cut in range(k):
        if loops.of_end[move.tails[cut]] == loop:
            for step in range(stretch_size(parent, move, k, cut)):
                loops.cities[count] = city = parent.order[move.places[cut] - step]
                loops.inside[city] = True
                count += 1
    return count


@inlined
def _cheapest_join(loops: Loops, count: int, links: Ints, state: SearchState, limit: int) -> Join:
    """The cheapest join of the listed loop to another, if there is one below `limit`."""
    candidates, best = state.candidates, Join(limit, 0, 0, 0, 0)
    for index in range(min(count, _MOST_TRIED)):
        a, ways_out = widen(loops.cities[index]), 0
        for slot in range(candidates.number[a]):
            loops.ways_out[ways_out] = slot
            outside = ~loops.inside[candidates.city[a, slot]]
            ways_out += outside & (candidates.grade[a, slot] != LONG_SHOT)
        if ways_out:
            best = _cheapest_join_at(loops, links, state, a, ways_out, best)
    for index in range(count):
        loops.inside[loops.cities[index]] = False
    return best


@inlined
def _cheapest_join_at(
    loops: Loops, links: Ints, state: SearchState, a: int, ways_out: int, best: Join
) -> Join:
    saved = _saving(state, a, widen(links[a, 0])), _saving(state, a, widen(links[a, 1]))
    for way in range(ways_out):
        slot = loops.ways_out[way]
        c, outlay = widen(state.candidates.city[a, slot]), state.candidates.cost[a, slot]
        for c_side in range(2):
            d = widen(links[c, c_side])
            half = outlay - _saving(state, c, d)
            # If b-d is cheaper than a-c, the join is also met from b.
            if half + outlay - max(saved[0], saved[1]) < best.extra:
                for a_side in range(2):
                    b = widen(links[a, a_side])
                    extra = half + cost(state.costs, b, d) - saved[a_side]
                    if extra < best.extra:
                        best = Join(extra, a, b, c, d)
    return best


@inlined
def _saving(state: SearchState, a: int, b: int) -> int:
    return UNCUTTABLE if holds(state.links.fixed, a, b) else cost(state.costs, a, b)


@inlined
def _rename_loop(loops: Loops, k: int, old: int, new: int) -> None:
    size, loops.sizes[old] = loops.sizes[old], 0
    loops.sizes[new] += size
    for end in range(2 * k):
        if loops.of_end[end] == old:
            loops.of_end[end] = new
