"""Tours that are recombined with each other."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.tsp.search.eax.child import Edits
from learnopt.problems.tsp.search.local_search.moves import SearchState
from learnopt.problems.tsp.search.local_search.tour import Tour, steps, widen


class Population(NamedTuple):
    order: Ints
    """Shape (members, cities)."""
    place: Ints
    links: Ints
    """Shape (members, cities, 2): each city's two neighbours."""
    frequencies: Ints
    """The same by city, shape (cities, 2 * members), to count an edge's frequency quickly."""
    published: Ints
    """What is read of it. With several threads this is a copy, renewed while they all wait."""
    lengths: Floats
    """Exact, unless they hold a forbidden leg."""
    entropy: Floats
    """By frequency: an edge's term in the population's entropy, times the members."""


def new_population(members: int, size: int, threaded: bool = False) -> Population:
    frequencies = np.zeros((size, 2 * members), np.uint32)
    return Population(
        np.empty((members, size), np.uint32),
        np.empty((members, size), np.uint32),
        np.empty((members, size, 2), np.uint32),
        frequencies,
        np.zeros_like(frequencies) if threaded else frequencies,
        np.full(members, np.inf),
        _entropy_terms(members),
    )


@lru_cache(maxsize=8)
def _entropy_terms(members: int) -> Floats:
    counts = np.arange(members + 2.0)
    return np.asarray(-counts * np.log(counts / members + 1e-9))


def fittest(population: Population) -> Ints:
    order: Ints = population.order[population.lengths.argmin()]
    return order


@inlined
def tour_of(population: Population, member: int) -> Tour:
    return Tour(population.order[member], population.place[member])


@inlined
def add_member(population: Population, member: int, state: SearchState) -> None:
    """Make the current tour a member."""
    length, links = 0.0, state.links
    for city in range(len(links.city)):
        population.order[member, city] = state.tour.order[city]
        population.place[member, city] = state.tour.place[city]
        for side in range(2):
            population.links[member, city, side] = links.city[city, side]
            length += max(0, links.gain[city, side])
        _record_edges(population, member, city)
    population.lengths[member] = length / 2


@inlined
def update_member(population: Population, member: int, edits: Edits) -> None:
    """Bring a member's order and the frequencies up to date with edits made to its links."""
    links, tour = population.links[member], tour_of(population, member)
    # The stretch across the tour from the first edit is mostly long, and stays where it is.
    origin, size = edits.rows[0, 0], len(links)
    low, high, city = 0, size, origin
    for row in range(edits.length[0]):
        _record_edges(population, member, edits.rows[row, 0])
        ahead = steps(tour, origin, edits.rows[row, 0])
        if 2 * ahead < size:
            low = max(low, ahead)
        elif ahead < high:
            high, city = ahead, edits.rows[row, 0]
    kept, place = high - low - 1, widen(tour.place[city])
    before = widen(tour.order[place - 1] if kept else links[city, 0])
    for _ in range(size - kept):
        tour.order[place], tour.place[city] = city, place
        before, city = city, widen(links[city, 0] ^ links[city, 1]) ^ before
        place = 0 if place + 1 == size else place + 1


@inlined
def entropy_lost(population: Population, edits: Edits) -> float:
    """How much less varied the population would be after these edits to one member."""
    entropy, lost = population.entropy, 0.0
    for row in range(edits.length[0]):
        city, old, new = edits.rows[row, 0], edits.rows[row, 1], edits.rows[row, 2]
        if city < old:
            had = max(1, _frequency(population, city, old))
            lost += entropy[had] - entropy[had - 1]
        if city < new:
            had = _frequency(population, city, new)
            lost += entropy[had] - entropy[had + 1]
    return lost


@inlined
def _frequency(population: Population, a: int, b: int) -> int:
    """How many members hold the edge."""
    count, wanted = 0, np.uint32(b)
    for column in range(population.published.shape[1]):
        count += population.published[a, column] == wanted
    return count


@inlined
def _record_edges(population: Population, member: int, city: int) -> None:
    for side in range(2):
        population.frequencies[city, 2 * member + side] = population.links[member, city, side]
