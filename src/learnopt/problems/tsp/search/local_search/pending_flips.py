"""Flips that are recorded but not yet made. Nearly every move is given up, and needs no undoing.

They act on a path that starts at an anchor and leaves out one of the anchor's edges. A city's rank
on it is the rank on the real tour, mirrored in turn by each flip that covers it.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Ints
from learnopt.problems.tsp.search.local_search.tour import Tour, following, steps

MOST_FLIPS = 64


class PendingFlips(NamedTuple):
    flips: Ints
    """Shape (MOST_FLIPS, 4): the arguments for `tour.flip`."""
    spans: Ints
    """Shape (MOST_FLIPS, 2): the first and last rank that each flip reverses."""


class Path(NamedTuple):
    """The path after so many of the pending flips."""

    anchor: int
    backward: bool
    """Whether it sets out against the real tour's direction."""
    flips: int


def new_pending_flips() -> PendingFlips:
    return PendingFlips(np.empty((MOST_FLIPS, 4), np.int64), np.empty((MOST_FLIPS, 2), np.int64))


@inlined
def open_path(tour: Tour, anchor: int, head: int) -> Path:
    """The path from `anchor` round to its neighbour `head`."""
    return Path(anchor, following(tour, anchor) == head, 0)


@inlined
def locate(tour: Tour, pending: PendingFlips, path: Path, city: int) -> tuple[int, bool]:
    """The city's rank on the path, and whether the path there runs against the real tour."""
    backward = path.backward
    rank = steps(tour, city, path.anchor) if backward else steps(tour, path.anchor, city)
    for flip in range(path.flips):
        first, last = pending.spans[flip, 0], pending.spans[flip, 1]
        covered = (first <= rank) & (rank <= last)
        rank = first + last - rank if covered else rank
        backward ^= covered
    return rank, backward


@inlined
def add_flip(tour: Tour, pending: PendingFlips, path: Path, a: int, b: int, c: int, d: int) -> Path:
    """Reverse the stretch from b to c, where a, b, c and d come in that order."""
    row, flips = path.flips, pending.flips
    flips[row, 0], flips[row, 1], flips[row, 2], flips[row, 3] = a, b, c, d
    pending.spans[row, 0] = locate(tour, pending, path, b)[0]
    pending.spans[row, 1] = locate(tour, pending, path, c)[0]
    return Path(path.anchor, path.backward, row + 1)
