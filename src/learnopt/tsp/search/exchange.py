"""Exchanging k edges of the tour for k others: whether it leaves one cycle, and doing it by flips.

The cities `t[0]` to `t[2k - 1]` name a move. Each edge `t[2i]`-`t[2i + 1]` is cut, which leaves 2k
loose ends, numbered as in `t`. Each end e is then joined to the end `joined[e]`.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, subroutine
from learnopt.core.arrays import Ints
from learnopt.tsp.search.tour import Tour, between, flip, following

MOST_EDGES = 16


class Exchange(NamedTuple):
    t: Ints
    joined: Ints
    mate: Ints
    """The end at the other extreme of each end's stretch of the tour."""
    across: Ints
    """Scratch space: the end that each end faces for now."""


class Journal(NamedTuple):
    """The flips since the tour was last kept, so that they can be undone."""

    flips: Ints
    """Shape (capacity, 4)."""
    count: Ints


def new_exchange(edges: int = MOST_EDGES) -> Exchange:
    return Exchange(*np.zeros((4, 2 * edges), np.int64))


def new_journal(capacity: int) -> Journal:
    return Journal(np.zeros((capacity, 4), np.int64), np.zeros(1, np.int64))


@inlined
def join_in_sequence(move: Exchange, k: int) -> None:
    """Join each cut's second city to the next cut's first, and the last back to `t[0]`."""
    for end in range(1, 2 * k - 1, 2):
        move.joined[end], move.joined[end + 1] = end + 1, end
    move.joined[2 * k - 1], move.joined[0] = 0, 2 * k - 1


@inlined
def leaves_one_cycle(tour: Tour, move: Exchange, k: int) -> bool:
    """Also works out `mate`, and leaves in `across[:k]` the ends that stretches run up to, in order."""
    t, tails = move.t, move.across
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
    stretches, end = 1, move.joined[move.mate[0]]
    while end != 0:
        stretches, end = stretches + 1, move.joined[move.mate[end]]
    return stretches == k


@subroutine
def apply_exchange(tour: Tour, journal: Journal, move: Exchange, k: int) -> None:
    """Grow the new tour from one stretch, bringing each next stretch alongside by one or two flips."""
    t, across = move.t, move.across
    for end in range(2 * k):
        across[end] = end ^ 1
    tip = 0
    for _ in range(k - 1):
        entry = move.joined[tip]
        if across[tip] != entry:
            forward = following(tour, t[tip]) == t[across[tip]]
            if forward != (following(tour, t[entry]) == t[across[entry]]):
                _flip_ends(tour, journal, move, tip, move.mate[entry])
            _flip_ends(tour, journal, move, tip, entry)
        tip = move.mate[entry]


@inlined
def _flip_ends(tour: Tour, journal: Journal, move: Exchange, a: int, c: int) -> None:
    """Make the ends a and c face each other, and so the two that they faced."""
    t, across = move.t, move.across
    b, d = across[a], across[c]
    across[a], across[c], across[b], across[d] = c, a, d, b
    flip(tour, t[a], t[b], t[c], t[d])
    row = journal.count[0]
    journal.flips[row, 0], journal.flips[row, 1] = t[a], t[b]
    journal.flips[row, 2], journal.flips[row, 3] = t[c], t[d]
    journal.count[0] = row + 1


@inlined
def undo_flips(tour: Tour, journal: Journal, keep: int) -> None:
    """Undo all but the first `keep` flips. The journal still lists them."""
    flips = journal.flips
    for row in range(journal.count[0] - 1, keep - 1, -1):
        flip(tour, flips[row, 0], flips[row, 2], flips[row, 1], flips[row, 3])
