"""A part of a large tour as a small cycle of its own, which fits in the cache.

A region is any set of cities. Each stretch of the tour outside it becomes one fixed edge between
the cities at its ends, so every tour of the region is a tour of the whole, shorter by as much.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from learnopt.core.arrays import Bools, Ints
from learnopt.problems.tsp.graph.costs import NOBODY
from learnopt.problems.tsp.graph.kdtree import build_tree
from learnopt.problems.tsp.search.cycle import Cycle


@dataclass(frozen=True)
class Region:
    cycle: Cycle
    """Its `city_of` is the present tour: the region's cities, in the order of `places`."""
    places: Ints
    """Where the region's cities are on the whole tour, in rising order."""
    leaves: Bools
    """Whether the tour goes outside after each of them."""

    @classmethod
    def around(cls, whole: Cycle, order: Ints, places: Ints) -> Self:
        """The cities at these places and their neighbours on the tour, so that all may move."""
        dummy, size = whole.costs.dummy, len(order)
        inside = np.zeros(size, bool)
        inside[places] = True
        if dummy != NOBODY:
            inside[order == dummy] = True
        places = np.flatnonzero(inside)
        inside[places - 1] = inside[(places + 1) % size] = True
        places = np.flatnonzero(inside)
        cities, leaves = order[places], ~inside[(places + 1) % size]
        is_point = cities != dummy
        tree = build_tree(whole.costs.points[cities[is_point]])
        tour = np.full(len(cities), len(tree.points))
        tour[np.flatnonzero(is_point)[tree.source]] = np.arange(len(tree.points))
        fixed = leaves | (whole.fixed[cities] == np.roll(cities, -1)[:, None]).any(axis=1)
        cycle = replace(
            whole,
            costs=whole.costs._replace(
                points=tree.points, dummy=NOBODY if dummy == NOBODY else len(tree.points)
            ),
            size=len(cities),
            fixed_edges=np.column_stack([tour, np.roll(tour, -1)])[fixed],
            city_of=tour,
            tree=tree,
        )
        return cls(cycle, places, leaves)

    def spliced(self, order: Ints, tour: Ints) -> Ints:
        """The whole `order`, with the region's cities visited as in its `tour`."""
        visits, count = self.cycle.stops(tour), len(tour)
        following = np.roll(visits, -1)
        forward = self.leaves[visits] & (following == (visits + 1) % count)
        backward = self.leaves[following] & (visits == (following + 1) % count)
        cities, pieces, done = order[self.places[visits]], [], 0
        for step in np.flatnonzero(forward | backward).tolist():
            before = visits[step] if forward[step] else following[step]
            first, last = self.places[before] + 1, self.places[(before + 1) % count]
            wraps = last < first
            stretch = np.concatenate([order[first:], order[:last]]) if wraps else order[first:last]
            pieces += [cities[done : step + 1], stretch if forward[step] else stretch[::-1]]
            done = step + 1
        return np.concatenate([*pieces, cities[done:]])
