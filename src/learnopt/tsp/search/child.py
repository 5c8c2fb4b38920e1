"""A child: its mother with one alternating cycle swapped in, and any loops joined up again."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Bools, Ints
from learnopt.tsp.search.costs import NOBODY, cost
from learnopt.tsp.search.exchange import (
    MOST_CUTS,
    Exchange,
    find_stretches,
    joined_to,
    new_exchange,
)
from learnopt.tsp.search.links import holds
from learnopt.tsp.search.moves import Board
from learnopt.tsp.search.tour import Tour, steps, widen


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


class Child(NamedTuple):
    move: Exchange
    loops: Loops
    edits: Edits


def new_edits() -> Edits:
    return Edits(np.zeros((6 * MOST_CUTS, 3), np.int64), np.zeros(1, np.int64))


def new_child(size: int) -> Child:
    of_end, sizes = np.zeros((2, 2 * MOST_CUTS), np.int64)
    loops = Loops(of_end, sizes, np.zeros(size, np.int64), np.zeros(size, bool))
    return Child(new_exchange(), loops, new_edits())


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
def make_child(child: Child, mother: Tour, links: Ints, board: Board, k: int, gain: int) -> int:
    """Make `child.move` in the mother's links. Return what is left of its `gain` in one cycle.

    If that is not above 0, the links may be left as several loops.
    """
    move, loops = child.move, child.loops
    child.edits.length[0] = 0
    for end in range(2 * k):
        _edit(child.edits, links, move.t[end], move.t[end ^ 1], move.t[joined_to(end, k)])
    find_stretches(mother, move, k)
    for remaining in range(_label_loops(loops, mother, move, k), 1, -1):
        smallest = 0
        for loop in range(remaining):
            smallest = loop if loops.sizes[loop] < loops.sizes[smallest] else smallest
        count = _list_cities(loops, mother, move, k, smallest)
        price, a, b, c, d = _cheapest_join(loops, count, links, board, gain)
        gain -= price
        if gain <= 0:
            break
        _edit(child.edits, links, a, b, c)
        _edit(child.edits, links, b, a, d)
        _edit(child.edits, links, c, d, a)
        _edit(child.edits, links, d, c, b)
        _rename_loop(loops, k, smallest, _loop_of(loops, mother, move, k, c))
        _rename_loop(loops, k, remaining - 1, smallest)
    return gain


@inlined
def _label_loops(loops: Loops, mother: Tour, move: Exchange, k: int) -> int:
    for end in range(2 * k):
        loops.of_end[end] = NOBODY
    count = 0
    for first in range(2 * k):
        end = first
        loops.sizes[count] = 0
        while loops.of_end[end] == NOBODY:
            loops.of_end[end] = loops.of_end[move.mate[end]] = count
            end = joined_to(move.mate[end], k)
        count += loops.of_end[first] == count
    for cut in range(k):
        tail = move.tails[cut]
        loops.sizes[loops.of_end[tail]] += steps(mother, move.t[move.mate[tail]], move.t[tail]) + 1
    return count


@inlined
def _list_cities(loops: Loops, mother: Tour, move: Exchange, k: int, loop: int) -> int:
    count = 0
    for cut in range(k):
        tail = move.tails[cut]
        if loops.of_end[tail] == loop:
            last = widen(mother.place[move.t[tail]])
            for step in range(steps(mother, move.t[move.mate[tail]], move.t[tail]) + 1):
                loops.cities[count] = city = mother.order[last - step]
                loops.inside[city] = True
                count += 1
    return count


@inlined
def _cheapest_join(
    loops: Loops, count: int, links: Ints, board: Board, limit: int
) -> tuple[int, int, int, int, int]:
    """The price, up to `limit`, of swapping a-b in the loop and c-d outside for a-c and b-d."""
    costs, candidates, fixed = board.costs, board.candidates, board.links.fixed
    best = (limit, 0, 0, 0, 0)
    for index in range(count):
        a = loops.cities[index]
        for slot in range(candidates.number[a]):
            c = candidates.city[a, slot]
            if loops.inside[c]:
                continue
            for a_side in range(2):
                b = widen(links[a, a_side])
                outlay = candidates.cost[a, slot] - cost(costs, a, b)
                for c_side in range(2):
                    d = widen(links[c, c_side])
                    price = outlay + cost(costs, b, d) - cost(costs, c, d)
                    if price < best[0] and not (holds(fixed, a, b) or holds(fixed, c, d)):
                        best = (price, a, b, c, d)
    for index in range(count):
        loops.inside[loops.cities[index]] = False
    return best


@inlined
def _loop_of(loops: Loops, mother: Tour, move: Exchange, k: int, city: int) -> int:
    nearest = move.tails[0]
    for cut in range(1, k):
        if steps(mother, city, move.t[move.tails[cut]]) < steps(mother, city, move.t[nearest]):
            nearest = move.tails[cut]
    return int(loops.of_end[nearest])


@inlined
def _rename_loop(loops: Loops, k: int, old: int, new: int) -> None:
    size, loops.sizes[old] = loops.sizes[old], 0
    loops.sizes[new] += size
    for end in range(2 * k):
        if loops.of_end[end] == old:
            loops.of_end[end] = new
