"""Edge assembly crossover, after Nagata and Kobayashi: each member borrows edges from another."""

from typing import NamedTuple

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Ints
from learnopt.tsp.search.alternating import Difference, compare, new_difference, next_cycle
from learnopt.tsp.search.chance import random_below
from learnopt.tsp.search.child import (
    Child,
    Edits,
    make_child,
    new_child,
    new_edits,
    relink,
    undo_edits,
)
from learnopt.tsp.search.exchange import MOST_CUTS, gain_of
from learnopt.tsp.search.moves import Board
from learnopt.tsp.search.population import Population, enrol, retrace, users
from learnopt.tsp.search.tour import Tour

_CHILDREN = 12


class Nursery(NamedTuple):
    difference: Difference
    child: Child
    best: Edits


def new_nursery(size: int) -> Nursery:
    return Nursery(new_difference(size), new_child(size), new_edits())


@kernel
def breed(
    population: Population,
    nursery: Nursery,
    board: Board,
    random: Ints,
    turn: int,
    last: int,
    until: int,
) -> int:
    """Let the members take turns to be replaced by their best child, from `turn` up to `last`.

    They stop at the turn `until`, which each success puts off. Its new value is returned.
    """
    members, best = len(population.lengths), nursery.best
    while turn < min(last, until):
        mother = turn % members
        father = (mother + 1 + random_below(random, members - 1)) % members
        gain = _best_child(population, nursery, board, random, mother, father)
        turn += 1
        if gain > 0:
            for row in range(best.length[0]):
                relink(
                    population.links[mother],
                    best.rows[row, 0],
                    best.rows[row, 1],
                    best.rows[row, 2],
                )
                enrol(population, mother, best.rows[row, 0])
            retrace(population, mother)
            population.lengths[mother] -= gain
            until = turn + 2 * members
    return until


@inlined
def _best_child(
    population: Population, nursery: Nursery, board: Board, random: Ints, mother: int, father: int
) -> int:
    """The best is the one that gains most for the variety that the population loses by it."""
    difference, child, best = nursery
    links, tour = population.links[mother], Tour(population.order[mother], population.place[mother])
    count, first = compare(difference, links, population.links[father]), 0
    best_gain, best_merit = 0, 0.0
    for _ in range(_CHILDREN):
        count, first, last = next_cycle(difference, random, count, first)
        k = (last - first) // 2
        if k == 0:
            break
        if k > MOST_CUTS:
            continue
        # A move starts with a cut, which is one of the mother's edges.
        for end in range(2 * k):
            child.move.t[end] = difference.path[first + (first & 1) + end]
        gain = gain_of(board.costs, child.move, k)
        # Joining loops seldom pays for itself.
        if gain > 0:
            gain = make_child(child, tour, links, board, k, gain)
            undo_edits(child.edits, links)
        merit = gain / max(_entropy_lost(population, child.edits), 1e-9) if gain > 0 else 0.0
        if merit > best_merit:
            best_gain, best_merit = gain, merit
            _copy_edits(child.edits, best)
    return best_gain


@inlined
def _copy_edits(source: Edits, target: Edits) -> None:
    target.length[0] = source.length[0]
    for row in range(source.length[0]):
        for column in range(3):
            target.rows[row, column] = source.rows[row, column]


@inlined
def _entropy_lost(population: Population, edits: Edits) -> float:
    entropy, lost = population.entropy, 0.0
    for row in range(edits.length[0]):
        city, old, new = edits.rows[row, 0], edits.rows[row, 1], edits.rows[row, 2]
        if city < old:
            had = max(1, users(population, city, old))
            lost += entropy[had] - entropy[had - 1]
        if city < new:
            had = users(population, city, new)
            lost += entropy[had] - entropy[had + 1]
    return lost
