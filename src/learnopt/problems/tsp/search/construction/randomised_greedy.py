"""Varied first tours: the greedy rule, on log-odds with logistic noise added."""

from typing import NamedTuple

import numpy as np

from learnopt.compiled.jit import inlined, kernel
from learnopt.compiled.random import random_below
from learnopt.compiled.sorting import Sorting, new_sorting, sort_keys
from learnopt.core.arrays import Floats, Ints
from learnopt.problems.tsp.graph.costs import Costs
from learnopt.problems.tsp.search.construction.greedy import (
    Fragments,
    make_greedy_tour,
    new_fragments,
)

# Odds are rounded to grades, so that a draw sorts in one pass. Grade 0 is for fixed edges.
_GRADES = 128
_PER_UNIT = 4
_SHARES = (np.arange(256) + 0.5) / 256
_NOISE = np.rint(_PER_UNIT * np.log(_SHARES / (1 - _SHARES))).astype(np.int64)
_MARGIN = int(_NOISE.max()) + 1
_SUREST, _KEYS_A_UNIT = 100.0, 2**16
"""The log-odds beyond which edges rank alike, and how finely the others are told apart."""


class LikelyEdges(NamedTuple):
    ends: Ints
    """Shape (edges, 2): the fixed edges, and then the others from the likeliest."""
    grades: Ints
    """Lower is better. The noise has a scale of _PER_UNIT."""


def likely_edges(fixed: Ints, ends: Ints, logits: Floats, most: int, noise: float) -> LikelyEdges:
    """The fixed edges and the `most` likeliest of `ends`, for noise of this scale."""
    count = len(fixed) + min(most, len(ends))
    edges = LikelyEdges(np.empty((count, 2), np.int64), np.empty(count, np.int64))
    _list_likeliest(edges, fixed, ends, logits, noise, new_sorting(len(ends)))
    return edges


@kernel
def _list_likeliest(
    edges: LikelyEdges, fixed: Ints, ends: Ints, logits: Floats, noise: float, sorting: Sorting
) -> None:
    for edge in range(len(ends)):
        sorting.keys[edge] = _KEYS_A_UNIT * (_SUREST - min(_SUREST, max(-_SUREST, logits[edge])))
    sort_keys(sorting, len(ends))
    for row in range(len(edges.ends)):
        source, edge, grade = fixed, row, 0.0
        if row >= len(fixed):
            source, edge = ends, sorting.order[row - len(fixed)]
            grade = _GRADES // 2 - _PER_UNIT * logits[edge] / noise
            grade = min(_GRADES - _MARGIN - 1, max(_MARGIN, grade))
        edges.ends[row, 0], edges.ends[row, 1] = source[edge, 0], source[edge, 1]
        edges.grades[row] = grade


class RandomisedGreedy(NamedTuple):
    edges: LikelyEdges
    sorting: Sorting
    """Its keys are the grades with one draw's noise."""
    ranked: Ints
    fragments: Fragments
    """Its order is the last tour drawn."""


def new_randomised_greedy(size: int, edges: LikelyEdges) -> RandomisedGreedy:
    sorting, ranked = new_sorting(len(edges.ends)), np.empty(edges.ends.shape, np.int64)
    return RandomisedGreedy(edges, sorting, ranked, new_fragments(np.arange(size)))


@inlined
def draw_tour(greedy: RandomisedGreedy, costs: Costs, random: Ints) -> None:
    (ends, grades), sorting, ranked, fragments = greedy
    for edge in range(len(ends)):
        noise = _NOISE[random_below(random, len(_NOISE))]
        sorting.keys[edge] = grades[edge] + noise if grades[edge] else 0
    sort_keys(sorting, len(ends))
    for row in range(len(ends)):
        edge = sorting.order[row]
        ranked[row, 0], ranked[row, 1] = ends[edge, 0], ends[edge, 1]
    make_greedy_tour(fragments, costs, ranked, len(fragments.order))
