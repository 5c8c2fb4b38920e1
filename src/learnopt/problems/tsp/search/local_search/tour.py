"""The tour's structure, which nothing else in the search knows.

It offers next (`following`), previous (`preceding`), `between` (measured by `steps`) and `flip`.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from learnopt.compiled.jit import inlined, subroutine
from learnopt.core.arrays import Ints

widen = cast(Callable[[object], int], np.int64)
"""Cities are stored in 32 unsigned bits, for quick flips, and widened for arithmetic."""


class Tour(NamedTuple):
    order: Ints
    place: Ints
    """The inverse of `order`."""


def new_tour(size: int) -> Tour:
    return Tour(np.empty(size, np.uint32), np.empty(size, np.uint32))


@inlined
def arrange(tour: Tour, order: Ints) -> None:
    for place in range(len(order)):
        tour.order[place], tour.place[order[place]] = order[place], place


@inlined
def following(tour: Tour, city: int) -> int:
    place = widen(tour.place[city]) + 1
    return widen(tour.order[0 if place == len(tour.order) else place])


@inlined
def preceding(tour: Tour, city: int) -> int:
    return widen(tour.order[widen(tour.place[city]) - 1])


@inlined
def steps(tour: Tour, a: int, b: int) -> int:
    """How far forward b is from a."""
    apart = widen(tour.place[b]) - widen(tour.place[a])
    return apart + (len(tour.order) if apart < 0 else 0)


@inlined
def between(tour: Tour, a: int, b: int, c: int) -> bool:
    """Whether going forward from a meets b no later than c."""
    return steps(tour, a, b) <= steps(tour, a, c)


@subroutine
def flip(tour: Tour, a: int, b: int, c: int, d: int) -> None:
    """Replace the edges a-b and c-d, which point the same way, with a-c and b-d."""
    if following(tour, a) != b:
        a, b, c, d = d, c, b, a
    size = len(tour.order)
    left, right = widen(tour.place[b]), widen(tour.place[c])
    length = right - left + (size if right < left else 0) + 1
    # Reversing the other side gives the same cycle, so take the shorter one.
    if 2 * length > size:
        left, right, length = widen(tour.place[d]), widen(tour.place[a]), size - length
    swaps = length // 2
    while swaps:
        run = min(swaps, size - left, right + 1)
        for step in range(run):
            here, there = np.uint32(left + step), np.uint32(right - step)
            first, second = tour.order[here], tour.order[there]
            tour.order[here], tour.order[there] = second, first
            tour.place[second], tour.place[first] = here, there
        left, right, swaps = left + run, right - run, swaps - run
        left, right = 0 if left == size else left, size - 1 if right < 0 else right
