"""Tours that are recombined with each other."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints
from learnopt.tsp.search.moves import Board


class Population(NamedTuple):
    order: Ints
    """Shape (members, cities)."""
    place: Ints
    links: Ints
    """Shape (members, cities, 2): each city's two neighbours."""
    census: Ints
    """The same by city, shape (cities, 2 * members), to count an edge's users quickly."""
    lengths: Floats
    """Exact, unless they hold a forbidden leg."""
    entropy: Floats
    """By number of users: an edge's term in the entropy of the population."""


def new_population(members: int, size: int) -> Population:
    share = np.arange(members + 2) / members
    return Population(
        np.zeros((members, size), np.uint32),
        np.zeros((members, size), np.uint32),
        np.zeros((members, size, 2), np.uint32),
        np.zeros((size, 2 * members), np.uint32),
        np.full(members, np.inf),
        -share * np.log(np.maximum(share, 1e-9)),
    )


@inlined
def users(population: Population, a: int, b: int) -> int:
    """How many members hold the edge."""
    count, wanted = 0, np.uint32(b)
    for column in range(population.census.shape[1]):
        count += population.census[a, column] == wanted
    return count


@inlined
def enrol(population: Population, member: int, city: int) -> None:
    """Bring the census up to date with a city's links."""
    for side in range(2):
        population.census[city, 2 * member + side] = population.links[member, city, side]


@inlined
def retrace(population: Population, member: int) -> None:
    """Bring a member's order up to date with its links."""
    links, order, place = (
        population.links[member],
        population.order[member],
        population.place[member],
    )
    before, city = links[0, 0], np.uint32(0)
    for step in range(len(order)):
        order[step], place[city] = city, step
        before, city = city, np.uint32(links[city, 0] ^ links[city, 1] ^ before)


@kernel
def admit(population: Population, member: int, board: Board) -> None:
    """Make the board's tour a member."""
    length, links = 0.0, board.links
    for city in range(len(links.city)):
        for side in range(2):
            population.links[member, city, side] = links.city[city, side]
            length += max(0, links.gain[city, side])
        enrol(population, member, city)
    retrace(population, member)
    population.lengths[member] = length / 2
