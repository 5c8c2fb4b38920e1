"""Each city's few most promising edges: the only ones that a move may bring in."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.core.arrays import Floats, Ints
from learnopt.tsp.search.costs import NOBODY
from learnopt.tsp.search.graph import Graph

WIDTH = 8
_FEWEST = 3


class Candidates(NamedTuple):
    city: Ints
    """Shape (cities, WIDTH), padded with NOBODY: the favourites from the cheapest, then reserves."""
    cost: Ints
    favourites: Ints
    """How many of a city's candidates the moves try. Only crossover calls on the reserves."""
    sure: Ints
    """Shape (cities, 2): neighbours so likely that a move does not start by cutting them."""


def choose_candidates(
    graph: Graph, logits: Floats, hub: int, unlikely: float, likely: float
) -> Candidates:
    """`logits` are the edges' log-odds. Favourites are above `unlikely`, and sure ones above `likely`."""
    size = len(graph.first) - 1 + (hub != NOBODY)
    candidates = Candidates(
        np.full((size, WIDTH), NOBODY),
        np.zeros((size, WIDTH), np.int64),
        np.zeros(size, np.int64),
        np.full((size, 2), NOBODY),
    )
    _choose(graph, logits, candidates, np.empty(WIDTH + 1, np.int64), unlikely, likely)
    if hub != NOBODY:
        # Any city may end a path.
        candidates.city[:hub, 1:], candidates.cost[:hub, 1:] = (
            candidates.city[:hub, :-1],
            candidates.cost[:hub, :-1],
        )
        candidates.city[:hub, 0], candidates.cost[:hub, 0] = hub, 0
        candidates.favourites[:hub] = np.minimum(candidates.favourites[:hub] + 1, WIDTH)
    return candidates


@kernel
def _choose(
    graph: Graph, logits: Floats, candidates: Candidates, best: Ints, unlikely: float, likely: float
) -> None:
    for city in range(len(graph.first) - 1):
        count = _best_sides(graph, logits, city, best)
        favourites = 0
        for slot in range(count):
            side = best[slot]
            other = graph.ends[side // 2, 1 - side % 2]
            if slot < 2 and logits[side // 2] > likely:
                candidates.sure[city, slot] = other
            place = slot
            if slot < _FEWEST or logits[side // 2] > unlikely:
                favourites += 1
                while place and candidates.cost[city, place - 1] > graph.lengths[side // 2]:
                    candidates.city[city, place] = candidates.city[city, place - 1]
                    candidates.cost[city, place] = candidates.cost[city, place - 1]
                    place -= 1
            candidates.city[city, place], candidates.cost[city, place] = (
                other,
                graph.lengths[side // 2],
            )
        candidates.favourites[city] = favourites


@inlined
def _best_sides(graph: Graph, logits: Floats, city: int, best: Ints) -> int:
    """List the city's likeliest free edges, and return how many."""
    count = 0
    for index in range(graph.first[city], graph.first[city + 1]):
        side = graph.sides[index]
        if not graph.fixed[side // 2]:
            slot = count
            while slot and logits[best[slot - 1] // 2] < logits[side // 2]:
                best[slot] = best[slot - 1]
                slot -= 1
            best[slot] = side
            count = min(count + 1, WIDTH)
    return count
