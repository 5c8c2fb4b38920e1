"""Pósa's rotations: a forbidden edge of a symmetric tour wanders until it can be closed.

a [b .. d] c    becomes    a [d .. b] c,    where b-c is usable, and a-d may be
"""

import numpy as np

from learnopt.compiled.jit import kernel
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Ints
from learnopt.core.budget import Budget
from learnopt.problems.tsp.graph.costs import FORBIDDEN, Costs, cost, holds
from learnopt.problems.tsp.graph.edges import Graph
from learnopt.problems.tsp.search.cycle import Cycle
from learnopt.problems.tsp.search.local_search.tour import Tour, flip, following, preceding

_ROTATIONS = 1000
"""In a round, which works on one forbidden edge."""


def rotated(cycle: Cycle, graph: Graph, order: Ints, random: Ints, budget: Budget) -> Ints:
    """A tour with as few forbidden edges as were reached, and no more than this one has."""
    tour = Tour(order.copy(), order.argsort().astype(np.uint32))
    for rounds in budget.slices(cycle.size):
        if _rotate(tour, graph, cycle.costs, cycle.fixed, random, rounds):
            break
    return tour.order


@kernel
def _rotate(tour: Tour, graph: Graph, costs: Costs, fixed: Ints, random: Ints, rounds: int) -> bool:
    """Return whether no forbidden edge is left to move."""
    for _ in range(rounds):
        a = b = found = 0
        for city in range(len(fixed)):
            after = following(tour, city)
            if cost(costs, city, after) >= FORBIDDEN and not holds(fixed, city, after):
                found += 1
                if random_below(random, found) == 0:
                    a, b = city, after
        if not found:
            return True
        for _ in range(_ROTATIONS):
            if random_below(random, 2):
                a, b = b, a
            degree = graph.first[b + 1] - graph.first[b]
            if degree == 0:
                continue
            side = graph.sides[graph.first[b] + random_below(random, degree)]
            c = graph.ends[side // 2, 1 - side % 2]
            d = preceding(tour, c) if following(tour, a) == b else following(tour, c)
            if d != b and not holds(fixed, c, d):
                flip(tour, a, b, d, c)
                b = d
                if cost(costs, a, b) < FORBIDDEN:
                    break
    return False
