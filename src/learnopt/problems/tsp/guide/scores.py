"""Each edge's log-odds of being in the best tour: from the network, or from geometry alone."""

import math

import numpy as np

from learnopt.compiled.jit import kernel
from learnopt.core.arrays import Floats
from learnopt.core.budget import Budget
from learnopt.core.model import Model
from learnopt.problems.tsp.graph.edges import Graph
from learnopt.problems.tsp.guide.features import Measurements, measure_graph
from learnopt.problems.tsp.guide.network import guide_logits


def edge_logits(graph: Graph, model: Model | None, budget: Budget) -> Floats:
    logits = None if model is None else guide_logits(graph, model, budget)
    return geometric_logits(graph, measure_graph(graph)) if logits is None else logits


def add_up(graph: Graph, logits: Floats) -> bool:
    """Whether the odds give a city about two edges. On instances unlike any that a guide has seen,
    they are off by more than 1 on average, and on others by about 0.05."""
    size = len(graph.first) - 1
    return _degree_error(graph, logits, np.zeros(size, np.float32)) < size


@kernel
def _degree_error(graph: Graph, logits: Floats, degrees: Floats) -> float:
    """The sum over the cities of how far their expected edges are from 2."""
    for edge in range(len(logits)):
        chance = 1 if graph.fixed[edge] else 1 / (1 + math.exp(-logits[edge]))
        degrees[graph.ends[edge, 0]] += chance
        degrees[graph.ends[edge, 1]] += chance
    error = 0.0
    for city in range(len(degrees)):
        error += abs(degrees[city] - 2)
    return error


def geometric_logits(graph: Graph, measured: Measurements) -> Floats:
    """With learning off: near neighbours, edges that a spanning tree needs, and no city in the way.

    The search is faster with this mixture than with nearest neighbours alone.
    """
    logits = np.empty(len(graph.ends), np.float32)
    _fill_geometric(graph, measured, logits)
    return logits


@kernel
def _fill_geometric(graph: Graph, measured: Measurements, logits: Floats) -> None:
    for edge in range(len(logits)):
        nearness = math.log(1.0 + min(measured.rank[2 * edge], measured.rank[2 * edge + 1]))
        slack = measured.slack[edge] / (graph.lengths[edge] + 1e-3)
        logits[edge] = 0.3 - 0.7 * nearness - 4.5 * slack + 0.7 * graph.detours[edge]
