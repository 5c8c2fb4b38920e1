"""The kick that takes a tour out of its local optimum: a double bridge among nearby cities.

    a [A .. b] [B .. c] [C .. d] D    becomes    a [C .. d] [B .. c] [A .. b] D

No stretch is reversed, so it suits asymmetric costs, and no chain of steps undoes it directly.
"""

from learnopt.compiled.jit import inlined
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Ints
from learnopt.problems.tsp.graph.costs import cost
from learnopt.problems.tsp.search.local_search.links import UNCUTTABLE, side_of
from learnopt.problems.tsp.search.local_search.moves import SearchState
from learnopt.problems.tsp.search.local_search.tour import between, following, widen

_WALK = 12
_TRIES = 16
_MOST_DRAWS = 16


@inlined
def find_kick(state: SearchState, random: Ints) -> tuple[int, int]:
    """Return the gain of a double bridge and its number of pending flips, or zeros."""
    tails = state.cuts[:, 0]
    if not _choose_tails(state, random, tails):
        return 0, 0
    tour, costs = state.tour, state.costs
    a, b, c, d = tails[0], tails[1], tails[2], tails[3]
    after_a, after_b = following(tour, a), following(tour, b)
    after_c, after_d = following(tour, c), following(tour, d)
    flips = (
        (a, after_a, d, after_d),
        (a, d, after_c, c),
        (d, c, after_b, b),
        (c, b, after_a, after_d),
    )
    gain = 0
    for row in range(4):
        w, x, y, z = flips[row]
        gain += cost(costs, w, x) + cost(costs, y, z) - cost(costs, w, y) - cost(costs, x, z)
        for column in range(4):
            state.pending.flips[row, column] = flips[row][column]
    return gain, 4


@inlined
def _choose_tails(state: SearchState, random: Ints, tails: Ints) -> bool:
    """Four cities of a random walk, in tour order, whose next edges may be cut."""
    tour, found = state.tour, 0
    city = _choose_start(state, random)
    for _ in range(_TRIES):
        if _next_edge(state, city) == UNCUTTABLE:
            city = following(tour, city)
        usable = _next_edge(state, city) != UNCUTTABLE
        for index in range(found):
            usable &= tails[index] != city
        if usable:
            slot = found
            while slot > 1 and between(tour, tails[0], city, tails[slot - 1]):
                tails[slot] = tails[slot - 1]
                slot -= 1
            tails[slot], found = city, found + 1
            if found == 4:
                return True
        city = _random_walk(state, random, city)
    return False


@inlined
def _choose_start(state: SearchState, random: Ints) -> int:
    """The longest edge of a few: where clusters are joined, moves alone choose worst."""
    size = len(state.links.city)
    city = random_below(random, size)
    for _ in range(random_below(random, _MOST_DRAWS)):
        other = random_below(random, size)
        city = other if _next_edge(state, other) > _next_edge(state, city) else city
    return city


@inlined
def _next_edge(state: SearchState, city: int) -> int:
    """What cutting the edge after the city gains."""
    return int(state.links.gain[city, side_of(state.links, city, following(state.tour, city))])


@inlined
def _random_walk(state: SearchState, random: Ints, city: int) -> int:
    for _ in range(_WALK):
        choices = widen(state.candidates.number[city])
        slot = random_below(random, choices + 1)
        city = (
            widen(state.candidates.city[city, slot])
            if slot < choices
            else following(state.tour, city)
        )
    return city
