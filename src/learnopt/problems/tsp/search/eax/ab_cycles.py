"""The difference between two tours as AB-cycles, whose edges come from each tour in turn."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Ints
from learnopt.problems.tsp.graph.costs import NOBODY


class Difference(NamedTuple):
    spare: Ints
    """Shape (cities, 2, 2): by parent, the city's unwalked edges that the other parent lacks."""
    cities: Ints
    """The cities that had such edges."""
    path: Ints
    """The walk so far. It leaves its even places by the first parent's edges."""
    seen_at: Ints
    """Shape (cities, 2): the city's even and odd place on the path, if it has them."""
    cycles: Ints
    """The cities of each cycle in turn. A cycle starts with an edge of the first parent."""
    starts: Ints


def new_difference(size: int) -> Difference:
    return Difference(
        np.empty((size, 2, 2), np.int32),
        np.empty(size, np.int64),
        np.empty(2 * size + 1, np.int64),
        np.zeros((size, 2), np.int32),
        np.empty(2 * size, np.int64),
        np.zeros(size + 1, np.int64),
    )


@inlined
def find_cycles(
    difference: Difference, a_links: Ints, b_links: Ints, random: Ints, most: int
) -> int:
    """List the cycles that have at most so many cities, and return how many there are."""
    left, first, count = _compare(difference, a_links, b_links), 0, 0
    while left:
        left, first, last = _next_cycle(difference, random, left, first)
        if 0 < last - first <= most:
            start = difference.starts[count]
            for step in range(last - first):
                difference.cycles[start + step] = difference.path[first + (first & 1) + step]
            count += 1
            difference.starts[count] = start + last - first
    return count


@inlined
def _compare(difference: Difference, a_links: Ints, b_links: Ints) -> int:
    """Set up the difference between two members' links, and return how many cities are in it."""
    count = 0
    for city in range(len(a_links)):
        a, b, c, d = a_links[city, 0], a_links[city, 1], b_links[city, 0], b_links[city, 1]
        difference.cities[count] = city
        count += ((a != c) | (b != d)) & ((a != d) | (b != c))
    for index in range(count):
        city = difference.cities[index]
        for side in range(2):
            of_a, of_b = a_links[city, side], b_links[city, side]
            shared = (of_a == b_links[city, 0]) | (of_a == b_links[city, 1])
            difference.spare[city, 0, side] = NOBODY if shared else of_a
            shared = (of_b == a_links[city, 0]) | (of_b == a_links[city, 1])
            difference.spare[city, 1, side] = NOBODY if shared else of_b
    return count


@inlined
def _next_cycle(
    difference: Difference, random: Ints, count: int, last: int
) -> tuple[int, int, int]:
    """Walk on from `path[last]`, or from anywhere if `last` is 0, until the path meets itself.

    Return the cities left, and the two places of the path that hold the same city: the cycle lies
    between them, and the next walk goes on from the first. They are equal if no cycle is left.
    """
    spare, path = difference.spare, difference.path
    while last == 0:
        if count == 0:
            return 0, 0, 0
        index = random_below(random, count)
        path[0] = city = difference.cities[index]
        if max(spare[city, 0, 0], spare[city, 0, 1]) != NOBODY:
            difference.seen_at[city, 0] = 0
            break
        count -= 1
        difference.cities[index] = difference.cities[count]
    while True:
        city, parent = path[last], last & 1
        side = random_below(random, 2)
        side ^= spare[city, parent, side] == NOBODY
        other = spare[city, parent, side]
        spare[city, parent, side] = NOBODY
        spare[other, parent, int(spare[other, parent, 0] != city)] = NOBODY
        last += 1
        path[last] = other
        earlier = difference.seen_at[other, last & 1]
        if earlier < last and path[earlier] == other and (last - earlier) & 1 == 0:
            return count, earlier, last
        difference.seen_at[other, last & 1] = last
