"""Generated instances, each labelled with the best tour that the search finds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learnopt.core.arrays import Bools, Floats, Ints
from learnopt.core.model import Model
from learnopt.core.options import Job, SolveOptions
from learnopt.tsp.guide.features import side_features, survey
from learnopt.tsp.instance import TSP
from learnopt.tsp.search.cycle import as_cycle
from learnopt.tsp.search.graph import build_graph, find_edges
from learnopt.tsp.search.method import shortest_cycle


class Example(NamedTuple):
    features: Floats
    """Shape (edges, 2, FEATURES)."""
    ends: Ints
    used: Bools
    """Whether the tour holds each edge."""
    free: Bools
    """Whether the edge is a choice: not fixed."""
    size: int


def label(instance: TSP, guide: Model | None, kicks: int) -> Example:
    job = Job(SolveOptions(iterations=kicks), (guide,) if guide else ())
    cycle = as_cycle(instance)
    graph = build_graph(cycle.costs, find_edges(cycle.costs, cycle.tree, job.budget), cycle.fixed)
    place = np.argsort(shortest_cycle(cycle, graph, job))
    apart = np.abs(place[graph.ends[:, 0]] - place[graph.ends[:, 1]])
    features = side_features(graph, survey(graph), 0, len(graph.ends))
    return Example(
        features.reshape(len(graph.ends), 2, -1),
        graph.ends.astype(np.int32),
        (apart == 1) | (apart == cycle.size - 1),
        ~graph.fixed,
        cycle.size,
    )


def merge(examples: Sequence[Example]) -> Example:
    """One graph that holds them all."""
    offsets = np.cumsum([0, *(example.size for example in examples)])
    return Example(
        np.concatenate([example.features for example in examples]),
        np.concatenate([e.ends + offset for e, offset in zip(examples, offsets, strict=False)]),
        np.concatenate([example.used for example in examples]),
        np.concatenate([example.free for example in examples]),
        int(offsets[-1]),
    )
