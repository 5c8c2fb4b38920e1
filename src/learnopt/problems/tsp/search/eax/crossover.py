"""Edge assembly crossover, after Nagata and Kobayashi: two members borrow each other's edges.

Each AB-cycle between them shortens one, which takes it if the gain outweighs the entropy that the
population loses. The weight of entropy, the temperature, falls with each generation and ends at 0.
Near the end, the cycles are also tried in pairs.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel, subroutine
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.tsp.search.eax.ab_cycles import (
    Difference,
    find_cycles,
    new_difference,
    span_of,
)
from learnopt.problems.tsp.search.eax.child import (
    Child,
    bridges,
    label_loops,
    make_child,
    new_child,
    undo_edits,
)
from learnopt.problems.tsp.search.eax.exchange import (
    MOST_CUTS,
    add_cycle,
    fits,
    mean_cut,
)
from learnopt.problems.tsp.search.eax.population import (
    Population,
    entropy_lost,
    tour_of,
    update_member,
)
from learnopt.problems.tsp.search.local_search.moves import SearchState

HOT, COLD = 0.15, 0.01
"""The first temperature, and the last above 0, in units of the mean cost of the cut edges."""
_PAIRING = 0.015
"""Pairs of cycles are tried below this temperature. Above it there are too many."""


class Workspace(NamedTuple):
    difference: Difference
    child: Child
    random: Ints
    cooling: float
    """What is left of the temperature after a generation."""
    temperature: Floats
    """Shape (1,), as is `failures`."""
    failures: Ints
    """How many matings in a row have had no child."""


def new_workspace(size: int, random: Ints, generations: int) -> Workspace:
    """It takes so many generations to cool."""
    cooling, temperature = (COLD / HOT) ** (1 / generations), np.array([HOT])
    failures = np.zeros(1, np.int64)
    return Workspace(new_difference(size), new_child(size), random, cooling, temperature, failures)


@kernel
def breed(
    population: Population,
    workspace: Workspace,
    state: SearchState,
    members: Ints,
    first: int,
    last: int,
) -> bool:
    """Let these members mate in turn. Return False once a cold generation has had no child."""
    size, temperature, failures = len(members), workspace.temperature, workspace.failures
    for turn in range(first, last):
        a = turn % size
        b = (a + 1 + random_below(workspace.random, size - 1)) % size
        gain = _mate(population, workspace, state, members[a], members[b])
        failures[0] = 0 if gain > 0 or temperature[0] > 0 else failures[0] + 1
        if failures[0] >= size:
            return False
        if a == size - 1:
            temperature[0] = temperature[0] * workspace.cooling if temperature[0] > COLD else 0.0
    return True


@inlined
def _mate(population: Population, workspace: Workspace, state: SearchState, a: int, b: int) -> int:
    """Try each cycle between two members on the one that gains by it. Return what both gain."""
    difference, move, links = workspace.difference, workspace.child.move, population.links
    count = find_cycles(difference, state.costs, links[a], links[b], workspace.random, MOST_CUTS)
    total = 0
    for cycle in range(count):
        parent = int(difference.gains[cycle, 1] > 0)
        member, gain = b if parent else a, difference.gains[cycle, parent]
        # Joining loops seldom pays for itself.
        if gain > 0:
            k = add_cycle(move, 0, difference.cycles[span_of(difference, cycle, parent)])
            gain = _try_child(population, workspace, state, member, k, gain)
            if not gain and workspace.temperature[0] <= _PAIRING:
                gain = _try_pairs(population, workspace, state, member, parent, cycle, count)
            total += gain
    return total


@inlined
def _try_pairs(
    population: Population,
    workspace: Workspace,
    state: SearchState,
    member: int,
    parent: int,
    cycle: int,
    count: int,
) -> int:
    """A cycle that gains but leaves loops may be mended by another, as in a double bridge."""
    difference, tour = workspace.difference, tour_of(population, member)
    move, loops = workspace.child.move, workspace.child.loops
    k = add_cycle(move, 0, difference.cycles[span_of(difference, cycle, parent)])
    if not fits(population.links[member], move, k) or label_loops(loops, tour, move, k) == 1:
        return 0
    lead = difference.gains[cycle, parent]
    for other in range(count):
        cities = difference.cycles[span_of(difference, other, parent)]
        second = difference.gains[other, parent]
        # The cycle that gains more leads the pair.
        suits = (-lead < second) & (second <= lead) & (other != cycle)
        if suits and bridges(loops, tour, move, k, cities):
            both = add_cycle(move, k, cities)
            gain = _try_child(population, workspace, state, member, both, lead + second)
            if gain:
                return gain
            label_loops(loops, tour, move, k)
    return 0


@subroutine
def _try_child(
    population: Population, workspace: Workspace, state: SearchState, member: int, k: int, gain: int
) -> int:
    """Replace the member by its child if that pays. Return the gain after the joins, or 0."""
    child, links = workspace.child, population.links[member]
    # An earlier child may have spoilt the cycle by its joins.
    if not fits(links, child.move, k):
        return 0
    penalty = 0
    if workspace.temperature[0] > 0:
        lost = max(0.0, entropy_lost(population, child.move, k))
        weight = workspace.temperature[0] * mean_cut(state.costs, child.move, k)
        penalty = int(min(weight * lost, gain))
    if penalty >= gain:
        return 0
    profit = make_child(child, tour_of(population, member), links, state, k, gain - penalty)
    if profit <= 0:
        undo_edits(child.edits, links)
        return 0
    update_member(population, member, child.edits)
    population.lengths[member] -= profit + penalty
    return profit + penalty
