"""Each city's few most promising edges, and how much the search must want them."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import kernel
from learnopt.core.arrays import Floats, Ints
from learnopt.tsp.search.costs import NOBODY
from learnopt.tsp.search.graph import Graph

WIDTH = 6
_HUB_STRAIN = 2.0
MOST_STRAIN = 3.0


class Candidates(NamedTuple):
    """All of shape (cities, WIDTH), best first. Strain is surprise: minus the log of a probability."""

    city: Ints
    cost: Ints
    join_strain: Floats
    """Of using the edge; infinite in an empty slot."""
    cut_strain: Floats
    """Of not using it."""


def choose_candidates(graph: Graph, logits: Floats, hub: int) -> Candidates:
    """`logits` gives each edge's log-odds of being in the best tour."""
    size = len(graph.first) - 1 + (hub != NOBODY)
    edges = np.full((size, WIDTH), NOBODY)
    city = edges.copy()
    _rank(graph, logits, edges, city)
    odds = np.where(edges == NOBODY, -np.inf, np.append(logits, 0)[edges]).astype(np.float32)
    cut = np.log1p(np.exp(np.minimum(odds, 30)))
    candidates = Candidates(
        city, np.append(graph.lengths, 0)[edges], np.where(edges == NOBODY, np.inf, np.minimum(cut - odds, MOST_STRAIN)).astype(np.float32), np.minimum(cut, MOST_STRAIN)
    )
    if hub != NOBODY:
        # Any city may end a path.
        for column, value in zip(candidates, (hub, 0, _HUB_STRAIN, 0), strict=True):
            column[:hub, 1:] = column[:hub, :-1]
            column[:hub, 0] = value
    return candidates


@kernel
def _rank(graph: Graph, logits: Floats, edges: Ints, cities: Ints) -> None:
    for city in range(len(graph.first) - 1):
        for index in range(graph.first[city], graph.first[city + 1]):
            edge, end = divmod(graph.sides[index], 2)
            slot = 0 if graph.fixed[edge] else WIDTH
            if graph.fixed[edge]:
                continue
            while slot and (
                edges[city, slot - 1] == NOBODY or logits[edges[city, slot - 1]] < logits[edge]
            ):
                if slot < WIDTH:
                    edges[city, slot], cities[city, slot] = edges[city, slot - 1], cities[city, slot - 1]
                slot -= 1
            if slot < WIDTH:
                edges[city, slot], cities[city, slot] = edge, graph.ends[edge, 1 - end]
