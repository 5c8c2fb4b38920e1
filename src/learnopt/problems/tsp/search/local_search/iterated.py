"""Iterated local search: move while a move gains, kick, repair, and undo if that was worse."""

from random import Random
from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel, subroutine
from learnopt.compiled.random import random_from
from learnopt.core.arrays import Ints
from learnopt.problems.tsp.graph.costs import NOBODY, holds
from learnopt.problems.tsp.search.local_search.candidates import is_likely
from learnopt.problems.tsp.search.local_search.kicks import find_kick
from learnopt.problems.tsp.search.local_search.links import neighbour, refresh
from learnopt.problems.tsp.search.local_search.moves import SearchState, find_move
from learnopt.problems.tsp.search.local_search.pending_flips import MOST_FLIPS
from learnopt.problems.tsp.search.local_search.queue import Queue, dequeue, enqueue, new_queue
from learnopt.problems.tsp.search.local_search.tour import arrange, flip

_JOURNAL = 2048
_QUICK_DEPTH, _THOROUGH_DEPTH = 10, 16
"""The most steps in a move."""


class Search(NamedTuple):
    state: SearchState
    queue: Queue
    trusted: Ints
    """Shape (cities, 2): the last local optimum. Starting at its edges would mostly repeat work."""
    journal: Ints
    """Shape (_JOURNAL, 4): the flips since the last kick began."""
    random: Ints


def new_search(state: SearchState, generator: Random) -> Search:
    size = len(state.links.city)
    journal = np.empty((_JOURNAL, 4), np.int64)
    random = random_from(generator.getrandbits(64))
    return Search(state, new_queue(size), np.full((size, 2), NOBODY), journal, random)


@kernel
def improve(search: Search, thorough: bool, visits: int, kicks: int) -> None:
    """Descend for up to `visits` of the waiting cities. If that leaves none, go on to kick."""
    _descend(search, thorough, visits)
    if not search.queue.length[0]:
        for _ in range(kicks):
            _kick(search)


@kernel
def load_tour(search: Search, order: Ints) -> None:
    """Make this the current tour, with every city waiting for a visit."""
    state = search.state
    arrange(state.tour, order)
    for city in range(len(order)):
        refresh(state.links, state.tour, state.costs, city)
        enqueue(search.queue, city)


@inlined
def _descend(search: Search, thorough: bool, visits: int) -> None:
    """A thorough descent goes deeper, and also starts from edges that are trusted or likely."""
    if search.queue.length[0]:
        for _ in range(visits):
            _visit(search, _THOROUGH_DEPTH if thorough else _QUICK_DEPTH, thorough, 0)
            if not search.queue.length[0]:
                for city in range(len(search.trusted)):
                    _trust(search, city)
                break


@inlined
def _kick(search: Search) -> None:
    state, journal = search.state, search.journal
    gain, flips = find_kick(state, search.random)
    written = _make(search, flips, 0)
    while search.queue.length[0]:
        if written > _JOURNAL - MOST_FLIPS:
            dequeue(search.queue)
        else:
            # A tour that beats the old one is new ground, and deserves a full look.
            gained, written = _visit(search, _QUICK_DEPTH, gain > 0, written)
            gain += gained
    if gain < 0:
        for row in range(written - 1, -1, -1):
            flip(state.tour, journal[row, 0], journal[row, 2], journal[row, 1], journal[row, 3])
    for entry in range(4 * written):
        if gain < 0:
            refresh(state.links, state.tour, state.costs, journal[entry // 4, entry % 4])
        else:
            _trust(search, journal[entry // 4, entry % 4])


@subroutine
def _visit(search: Search, depth: int, thorough: bool, written: int) -> tuple[int, int]:
    """Make a move from the next city, if it has one. Return the gain and the journal's length."""
    state, city = search.state, dequeue(search.queue)
    for side in range(2):
        other = neighbour(state.links, city, side)
        settled = holds(search.trusted, city, other) | is_likely(state.candidates, city, other)
        if state.links.gain[city, side] > 0 and (thorough or not settled):
            gain, flips = find_move(state, city, other, depth)
            if flips:
                return gain, _make(search, flips, written)
    return 0, written


@inlined
def _make(search: Search, flips: int, written: int) -> int:
    """Make the pending flips."""
    state, rows = search.state, search.state.pending.flips
    for row in range(flips):
        flip(state.tour, rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3])
    for entry in range(4 * flips):
        search.journal[written + entry // 4, entry % 4] = city = rows[entry // 4, entry % 4]
        refresh(state.links, state.tour, state.costs, city)
        enqueue(search.queue, city)
    return written + flips


@inlined
def _trust(search: Search, city: int) -> None:
    for side in range(2):
        search.trusted[city, side] = search.state.links.city[city, side]
