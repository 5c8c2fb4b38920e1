from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch

import learnopt
from learnopt import TSP, InputError
from learnopt.compiled.jit import kernel
from learnopt.learn.policy import active_search
from learnopt.learn.policy.active_search import untrained
from learnopt.problems.tsp.policy import forest
from learnopt.problems.tsp.policy.problem import Tours

POINTS = np.random.default_rng(0).random((30, 2))
PLANE = TSP.from_points(POINTS)
METHODS = [
    {"method": "greedy", "starts": 3},
    {"method": "sample", "samples": 20},
    {"method": "active-search", "samples": 140},
]


def blank(kind):
    return untrained(Tours(learnopt.load_model("guide")), kind, PLANE, seed=0).export()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", METHODS, ids=lambda options: options["method"])
@pytest.mark.parametrize("kind", ["pointer", "local"])
@pytest.mark.parametrize(
    ("points", "length"),
    [
        ([[1, 1]], 0),
        ([[0, 0], [3, 4]], 10),
        ([[0, 0], [3, 0], [3, 4]], 12),
        ([[2, 2]] * 5, 0),
        ([[0, 0], [3e9, 4e9], [0, 0]], 1e10),
    ],
)
def test_the_smallest_tours(points, length, kind, options):
    result = learnopt.solve(TSP.from_points(points), model=blank(kind), **options)
    assert result.objective == length


def test_the_local_policy_sees_only_ratios_of_distances():
    moved = TSP.from_points(1e6 * POINTS + 5e6)
    instances = PLANE, moved, TSP.from_latlon(POINTS / 1000)
    tours = [learnopt.solve(one, method="greedy", model=blank("local")) for one in instances]
    assert tours[0].solution == tours[1].solution == tours[2].solution


@pytest.mark.parametrize("costs", [PLANE.cost_matrix() - 0.3, np.ones((9, 9)), np.zeros((9, 9))])
def test_the_local_policy_takes_a_symmetric_matrix_and_a_start(costs):
    options = {"method": "active-search", "samples": 140, "model": blank("local"), "start": 7}
    assert learnopt.solve(TSP.from_matrix(costs), **options).solution[0] == 7


def test_a_local_policy_carries_its_guide():
    model = blank("local")
    guide = learnopt.load_model("guide").weights
    assert all((model.weights[f"guide.{name}"] == guide[name]).all() for name in guide)
    without = {name: array for name, array in model.weights.items() if "guide.embed" not in name}
    with pytest.raises(InputError, match="is damaged"):
        learnopt.solve(PLANE, method="greedy", model=replace(model, weights=without))


@pytest.mark.parametrize(
    ("instance", "kind", "message"),
    [
        (PLANE.with_route(open=True), "local", "not paths"),
        (replace(PLANE, fixed_edges=((0, 1),)), "local", "fixed edges"),
        (TSP.from_matrix([[0, 1], [2, 0]]), "local", "same both ways"),
        (TSP.from_matrix([[0, None], [None, 0]]), "local", "usable"),
        (TSP.from_points(np.zeros((10_001, 2))), "local", "at most 10,000"),
        (TSP.from_matrix(PLANE.cost_matrix()), "pointer", "reads x and y"),
        (TSP.from_latlon(POINTS), "pointer", "reads x and y"),
    ],
)
def test_what_a_policy_cannot_solve_is_refused(instance, kind, message):
    with pytest.raises(InputError, match=f"{message}.*Use --method search"):
        learnopt.solve(instance, method="greedy", model=blank(kind))


@kernel
def leave(*arguments):
    forest.leave(*arguments)


def test_the_forest_stays_the_minimum_one_as_cities_are_visited():
    rng = np.random.default_rng(0)
    graph = nx.gnm_random_graph(25, 60, seed=0)
    ends, flaws = rng.permutation(list(graph.edges)), np.sort(rng.random(60))
    graph.add_weighted_edges_from(zip(*ends.T, flaws, strict=True))
    ours, live = forest.new_forest(ends, flaws, 25), np.ones(25, bool)
    for here in range(24):
        live[here] = here == 0
        leave(ours, live, np.arange(here + 1, 25), here, 0)
        tree = nx.bfs_tree(nx.minimum_spanning_tree(graph.subgraph(np.flatnonzero(live))), 0)
        for city, path in nx.shortest_path(tree, 0).items():
            worst = max((graph.edges[leg]["weight"] for leg in nx.utils.pairwise(path)), default=0)
            assert (ours.nodes[city, forest.DEPTH], ours.worst[city]) == (len(path) - 1, worst)
            assert ours.nodes[city, forest.SIZE] == 1 + len(nx.descendants(tree, city))


def test_tours_keep_the_protocol():
    learnopt.check_problem(Tours())


def test_training_swaps_a_policys_guide_and_a_resumed_run_keeps_it(tmp_path):
    few = {"validation_instances": 2, "test_instances": 2, "instances": 2}
    run = {"method": "actor-critic", "size": 12, "output": tmp_path / "mine.safetensors"}
    with pytest.raises(InputError, match="must name a guide for tours"):
        learnopt.train("tsp", config={"guide": "local-vrp"}, **run)
    learnopt.train("tsp", init="local-tsp", steps=1, config=few | {"guide": "guide"}, **run)
    resumed = learnopt.train("tsp", resume=True, steps=2, **run)
    guide = learnopt.load_model("guide")
    assert resumed.architecture["guide"] == guide.architecture
    assert learnopt.load_model("local-tsp").architecture["guide"] != guide.architecture


def test_the_expert_goes_anticlockwise_from_the_lower_left_if_asked():
    square = TSP.from_points([[1, 1], [0, 1], [0, 0], [1, 0]])
    assert Tours().expert(square).tolist() == [0, 1, 2, 3]
    assert Tours(from_corner=True).expert(square).tolist() == [2, 3, 0, 1]


@pytest.mark.parametrize("method", ["sample", "active-search"])
@pytest.mark.parametrize(
    ("model", "device", "message"),
    [("local-tsp", "cuda", "applies to a pointer"), ("pointer-tsp20", "cuda:99", "no such GPU")],
)
def test_a_device_that_cannot_be_used_is_refused(method, model, device, message):
    with pytest.raises(InputError, match=message):
        learnopt.solve(PLANE, method=method, model=model, device=device)


def test_active_search_keeps_choices_open_early_and_not_at_the_end(monkeypatch):
    bonuses, loss = [], active_search._loss

    def watched(costs, baseline, bonus, log_likelihood):
        bonuses.append(bonus)
        return loss(costs, baseline, bonus, log_likelihood)

    monkeypatch.setattr(active_search, "_loss", watched)
    learnopt.solve(PLANE, method="active-search", model="pointer-tsp20", samples=513)
    assert bonuses == sorted(bonuses, reverse=True)
    assert bonuses[0] > 100 * bonuses[-1] > 0
    # Of solutions that cost the same, a step makes the likelier one less likely.
    log_likelihood = torch.tensor([-1.0, -3.0], requires_grad=True)
    loss(np.ones(2), 1.0, 0.1, log_likelihood).backward()
    assert log_likelihood.grad[0] > 0 > log_likelihood.grad[1]
