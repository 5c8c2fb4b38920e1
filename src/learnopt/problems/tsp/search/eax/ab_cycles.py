"""The difference between two tours as AB-cycles, whose edges come from each tour in turn."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Ints
from learnopt.problems.tsp.graph.costs import NOBODY, Costs, cost


class Difference(NamedTuple):
    spare: Ints
    """Shape (cities, 2, 2): by parent, the city's unwalked edges that the other parent lacks."""
    cities: Ints
    """The cities that had such edges."""
    path: Ints
    """The walk so far. It leaves its even places by the first parent's edges."""
    balance: Ints
    """By place on the path: the cost so far of the first parent's edges, less the second's."""
    seen_at: Ints
    """Shape (cities, 2): the city's even and odd place on the path, if it has them."""
    cycles: Ints
    """Each cycle's cities in turn, from an edge of the first parent round to where it began."""
    starts: Ints
    gains: Ints
    """Shape (cities, 2): what each parent gains by each cycle, before any loops are joined."""


def new_difference(size: int) -> Difference:
    return Difference(
        spare=np.empty((size, 2, 2), np.int32),
        cities=np.empty(size, np.int64),
        path=np.zeros(2 * size + 1, np.int64),
        balance=np.zeros(2 * size + 1, np.int64),
        seen_at=np.zeros((size, 2), np.int32),
        cycles=np.empty(3 * size, np.int64),
        starts=np.zeros(size + 1, np.int64),
        gains=np.empty((size, 2), np.int64),
    )


@inlined
def find_cycles(
    difference: Difference, costs: Costs, a_links: Ints, b_links: Ints, random: Ints, most: int
) -> int:
    """List the cycles that have at most so many cities, and return how many there are."""
    left, first, count = _compare(difference, a_links, b_links), 0, 0
    while left:
        left, first, last = _next_cycle(difference, costs, random, left, first)
        if 0 < last - first <= most:
            start, length = difference.starts[count], last - first
            for step in range(length):
                difference.cycles[start + step] = difference.path[first + (first & 1) + step]
            difference.cycles[start + length] = difference.cycles[start]
            gain = difference.balance[last] - difference.balance[first]
            difference.gains[count, 0], difference.gains[count, 1] = gain, -gain
            count += 1
            difference.starts[count] = start + length + 1
    return count


@inlined
def span_of(difference: Difference, cycle: int, parent: int) -> slice:
    """Where `cycles` has a cycle's cities, starting with an edge of the parent 0 or 1."""
    first, last = difference.starts[cycle], difference.starts[cycle + 1] - 1
    return slice(first + parent, last + parent)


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
    difference: Difference, costs: Costs, random: Ints, count: int, last: int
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
    city, balance = path[last], difference.balance[last]
    while True:
        parent = last & 1
        side = random_below(random, 2)
        side ^= spare[city, parent, side] == NOBODY
        other = spare[city, parent, side]
        spare[city, parent, side] = NOBODY
        spare[other, parent, int(spare[other, parent, 0] != city)] = NOBODY
        last += 1
        balance += (1 - 2 * parent) * cost(costs, city, other)
        path[last], difference.balance[last] = other, balance
        earlier = difference.seen_at[other, last & 1]
        if (earlier < last) & (path[earlier] == other) & ((last - earlier) & 1 == 0):
            return count, earlier, last
        difference.seen_at[other, last & 1] = last
        city = other
