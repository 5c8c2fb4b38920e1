from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import minimum_spanning_tree

from learnopt import TSP
from learnopt.core.budget import Budget
from learnopt.problems.tsp.generator import generate
from learnopt.problems.tsp.graph.costs import FORBIDDEN, edge_costs
from learnopt.problems.tsp.graph.edges import neighbours_of
from learnopt.problems.tsp.graph.kdtree import MOST_NEIGHBOURS, NEAREST
from learnopt.problems.tsp.guide.features import measure_graph
from learnopt.problems.tsp.search.construction.assignment import cheapest_assignment, patched
from learnopt.problems.tsp.search.cycle import as_cycle
from learnopt.routing.metrics import Metric


def slow_neighbours(squares, city):
    found = []
    for other in np.argsort(squares[city])[1:]:
        in_the_way = sum(
            squares[city, k] + squares[k, other] <= squares[city, other] for k in found
        )
        if len(found) < NEAREST or in_the_way < 2:
            found.append(other)
    return found[:MOST_NEIGHBOURS]


@pytest.mark.parametrize("shape", ["uniform", "clustered", "streets"])
@pytest.mark.parametrize("as_matrix", [False, True])
def test_the_tree_and_the_scan_find_the_neighbours_that_sorting_does(shape, as_matrix):
    instance = generate(150, np.random.default_rng(1), shape)
    costs = instance.cost_matrix()
    cycle = as_cycle(TSP.from_matrix(costs) if as_matrix else instance)
    stop_of = np.argsort(cycle.city_of)
    for stop, row in zip(stop_of, neighbours_of(cycle.costs, cycle.tree, Budget()), strict=True):
        assert stop_of[row[row >= 0]].tolist() == slow_neighbours(costs**2, stop)


@pytest.mark.parametrize("shape", ["lines", "changeovers"])
def test_the_graph_holds_each_neighbour_and_fixed_edge_once_from_the_shortest(shape):
    instance = replace(generate(60, np.random.default_rng(1), shape), fixed_edges=((3, 40), (4, 5)))
    cycle = as_cycle(instance)
    graph, fixed = cycle.graph(Budget()), {frozenset(e) for e in cycle.fixed_edges.tolist()}
    rows = neighbours_of(cycle.costs, cycle.tree, Budget()).tolist()
    near = {frozenset((a, b)) for a, row in enumerate(rows) for b in row if b >= 0}
    assert sorted(graph.ends.tolist()) == sorted(map(sorted, near | fixed))
    assert set(map(frozenset, graph.ends[graph.fixed].tolist())) == fixed
    assert np.array_equal(graph.lengths, edge_costs(cycle.costs, graph.ends) * ~graph.fixed)
    assert (np.diff(graph.lengths) >= 0).all()
    for city, sides in enumerate(np.split(graph.sides, graph.first[1:-1])):
        assert sides.tolist() == np.flatnonzero(graph.ends.ravel() == city).tolist()


@pytest.mark.parametrize(
    "metric", [Metric.EUC, Metric.CEIL, Metric.MAN, Metric.MAX, Metric.ATT, Metric.GEO, Metric.GEOM]
)
def test_kernels_round_as_the_instance_does(metric):
    points = np.random.default_rng(2).integers(-80, 80, (40, 2)) + np.arange(40)[:, None] % 2 * 0.25
    instance = TSP(metric, points=points)
    cycle, ends = as_cycle(instance), np.column_stack(np.triu_indices(40, 1))
    assert np.array_equal(edge_costs(cycle.costs, cycle.city_of[ends]), instance.leg_costs(*ends.T))


def test_slack_is_what_an_edge_adds_to_the_shortest_spanning_tree():
    cycle = as_cycle(generate(40, np.random.default_rng(3), "clustered"))
    graph = cycle.graph(Budget())
    lengths = np.zeros((40, 40))
    lengths[tuple(graph.ends.T)] = graph.lengths
    shortest = minimum_spanning_tree(lengths).sum()
    for (a, b), length, slack in zip(
        graph.ends, graph.lengths, measure_graph(graph).slack, strict=True
    ):
        forced = lengths.copy()
        forced[a, b] = 1
        assert minimum_spanning_tree(forced).sum() - 1 + length - shortest == slack


@pytest.mark.parametrize("largest", [4, 10**9])
def test_the_assignment_is_the_cheapest(largest):
    rng = np.random.default_rng(largest)
    matrix = np.where(rng.random((70, 70)) < 0.7, FORBIDDEN, rng.integers(largest, size=(70, 70)))
    departures, arrivals = cheapest_assignment(matrix, Budget()).T
    np.fill_diagonal(matrix, FORBIDDEN)
    best = linear_sum_assignment(np.where(matrix < FORBIDDEN, matrix, np.inf))
    assert sorted(arrivals) == list(range(70))
    assert matrix[departures - 70, arrivals].sum() == matrix[best].sum()


def test_patching_joins_the_loops_by_the_cheapest_exchanges():
    after = np.array([1, 2, 0, 4, 3, 6, 7, 5])
    matrix = np.full((8, 8), 50)
    matrix[np.arange(8), after] = 0
    matrix[[3, 1, 0, 6], [2, 4, 7, 1]] = 1
    legs = patched(matrix, np.column_stack([np.arange(8) + 8, after]), Budget())
    assert legs[:, 1].tolist() == [7, 4, 0, 2, 3, 6, 1, 5]
