"""The tour's structure. Moves see it only through `following`, `preceding`, `between` and `flip`."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, subroutine
from learnopt.core.arrays import Ints


class Tour(NamedTuple):
    order: Ints
    place: Ints
    """The inverse of `order`."""


def new_tour(order: Ints) -> Tour:
    place = np.empty(len(order), np.uint32)
    place[order] = np.arange(len(order))
    return Tour(order.astype(np.uint32), place)


@inlined
def following(tour: Tour, city: int) -> int:
    place = np.int64(tour.place[city]) + 1
    return np.int64(tour.order[0 if place == len(tour.order) else place])  # type: ignore[return-value]


@inlined
def preceding(tour: Tour, city: int) -> int:
    return np.int64(tour.order[np.int64(tour.place[city]) - 1])  # type: ignore[return-value]


@inlined
def between(tour: Tour, a: int, b: int, c: int) -> bool:
    """Whether going forward from a meets b no later than c."""
    # Unsigned differences wrap around, as the tour does.
    return bool(tour.place[b] - tour.place[a] <= tour.place[c] - tour.place[a])


@subroutine
def flip(tour: Tour, a: int, b: int, c: int, d: int) -> None:
    """Replace the edges a-b and c-d, which point the same way, with a-c and b-d."""
    if following(tour, a) != b:
        a, b, c, d = d, c, b, a
    size = len(tour.order)
    left, right = np.int64(tour.place[b]), np.int64(tour.place[c])
    length = right - left + (size if right < left else 0) + 1
    # Reversing the other side gives the same cycle, so take the shorter one.
    if 2 * length > size:
        left, right, length = np.int64(tour.place[d]), np.int64(tour.place[a]), size - length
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
