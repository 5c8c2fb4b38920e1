"""Instances, each labelled with the best tour that the search finds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.budget import Budget
from learnopt.core.model import Model
from learnopt.core.options import Job, SolveOptions
from learnopt.problems.tsp.guide.features import FEATURES, measure_graph, side_features
from learnopt.problems.tsp.instance import TSP
from learnopt.problems.tsp.search.cycle import Cycle, as_cycle
from learnopt.problems.tsp.search.decomposition.regions import Region
from learnopt.problems.tsp.search.method import shortest_cycle


class Example(NamedTuple):
    features: Floats
    """Shape (edges, 2, FEATURES)."""
    ends: Ints
    used: Bools
    """Whether the tour holds each edge."""
    free: Bools
    """Whether the edge is a choice: not fixed."""
    size: int


def merge(examples: Sequence[Example]) -> Example:
    """One graph that holds them all."""
    offsets = np.cumsum([0, *(example.size for example in examples)])
    ends = [example.ends + offset for example, offset in zip(examples, offsets, strict=False)]
    return Example(
        features=np.concatenate([example.features for example in examples]),
        ends=np.concatenate(ends),
        used=np.concatenate([example.used for example in examples]),
        free=np.concatenate([example.free for example in examples]),
        size=int(offsets[-1]),
    )


class Solved(NamedTuple):
    cycle: Cycle
    order: Ints

    def example(self) -> Example:
        graph = self.cycle.graph(Budget())
        size = self.cycle.size
        place = np.argsort(self.order)
        apart = np.abs(place[graph.ends[:, 0]] - place[graph.ends[:, 1]])
        used = (apart == 1) | (apart == size - 1)
        features = side_features(graph, measure_graph(graph), 0, len(used))
        return Example(
            features=features.reshape(len(used), 2, FEATURES),
            ends=graph.ends.astype(np.int32),
            used=used,
            free=~graph.fixed,
            size=len(graph.first) - 1,
        )

    def region(self, cities: int, rng: np.random.Generator) -> "Solved":
        """So many points around a random one, as the search of a large instance meets them."""
        points = self.cycle.costs.points
        nearest = np.linalg.norm(points - rng.choice(points), axis=1).argsort()[:cities]
        cycle = Region.around(self.cycle, self.order, np.argsort(self.order)[nearest]).cycle
        return Solved(cycle, cycle.city_of)


def solve(instance: TSP, guide: Model | None, iterations: int) -> Solved:
    cycle = as_cycle(instance)
    job = Job(SolveOptions(iterations=iterations), (guide,) if guide else ())
    return Solved(cycle, shortest_cycle(cycle, job))
