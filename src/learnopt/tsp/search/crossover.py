"""Edge assembly crossover (Nagata and Kobayashi): each member borrows from another's edges."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Ints
from learnopt.tsp.search.alternating import Difference, compare, new_difference, next_cycle
from learnopt.tsp.search.candidates import Candidates
from learnopt.tsp.search.child import *
from learnopt.tsp.search.costs import Costs
from learnopt.tsp.search.exchange import join_in_sequence
from learnopt.tsp.search.kicks import gain_of, random_below
from learnopt.tsp.search.population import Population, enrol, retrace, users
from learnopt.tsp.search.tour import Tour


class Nursery(NamedTuple):
    difference: Difference
    child: Child
    best: Edits


def new_nursery(size: int) -> Nursery:
    return Nursery(new_difference(size), new_child(size), new_edits())


@kernel
def breed(
    population: Population, nursery: Nursery, costs: Costs, candidates: Candidates, fixed: Ints, random: Ints, first: int, last: int, p
) -> int:
    """Let each member in turn be replaced by its best child. Return how many were."""
    members, replaced = len(population.lengths), 0
    for turn in range(first, last):
        mother = turn % members
        father = (mother + 1 + random_below(random, members - 1)) % members
        gain = _best_child(population, nursery, costs, candidates, fixed, random, mother, father, p)
        if gain > 0:
            best = nursery.best
            for row in range(best.count[0]):
                relink(population.links[mother], best.rows[row, 0], best.rows[row, 1], best.rows[row, 2])
                enrol(population, mother, best.rows[row, 0])
            retrace(population, mother)
            population.lengths[mother] -= gain
            replaced += 1
    return replaced


@inlined
def _best_child(population, nursery, costs, candidates, fixed, random, mother, father, p):
    difference, child, best = nursery
    links, tour = population.links[mother], Tour(population.order[mother], population.place[mother])
    count, first = compare(difference, links, population.links[father]), 0
    best_gain, best_merit = 0, 0.0
    for _ in range(int(p[5])):
        count, first, last = next_cycle(difference, random, count, first)
        k = (last - first) // 2
        if k == 0:
            break
        if k > MOST_CUTS:
            continue
        # A move starts with a cut, which is one of the mother's edges.
        for end in range(2 * k):
            child.move.t[end] = difference.path[first + (first & 1) + end]
        join_in_sequence(child.move, k)
        gain = gain_of(costs, child.move, k)
        if gain <= 0:
            continue
        gain = make_child(child, tour, links, costs, candidates, fixed, k, gain)
        undo_edits(child.edits, links)
        if gain > 0:
            merit = gain / max(_entropy_lost(population, child.edits), p[6])
            if merit > best_merit:
                best_gain, best_merit = gain, merit
                best.count[0] = child.edits.count[0]
                for row in range(best.count[0]):
                    for column in range(3):
                        best.rows[row, column] = child.edits.rows[row, column]
    return best_gain


@inlined
def _entropy_lost(population: Population, edits: Edits) -> float:
    entropy, lost = population.entropy, 0.0
    for row in range(edits.count[0]):
        city, old, new = edits.rows[row, 0], edits.rows[row, 1], edits.rows[row, 2]
        if city < old:
            had = max(1, users(population, city, old))
            lost += entropy[had] - entropy[had - 1]
        if city < new:
            had = users(population, city, new)
            lost += entropy[had] - entropy[had + 1]
    return lost
