"""Edge assembly crossover, after Nagata and Kobayashi: each member borrows edges from another.

A mother takes every alternating cycle of the father's whose gain pays for the variety that the
population loses by it. The price of variety, the heat, falls with each generation and ends at 0.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints
from learnopt.tsp.search.alternating import Difference, compare, new_difference, next_cycle
from learnopt.tsp.search.chance import random_below
from learnopt.tsp.search.child import Child, list_edits, make_child, new_child, undo_edits
from learnopt.tsp.search.exchange import MOST_CUTS, fits, weigh
from learnopt.tsp.search.moves import Board
from learnopt.tsp.search.population import Population, adopt, entropy_lost, tour_of

HOT, COLD = 0.3, 0.01
"""The first heat, and the last above 0. The unit is the mean cost of the edges that are cut."""
PATIENCE = 2
"""Breeding ends after so many cold generations without a child."""


class Nursery(NamedTuple):
    difference: Difference
    child: Child
    random: Ints
    cooling: float
    """What is left of the heat after a generation."""
    heat: Floats
    """Shape (1,), as is `failures`."""
    failures: Ints
    """How many matings in a row have had no child."""


def new_nursery(size: int, random: Ints, generations: int) -> Nursery:
    """It takes so many generations to cool."""
    cooling, heat = (COLD / HOT) ** (1 / generations), np.array([HOT])
    return Nursery(new_difference(size), new_child(size), random, cooling, heat, np.array([0]))


@kernel
def breed(
    population: Population, nursery: Nursery, board: Board, flock: Ints, first: int, last: int
) -> bool:
    """Let the flock's members be mother in these turns. Return whether they still improve."""
    members, heat, failures = len(flock), nursery.heat, nursery.failures
    for turn in range(first, last):
        mother = turn % members
        father = (mother + 1 + random_below(nursery.random, members - 1)) % members
        gain = _mate(population, nursery, board, flock[mother], flock[father])
        population.lengths[flock[mother]] -= gain
        failures[0] = 0 if gain > 0 or heat[0] > 0 else failures[0] + 1
        if failures[0] >= PATIENCE * members:
            return False
        if mother == members - 1:
            heat[0] = heat[0] * nursery.cooling if heat[0] > COLD else 0.0
    return True


@inlined
def _mate(population: Population, nursery: Nursery, board: Board, mother: int, father: int) -> int:
    """Try each cycle between two members on the mother, and return what she gains."""
    difference, move = nursery.difference, nursery.child.move
    count = compare(difference, population.links[mother], population.links[father])
    first, total = 0, 0
    while count:
        count, first, last = next_cycle(difference, nursery.random, count, first)
        k = (last - first) // 2
        if 0 < k <= MOST_CUTS:
            # A move starts with a cut, which is one of the mother's edges.
            for end in range(2 * k):
                move.t[end] = difference.path[first + (first & 1) + end]
            total += _try_child(population, nursery, board, mother, k)
    return total


@inlined
def _try_child(population: Population, nursery: Nursery, board: Board, mother: int, k: int) -> int:
    """Replace the mother by her child if that pays. Return the gain, or 0."""
    child, links = nursery.child, population.links[mother]
    gain, cut = weigh(board.costs, child.move, k)
    # Joining loops seldom pays for itself. An earlier child's joins may have spoilt the cycle.
    if gain <= 0 or not fits(links, child.move, k):
        return 0
    list_edits(child, k)
    price = 0
    if nursery.heat[0] > 0:
        lost = max(0.0, entropy_lost(population, child.edits))
        price = int(min(nursery.heat[0] * lost * cut / k, gain))
    if price >= gain:
        return 0
    profit = make_child(child, tour_of(population, mother), links, board, k, gain - price)
    if profit <= 0:
        undo_edits(child.edits, links)
        return 0
    adopt(population, mother, child.edits)
    return profit + price
