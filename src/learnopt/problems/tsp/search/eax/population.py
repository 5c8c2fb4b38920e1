"""Tours that are recombined with each other."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.tsp.search.eax.child import Edits
from learnopt.problems.tsp.search.eax.exchange import Exchange
from learnopt.problems.tsp.search.local_search.moves import SearchState
from learnopt.problems.tsp.search.local_search.tour import Tour, steps, widen

_BUCKETS = 64


class Population(NamedTuple):
    order: Ints
    """Shape (members, cities)."""
    place: Ints
    links: Ints
    """Shape (members, cities, 2): each city's two neighbours."""
    frequencies: Ints
    """Shape (cities, _BUCKETS): how many members hold an edge, by its lower city and the remainder
    of its higher. The few edges that share a bucket count as one, which only blurs the entropy."""
    lengths: Floats
    """Exact, unless they hold a forbidden leg."""
    entropy: Floats
    """By frequency: an edge's term in the population's entropy, times the members."""


def new_population(members: int, size: int) -> Population:
    return Population(
        order=np.empty((members, size), np.uint32),
        place=np.empty((members, size), np.uint32),
        links=np.empty((members, size, 2), np.uint32),
        frequencies=np.zeros((size, _BUCKETS), np.int16),
        lengths=np.full(members, np.inf),
        entropy=_entropy_terms(members),
    )


@lru_cache(maxsize=8)
def _entropy_terms(members: int) -> Floats:
    counts = np.arange(2 * members + 2.0)
    return np.asarray(-counts * np.log(counts / members + 1e-9))


def own_view(population: Population) -> Population:
    """For another thread: the same members, with frequencies that no other thread touches."""
    return population._replace(frequencies=population.frequencies.copy())


def merge_frequencies(views: list[Population], shared: Ints) -> None:
    """Add to `shared` what each view has counted since the last merge, and hand that to all."""
    shared += sum(view.frequencies - shared for view in views)
    for view in views:
        np.copyto(view.frequencies, shared)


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
            _count(population, city, widen(links.city[city, side]), 1)
    population.lengths[member] = length / 2


@inlined
def update_member(population: Population, member: int, edits: Edits) -> None:
    """Bring a member's order and the frequencies up to date with edits made to its links."""
    links, tour = population.links[member], tour_of(population, member)
    # The stretch across the tour from the first edit is mostly long, and stays where it is.
    origin, size = edits.rows[0, 0], len(links)
    low, high, city = 0, size, origin
    for row in range(edits.length[0]):
        _count(population, edits.rows[row, 0], edits.rows[row, 1], -1)
        _count(population, edits.rows[row, 0], edits.rows[row, 2], 1)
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
def entropy_lost(population: Population, move: Exchange, k: int) -> float:
    """How much less varied the population would be if one member made this move."""
    entropy, t, lost = population.entropy, move.t, 0.0
    for end in range(0, 2 * k, 2):
        cut = population.frequencies[_bucket(t[end], t[end + 1])]
        joined = population.frequencies[_bucket(t[end], t[move.joined[end]])]
        lost += entropy[cut] - entropy[cut - 1] + entropy[joined] - entropy[joined + 1]
    return lost


@inlined
def _count(population: Population, city: int, other: int, change: int) -> None:
    """Both ends of an edge tell of a change, and the lower is heard."""
    population.frequencies[_bucket(city, other)] += change * (city < other)


@inlined
def _bucket(a: int, b: int) -> tuple[int, int]:
    return min(a, b), max(a, b) % _BUCKETS
