"""Edge assembly crossover, after Nagata and Kobayashi: each member borrows edges from another.

Parent A takes every AB-cycle with parent B whose gain outweighs the entropy that the population
loses by it. The weight of entropy, the temperature, falls with each generation and ends at 0.
Near the end, the cycles are also tried in pairs.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel, subroutine
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.tsp.search.eax.ab_cycles import Difference, find_cycles, new_difference
from learnopt.problems.tsp.search.eax.child import (
    Child,
    bridges,
    label_loops,
    list_edits,
    make_child,
    new_child,
    undo_edits,
)
from learnopt.problems.tsp.search.eax.exchange import (
    MOST_CUTS,
    Exchange,
    add_cycle,
    evaluate_move,
    fits,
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
PATIENCE = 2
"""Breeding ends after so many cold generations without a child."""


class Workspace(NamedTuple):
    difference: Difference
    gains: Ints
    """Of each of its cycles, before any loops are joined."""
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
    gains, failures = np.empty(size, np.int64), np.zeros(1, np.int64)
    return Workspace(
        new_difference(size), gains, new_child(size), random, cooling, temperature, failures
    )


@kernel
def breed(
    population: Population,
    workspace: Workspace,
    state: SearchState,
    members: Ints,
    first: int,
    last: int,
) -> bool:
    """Let these members take turns as parent A. Return whether they still improve."""
    size, temperature, failures = len(members), workspace.temperature, workspace.failures
    for turn in range(first, last):
        a = turn % size
        b = (a + 1 + random_below(workspace.random, size - 1)) % size
        gain = _mate(population, workspace, state, members[a], members[b])
        population.lengths[members[a]] -= gain
        failures[0] = 0 if gain > 0 or temperature[0] > 0 else failures[0] + 1
        if failures[0] >= PATIENCE * size:
            return False
        if a == size - 1:
            temperature[0] = temperature[0] * workspace.cooling if temperature[0] > COLD else 0.0
    return True


@inlined
def _mate(population: Population, workspace: Workspace, state: SearchState, a: int, b: int) -> int:
    """Try each cycle between two members on parent A, and return what it gains."""
    difference, move, links = workspace.difference, workspace.child.move, population.links
    count = find_cycles(difference, links[a], links[b], workspace.random, 2 * MOST_CUTS)
    total = 0
    for cycle in range(count):
        k = _begin_move(move, difference, cycle)
        workspace.gains[cycle] = evaluate_move(state.costs, move, k)[0]
        # Joining loops seldom pays for itself.
        if workspace.gains[cycle] > 0:
            total += _try_child(population, workspace, state, a, k)
    if workspace.temperature[0] <= _PAIRING:
        for cycle in range(count):
            if workspace.gains[cycle] > 0:
                total += _try_pairs(population, workspace, state, a, cycle, count)
    return total


@inlined
def _try_pairs(
    population: Population, workspace: Workspace, state: SearchState, a: int, cycle: int, count: int
) -> int:
    """A cycle that gains but leaves loops may be mended by another, as in a double bridge."""
    difference, gains, tour = workspace.difference, workspace.gains, tour_of(population, a)
    move, loops = workspace.child.move, workspace.child.loops
    k = _begin_move(move, difference, cycle)
    if not fits(population.links[a], move, k) or label_loops(loops, tour, move, k) == 1:
        return 0
    for other in range(count):
        cities = difference.cycles[difference.starts[other] : difference.starts[other + 1]]
        # The cycle that gains more leads the pair.
        suits = (-gains[cycle] < gains[other]) & (gains[other] <= gains[cycle]) & (other != cycle)
        if suits and k + len(cities) // 2 <= MOST_CUTS and bridges(loops, tour, move, k, cities):
            gain = _try_child(population, workspace, state, a, add_cycle(move, k, cities))
            if gain:
                return gain
            label_loops(loops, tour, move, k)
    return 0


@inlined
def _begin_move(move: Exchange, difference: Difference, cycle: int) -> int:
    first, last = difference.starts[cycle], difference.starts[cycle + 1]
    return add_cycle(move, 0, difference.cycles[first:last])


@subroutine
def _try_child(
    population: Population, workspace: Workspace, state: SearchState, a: int, k: int
) -> int:
    """Replace parent A by its child if that pays. Return the gain, or 0."""
    child, links = workspace.child, population.links[a]
    # An earlier child may have taken the cycle, or spoilt it by its joins.
    if not fits(links, child.move, k):
        return 0
    gain, cut = evaluate_move(state.costs, child.move, k)
    list_edits(child, k)
    penalty = 0
    if workspace.temperature[0] > 0:
        lost = max(0.0, entropy_lost(population, child.edits))
        penalty = int(min(workspace.temperature[0] * lost * cut / k, gain))
    if penalty >= gain:
        return 0
    profit = make_child(child, tour_of(population, a), links, state, k, gain - penalty)
    if profit <= 0:
        undo_edits(child.edits, links)
        return 0
    update_member(population, a, child.edits)
    return profit + penalty
