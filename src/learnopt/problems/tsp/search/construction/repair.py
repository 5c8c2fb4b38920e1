"""A tour with no forbidden edge, where few edges are usable and local search finds none.

Each city has a successor. In an alternating cycle, each city takes the successor of the next, by a
usable edge. That first removes the forbidden edges, and leaves several subtours. More such cycles
then join the subtours: a cycle is kept unless it leaves more of them.
"""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel, subroutine
from learnopt.compiled.random import random_below
from learnopt.core.arrays import Bools, Ints
from learnopt.core.budget import Budget
from learnopt.problems.tsp.graph.costs import FORBIDDEN, NOBODY, leg_costs
from learnopt.problems.tsp.graph.edges import Graph
from learnopt.problems.tsp.search.cycle import Cycle

_MOST_STEPS = 20_000
_WORSE_ONCE_IN = 50
"""How seldom a cycle that leaves more subtours is kept, to get out of a dead end."""
_GOING, _DONE, _STUCK = range(3)


class _Cover(NamedTuple):
    first: Ints
    """Shape (cities + 1,): where each city's run of `heads` starts."""
    heads: Ints
    """The successors that a city may have."""
    after: Ints
    before: Ints
    forbidden: Bools
    """Whether the edge to the city's successor is."""
    reached_from: Ints
    queue: Ints
    subtour: Ints
    """By city: the lowest city on its subtour."""
    random: Ints


def repaired(cycle: Cycle, graph: Graph, order: Ints, random: Ints, budget: Budget) -> Ints | None:
    """A tour on the graph's edges that keeps much of this one, or None if none was found."""
    size, order = cycle.size, order.astype(np.int64)
    after, before, reached_from, queue, subtour = np.zeros((5, size), np.int64)
    after[order], before[order] = np.roll(order, -1), np.roll(order, 1)
    forbidden = np.zeros(size, bool)
    forbidden[order] = leg_costs(cycle.costs, order) >= FORBIDDEN
    arcs = _free_arcs(cycle, graph, after, before)
    cover = _Cover(*arcs, after, before, forbidden, reached_from, queue, subtour, random)
    outcome = _GOING
    for steps in budget.slices(_MOST_STEPS + size, first=16):
        if (outcome := _exchange(cover, steps)) != _GOING:
            break
    if outcome != _DONE:
        return None
    tour, successors = [0], after.tolist()
    while len(tour) < size:
        tour.append(successors[tour[-1]])
    return np.array(tour)


def _free_arcs(cycle: Cycle, graph: Graph, after: Ints, before: Ints) -> tuple[Ints, Ints]:
    """Each edge in both directions, from the shortest. A fixed edge keeps its direction."""
    ends, dummy = graph.ends[~graph.fixed], cycle.costs.dummy
    if dummy != NOBODY:
        ends = np.concatenate([ends, np.column_stack([np.arange(dummy), np.full(dummy, dummy)])])
    tails, heads = ends.ravel(), ends[:, ::-1].ravel()
    is_fixed = (cycle.fixed == after[:, None]).any(axis=1)
    free = ~is_fixed[tails] & ~is_fixed[before[heads]]
    by_tail = np.argsort(tails[free], kind="stable")
    return np.searchsorted(tails[free][by_tail], np.arange(cycle.size + 1)), heads[free][by_tail]


@kernel
def _exchange(cover: _Cover, steps: int) -> int:
    size = len(cover.after)
    for _ in range(steps):
        city = 0
        while city < size and not cover.forbidden[city]:
            city += 1
        if city < size:
            if not _find_cycle(cover, city, NOBODY):
                return _STUCK
            _rotate(cover, city)
            continue
        count, city = _label_subtours(cover)
        if count == 1:
            return _DONE
        if _find_cycle(cover, city, cover.subtour[city]):
            length = _rotate(cover, city)
            if _label_subtours(cover)[0] > count and random_below(cover.random, _WORSE_ONCE_IN):
                _undo(cover, length)
    return _GOING


@subroutine
def _find_cycle(cover: _Cover, start: int, avoided: int) -> bool:
    """Breadth first, from a city that takes a successor outside the subtour `avoided`."""
    for city in range(len(cover.after)):
        cover.reached_from[city] = NOBODY
    cover.queue[0], done, listed = start, 0, 1
    while done < listed:
        city, done = cover.queue[done], done + 1
        first, degree = cover.first[city], cover.first[city + 1] - cover.first[city]
        turn = random_below(cover.random, degree)
        for step in range(degree):
            head = cover.heads[first + (step + turn) % degree]
            loser = cover.before[head]
            is_avoided = city == start and cover.subtour[head] == avoided
            if loser != city and cover.reached_from[loser] == NOBODY and not is_avoided:
                cover.reached_from[loser] = city
                if loser == start:
                    return True
                cover.queue[listed], listed = loser, listed + 1
    return False


@subroutine
def _rotate(cover: _Cover, start: int) -> int:
    """Apply the cycle that was found. List its cities in `queue`, and return how many."""
    city, head, length = cover.reached_from[start], cover.after[start], 0
    while True:
        head = _give(cover, city, head)
        cover.queue[length], length = city, length + 1
        if city == start:
            return length
        city = cover.reached_from[city]


@inlined
def _undo(cover: _Cover, length: int) -> None:
    head = cover.after[cover.queue[0]]
    for index in range(length - 1, -1, -1):
        head = _give(cover, cover.queue[index], head)


@inlined
def _give(cover: _Cover, city: int, head: int) -> int:
    """Give a city a successor, and return the one that it had."""
    old = cover.after[city]
    cover.after[city], cover.before[head], cover.forbidden[city] = head, city, False
    return int(old)


@subroutine
def _label_subtours(cover: _Cover) -> tuple[int, int]:
    """Return how many there are, and a random city of a random one."""
    for city in range(len(cover.after)):
        cover.subtour[city] = NOBODY
    count, chosen, chosen_size = 0, 0, 1
    for lowest in range(len(cover.after)):
        city, size = lowest, 0
        while cover.subtour[city] == NOBODY:
            cover.subtour[city], size = lowest, size + 1
            city = cover.after[city]
        count += size > 0
        if size and random_below(cover.random, count) == 0:
            chosen, chosen_size = lowest, size
    for _ in range(random_below(cover.random, chosen_size)):
        chosen = cover.after[chosen]
    return count, chosen
